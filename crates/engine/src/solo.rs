//! A run in one region, which needs no other process and opens no socket.

use motewatch_base::Time;
use motewatch_record::{Batch, Unsound};
use motewatch_transport::Statistics;

use crate::actors::{Troupe, on_one_thread};
use crate::controls::Controls;
use crate::course::{self, Company};
use crate::error::Error;
use crate::protocol::WorkerReport;
use crate::region::Region;
use crate::world::{Checkpoint, World};

/// Runs `world` to its end in this process, calling `observe` at each checkpoint. If it is
/// stopped, the last of those has a report.
pub fn run_alone(
    world: World,
    controls: Controls,
    observe: impl FnMut(Checkpoint) -> Result<(), Unsound>,
) -> Result<WorkerReport, Error> {
    let region = Box::new(Region::new(&world, 0, 1));
    on_one_thread(false, course::run(world, region, controls, &mut Alone(observe)))?
}

struct Alone<F>(F);

impl<F: FnMut(Checkpoint) -> Result<(), Unsound>> Company for Alone<F> {
    async fn advance(
        &mut self,
        troupe: &mut Troupe,
        region: Box<Region>,
        horizon: Time,
    ) -> Result<Box<Region>, Error> {
        Ok(troupe.advance(region, horizon).await?)
    }

    async fn least<T>(&mut self, own: T) -> Result<T, Error> {
        Ok(own)
    }

    fn traffic(&self) -> (u64, Vec<Statistics>) {
        (0, Vec::new())
    }

    fn neighbours(&self) -> usize {
        0
    }

    async fn checkpoint(
        &mut self,
        now: Time,
        batch: Batch,
        report: Option<WorkerReport>,
    ) -> Result<(), Error> {
        (self.0)(Checkpoint { now, batches: vec![batch], reports: report.map(|it| vec![it]) })?;
        Ok(())
    }
}
