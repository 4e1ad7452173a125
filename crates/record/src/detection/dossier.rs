//! What each attacker has done, and the scores that follow from it.

use std::collections::BTreeMap;

use motewatch_base::{Span, Time};
use motewatch_mote::Schedule;

use crate::roster::{AttackerEntry, Roster};
use crate::summary::{AttackScore, AttackerScore};

/// An attacker that has done this much counts as active even if it is never caught.
const ACTS_TO_BE_ACTIVE: u64 = 10;
/// An attacker is contained if it does no harm in this last stretch of its attack.
const CONTAINMENT: Span = Span::minutes(5);

#[derive(Clone, Debug, Default)]
pub(super) struct Dossier {
    /// When its attack starts and ends.
    from: Time,
    until: Time,
    acts: u64,
    first_act: Option<Time>,
    detected: Option<Time>,
    last_harm: Option<Time>,
    entrusted: u64,
    packets: u64,
    packets_flagged: u64,
    /// The true ones.
    pub(super) verdicts: u64,
}

impl Dossier {
    pub(super) fn new(schedule: Schedule) -> Self {
        Self { from: schedule.start, until: schedule.stop, ..Self::default() }
    }

    pub(super) const fn has_acted(&self) -> bool {
        self.first_act.is_some()
    }

    pub(super) fn act(&mut self, at: Time) {
        self.acts += 1;
        self.first_act.get_or_insert(at);
    }

    pub(super) fn drop_reading(&mut self, at: Time) {
        self.act(at);
        self.harm(at);
    }

    /// An honest mote has handed it a reading.
    pub(super) fn entrust(&mut self, at: Time) {
        self.entrusted += u64::from(self.has_acted());
        self.harm(at);
    }

    pub(super) fn convict(&mut self, at: Time) {
        self.detected.get_or_insert(at);
        self.verdicts += 1;
    }

    pub(super) fn count_packets(&mut self, frames: u32, flagged: bool) {
        self.packets += u64::from(frames);
        self.packets_flagged += u64::from(frames) * u64::from(flagged);
    }

    /// Were the run to `end` then, with so many readings `destroyed` by it.
    pub(super) fn score(
        &self,
        entry: &AttackerEntry,
        roster: &Roster,
        end: Time,
        destroyed: u64,
    ) -> AttackerScore {
        let active = self.acts >= ACTS_TO_BE_ACTIVE || self.detected.is_some();
        let is_quiet = self.last_harm.is_none_or(|at| at + CONTAINMENT < self.until.min(end));
        let delay = self.detected.zip(self.first_act).map(|(caught, first)| caught - first);
        AttackerScore {
            kind: entry.kind.clone(),
            nodes: entry.sites.iter().map(|site| roster.motes[site.index()].id.clone()).collect(),
            active,
            contained: active && is_quiet,
            first_act_s: self.first_act.map(Time::as_secs),
            delay_s: delay.map(Span::as_secs),
            hostile_acts: self.acts,
            packets: self.packets,
            packets_flagged: self.packets_flagged,
            readings_captured: self.entrusted,
            readings_destroyed: destroyed,
        }
    }

    fn harm(&mut self, at: Time) {
        if (self.from..=self.until).contains(&at) {
            self.last_harm = Some(at);
        }
    }
}

pub(crate) fn by_attack(attackers: &[AttackerScore]) -> BTreeMap<String, AttackScore> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for attacker in attackers {
        kinds.entry(attacker.kind.clone()).or_default().push(attacker);
    }
    let score = |group: Vec<&AttackerScore>| {
        let total = |of: fn(&AttackerScore) -> u64| group.iter().map(|it| of(it)).sum();
        let mut delays: Vec<f64> = group.iter().filter_map(|it| it.delay_s).collect();
        delays.sort_by(f64::total_cmp);
        let count = delays.len();
        AttackScore {
            attackers: group.len() as u64,
            active: total(|it| it.active.into()),
            detected: count as u64,
            contained: total(|it| it.contained.into()),
            median_delay_s: (count > 0)
                .then(|| delays[(count - 1) / 2].midpoint(delays[count / 2])),
            hostile_acts: total(|it| it.hostile_acts),
            packets: total(|it| it.packets),
            packets_flagged: total(|it| it.packets_flagged),
            readings_captured: total(|it| it.readings_captured),
            readings_destroyed: total(|it| it.readings_destroyed),
        }
    };
    kinds.into_iter().map(|(kind, group)| (kind, score(group))).collect()
}
