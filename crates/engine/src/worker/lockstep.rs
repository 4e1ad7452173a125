//! Keeps a region in step with the others.
//!
//! Each round, the workers exchange what has crossed their borders and the time of their next
//! event. Nothing that happens from the earliest of those times on can reach another region within
//! the lookahead, so all of them can run that far.

use motewatch_base::{LOOKAHEAD, Time};
use motewatch_record::Batch;
use motewatch_transport::Statistics;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::mpsc;

use super::mesh::Peer;
use crate::actors::Troupe;
use crate::course::Company;
use crate::error::Error;
use crate::protocol::{Failure, Progress, Round, WorkerReport};
use crate::region::Region;
use crate::switchboard::Crossing;

type Outbox = mpsc::Sender<Result<Progress, Failure>>;

/// A region's links, and how far they have taken it.
pub(super) struct Lockstep<'a> {
    peers: &'a mut [Peer],
    coordinator: &'a Outbox,
    /// Of the next window.
    opening: Time,
    rounds: u64,
}

impl<'a> Lockstep<'a> {
    pub(super) fn new(peers: &'a mut [Peer], coordinator: &'a Outbox) -> Self {
        Self { peers, coordinator, opening: Time::ZERO, rounds: 0 }
    }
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
        // If the liaison has gone, this worker is about to be stopped.
        let _ = self.coordinator.send(Ok(Progress::Checkpoint(now, batch, report))).await;
        Ok(())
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
