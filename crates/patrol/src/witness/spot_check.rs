//! Now and then, listens for a few milliseconds to hear the next hop pass a reading on.
//!
//! A miss proves nothing, so misses only add up, in a CUSUM against the link's own loss, to the
//! reason for an audit. While the sum is above zero every reading is checked.

use motewatch_base::{Address, Frame, Span, Time};

use crate::monitor::{ReadingKey, reading_key};

/// An idle relay has forwarded a reading by then.
const FIRST_LOOK: Span = Span::millis(12);
const LONGEST_WAIT: Span = Span::millis(150);
/// The share of drops that the test is tuned to find soonest.
const GREY: f32 = 0.3;
const LOSS: std::ops::RangeInclusive<f32> = 0.04..=0.5;
/// The log-likelihood ratio that calls for an audit: two misses running, on a good link.
const ALARM: f32 = 4.0;

/// One reading, on its way through the next hop.
#[derive(Debug)]
pub(super) struct SpotCheck {
    pub(super) relay: Address,
    pub(super) destination: Address,
    reading: ReadingKey,
    began: Time,
    acknowledged: Option<Time>,
    outcome: Option<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Forwarded,
    Missed,
    /// The relay never took it.
    Void,
}

/// What the checks of one relay add up to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Misgiving {
    sum: f32,
    /// The share of an honest relay's frames that this mote expects to miss.
    loss: f32,
}

impl SpotCheck {
    pub(super) const fn new(
        now: Time,
        relay: Address,
        destination: Address,
        reading: ReadingKey,
    ) -> Self {
        Self { relay, destination, reading, began: now, acknowledged: None, outcome: None }
    }

    pub(super) fn hear(&mut self, frame: &Frame) {
        if frame.source == self.relay && reading_key(frame) == Some(self.reading) {
            self.outcome = Some(Outcome::Forwarded);
        }
    }

    pub(super) fn hear_own(&mut self, at: Time, frame: &Frame, is_acknowledged: bool) {
        if frame.destination == self.relay && reading_key(frame) == Some(self.reading) {
            if is_acknowledged {
                self.acknowledged = Some(at);
            } else {
                self.outcome.get_or_insert(Outcome::Void);
            }
        }
    }

    /// Its outcome, or when to look again. Overheard frames do not wake a mote.
    pub(super) fn poll(&self, now: Time, pace: u64) -> Result<Outcome, Time> {
        let wait = LONGEST_WAIT * pace.pow(2);
        match (self.outcome, self.acknowledged) {
            (Some(outcome), _) => Ok(outcome),
            (None, Some(at)) if now >= at + wait => Ok(Outcome::Missed),
            (None, None) if now >= self.began + wait * 2 => Ok(Outcome::Void),
            _ => Err(now + FIRST_LOOK.max((now - self.began) / 2)),
        }
    }
}

impl Default for Misgiving {
    fn default() -> Self {
        Self { sum: 0.0, loss: *LOSS.start() }
    }
}

impl Misgiving {
    pub(super) fn is_roused(&self) -> bool {
        self.sum > 0.0
    }

    /// Returns whether an audit is called for.
    pub(super) fn note(&mut self, outcome: Outcome) -> bool {
        match outcome {
            Outcome::Forwarded => {
                self.sum = (self.sum + libm::logf(1.0 - GREY)).max(0.0);
                self.loss = (self.loss * 0.995).max(*LOSS.start());
            }
            Outcome::Missed => self.sum += libm::logf(1.0 - GREY + GREY / self.loss),
            Outcome::Void => {}
        }
        let is_alarmed = self.sum >= ALARM;
        if is_alarmed {
            self.sum = 0.0;
        }
        is_alarmed
    }

    /// Only an audit that clears the relay teaches that the link is lossy. If misses did, a patient
    /// greyhole could teach it too.
    pub(super) fn blame_the_link(&mut self) {
        self.loss = (self.loss * 2.0).min(*LOSS.end());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn misses_to_alarm(misgiving: &mut Misgiving) -> usize {
        1 + std::iter::repeat_with(|| misgiving.note(Outcome::Missed)).take_while(|it| !it).count()
    }

    #[test]
    fn a_link_that_has_proved_lossy_needs_more_misses() {
        let mut misgiving = Misgiving::default();
        assert_eq!(misses_to_alarm(&mut misgiving), 2);
        (0..3).for_each(|_| misgiving.blame_the_link());
        assert_eq!(misses_to_alarm(&mut misgiving), 9);
    }

    #[test]
    fn a_lone_miss_is_forgotten() {
        let mut misgiving = Misgiving::default();
        assert!(!misgiving.note(Outcome::Missed) && misgiving.is_roused());
        (0..6).for_each(|_| assert!(!misgiving.note(Outcome::Forwarded)));
        assert!(!misgiving.is_roused());
    }
}
