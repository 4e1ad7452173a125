//! Keeps a region in step with the others.
//!
//! Each round, the workers exchange what has crossed their borders, and each promises that nothing
//! more will before some time. All run to the earliest of those times.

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
    /// Every crossing that takes effect before this has been exchanged.
    safe: Time,
    rounds: u64,
}

impl<'a> Lockstep<'a> {
    pub(super) fn new(peers: &'a mut [Peer], coordinator: &'a Outbox) -> Self {
        Self { peers, coordinator, safe: Time::after(LOOKAHEAD), rounds: 0 }
    }
}

impl Company for Lockstep<'_> {
    async fn advance(
        &mut self,
        troupe: &mut Troupe,
        mut region: Box<Region>,
        horizon: Time,
    ) -> Result<Box<Region>, Error> {
        while self.safe < horizon {
            region = troupe.advance(region, self.safe).await?;
            self.safe = exchange(&mut region, self.peers).await?;
            self.rounds += 1;
        }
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

/// One round. Returns the earliest promise.
async fn exchange(region: &mut Region, peers: &mut [Peer]) -> Result<Time, Error> {
    let promise = region.promise();
    let exports = region.exports();
    for peer in peers.iter_mut() {
        let round = Round { promise, crossings: &exports[peer.index] };
        peer.link.send(&round).await.map_err(|error| peer.lost(error))?;
        exports[peer.index].clear();
    }
    let mut earliest = promise;
    for peer in peers {
        let round: Round<Vec<Crossing>> =
            peer.link.receive_eagerly().await.map_err(|error| peer.lost(error))?;
        earliest = earliest.min(round.promise);
        round.crossings.into_iter().try_for_each(|crossing| region.import(crossing))?;
    }
    Ok(earliest)
}
