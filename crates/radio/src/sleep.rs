//! Low-power listening, in the manner of ContikiMAC.
//!
//! A dozing radio checks the channel once a wake interval. A sender repeats its frame until the
//! receiver's check finds it, and remembers when that was.

use motewatch_base::{Address, Span, Time};

use crate::phy::{CCA, SYNC, TURNAROUND};
use crate::propagation::{NOISE, Power};

/// From the end of a frame until an ACK's preamble and delimiter would have been heard.
pub(crate) const ACK_DETECTION: Span = TURNAROUND.plus(SYNC);
/// Between two copies of a frame.
pub(crate) const GAP: Span = ACK_DETECTION.plus(TURNAROUND);
/// A check is two assessments, far enough apart that they cannot both fall in a gap.
pub(crate) const CHECK_SPAN: Span = GAP.plus(CCA);
/// The radio is on for each assessment and the settling of its receiver before it.
pub(crate) const CHECK_LISTENING: Span = Span::nanos(2 * TURNAROUND.plus(CCA).as_nanos());
/// A check notices a signal that doubles the power on the channel.
pub(crate) const WAKING_POWER: Power = NOISE;
/// How long after a frame a woken radio waits for another to start: a copy, or the next of a burst.
pub(crate) const PATIENCE: Span = Span::micros(1_000);
/// How many spoilt frames it listens to before it goes back to sleep.
pub(crate) const SPOILT_FRAMES: u8 = 3;
/// The length of a train that is enough for a neighbour whose phase is known.
const AIMED_TRAIN: Span = Span::millis(16);
const KNOWN_PHASES: usize = 8;

/// When one radio checks the channel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Checks {
    next: Time,
}

impl Checks {
    pub(crate) const fn new(phase: Span) -> Self {
        Self { next: Time::after(phase) }
    }

    /// When a check would notice a signal that lasts from `now` to `until`.
    #[inline]
    pub(crate) fn notice(&mut self, now: Time, until: Time, interval: Span) -> Option<Time> {
        if self.next + CHECK_SPAN <= now {
            self.next = next_after(self.next, interval, now - CHECK_SPAN);
        }
        (self.next < until).then(|| self.next.max(now))
    }
}

/// The first time later than `now` that is a whole number of `interval`s after `origin`.
fn next_after(origin: Time, interval: Span, now: Time) -> Time {
    origin + interval * (Time::after(now - origin).periods(interval) + 1)
}

/// The copies of one frame that a sender is putting out.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Train {
    pub(crate) copies: u16,
    /// No copy starts after this.
    pub(crate) ends: Time,
    last_start: Time,
}

impl Train {
    pub(crate) const fn until(ends: Time) -> Self {
        Self { copies: 0, ends, last_start: Time::ZERO }
    }

    pub(crate) fn add_copy(&mut self, start: Time) {
        (self.copies, self.last_start) = (self.copies.saturating_add(1), start);
    }
}

/// What a sender knows of when its neighbours wake.
#[derive(Debug, Default)]
pub(crate) struct Phases(Vec<(Address, Time)>);

impl Phases {
    /// When to start a train for `neighbour`, at or after `earliest`, if its phase is known.
    pub(crate) fn aim(&self, neighbour: Address, earliest: Time, interval: Span) -> Option<Time> {
        let &(_, phase) = self.0.iter().find(|(known, _)| *known == neighbour)?;
        Some(next_after(phase, interval, earliest))
    }

    /// How long a train for `neighbour` may go on, if each copy takes `period`.
    pub(crate) fn train_length(&self, neighbour: Address, period: Span, interval: Span) -> Span {
        let is_known = self.0.iter().any(|(known, _)| *known == neighbour);
        if is_known { AIMED_TRAIN } else { interval + period + CHECK_SPAN }
    }

    /// `neighbour` has acknowledged the last copy of `train`, so its check noticed the one before. If
    /// there was none before, it was awake anyway, which says nothing of its phase.
    pub(crate) fn learn(&mut self, neighbour: Address, train: &Train, period: Span) {
        if train.copies > 1 {
            self.forget(neighbour);
            self.0.truncate(KNOWN_PHASES - 1);
            self.0.insert(0, (neighbour, train.last_start - period - CHECK_SPAN));
        }
    }

    pub(crate) fn forget(&mut self, neighbour: Address) {
        self.0.retain(|(known, _)| *known != neighbour);
    }
}
