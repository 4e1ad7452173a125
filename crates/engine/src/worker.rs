//! A process that runs one region, in step with the others.
//!
//! Each round, the workers exchange what has crossed their borders and the time of their next
//! event. Nothing that happens from the earliest of those times on can reach another region within
//! the lookahead, so all of them can run that far.

use std::net::SocketAddr;

use motewatch_base::{LOOKAHEAD, Time};
use motewatch_record::Batch;
use motewatch_transport::{Endpoint, Link, Statistics};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::actors::{Troupe, on_one_thread};
use crate::course::{self, Company};
use crate::error::Error;
use crate::protocol::{Assignment, Failure, Hello, Invitation, Progress, Round, WorkerReport};
use crate::region::Region;
use crate::switchboard::Crossing;
use crate::world::World;

/// Joins a run, and runs a region of the world that `build` makes of the coordinator's plan.
/// Failures that the coordinator could be told of are left for it to report.
pub fn serve<Plan: DeserializeOwned + Send + 'static>(
    invitation: Invitation,
    build: impl FnOnce(Plan) -> Result<World, String> + Send + 'static,
) -> Result<(), Error> {
    on_one_thread(true, async {
        // Waking a spawned task is much cheaper than waking the thread's main future.
        let task = tokio::spawn(join(invitation, build));
        task.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    })?
}

async fn join<Plan: DeserializeOwned + Send + 'static>(
    Invitation { coordinator, credentials, index }: Invitation,
    build: impl FnOnce(Plan) -> Result<World, String> + Send + 'static,
) -> Result<(), Error> {
    let endpoint = Endpoint::bind(SocketAddr::new(coordinator.ip(), 0), &credentials)?;
    let mut coordinator = endpoint.connect(coordinator).await?;
    coordinator.send(&Hello { index }).await.map_err(coordinator_lost)?;
    let Assignment::<Plan> { workers, pace, plan } =
        coordinator.receive().await.map_err(coordinator_lost)?;
    let mut peers = tokio::select! {
        peers = meet(&endpoint, index, &workers) => peers?,
        error = coordinator.closed() => return Err(coordinator_lost(error)),
    };
    // On another thread, so that the links stay alive however large the field is.
    let built = tokio::task::spawn_blocking(move || {
        let world = build(plan).map_err(Error::Build)?;
        let region = Box::new(Region::new(&world, index, workers.len()));
        Ok((world, region))
    });
    let outcome = match built.await.unwrap_or_else(|error| Err(Error::Build(error.to_string()))) {
        Ok((world, region)) => {
            let mut company = Lockstep {
                peers: &mut peers,
                coordinator: &mut coordinator,
                opening: Time::ZERO,
                rounds: 0,
            };
            course::run(&world, region, pace, &mut company).await
        }
        Err(error) => Err(error),
    };
    let last_word = outcome.map(Progress::Finished).map_err(|error| match error {
        Error::Panic(panic) => Failure::Panic(panic),
        error => Failure::Other(error.to_string()),
    });
    coordinator.send(&last_word).await.map_err(coordinator_lost)?;
    // The coordinator hangs up when it has heard from everyone, so no peer is left half-way.
    coordinator.closed().await;
    endpoint.close().await;
    Ok(())
}

struct Peer {
    index: usize,
    link: Link,
}

impl Peer {
    fn lost(&self, source: motewatch_transport::Error) -> Error {
        Error::Link { peer: format!("worker {}", self.index), source }
    }
}

fn coordinator_lost(source: motewatch_transport::Error) -> Error {
    Error::Link { peer: "the coordinator".into(), source }
}

/// Connects to the workers before this one, and is connected to by those after it.
async fn meet(endpoint: &Endpoint, own: usize, workers: &[SocketAddr]) -> Result<Vec<Peer>, Error> {
    let mut peers = Vec::new();
    for (index, &address) in workers[..own].iter().enumerate() {
        let mut link = endpoint.connect(address).await?;
        link.send(&Hello { index: own }).await?;
        peers.push(Peer { index, link });
    }
    while peers.len() + 1 < workers.len() {
        let mut link = endpoint.accept().await?;
        let Hello { index } = link.receive().await?;
        peers.push(Peer { index, link });
    }
    peers.sort_by_key(|peer| peer.index);
    Ok(peers)
}

/// A region's links, and how far they have taken it.
struct Lockstep<'a> {
    peers: &'a mut [Peer],
    coordinator: &'a mut Link,
    /// Of the next window.
    opening: Time,
    rounds: u64,
}

impl Company for Lockstep<'_> {
    async fn advance(
        &mut self,
        troupe: &mut Troupe,
        mut region: Box<Region>,
        horizon: Time,
    ) -> Result<Box<Region>, Error> {
        while self.opening < horizon {
            region = troupe.advance(region, horizon.min(self.opening + LOOKAHEAD)).await?;
            self.opening = exchange(&mut region, self.peers).await?;
            self.rounds += 1;
        }
        // No radio decides anything before the next window, but frames may still start.
        Ok(troupe.advance(region, horizon).await?)
    }

    async fn least<T: Ord + Serialize + DeserializeOwned>(&mut self, own: T) -> Result<T, Error> {
        for peer in self.peers.iter_mut() {
            peer.link.send(&own).await.map_err(|error| peer.lost(error))?;
        }
        let mut least = own;
        for peer in self.peers.iter_mut() {
            least = least.min(peer.link.receive_eagerly().await.map_err(|error| peer.lost(error))?);
        }
        Ok(least)
    }

    fn traffic(&self) -> (u64, Vec<Statistics>) {
        (self.rounds, self.peers.iter().map(|peer| peer.link.statistics()).collect())
    }

    async fn checkpoint(
        &mut self,
        now: Time,
        batch: Batch,
        report: Option<WorkerReport>,
    ) -> Result<(), Error> {
        let progress = Ok::<_, Failure>(Progress::Checkpoint(now, batch, report));
        self.coordinator.send(&progress).await.map_err(coordinator_lost)
    }
}

/// One round. Returns when the next window opens.
async fn exchange(region: &mut Region, peers: &mut [Peer]) -> Result<Time, Error> {
    let next_decision = region.next_decision();
    let exports = region.exports();
    for peer in peers.iter_mut() {
        let round = Round { next_decision, crossings: &exports[peer.index] };
        peer.link.send(&round).await.map_err(|error| peer.lost(error))?;
        exports[peer.index].clear();
    }
    let mut opening = next_decision;
    for peer in peers {
        let round: Round<Vec<Crossing>> =
            peer.link.receive_eagerly().await.map_err(|error| peer.lost(error))?;
        opening = opening.min(round.next_decision);
        round.crossings.into_iter().for_each(|crossing| region.import(crossing));
    }
    Ok(opening)
}
