//! The base's record of who has said what of whom, and of how far each witness is to be believed.

use std::collections::BTreeMap;

use motewatch_base::{Address, Span, Time};
use motewatch_mote::Evidence;
use motewatch_mote::ids::Voice;

use super::map::Place;

/// A statement that has not been repeated for this long is forgotten.
const MEMORY: Span = Span::minutes(10);
const REPUTATION: Span = Span::minutes(30);
/// A true accusation has been borne out by then, as a rule.
const BENEFIT_OF_DOUBT: Span = Span::secs(45);
/// A letter that is sent again for a lost receipt is no new finding.
const LEAST_REPEAT: Span = Span::secs(18);

/// The accusations, of different motes, that must be disproved to make a slanderer.
pub(crate) const SLANDERS: u8 = 3;
/// With the base's own, they fit a frame that has a long source route.
const MOST_VOICES: usize = 4;
const MOST_STATEMENTS: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Docket {
    pub(super) cases: BTreeMap<Address, Case>,
    /// By witness: its accusations that have led to no conviction.
    records: BTreeMap<Address, Vec<Accusation>>,
}

#[derive(Debug, Default)]
pub(super) struct Case {
    pub(super) statements: Vec<Statement>,
    pub(super) hearing: Option<Hearing>,
    /// When it next needs attention, if it does.
    pub(super) due: Option<Time>,
    /// How many more second looks there may be before more is said.
    pub(super) looks_left: u8,
    /// The patrols that have had it, the latest last.
    pub(super) tried: Vec<Place>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Statement {
    pub(super) witness: Address,
    pub(super) voice: Voice,
    at: Time,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Hearing {
    pub(super) number: u16,
    pub(super) patrol: Place,
    pub(super) until: Time,
}

#[derive(Clone, Copy, Debug)]
struct Accusation {
    subject: Address,
    at: Time,
    is_disproved: bool,
}

impl Docket {
    pub(super) fn enter(
        &mut self,
        now: Time,
        witness: Address,
        subject: Address,
        evidence: Evidence,
    ) -> &mut Case {
        if !evidence.is_of_a_link() && !evidence.is_the_bases() {
            let record = self.records.entry(witness).or_default();
            record.retain(|it| now < it.at + REPUTATION);
            if record.iter().all(|it| it.subject != subject) {
                record.push(Accusation { subject, at: now, is_disproved: false });
            }
        }
        let case = self.cases.entry(subject).or_default();
        case.statements.retain(|it| now < it.at + MEMORY);
        let is_same = |it: &&mut Statement| {
            it.witness == witness && it.voice.evidence.is_of_a_link() == evidence.is_of_a_link()
        };
        if let Some(earlier) = case.statements.iter_mut().find(is_same) {
            if now >= earlier.at + LEAST_REPEAT {
                let times = earlier.voice.times.saturating_add(1);
                (earlier.voice, earlier.at) = (Voice { evidence, times }, now);
            }
        } else if case.statements.len() < MOST_STATEMENTS {
            case.statements.push(Statement {
                witness,
                voice: Voice { evidence, times: 1 },
                at: now,
            });
        }
        case
    }

    /// Whether `witness` has a habit of accusing motes, other than `subject`, to no effect.
    pub(super) fn is_discredited(&self, now: Time, witness: Address, subject: Address) -> bool {
        let record = self.records.get(&witness).into_iter().flatten();
        let others = record.filter(|it| it.subject != subject && now < it.at + REPUTATION);
        let marks = others.map(|it| match it {
            Accusation { is_disproved: true, .. } => 2,
            Accusation { at, .. } => u32::from(now >= *at + BENEFIT_OF_DOUBT),
        });
        marks.sum::<u32>() >= 2
    }

    /// The statements on `subject` that count, one to a witness, the most insistent first. What a
    /// witness says of a link can harm only its own links, so it always counts.
    pub(super) fn credible(&self, now: Time, subject: Address) -> Vec<Statement> {
        let statements = self.cases.get(&subject).into_iter().flat_map(|it| &it.statements);
        let counts = |it: &Statement| {
            it.voice.evidence.is_of_a_link() || !self.is_discredited(now, it.witness, subject)
        };
        let mut credible: Vec<_> = statements.copied().filter(counts).collect();
        credible.sort_by_key(|it| (it.witness, it.voice.evidence.is_of_a_link()));
        credible.dedup_by_key(|it| it.witness);
        credible.sort_by_key(|it| std::cmp::Reverse((it.voice.times, it.at)));
        credible.truncate(MOST_VOICES);
        credible
    }

    /// A patrol has found `subject` innocent. Returns the witnesses that this makes slanderers.
    pub(super) fn clear(&mut self, subject: Address) -> Vec<(Address, u8)> {
        let Some(case) = self.cases.get_mut(&subject) else { return Vec::new() };
        let mut slanderers = Vec::new();
        for Statement { witness, .. } in case.statements.drain(..) {
            let Some(record) = self.records.get_mut(&witness) else { continue };
            record.iter_mut().for_each(|it| it.is_disproved |= it.subject == subject);
            let disproved = record.iter().filter(|it| it.is_disproved).count() as u8;
            slanderers.extend((disproved >= SLANDERS).then_some((witness, disproved)));
        }
        slanderers
    }

    /// Those who accused `subject` were right, and nothing that it has said counts any more.
    pub(super) fn convict(&mut self, subject: Address) {
        self.cases.remove(&subject);
        self.records.remove(&subject);
        self.records.values_mut().for_each(|record| record.retain(|it| it.subject != subject));
        for case in self.cases.values_mut() {
            case.statements.retain(|it| it.witness != subject);
        }
    }

    /// Drops the cases that have long been at rest.
    pub(super) fn tidy(&mut self, now: Time) {
        self.cases.retain(|_, case| {
            case.due.is_some() || case.statements.iter().any(|it| now < it.at + MEMORY)
        });
        self.records.retain(|_, record| record.iter().any(|it| now < it.at + REPUTATION));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIAR: Address = Address(1);

    fn second(count: u64) -> Time {
        Time::after(Span::secs(count))
    }

    #[test]
    fn a_witness_loses_its_voice_to_one_disproof_and_is_a_slanderer_after_three() {
        let mut docket = Docket::default();
        for (victim, voices, slanderers) in [(10, 1, 0), (11, 0, 0), (12, 0, 1)] {
            docket.enter(second(60), LIAR, Address(victim), Evidence::FalseRoot);
            assert_eq!(docket.credible(second(60), Address(victim)).len(), voices);
            assert_eq!(docket.clear(Address(victim)).len(), slanderers);
        }
    }

    #[test]
    fn a_conviction_restores_those_who_were_right() {
        let (mut docket, witness) = (Docket::default(), Address(2));
        docket.enter(second(0), witness, Address(10), Evidence::FalseRoot);
        docket.clear(Address(10));
        assert!(docket.is_discredited(second(1), witness, Address(11)));
        docket.convict(Address(10));
        assert!(!docket.is_discredited(second(1), witness, Address(11)));
    }

    #[test]
    fn a_letter_that_arrives_twice_is_one_finding() {
        let mut docket = Docket::default();
        for at in [0, 10, 30] {
            docket.enter(second(at), LIAR, Address(10), Evidence::FalseRoot);
        }
        assert_eq!(docket.credible(second(30), Address(10))[0].voice.times, 2);
    }
}
