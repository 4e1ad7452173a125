//! Scores the monitors' decisions, one subject and window at a time.

use std::collections::BTreeSet;

use motewatch_base::{Address, RadioId, Span, Time};
use motewatch_mote::ScoredRow;
use motewatch_mote::ids::HELD_WINDOWS;

use crate::summary::{Confusion, PacketConfusion};

#[derive(Debug)]
pub(crate) struct WindowScores {
    length: Span,
    /// The window, the subject, and the one monitor for which that row is positive; `None` for all.
    positive: BTreeSet<(u64, Address, Option<RadioId>)>,
    pub(crate) rows: Confusion,
    packets: Confusion,
    hostile_frames: u64,
    heard_frames: u64,
    /// The hostile frames that ended at the latest moment, each of which many monitors may report.
    just_heard: (Time, BTreeSet<RadioId>),
}

impl WindowScores {
    pub(crate) fn new(length: Span) -> Self {
        Self {
            length,
            positive: BTreeSet::new(),
            rows: Confusion::default(),
            packets: Confusion::default(),
            hostile_frames: 0,
            heard_frames: 0,
            just_heard: Default::default(),
        }
    }

    pub(crate) fn dropped(&mut self, at: Time, subject: Address) {
        self.positive.insert((at.periods(self.length), subject, None));
    }

    pub(crate) fn hostile_sent(&mut self) {
        self.hostile_frames += 1;
    }

    pub(crate) fn hostile_heard(
        &mut self,
        at: Time,
        monitor: RadioId,
        sender: RadioId,
        subject: Address,
    ) {
        self.positive.insert((at.periods(self.length), subject, Some(monitor)));
        if self.just_heard.0 != at {
            self.just_heard = (at, BTreeSet::new());
        }
        self.heard_frames += u64::from(self.just_heard.1.insert(sender));
    }

    pub(crate) fn score(&mut self, monitor: RadioId, window: u64, rows: &[ScoredRow]) {
        for row in rows {
            let is_positive = [None, Some(monitor)]
                .into_iter()
                .any(|witness| self.positive.contains(&(window, row.subject, witness)));
            self.rows.count(is_positive, row.flagged, 1);
            self.packets.count(is_positive, row.flagged, row.frames.into());
        }
    }

    /// Forgets the windows on which no monitor can still decide.
    pub(crate) fn prune(&mut self, now: Time) {
        let oldest = now.periods(self.length).saturating_sub(2 * HELD_WINDOWS);
        self.positive = self.positive.split_off(&(oldest, Address(0), None));
    }

    pub(crate) fn packets(&self) -> PacketConfusion {
        PacketConfusion { heard: self.packets, unheard: self.hostile_frames - self.heard_frames }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drop_counts_for_every_monitor_and_a_hostile_frame_only_for_those_that_heard_it() {
        let (dropper, liar) = (Address(1), Address(2));
        let (near, also_near, far) = (RadioId(7), RadioId(8), RadioId(9));
        let at = Time::after(Span::secs(25));
        let mut scores = WindowScores::new(Span::secs(10));
        scores.dropped(at, dropper);
        (0..3).for_each(|_| scores.hostile_sent());
        scores.hostile_heard(at, near, RadioId(2), liar);
        scores.hostile_heard(at, also_near, RadioId(2), liar);
        let row = |subject, frames, flagged| ScoredRow { subject, frames, score: 0.0, flagged };
        scores.score(near, 2, &[row(liar, 5, true)]);
        scores.score(far, 2, &[row(dropper, 3, false), row(liar, 7, true)]);
        scores.score(near, 3, &[row(liar, 2, false)]);
        assert_eq!(scores.rows, Confusion { tp: 1, fp: 1, tn: 1, false_negatives: 1 });
        let heard = Confusion { tp: 5, fp: 7, tn: 2, false_negatives: 3 };
        assert_eq!(scores.packets(), PacketConfusion { heard, unheard: 2 });
    }
}
