//! The protocol with no sockets, for the fuzzer.

use motewatch_base::Time;
use motewatch_record::Batch;
use motewatch_transport::fuzz::{by_way_of, receive, send};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::lockstep::take_in;
use super::neighbourhood::{Neighbourhood, Outlook};
use crate::actors::{Troupe, on_one_thread};
use crate::error::Error;
use crate::protocol::{Assignment, Failure, Hello, Order, Progress, Round, WorkerReport};
use crate::region::Region;
use crate::switchboard::Crossing;
use crate::world::World;

type Word = Result<Progress, Failure>;

/// Reads messages to the end of `stream`. Its first byte says of which kind they are.
pub fn read_stream<Plan: DeserializeOwned>(mut stream: &[u8]) -> Result<(), Error> {
    let kind = stream.split_off_first().map_or(0, |kind| kind % 4);
    while !stream.is_empty() {
        match kind {
            0 => receive::<Hello>(&mut stream).map(drop),
            1 => receive::<Order<Plan>>(&mut stream).map(drop),
            2 => receive::<Round<Outlook, Vec<Crossing>>>(&mut stream).map(drop),
            _ => receive::<Word>(&mut stream).map(drop),
        }?;
    }
    Ok(())
}

/// An honest stream of each kind.
pub fn streams(
    plan: impl Serialize,
    (now, batch): (Time, Batch),
    report: WorkerReport,
) -> Vec<Vec<u8>> {
    let workers = vec![([127, 0, 0, 1], 7700).into()];
    let assignment = Assignment { index: 0, workers, pace: None, fixed_windows: false, plan };
    let crossings: Vec<_> = batch.transmissions.iter().cloned().map(Crossing::Air).collect();
    let words: [Word; 3] = [
        Ok(Progress::Checkpoint(now, batch, None)),
        Ok(Progress::Finished(report)),
        Err(Failure::Other("stopped".into())),
    ];
    vec![
        [vec![0], send(&Hello::from_region(1))].concat(),
        [vec![1], send(&Order::Begin(assignment)), send(&Order::<()>::Leave(None))].concat(),
        [vec![2], send(&Round { outlook: Neighbourhood::new(0, &[0]).outlook(), crossings })]
            .concat(),
        [vec![3], words.iter().flat_map(send).collect()].concat(),
    ]
}

/// Runs `world` as two regions. Each round that has crossings goes by way of `relay`, as MessagePack.
pub fn run_in_two(world: &World, mut relay: impl FnMut(&[u8]) -> Vec<u8>) -> Result<(), Error> {
    on_one_thread(false, async {
        let (mut sides, end) = (Vec::new(), Time::after(world.duration));
        for index in 0..2 {
            let mut region = Box::new(Region::new(world, index, 2));
            region.survey_border(world);
            let troupe = Troupe::spawn(world, &region).await;
            sides.push((troupe, region, Neighbourhood::new(index, &[u64::MAX; 2])));
        }
        while sides.iter().all(|(.., neighbourhood)| neighbourhood.agreed() < end) {
            let mut rounds = Vec::new();
            for (side, other) in std::mem::take(&mut sides).into_iter().zip([1, 0]) {
                let (mut troupe, region, mut neighbourhood) = side;
                let mut region = troupe.advance(region, neighbourhood.safe().min(end)).await?;
                neighbourhood.promise(region.promise());
                let crossings = std::mem::take(&mut region.exports()[other]);
                let round = Round { outlook: neighbourhood.outlook().clone(), crossings };
                rounds.push(if round.crossings.is_empty() {
                    round
                } else {
                    by_way_of(&mut relay, &round)?
                });
                sides.push((troupe, region, neighbourhood));
            }
            for ((_, region, neighbourhood), round) in sides.iter_mut().rev().zip(rounds) {
                take_in(round, neighbourhood, region)?;
                neighbourhood.conclude();
            }
        }
        Ok(())
    })?
}
