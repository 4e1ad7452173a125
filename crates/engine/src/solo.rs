//! A run in one region, which needs no other process and opens no socket.

use motewatch_base::{Span, Time};
use motewatch_record::Batch;

use crate::actors::{Troupe, on_one_thread};
use crate::course::{self, Company};
use crate::error::Error;
use crate::protocol::WorkerReport;
use crate::region::Region;
use crate::world::{Checkpoint, World};

/// Runs `world` to its end in this process, calling `observe` at each checkpoint.
pub fn run_alone(world: &World, observe: impl FnMut(Checkpoint)) -> Result<WorkerReport, Error> {
    let region = Box::new(Region::new(world, 0, 1));
    let radios = on_one_thread(false, course::run(world, region, &mut Alone(observe)))??;
    Ok(WorkerReport::new(radios, 0, Vec::new()))
}

struct Alone<F>(F);

impl<F: FnMut(Checkpoint)> Company for Alone<F> {
    async fn advance(
        &mut self,
        troupe: &mut Troupe,
        region: Box<Region>,
        horizon: Time,
    ) -> Result<Box<Region>, Error> {
        Ok(troupe.advance(region, horizon).await?)
    }

    async fn least(&mut self, own: Option<Span>) -> Result<Option<Span>, Error> {
        Ok(own)
    }

    async fn checkpoint(&mut self, now: Time, batch: Batch) -> Result<(), Error> {
        (self.0)(Checkpoint { now, batches: vec![batch] });
        Ok(())
    }
}
