//! The process that gives each worker its region, and gathers what they report.

mod children;
mod lobby;
mod member;

use std::net::{Ipv4Addr, SocketAddr};
use std::process::Command;
use std::thread;
use std::time::Duration;

use futures::future::{join_all, try_join_all};
use motewatch_record::Unsound;
use motewatch_transport::{Authority, Credentials, Endpoint};
use serde::Serialize;
use tokio::sync::mpsc;

use self::children::Children;
use self::member::Member;
use crate::actors::on_one_thread;
use crate::controls::Controls;
use crate::error::Error;
use crate::protocol::{Assignment, Order, Progress, WorkerReport};
use crate::world::Checkpoint;

/// For processes that are started on this machine.
const LOCAL_PATIENCE: Duration = Duration::from_secs(60);

/// Where a run's workers come from.
pub enum Crew<'a> {
    /// Each is started by this command, which reads an [`Invitation`](crate::Invitation) as JSON
    /// from its standard input and passes it to [`serve`](crate::serve).
    Local(&'a dyn Fn() -> Command),
    /// Someone else starts them, and they have `patience` in which to join. One whose `executable`
    /// has another hash is let in with a warning, since equal sources can give unequal files.
    Remote { address: SocketAddr, credentials: Credentials, patience: Duration, executable: u64 },
}

/// Runs `plan` on `workers` workers, calling `observe` at each checkpoint.
///
/// `observe` has a thread of its own, so the links stay alive however long it takes. The workers
/// wait for it rather than get far ahead.
///
/// However it ends, the workers that can be reached are told why, and no local one is left.
pub fn coordinate(
    plan: &impl Serialize,
    workers: usize,
    crew: Crew,
    controls: Controls,
    observe: impl FnMut(Checkpoint) -> Result<(), Unsound> + Send,
) -> Result<Vec<WorkerReport>, Error> {
    let (observer, mut checkpoints) = mpsc::channel(1);
    thread::scope(|scope| {
        let mut checkpoints = std::iter::from_fn(move || checkpoints.blocking_recv());
        let observing = thread::Builder::new()
            .spawn_scoped(scope, move || checkpoints.try_for_each(observe))?;
        let outcome = on_one_thread(true, preside(plan, workers, crew, controls, observer));
        observing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        outcome?
    })
}

async fn preside(
    plan: &impl Serialize,
    workers: usize,
    crew: Crew<'_>,
    mut controls: Controls,
    observer: mpsc::Sender<Checkpoint>,
) -> Result<Vec<WorkerReport>, Error> {
    let (endpoint, mut children, patience, executable) = match crew {
        Crew::Local(launch) => {
            let authority = Authority::new()?;
            let loopback = (Ipv4Addr::LOCALHOST, 0).into();
            let endpoint = Endpoint::bind_with_backpressure(loopback, &authority.issue()?)?;
            let address = endpoint.local_addr();
            controls.say = |_| {};
            let children = Children::start(launch, workers, address, &authority).await?;
            (endpoint, children, LOCAL_PATIENCE, None)
        }
        Crew::Remote { address, credentials, patience, executable } => {
            let endpoint = Endpoint::bind_with_backpressure(address, &credentials)?;
            (controls.say)(&format!("Waiting for workers on {}", endpoint.local_addr()));
            (endpoint, Children::default(), patience, Some(executable))
        }
    };
    let (door, arrivals) = mpsc::unbounded_channel();
    let mut members = Vec::new();
    let run = async {
        lobby::gather(arrivals, &mut members, workers, patience, executable, controls).await?;
        direct(&mut members, plan, controls, observer).await
    };
    let outcome = tokio::select! {
        outcome = run => outcome,
        error = lobby::keep_door(&endpoint, door, controls) => Err(error),
        error = children.first_exit() => Err(error),
        error = controls.stopped() => Err(error),
    };
    // Ctrl-C reaches local workers too, and is then the cause of their ending.
    let outcome = outcome.map_err(|error| controls.go_on().err().unwrap_or(error));
    if outcome.is_err() && children.kill().await? {
        members.clear();
    }
    let cause = outcome.as_ref().err().map(Error::to_string);
    join_all(members.iter_mut().map(|it| member::dismiss(&mut it.link, cause.clone()))).await;
    endpoint.close().await;
    children.reap().await?;
    outcome
}

async fn direct(
    members: &mut [Member],
    plan: &impl Serialize,
    controls: Controls,
    observer: mpsc::Sender<Checkpoint>,
) -> Result<Vec<WorkerReport>, Error> {
    let workers: Vec<_> = members.iter().map(|member| member.link.peer_addr()).collect();
    // In turn, or the plan would be in memory once for each of them.
    for member in members.iter_mut() {
        let (index, workers) = (member.index, workers.clone());
        let Controls { pace, fixed_windows, .. } = controls;
        let order = Order::Begin(Assignment { index, workers, pace, fixed_windows, plan });
        member.link.send(&order).await.map_err(|error| member.lost(error))?;
    }
    loop {
        let (mut now, mut batches, mut reports) = (None, Vec::new(), Vec::new());
        for progress in try_join_all(members.iter_mut().map(Member::hear)).await? {
            match progress {
                Progress::Checkpoint(at, batch, report) => {
                    if now.replace(at).is_some_and(|others| others != at) {
                        return Err(Error::Protocol("a worker that is out of step"));
                    }
                    batches.push(batch);
                    reports.extend(report);
                }
                Progress::Finished(report) => reports.push(report),
            }
        }
        match now {
            None => return Ok(reports),
            Some(now) if batches.len() == members.len() => {
                let reports = (reports.len() == members.len()).then_some(reports);
                let passed = observer.send(Checkpoint { now, batches, reports }).await;
                passed.map_err(|_| Error::Stopped("a failure in the coordinator"))?;
            }
            Some(_) => return Err(Error::Protocol("a worker that finished early")),
        }
        // With a backlog of checkpoints, nothing above would wait, and the links would go unserved.
        tokio::task::yield_now().await;
    }
}
