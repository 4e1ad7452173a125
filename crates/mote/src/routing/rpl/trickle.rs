//! The Trickle timer (RFC 6206), which paces DIOs.

use motewatch_base::dodag::{self, REDUNDANCY};
use motewatch_base::{Span, Stream, Time};

const SHORTEST: Span = Span::millis(1 << dodag::INTERVAL_MIN);

#[derive(Debug)]
pub(super) struct Trickle {
    shortest: Span,
    interval: Span,
    transmit_at: Time,
    ends_at: Time,
    heard: u8,
}

impl Trickle {
    /// It waits for a first [`Self::reset`].
    pub(super) fn new(pace: u64) -> Self {
        Self {
            shortest: SHORTEST * pace,
            interval: Span::ZERO,
            transmit_at: Time::NEVER,
            ends_at: Time::NEVER,
            heard: 0,
        }
    }

    /// Starts the timer, or answers an inconsistency.
    pub(super) fn reset(&mut self, now: Time, random: &mut Stream) {
        if self.interval != self.shortest {
            self.begin(now, self.shortest, random);
        }
    }

    pub(super) fn hear_consistent(&mut self) {
        self.heard = self.heard.saturating_add(1);
    }

    /// Whether to transmit now.
    pub(super) fn poll(&mut self, now: Time, random: &mut Stream) -> bool {
        if now >= self.transmit_at {
            self.transmit_at = Time::NEVER;
            return self.heard < REDUNDANCY;
        }
        if now >= self.ends_at {
            self.begin(
                now,
                (self.interval * 2).min(self.shortest * (1 << dodag::INTERVAL_DOUBLINGS)),
                random,
            );
        }
        false
    }

    pub(super) fn next_wakeup(&self) -> Time {
        self.transmit_at.min(self.ends_at)
    }

    fn begin(&mut self, now: Time, interval: Span, random: &mut Stream) {
        let transmit_at = now + interval / 2 + random.within(interval / 2);
        *self = Self { interval, transmit_at, ends_at: now + interval, heard: 0, ..*self };
    }
}

#[cfg(test)]
mod tests {
    use motewatch_base::{Purpose, Seed};

    use super::*;

    fn started() -> (Trickle, Stream) {
        let (mut trickle, mut random) = (Trickle::new(1), Seed(1).stream(Purpose::Routing, 0));
        trickle.reset(Time::ZERO, &mut random);
        (trickle, random)
    }

    #[test]
    fn it_sends_once_in_the_second_half_of_each_doubling_interval() {
        let (mut trickle, mut random) = started();
        let (mut start, mut interval) = (Time::ZERO, SHORTEST);
        for _ in 0..14 {
            let now = trickle.next_wakeup();
            assert!(start + interval / 2 <= now && now < start + interval);
            assert!(trickle.poll(now, &mut random));
            start += interval;
            assert_eq!(trickle.next_wakeup(), start);
            assert!(!trickle.poll(start, &mut random));
            interval = (interval * 2).min(Span::millis(1 << 20));
        }
    }

    #[test]
    fn it_keeps_quiet_once_enough_neighbours_have_said_the_same() {
        let (mut trickle, mut random) = started();
        (0..REDUNDANCY).for_each(|_| trickle.hear_consistent());
        assert!(!trickle.poll(trickle.next_wakeup(), &mut random));
    }

    #[test]
    fn a_reset_in_the_shortest_interval_changes_nothing() {
        let (mut trickle, mut random) = started();
        let due = trickle.next_wakeup();
        trickle.reset(Time::after(Span::millis(500)), &mut random);
        assert_eq!(trickle.next_wakeup(), due);
    }
}
