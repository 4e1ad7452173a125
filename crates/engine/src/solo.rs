//! A run in one region, which needs no other process and opens no socket.

use motewatch_base::Time;

use crate::actors::{Troupe, on_one_thread};
use crate::error::Error;
use crate::protocol::WorkerReport;
use crate::region::Region;
use crate::world::{Checkpoint, World};

/// Runs `world` to its end in this process, calling `observe` at each checkpoint.
pub fn run_alone(
    world: &World,
    mut observe: impl FnMut(Checkpoint),
) -> Result<WorkerReport, Error> {
    on_one_thread(false, async {
        let mut region = Box::new(Region::new(world, 0, 1));
        let mut troupe = Troupe::spawn(world, &region).await;
        for now in world.checkpoints() {
            region = troupe.advance(region, now).await?;
            observe(Checkpoint { now, batches: vec![region.take_batch()] });
        }
        Ok(WorkerReport::new(region.totals(Time::after(world.duration)), 0, Vec::new()))
    })?
}
