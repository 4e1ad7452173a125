//! Whether a relay passes on the readings that it accepts.
//!
//! A monitor misses some of a relay's frames, so silence alone proves nothing. But the relay's
//! sequence numbers show how many were missed, and a reading counts as dropped only if no missed
//! frame could have carried it.

use std::collections::VecDeque;

use motewatch_base::{Span, Time};

use crate::readings::ReadingKey;

/// Longer than an honest relay holds a reading, resends included, among radios that never sleep.
pub(crate) const PATIENCE: Span = Span::secs(4);
/// After a silence this much longer the sequence number may have gone all the way round.
const LONGEST_SILENCE: Span = Span::secs(56);
const MEMORY: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct Watchdog {
    pending: VecDeque<(Time, ReadingKey)>,
    /// What it accepted before this has had its turn in its queue.
    passed: Time,
    /// Readings that it has accepted or sent, and need not send again if it is handed them again.
    recent: VecDeque<ReadingKey>,
    /// A bit for each of the last outcomes, set for a drop.
    outcomes: u16,
    pub(crate) watched: u8,
    /// The same from the start, as far as they can count.
    pub(crate) all_watched: u8,
    pub(crate) all_dropped: u8,
    /// The readings accepted since it last forwarded any, and when the first of them was.
    unanswered: (u8, Time),
}

impl Watchdog {
    /// The relay has acknowledged a reading.
    pub(crate) fn accepted(&mut self, at: Time, reading: ReadingKey) {
        if !self.remember(reading) {
            return;
        }
        let (count, since) = self.unanswered;
        self.unanswered = (count.saturating_add(1), if count == 0 { at } else { since });
        if self.pending.len() < 2 * MEMORY {
            self.pending.push_back((at, reading));
        }
    }

    /// The relay has sent a new frame, after `missed` that were not heard. `reading` is one that it
    /// forwards in it; if it was seen to accept that, returns how long it has held it.
    pub(crate) fn sent(
        &mut self,
        at: Time,
        missed: u8,
        reading: Option<ReadingKey>,
        patience: Span,
    ) -> Option<Span> {
        let mut held = None;
        if let Some(reading) = reading {
            self.unanswered.0 = 0;
            if let Some(index) = self.pending.iter().position(|(_, pending)| *pending == reading) {
                held = self.pending.remove(index).map(|(accepted, _)| at - accepted);
                self.settle(false);
            } else {
                self.remember(reading);
            }
        }
        let queued = self.pending.partition_point(|(accepted, _)| *accepted < self.passed);
        self.pending.drain(queued..self.pending.len().min(queued + usize::from(missed)));
        self.settle_overdue(at, patience);
        held
    }

    /// The relay has just been heard, so what it has held for longer than `patience` it has dropped.
    pub(crate) fn settle_overdue(&mut self, at: Time, patience: Span) {
        while let Some(&(accepted, _)) =
            self.pending.front().filter(|(since, _)| *since + patience <= at)
        {
            self.pending.pop_front();
            if at < accepted + patience + LONGEST_SILENCE {
                self.settle(true);
            }
        }
    }

    /// Frames that are missed from now on no longer excuse what the relay accepted before `time`.
    pub(crate) fn pass(&mut self, time: Time) {
        self.passed = self.passed.max(time);
    }

    /// The relay has said that it has no route, which explains what it holds.
    pub(crate) fn excuse(&mut self) {
        self.pending.clear();
        self.unanswered.0 = 0;
    }

    pub(crate) fn unanswered(&self, now: Time, patience: Span) -> u8 {
        if now >= self.unanswered.1 + patience * 2 { self.unanswered.0 } else { 0 }
    }

    /// The readings whose fate is not yet known, and when the oldest was accepted.
    pub(crate) fn open(&self) -> (usize, Option<Time>) {
        (self.pending.len(), self.pending.front().map(|(accepted, _)| *accepted))
    }

    pub(crate) const fn dropped(&self) -> u8 {
        self.outcomes.count_ones() as u8
    }

    fn settle(&mut self, dropped: bool) {
        self.outcomes = self.outcomes << 1 | u16::from(dropped);
        self.watched = (self.watched + 1).min(u16::BITS as u8);
        self.all_watched = self.all_watched.saturating_add(1);
        self.all_dropped = self.all_dropped.saturating_add(dropped.into());
    }

    /// Returns whether it is new.
    fn remember(&mut self, reading: ReadingKey) -> bool {
        let is_new = !self.recent.contains(&reading);
        if is_new {
            self.recent.truncate(MEMORY - 1);
            self.recent.push_front(reading);
        }
        is_new
    }
}

#[cfg(test)]
mod tests {
    use motewatch_base::Address;

    use super::*;
    use crate::second;

    const READING: ReadingKey = (Address(7), 1);

    fn after(missed: u8, forwarded: Option<ReadingKey>) -> (u8, u8) {
        let mut watchdog = Watchdog::default();
        watchdog.accepted(second(1), READING);
        watchdog.sent(second(9), missed, forwarded, PATIENCE);
        (watchdog.watched, watchdog.dropped())
    }

    #[test]
    fn only_a_reading_that_no_frame_could_have_carried_is_dropped() {
        assert_eq!(after(0, Some(READING)), (1, 0));
        assert_eq!(after(1, None), (0, 0));
        assert_eq!(after(0, Some((Address(8), 1))), (1, 1));
    }

    #[test]
    fn a_duplicate_need_not_be_forwarded_again() {
        let mut watchdog = Watchdog::default();
        watchdog.sent(second(1), 0, Some(READING), PATIENCE);
        watchdog.accepted(second(2), READING);
        watchdog.sent(second(9), 0, None, PATIENCE);
        assert_eq!(watchdog.dropped(), 0);
    }
}
