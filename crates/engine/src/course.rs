//! A run from start to end, the same for one region as for each of many.

use std::time::{Duration, Instant};

use motewatch_base::{Span, Time};
use motewatch_record::{Baseline, Batch};
use motewatch_transport::Statistics;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::actors::Troupe;
use crate::controls::Controls;
use crate::error::Error;
use crate::pace::Metronome;
use crate::protocol::WorkerReport;
use crate::region::Region;
use crate::world::World;

/// A run that stops at the first death does so within this of it.
const DEATH_WATCH: Span = Span::millis(100);

/// The wall time between two reports: this at least, and enough for each radio that reading and
/// scoring their totals is a small share of the work.
const REPORT_PERIOD: Duration = Duration::from_millis(500);
const REPORT_PERIOD_PER_RADIO: Duration = Duration::from_micros(200);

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
    async fn least<T: Ord + Serialize + DeserializeOwned>(&mut self, own: T) -> Result<T, Error>;

    /// The rounds so far, and the traffic on the link to each other region.
    fn traffic(&self) -> (u64, Vec<Statistics>);

    /// How many regions take part in its rounds.
    fn neighbours(&self) -> usize;

    async fn checkpoint(
        &mut self,
        now: Time,
        batch: Batch,
        report: Option<WorkerReport>,
    ) -> Result<(), Error>;
}

pub(crate) async fn run(
    world: World,
    mut region: Box<Region>,
    controls: Controls,
    company: &mut impl Company,
) -> Result<WorkerReport, Error> {
    let mut troupe = Troupe::spawn(&world, &region).await;
    let radios = world.deployment.radios.len() as u32;
    let World { duration, shutter, settled: settling, stop_at_first_death, .. } = world;
    drop(world);
    // Large networks have checkpoints more often, to bound the records held and keep progress moving.
    // No result depends on them.
    let gap = (Span::secs(10_000) / u64::from(radios)).clamp(Span::millis(100), Span::secs(10));
    let (mut now, end) = (Time::ZERO, Time::after(duration));
    let mut death_watch = if stop_at_first_death { now } else { Time::NEVER };
    let mut settled = Vec::new();
    // The clocks start when the slowest region is ready.
    company.least(()).await?;
    let metronome = Metronome::start(controls.pace);
    let (mut regular, mut lag) = (now, Duration::ZERO);
    let mut report_due = Instant::now() + REPORT_PERIOD;
    loop {
        if now == settling {
            settled = region.totals(now).map(|totals| Baseline::of(&totals.consumption)).collect();
        }
        if now == death_watch {
            let Some(life) = company.least(region.sure_life(now)).await? else { break };
            death_watch = now + life.max(DEATH_WATCH);
        }
        // A pace or a shutter adds checkpoints between the regular ones, and moves none.
        if now == regular {
            let stops = [now + gap, settling, death_watch, end].into_iter();
            let Some(stop) = stops.filter(|&it| now < it && it <= end).min() else { break };
            regular = stop;
        }
        let exposure = shutter.map_or(Time::NEVER, |shutter| shutter.next_after(now));
        now = regular.min(metronome.next_beat(now)).min(exposure);
        region = company.advance(&mut troupe, region, now).await?;
        if now == exposure {
            region.read_gauges(now);
        }
        lag = metronome.wait_for(now).await;
        let (going_on, mut interim) = (controls.go_on(), None);
        if company.least(going_on.is_err() || Instant::now() >= report_due).await? {
            interim = Some(report(&mut region, now, lag, &settled, company));
            report_due = Instant::now() + REPORT_PERIOD.max(REPORT_PERIOD_PER_RADIO * radios);
        }
        company.checkpoint(now, region.take_batch(), interim).await?;
        going_on?;
    }
    region = troupe.wind_up(region, now).await?;
    if shutter.is_some() {
        region.read_gauges(now);
    }
    company.checkpoint(now, region.take_batch(), None).await?;
    Ok(report(&mut region, now, lag, &settled, company))
}

fn report(
    region: &mut Region,
    now: Time,
    lag: Duration,
    settled: &[Baseline],
    company: &impl Company,
) -> WorkerReport {
    let settled = settled.iter().copied().chain(std::iter::repeat(Baseline::default()));
    let (rounds, links) = company.traffic();
    WorkerReport {
        process: std::process::id(),
        cpu_s: cpu_time::ProcessTime::now().as_duration().as_secs_f64(),
        reached: now,
        lag,
        rounds,
        neighbours: company.neighbours(),
        links,
        radios: region.totals(now).zip(settled).collect(),
    }
}
