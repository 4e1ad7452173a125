//! Unslotted CSMA/CA with acknowledgements (IEEE 802.15.4-2006, 7.5.1.4 and 7.5.6.4).

use std::collections::VecDeque;

use motewatch_base::{Address, Frame, Outgoing, Span, Stream, Time};

use crate::phy::{self, symbols};

const BACKOFF_PERIOD: Span = symbols(20);
const MIN_EXPONENT: u8 = 3;
const MAX_EXPONENT: u8 = 5;
/// macMaxCSMABackoffs: the fifth busy assessment gives the frame up.
const MAX_BACKOFFS: u8 = 4;
/// macAckWaitDuration.
pub(crate) const ACK_WAIT: Span = symbols(54);
/// aMaxSIFSFrameSize.
const SHORT_FRAME_BYTES: usize = 18;
/// Longer than the pause between two tries of a frame, shorter than 256 frames take.
const DUPLICATE_MEMORY: Span = Span::millis(250);

#[derive(Debug)]
pub(crate) struct Mac {
    /// The frame in service is at the front.
    pub(crate) queue: VecDeque<Outgoing>,
    /// How often that frame has gone on air.
    pub(crate) transmissions: u8,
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
            busy_assessments: 0,
            ack_deadline: Time::NEVER,
            ready_at: Time::ZERO,
            random,
            accepted: [(Address::BROADCAST, 0, Time::ZERO); 4],
        }
    }

    /// Starts CSMA/CA no sooner than `from`, and returns when its first assessment ends.
    pub(crate) fn contend(&mut self, from: Time) -> Time {
        self.busy_assessments = 0;
        self.back_off(from.max(self.ready_at))
    }

    /// The channel was busy: returns when the next assessment ends, if one is allowed.
    pub(crate) fn defer(&mut self, now: Time) -> Option<Time> {
        self.busy_assessments += 1;
        (self.busy_assessments <= MAX_BACKOFFS).then(|| self.back_off(now))
    }

    /// Takes the frame in service off the queue, with the number of times that it was sent.
    pub(crate) fn finish(&mut self, now: Time, succeeded: bool) -> Option<(Outgoing, u8)> {
        let outgoing = self.queue.pop_front()?;
        if succeeded {
            let is_short = outgoing.frame.bytes() <= SHORT_FRAME_BYTES;
            self.ready_at = now + symbols(if is_short { 12 } else { 40 });
        }
        Some((outgoing, std::mem::take(&mut self.transmissions)))
    }

    /// Whether `frame` is a retry of one that was accepted, but whose ACK was lost.
    pub(crate) fn is_duplicate(&mut self, now: Time, frame: &Frame) -> bool {
        let stalest = |&(source, _, until): &(Address, u8, Time)| (source != frame.source, until);
        let Some(entry) = self.accepted.iter_mut().min_by_key(|entry| stalest(entry)) else {
            return false;
        };
        let (source, sequence, until) =
            std::mem::replace(entry, (frame.source, frame.sequence, now + DUPLICATE_MEMORY));
        (source, sequence) == (frame.source, frame.sequence) && now < until
    }

    fn back_off(&mut self, from: Time) -> Time {
        let exponent = (MIN_EXPONENT + self.busy_assessments).min(MAX_EXPONENT);
        from + BACKOFF_PERIOD * self.random.below(1 << exponent) + phy::CCA
    }
}
