//! Scores the monitors' decisions, one subject and window at a time.

use std::collections::{BTreeMap, BTreeSet};

use motewatch_base::{Address, RadioId, Span, Time};
use motewatch_mote::ScoredRow;
use motewatch_mote::ids::HELD_WINDOWS;

use crate::curves::Curves;
use crate::summary::{Confusion, PacketConfusion};

#[derive(Debug)]
pub(crate) struct WindowScores {
    length: Span,
    /// The window, the subject, and the one monitor for which that row is positive; `None` for all.
    /// With each, the radio that made it so.
    positive: BTreeMap<(u64, Address, Option<RadioId>), RadioId>,
    pub(crate) curves: Curves,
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
            positive: BTreeMap::new(),
            curves: Curves::default(),
            rows: Confusion::default(),
            packets: Confusion::default(),
            hostile_frames: 0,
            heard_frames: 0,
            just_heard: Default::default(),
        }
    }

    pub(crate) fn dropped(&mut self, at: Time, radio: RadioId, subject: Address) {
        self.positive.insert((at.periods(self.length), subject, None), radio);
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
        self.positive.entry((at.periods(self.length), subject, Some(monitor))).or_insert(sender);
        if self.just_heard.0 != at {
            self.just_heard = (at, BTreeSet::new());
        }
        self.heard_frames += u64::from(self.just_heard.1.insert(sender));
    }

    /// Returns the radio that makes the row positive, if any does. What the monitor heard comes
    /// first: a tunnel's replay of a far blackhole shows the tunnel, and nothing of the drops.
    pub(crate) fn score(
        &mut self,
        monitor: RadioId,
        window: u64,
        row: &ScoredRow,
    ) -> Option<RadioId> {
        let culprit = [Some(monitor), None]
            .into_iter()
            .find_map(|witness| self.positive.get(&(window, row.subject, witness)).copied());
        self.rows.count(culprit.is_some(), row.flagged, 1);
        self.packets.count(culprit.is_some(), row.flagged, row.frames.into());
        self.curves.count(row.score, culprit.is_some());
        culprit
    }

    /// Forgets the windows on which no monitor can still decide.
    pub(crate) fn prune(&mut self, now: Time) {
        let oldest = now.periods(self.length).saturating_sub(2 * HELD_WINDOWS);
        self.positive = self.positive.split_off(&(oldest, Address(0), None));
    }

    pub(crate) fn packets(&self) -> PacketConfusion {
        PacketConfusion {
            heard: self.packets,
            unheard: self.hostile_frames.saturating_sub(self.heard_frames),
        }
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
        scores.dropped(at, RadioId(1), dropper);
        (0..3).for_each(|_| scores.hostile_sent());
        scores.hostile_heard(at, near, RadioId(2), liar);
        scores.hostile_heard(at, also_near, RadioId(2), liar);
        let row = |subject, frames, flagged| ScoredRow {
            subject,
            frames,
            score: None,
            flagged,
            features: None,
        };
        assert_eq!(scores.score(near, 2, &row(liar, 5, true)), Some(RadioId(2)));
        assert_eq!(scores.score(far, 2, &row(dropper, 3, false)), Some(RadioId(1)));
        assert_eq!(scores.score(far, 2, &row(liar, 7, true)), None);
        assert_eq!(scores.score(near, 3, &row(liar, 2, false)), None);
        assert_eq!(scores.rows, Confusion { tp: 1, fp: 1, tn: 1, false_negatives: 1 });
        let heard = Confusion { tp: 5, fp: 7, tn: 2, false_negatives: 3 };
        assert_eq!(scores.packets(), PacketConfusion { heard, unheard: 2 });
    }
}
