//! Unslotted CSMA/CA with acknowledgements (IEEE 802.15.4-2006, 7.5.1.4 and 7.5.6.4).

use std::collections::VecDeque;

use motewatch_base::{Address, Frame, Outgoing, Span, Stream, Time};

use crate::phy::{self, TURNAROUND, symbols};
use crate::sleep::{CHECK_SPAN, GAP, Phases, Train};

const BACKOFF_PERIOD: Span = symbols(20);
const MIN_EXPONENT: u8 = 3;
const MAX_EXPONENT: u8 = 5;
/// macMaxCSMABackoffs: the fifth busy assessment gives the frame up.
const MAX_BACKOFFS: u8 = 4;
/// macAckWaitDuration: a backoff period, a turnaround and an ACK.
pub(crate) const ACK_WAIT: Span = symbols(54);
/// macMinSIFSPeriod and macMinLIFSPeriod.
pub(crate) const SHORT_INTERFRAME_SPACE: Span = symbols(12);
const LONG_INTERFRAME_SPACE: Span = symbols(40);
/// aMaxSIFSFrameSize.
const SHORT_FRAME_BYTES: usize = 18;
/// Longer than the pause between two tries of a frame, shorter than 256 frames take.
const DUPLICATE_MEMORY: Span = Span::millis(250);

#[derive(Debug)]
pub(crate) struct Mac {
    /// The frame in service is at the front.
    pub(crate) queue: VecDeque<Outgoing>,
    /// How many tries that frame has had. Among sleeping radios, each is a train of copies.
    pub(crate) transmissions: u8,
    pub(crate) train: Train,
    phases: Phases,
    /// The neighbour that has last sent an ACK, and when. It stays awake a little longer.
    last_ack: (Address, Time),
    busy_assessments: u8,
    /// When the wait for an ACK ends.
    pub(crate) ack_deadline: Time,
    /// The end of the interframe space.
    ready_at: Time,
    random: Stream,
    accepted: [(Address, u8, Time); 4],
}

impl Mac {
    pub(crate) fn new(random: Stream) -> Self {
        Self {
            // Most queues never hold a second frame.
            queue: VecDeque::with_capacity(1),
            transmissions: 0,
            train: Train::default(),
            phases: Phases::default(),
            last_ack: (Address::BROADCAST, Time::NEVER),
            busy_assessments: 0,
            ack_deadline: Time::NEVER,
            ready_at: Time::ZERO,
            random,
            accepted: [(Address::BROADCAST, 0, Time::ZERO); 4],
        }
    }

    /// Starts CSMA/CA no sooner than `from`, and returns when its first assessment ends.
    pub(crate) fn contend(&mut self, from: Time, wake_interval: Option<Span>) -> Time {
        self.busy_assessments = 0;
        match wake_interval {
            None => self.back_off(from.max(self.ready_at)),
            Some(_) if self.last_ack == (self.destination(), from) => from + CHECK_SPAN,
            Some(interval) => self.await_check(from, self.transmissions, interval),
        }
    }

    /// The channel is free: a try begins.
    pub(crate) fn begin_try(&mut self, now: Time, wake_interval: Option<Span>) {
        self.transmissions += 1;
        let length =
            |interval| self.phases.train_length(self.destination(), self.period(), interval);
        self.train =
            Train::until(wake_interval.map_or(now, |interval| now + TURNAROUND + length(interval)));
    }

    /// The frame in service has been acknowledged.
    pub(crate) fn learn_phase(&mut self, now: Time) {
        self.last_ack = (self.destination(), now);
        self.phases.learn(self.last_ack.0, &self.train, self.period());
    }

    /// The channel was busy: returns when the next assessment ends, if one is allowed.
    pub(crate) fn defer(&mut self, now: Time, wake_interval: Option<Span>) -> Option<Time> {
        self.busy_assessments += 1;
        (self.busy_assessments <= MAX_BACKOFFS).then(|| match wake_interval {
            None => self.back_off(now),
            Some(interval) => self.await_check(now, self.busy_assessments, interval),
        })
    }

    /// What it would wait if it were next to contend, among radios that never sleep.
    pub(crate) fn next_backoff(&self) -> Span {
        backoff(&mut self.random.clone(), 0)
    }

    /// Likewise, how long it would keep its frame if the pending assessment were busy.
    pub(crate) fn next_deferral(&self) -> Span {
        match self.busy_assessments {
            MAX_BACKOFFS.. => Span::ZERO,
            busy => backoff(&mut self.random.clone(), busy + 1),
        }
    }

    /// Takes the frame in service off the queue, with the number of times that it was sent.
    pub(crate) fn finish(&mut self, now: Time, succeeded: bool) -> Option<(Outgoing, u8)> {
        let outgoing = self.queue.pop_front()?;
        if succeeded {
            let is_short = outgoing.frame.bytes() <= SHORT_FRAME_BYTES;
            self.ready_at =
                now + if is_short { SHORT_INTERFRAME_SPACE } else { LONG_INTERFRAME_SPACE };
        }
        Some((outgoing, std::mem::take(&mut self.transmissions)))
    }

    /// Whether `frame` is a retry of one that was accepted, but whose ACK was lost.
    pub(crate) fn is_duplicate(
        &mut self,
        now: Time,
        frame: &Frame,
        wake_interval: Option<Span>,
    ) -> bool {
        let memory = DUPLICATE_MEMORY + wake_interval.unwrap_or_default() * 8;
        let stalest = |&(source, _, until): &(Address, u8, Time)| (source != frame.source, until);
        let Some(entry) = self.accepted.iter_mut().min_by_key(|entry| stalest(entry)) else {
            return false;
        };
        let (source, sequence, until) =
            std::mem::replace(entry, (frame.source, frame.sequence, now + memory));
        (source, sequence) == (frame.source, frame.sequence) && now < until
    }

    /// Among sleeping radios: waits out a train for each setback, then for the neighbour's next check
    /// if its phase is known. A phase that has failed twice is taken to be wrong.
    fn await_check(&mut self, from: Time, setbacks: u8, interval: Span) -> Time {
        let neighbour = self.destination();
        if self.transmissions >= 2 {
            self.phases.forget(neighbour);
        }
        let earliest = from + CHECK_SPAN + self.random.within(interval * (2 * u64::from(setbacks)));
        // Of two senders that aim at one check, the earlier must be heard by the other.
        let lead = TURNAROUND + BACKOFF_PERIOD * self.random.below(8);
        let aimed = self.phases.aim(neighbour, earliest + lead, interval);
        aimed.map_or(earliest + lead, |start| start - lead)
    }

    fn destination(&self) -> Address {
        self.queue[0].frame.destination
    }

    /// From one copy of the frame in service to the next.
    fn period(&self) -> Span {
        phy::airtime(self.queue[0].frame.bytes()) + GAP
    }

    fn back_off(&mut self, from: Time) -> Time {
        from + backoff(&mut self.random, self.busy_assessments) + phy::CCA
    }
}

fn backoff(random: &mut Stream, busy_assessments: u8) -> Span {
    BACKOFF_PERIOD * random.below(1 << (MIN_EXPONENT + busy_assessments).min(MAX_EXPONENT))
}
