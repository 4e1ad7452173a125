//! A run from start to end, the same for one region as for each of many.

use motewatch_base::{Span, Time};
use motewatch_radio::{Consumption, RadioTotals};
use motewatch_record::Batch;

use crate::actors::Troupe;
use crate::error::Error;
use crate::region::Region;
use crate::world::World;

/// A run that stops at the first death does so within this of it.
const DEATH_WATCH: Span = Span::millis(100);

/// How a region keeps in step with the others, if there are any.
pub(crate) trait Company {
    /// Handles every event before `horizon`.
    async fn advance(
        &mut self,
        troupe: &mut Troupe,
        region: Box<Region>,
        horizon: Time,
    ) -> Result<Box<Region>, Error>;

    /// The least of all regions' values.
    async fn least(&mut self, own: Option<Span>) -> Result<Option<Span>, Error>;

    async fn checkpoint(&mut self, now: Time, batch: Batch) -> Result<(), Error>;
}

/// Returns each radio's totals, and what it had consumed when the network had settled.
pub(crate) async fn run(
    world: &World,
    mut region: Box<Region>,
    company: &mut impl Company,
) -> Result<Vec<(RadioTotals, Consumption)>, Error> {
    let mut troupe = Troupe::spawn(world, &region).await;
    // Large networks have checkpoints more often, to bound the records held and keep progress moving.
    // No result depends on them.
    let gap = (Span::secs(10_000) / world.deployment.radios.len() as u64)
        .clamp(Span::millis(100), Span::secs(10));
    let (mut now, end) = (Time::ZERO, Time::after(world.duration));
    let mut death_watch = if world.stop_at_first_death { now } else { Time::NEVER };
    let mut settled = Vec::new();
    loop {
        if now == world.settled {
            settled = region.totals(now).into_iter().map(|totals| totals.consumption).collect();
        }
        if now == death_watch {
            let Some(life) = company.least(region.sure_life(now)).await? else { break };
            death_watch = now + life.max(DEATH_WATCH);
        }
        let Some(next) = [now + gap, world.settled, death_watch, end]
            .into_iter()
            .filter(|&it| now < it && it <= end)
            .min()
        else {
            break;
        };
        region = company.advance(&mut troupe, region, next).await?;
        now = next;
        company.checkpoint(now, region.take_batch()).await?;
    }
    region = troupe.wind_up(region, now).await?;
    company.checkpoint(now, region.take_batch()).await?;
    let settled = settled.into_iter().chain(std::iter::repeat(Consumption::default()));
    Ok(region.totals(now).into_iter().zip(settled).collect())
}
