//! The one fate of each reading: delivery wins, else the last copy lost names the cause.

use std::collections::BTreeMap;

use motewatch_base::{Address, RadioId, Span, Tag, Time};
use motewatch_mote::Loss;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::summary::Traffic;

/// Its origin, number and time. Numbers start again after a reboot.
pub(crate) type ReadingId = (Address, u32, Time);

/// Some of a reading's history. Trails merge to the same whole in any order.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trail {
    /// Copies made less copies given up.
    pub(crate) copies: i32,
    arrivals: u32,
    /// The delay and hops of the first copy to arrive.
    arrival: Option<(Time, u32)>,
    last_loss: Option<(Time, Loss, RadioId)>,
}

impl Trail {
    pub(crate) fn generate(&mut self) {
        self.copies += 1;
    }

    pub(crate) fn deliver(&mut self, delay: Span, hops: u32) {
        let arrival = Some((Time::after(delay), hops));
        self.merge(Self { copies: -1, arrivals: 1, arrival, last_loss: None });
    }

    pub(crate) fn lose(&mut self, at: Time, cause: Loss, radio: RadioId) {
        self.merge(Self { copies: -1, last_loss: Some((at, cause, radio)), ..Self::default() });
    }

    fn merge(&mut self, other: Self) {
        self.copies = self.copies.saturating_add(other.copies);
        self.arrivals = self.arrivals.saturating_add(other.arrivals);
        self.arrival = self.arrival.into_iter().chain(other.arrival).min();
        self.last_loss = self.last_loss.max(other.last_loss);
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) generated: u64,
    pub(crate) delivered: u64,
}

/// Holds only the readings of which a copy still exists, so it does not grow with time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    open: FxHashMap<ReadingId, Trail>,
    /// The open aggregates, by their time, origin and number, with the copies that each holds.
    aggregates: BTreeMap<(Time, Address, u32), Vec<Tag>>,
    pub(crate) by_origin: FxHashMap<Address, Tally>,
    /// The readings whose fate was to be dropped by each attacking radio.
    pub(crate) destroyed_by: FxHashMap<RadioId, u64>,
    total: Tally,
    in_flight: u64,
    pub(crate) duplicates: u64,
    lost: [u64; Loss::ALL.len()],
    delay_nanos: u128,
    hops: u64,
    /// A copy has been given up that nobody held.
    pub(crate) is_overdrawn: bool,
}

impl Ledger {
    /// An aggregate is no reading itself, and must be known for one before its trail is merged.
    pub(crate) fn enclose(&mut self, whole: Tag, part: Tag) {
        self.aggregates.entry((whole.born, whole.origin, whole.number)).or_default().push(part);
    }

    /// Takes in every region's trails up to one moment.
    pub(crate) fn merge(&mut self, trails: impl Iterator<Item = (ReadingId, Trail)>) {
        for (id, trail) in trails {
            self.open.entry(id).or_default().merge(trail);
        }
        self.settle(|trail| trail.copies <= 0);
    }

    /// Ends the run: what has not met its fate yet is in flight.
    pub(crate) fn close(&mut self) -> Traffic {
        self.settle(|_| true);
        self.traffic()
    }

    /// Of the readings that have met their fate.
    pub(crate) fn traffic(&self) -> Traffic {
        let Tally { generated, delivered } = self.total;
        let per = |sum: f64, count: u64| sum / count.max(1) as f64;
        Traffic {
            generated,
            delivered,
            in_flight: self.in_flight,
            duplicates: self.duplicates,
            lost: Loss::ALL.into_iter().zip(self.lost).collect::<BTreeMap<_, _>>(),
            pdr: per(delivered as f64, generated),
            mean_delay_ms: per(self.delay_nanos as f64 / 1e6, delivered),
            mean_hops: per(self.hops as f64, delivered),
        }
    }

    /// Passes each aggregate's fate down to what it holds. The newest go first, as they may hold
    /// older ones.
    fn unpack(&mut self, is_over: &impl Fn(&Trail) -> bool) {
        for (key @ (born, origin, number), parts) in
            std::mem::take(&mut self.aggregates).into_iter().rev()
        {
            let Some(&whole) = self.open.get(&(origin, number, born)) else {
                self.is_overdrawn = true;
                continue;
            };
            if !is_over(&whole) {
                self.aggregates.insert(key, parts);
                continue;
            }
            self.open.remove(&(origin, number, born));
            for part in parts {
                let trail = self.open.entry((part.origin, part.number, part.born)).or_default();
                match whole.arrival {
                    Some((delay, hops)) => {
                        trail.deliver(
                            born - part.born + delay.elapsed(),
                            part.hops.saturating_add(hops),
                        );
                    }
                    None if whole.copies > 0 => {}
                    None => trail.merge(Trail { copies: -1, ..whole }),
                }
            }
        }
    }

    /// Only adds up integers, so the map's order does not matter.
    fn settle(&mut self, is_over: impl Fn(&Trail) -> bool) {
        self.unpack(&is_over);
        for ((origin, ..), trail) in self.open.extract_if(|_, trail| is_over(trail)) {
            self.is_overdrawn |= trail.copies < 0;
            for tally in [&mut self.total, self.by_origin.entry(origin).or_default()] {
                tally.generated += 1;
                tally.delivered += u64::from(trail.arrival.is_some());
            }
            match (trail.arrival, trail.last_loss) {
                (Some((delay, hops)), _) => {
                    let extra = trail.arrivals.saturating_sub(1);
                    self.duplicates = self.duplicates.saturating_add(extra.into());
                    self.delay_nanos += u128::from(delay.as_nanos());
                    self.hops += u64::from(hops);
                }
                _ if trail.copies > 0 => self.in_flight += 1,
                (None, Some((_, cause, radio))) => {
                    self.lost[cause as usize] += 1;
                    if cause == Loss::Attack {
                        *self.destroyed_by.entry(radio).or_default() += 1;
                    }
                }
                // Every holder believed that it had handed the reading on.
                (None, None) => self.lost[Loss::FalseAck as usize] += 1,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: ReadingId = (Address(1), 0, Time::ZERO);

    fn second(count: u64) -> Time {
        Time::after(Span::secs(count))
    }

    /// A reading whose ACK was lost, so that there are two copies of it.
    fn doubled() -> Ledger {
        let mut ledger = Ledger::default();
        ledger.merge([(ID, Trail { copies: 2, ..Trail::default() })].into_iter());
        ledger
    }

    fn lost(at: Time, cause: Loss) -> (ReadingId, Trail) {
        let mut trail = Trail::default();
        trail.lose(at, cause, RadioId(3));
        (ID, trail)
    }

    #[test]
    fn delivery_wins_over_the_loss_of_another_copy() {
        let (mut ledger, mut arrived) = (doubled(), Trail::default());
        ledger.merge([lost(second(1), Loss::NoAck)].into_iter());
        arrived.deliver(Span::millis(8), 2);
        ledger.merge([(ID, arrived)].into_iter());
        assert!(ledger.open.is_empty());
        let traffic = ledger.close();
        assert_eq!((traffic.generated, traffic.delivered, traffic.mean_delay_ms), (1, 1, 8.0));
        assert_eq!(traffic.lost.values().sum::<u64>(), 0);
    }

    #[test]
    fn the_last_copy_lost_names_the_cause_whichever_region_reports_first() {
        let mut ledger = doubled();
        ledger.merge([lost(second(2), Loss::Attack), lost(second(1), Loss::NoAck)].into_iter());
        let traffic = ledger.close();
        assert_eq!((traffic.lost[&Loss::Attack], traffic.lost[&Loss::NoAck]), (1, 0));
    }

    #[test]
    fn a_reading_shares_the_fate_of_the_aggregate_of_its_aggregate() {
        let tag =
            |number: u32, hops| Tag { origin: ID.0, number, born: second(number.into()), hops };
        let id = |number: u32| (ID.0, number, second(number.into()));
        let fate = |end: fn(&mut Trail)| {
            let (mut ledger, alive) = (Ledger::default(), Trail { copies: 1, ..Trail::default() });
            ledger.enclose(tag(10, 0), tag(0, 1));
            ledger.enclose(tag(20, 0), tag(10, 1));
            let mut outermost = alive;
            end(&mut outermost);
            ledger.merge([(id(0), alive), (id(10), alive), (id(20), outermost)].into_iter());
            ledger.close()
        };
        let arrived = fate(|it| it.deliver(Span::secs(1), 3));
        assert_eq!((arrived.generated, arrived.mean_delay_ms, arrived.mean_hops), (1, 21e3, 5.0));
        assert_eq!(fate(|it| it.lose(second(21), Loss::Attack, RadioId(3))).lost[&Loss::Attack], 1);
        assert_eq!(fate(|_| {}).in_flight, 1);
    }

    #[test]
    fn a_reading_with_a_copy_left_is_in_flight() {
        let mut ledger = doubled();
        ledger.merge([lost(second(1), Loss::Queue)].into_iter());
        let traffic = ledger.close();
        assert_eq!((traffic.in_flight, traffic.lost[&Loss::Queue]), (1, 0));
    }
}
