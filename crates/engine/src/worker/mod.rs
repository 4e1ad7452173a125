//! A process that runs one region for a coordinator.

#[cfg(feature = "fuzz")]
pub mod fuzz;
mod liaison;
mod lockstep;
mod mesh;
mod neighbourhood;
mod search;

use std::convert::Infallible;

use serde::de::DeserializeOwned;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinError;

use self::lockstep::Lockstep;
use crate::actors::on_one_thread;
use crate::controls::Controls;
use crate::course;
use crate::error::Error;
use crate::protocol::{Assignment, Failure, Invitation, Progress};
use crate::region::Region;
use crate::world::World;

/// Joins a run, and runs a region of the world that `build` makes of the coordinator's plan.
///
/// Its own failure goes to the coordinator, which then dismisses every worker with that cause.
pub fn serve<Plan: DeserializeOwned + Send + 'static>(
    invitation: Invitation,
    controls: Controls,
    build: impl FnOnce(Plan) -> Result<World, String> + Send + 'static,
) -> Result<(), Error> {
    // Waking a spawned task is much cheaper than waking the thread's main future.
    on_one_thread(true, async { joined(tokio::spawn(join(invitation, controls, build)).await) })?
}

async fn join<Plan: DeserializeOwned + Send + 'static>(
    invitation: Invitation,
    controls: Controls,
    build: impl FnOnce(Plan) -> Result<World, String> + Send + 'static,
) -> Result<(), Error> {
    let (endpoint, link) = tokio::select! {
        found = search::find_coordinator(&invitation, controls) => found?,
        error = controls.stopped() => return Err(error),
    };
    let coordinator = link.peer_addr();
    let (begin, assignment) = oneshot::channel();
    let (outbox, progress) = mpsc::channel(4);
    let liaison = tokio::spawn(liaison::run(link, invitation.hello, begin, progress, controls));
    // They outlive the work, lest the other workers take this one's leaving for the cause.
    let mut peers = Vec::new();
    let work = async {
        let Ok(Assignment::<Plan> { index, workers, pace, fixed_windows, plan }) = assignment.await
        else {
            return std::future::pending().await;
        };
        (controls.say)(&format!("Running as worker {index}, of {} in all", workers.len()));
        let outcome = async {
            peers = mesh::meet(&endpoint, index, &workers, coordinator).await?;
            // On another thread, so that the links stay alive however large the field is.
            let built = tokio::task::spawn_blocking(move || {
                let world = build(plan)?;
                let mut region = Box::new(Region::new(&world, index, workers.len()));
                let makes_promises = !fixed_windows && workers.len() > 1;
                let reach = if makes_promises { region.survey_border(&world) } else { u64::MAX };
                Ok((world, region, reach))
            });
            let (world, region, reach) =
                built.await.unwrap_or_else(|error| Err(error.to_string())).map_err(Error::Build)?;
            let controls = Controls { pace, ..Controls::default() };
            let mut lockstep = Lockstep::begin(index, reach, &mut peers, &outbox).await?;
            course::run(world, region, controls, &mut lockstep).await
        };
        let last_word = outcome.await.map(Progress::Finished).map_err(Failure::from);
        // If the liaison has gone, it has the cause.
        let _ = outbox.send(last_word).await;
        std::future::pending::<Infallible>().await
    };
    let outcome = tokio::select! {
        outcome = liaison => joined(outcome),
        never = work => match never {},
    };
    endpoint.close().await;
    outcome
}

fn joined<T>(task: Result<T, JoinError>) -> T {
    task.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
