//! Now and then, listens for a few milliseconds to hear the next hop pass a reading on.
//!
//! A miss proves nothing, so misses only add up, in a CUSUM against the link's own loss, to the
//! reason for an audit. While the sum is above zero every reading is checked.

use motewatch_base::{Address, Frame, Span, Time};

use crate::readings::{ReadingKey, reading_key};

/// An idle relay has forwarded most readings by then.
const FIRST_LOOK: Span = Span::millis(9);
const LONGEST_WAIT: Span = Span::millis(150);
/// The share of drops that the test is tuned to find soonest.
const GREY: f32 = 0.3;
const LOSS: std::ops::RangeInclusive<f32> = 0.04..=0.5;
/// Checks alone teach no more loss than this, or a patient greyhole could teach its own.
const MOST_LEARNED_LOSS: f32 = 0.15;
const LEARNING_RATE: f32 = 1.0 / 32.0;
/// A relay that is never silent for this long has a queue, in which the reading may still be.
const LULL: Span = Span::millis(40);
/// The log-likelihood ratio that calls for an audit: three misses close together, on a good link.
const ALARM: f32 = 3.9;

/// One reading, on its way through the next hop.
#[derive(Debug)]
pub(super) struct SpotCheck {
    pub(super) relay: Address,
    pub(super) destination: Address,
    reading: ReadingKey,
    began: Time,
    acknowledged: Option<Time>,
    /// The last other frame heard from the relay.
    other: Option<(Time, u8)>,
    outcome: Option<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Forwarded,
    Missed,
    /// The relay never took it, was too busy to tell, or sent a frame that was not heard.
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
        Self {
            relay,
            destination,
            reading,
            began: now,
            acknowledged: None,
            other: None,
            outcome: None,
        }
    }

    pub(super) fn hear(&mut self, at: Time, frame: &Frame) {
        if frame.source != self.relay {
            return;
        }
        if reading_key(&frame.packet) == Some(self.reading) {
            self.outcome = Some(Outcome::Forwarded);
        } else if let Some((_, previous)) = self.other.replace((at, frame.sequence))
            && frame.sequence.wrapping_sub(previous) > 1
            && self.acknowledged.is_some()
        {
            self.outcome.get_or_insert(Outcome::Void);
        }
    }

    pub(super) fn hear_own(&mut self, at: Time, frame: &Frame, is_acknowledged: bool) {
        if frame.destination == self.relay && reading_key(&frame.packet) == Some(self.reading) {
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
        let is_busy = self.other.is_some_and(|(heard, _)| now < heard + LULL * pace.pow(2));
        match (self.outcome, self.acknowledged) {
            (Some(outcome), _) => Ok(outcome),
            (None, Some(at)) if now >= at + wait && !is_busy => Ok(Outcome::Missed),
            (None, _) if now >= self.began + wait * 3 => Ok(Outcome::Void),
            _ => Err((self.began + FIRST_LOOK).max(now + (now - self.began) / 4)),
        }
    }
}

impl Default for Misgiving {
    fn default() -> Self {
        // A relay has to earn the trust that spares it most checks.
        Self { sum: ALARM / 3.0, loss: *LOSS.start() }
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
                let rate = if self.loss > MOST_LEARNED_LOSS { 0.25 } else { 1.0 } * LEARNING_RATE;
                self.loss = (self.loss * (1.0 - rate)).max(*LOSS.start());
            }
            Outcome::Missed => {
                self.sum += libm::logf(1.0 - GREY + GREY / self.loss);
                self.loss = self.loss.max((self.loss + LEARNING_RATE).min(MOST_LEARNED_LOSS));
            }
            Outcome::Void => {}
        }
        let is_alarmed = self.sum >= ALARM;
        if is_alarmed {
            self.sum = 0.0;
        }
        is_alarmed
    }

    /// An audit has cleared the relay.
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
        assert_eq!([(); 2].map(|()| misses_to_alarm(&mut misgiving)), [2, 4]);
        (0..3).for_each(|_| misgiving.blame_the_link());
        assert_eq!(misses_to_alarm(&mut misgiving), 15);
    }

    #[test]
    fn a_lone_miss_is_forgotten() {
        let mut misgiving = Misgiving::default();
        (0..4).for_each(|_| assert!(misgiving.is_roused() && !misgiving.note(Outcome::Forwarded)));
        assert!(!misgiving.is_roused());
        assert!(!misgiving.note(Outcome::Missed) && misgiving.is_roused());
        (0..6).for_each(|_| assert!(!misgiving.note(Outcome::Forwarded)));
        assert!(!misgiving.is_roused());
    }
}
