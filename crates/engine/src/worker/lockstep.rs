//! Keeps a region in step with the others.
//!
//! Each round, neighbouring regions exchange what has crossed their borders, and each promises that
//! nothing more will before some time.

use motewatch_base::{Span, Time};
use motewatch_record::Batch;
use motewatch_transport::Statistics;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::mpsc;

use super::mesh::Peer;
use super::neighbourhood::{Neighbourhood, Outlook, Regions};
use crate::actors::Troupe;
use crate::course::Company;
use crate::error::Error;
use crate::protocol::{Failure, Progress, Round, WorkerReport};
use crate::region::Region;
use crate::switchboard::Crossing;

/// A region speaks this long before the end of its window, and has work to do while its word travels
/// or a neighbour catches up. It is less than the lookahead, so every promise is beyond that end.
const HEAD_START: Span = Span::micros(128);

type Outbox = mpsc::Sender<Result<Progress, Failure>>;

/// A region's links, and how far they have taken it.
pub(super) struct Lockstep<'a> {
    peers: &'a mut [Peer],
    coordinator: &'a Outbox,
    neighbourhood: Neighbourhood,
    rounds: u64,
}

impl<'a> Lockstep<'a> {
    /// `reach` has the regions that this one, `own`, may send a crossing to.
    pub(super) async fn begin(
        own: usize,
        reach: Regions,
        peers: &'a mut [Peer],
        coordinator: &'a Outbox,
    ) -> Result<Self, Error> {
        let mut reaches = swap(peers, &reach).await?;
        reaches.insert(own, reach);
        Ok(Self { peers, coordinator, neighbourhood: Neighbourhood::new(own, &reaches), rounds: 0 })
    }

    async fn tell_neighbours(&mut self, region: &mut Region) -> Result<(), Error> {
        let Self { peers, neighbourhood, .. } = self;
        neighbourhood.promise(region.promise());
        for peer in peers.iter_mut() {
            let crossings = &mut region.exports()[peer.index];
            if neighbourhood.includes(peer.index) {
                peer.send(&Round { outlook: neighbourhood.outlook(), crossings: &*crossings })
                    .await?;
            } else {
                assert!(crossings.is_empty(), "a frame has reached beyond a region's neighbours");
            }
            crossings.clear();
        }
        Ok(())
    }

    async fn hear_neighbours(&mut self, region: &mut Region) -> Result<(), Error> {
        let Self { peers, neighbourhood, .. } = self;
        for peer in peers.iter_mut() {
            if neighbourhood.includes(peer.index) {
                take_in(peer.receive().await?, neighbourhood, region)?;
            }
        }
        neighbourhood.conclude();
        self.rounds += 1;
        Ok(())
    }
}

impl Company for Lockstep<'_> {
    async fn advance(
        &mut self,
        troupe: &mut Troupe,
        mut region: Box<Region>,
        horizon: Time,
    ) -> Result<Box<Region>, Error> {
        while self.neighbourhood.agreed() < horizon {
            let safe = self.neighbourhood.safe();
            region = troupe.advance(region, (safe - HEAD_START).min(horizon)).await?;
            self.tell_neighbours(&mut region).await?;
            region = troupe.advance(region, safe.min(horizon)).await?;
            self.hear_neighbours(&mut region).await?;
        }
        Ok(troupe.advance(region, horizon).await?)
    }

    async fn least<T: Ord + Serialize + DeserializeOwned>(&mut self, own: T) -> Result<T, Error> {
        Ok(swap(self.peers, &own).await?.into_iter().fold(own, T::min))
    }

    fn traffic(&self) -> (u64, Vec<Statistics>) {
        (self.rounds, self.peers.iter().map(|peer| peer.link.statistics()).collect())
    }

    fn neighbours(&self) -> usize {
        self.peers.iter().filter(|peer| self.neighbourhood.includes(peer.index)).count()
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

pub(super) fn take_in(
    round: Round<Outlook, Vec<Crossing>>,
    neighbourhood: &mut Neighbourhood,
    region: &mut Region,
) -> Result<(), Error> {
    if !neighbourhood.could_hear(&round.outlook) {
        return Err(Error::Protocol("a worker that would hold the clock still"));
    }
    neighbourhood.hear(&round.outlook);
    round.crossings.into_iter().try_for_each(|crossing| region.import(crossing))
}

/// Returns what each of `peers` has said in return.
async fn swap<T: Serialize + DeserializeOwned>(
    peers: &mut [Peer],
    own: &T,
) -> Result<Vec<T>, Error> {
    for peer in peers.iter_mut() {
        peer.send(own).await?;
    }
    let mut theirs = Vec::new();
    for peer in peers {
        theirs.push(peer.receive().await?);
    }
    Ok(theirs)
}
