//! The base's record of who has said what of whom, and of how far each witness is to be believed.

use std::collections::BTreeMap;

use motewatch_base::{Address, Span, Time};
use motewatch_mote::Evidence;
use motewatch_mote::ids::Voice;

use crate::base::map::Place;

/// A statement that has not been repeated for this long is forgotten.
const MEMORY: Span = Span::minutes(10);
/// How long an accusation is held against its witness.
const REPUTATION: Span = Span::minutes(30);
/// A true accusation has been borne out by then, as a rule.
const BENEFIT_OF_DOUBT: Span = Span::secs(45);
/// An accusation that has come to nothing is one mark. One that is disproved is enough by itself.
const DISCREDITING_MARKS: u32 = 2;
/// An honest witness cannot find the same again any sooner.
const LEAST_REPEAT: Span = Span::secs(18);

/// The accusations, of different motes, that must be disproved to make a slanderer.
pub(crate) const SLANDERS: u8 = 3;
/// With the base's own, they fit a frame that has a long source route.
const MOST_VOICES: usize = 4;
const MOST_STATEMENTS: usize = 16;

#[derive(Debug)]
pub(super) struct Docket {
    pub(super) cases: BTreeMap<Address, Case>,
    /// By witness: its accusations that have led to no conviction.
    records: BTreeMap<Address, Vec<Accusation>>,
    /// The testimonies that may yet come again, by witness and number, and when each first came.
    received: BTreeMap<(Address, u16), Time>,
    /// [`MEMORY`] and [`BENEFIT_OF_DOUBT`] at the system's pace.
    memory: Span,
    benefit_of_doubt: Span,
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
    /// One of them has had its time, and has not cleared the subject.
    pub(super) has_had_look: bool,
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
    disproved_by: Option<Place>,
}

impl Docket {
    pub(super) fn new(pace: u64) -> Self {
        Self {
            cases: BTreeMap::new(),
            records: BTreeMap::new(),
            received: BTreeMap::new(),
            memory: MEMORY * pace.pow(2),
            benefit_of_doubt: BENEFIT_OF_DOUBT * pace.pow(2),
        }
    }

    pub(super) fn is_news(&mut self, now: Time, witness: Address, number: u16) -> bool {
        self.received.insert((witness, number), now).is_none()
    }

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
                record.push(Accusation { subject, at: now, disproved_by: None });
            }
        }
        let case = self.cases.entry(subject).or_default();
        case.statements.retain(|it| now < it.at + self.memory);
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
        let marks = others.map(|it| match it.disproved_by {
            Some(_) => DISCREDITING_MARKS,
            None => u32::from(now >= it.at + self.benefit_of_doubt),
        });
        marks.sum::<u32>() >= DISCREDITING_MARKS
    }

    /// The statements on `subject` that count, one to a witness, the most insistent first. What a
    /// witness says of a link can harm only its own links, so it always counts.
    pub(super) fn credible(&self, now: Time, subject: Address) -> Vec<Statement> {
        let Some(case) = self.cases.get(&subject) else { return Vec::new() };
        let counts = |it: &Statement| {
            it.voice.evidence.is_of_a_link() || !self.is_discredited(now, it.witness, subject)
        };
        let mut credible: Vec<_> = case.statements.iter().copied().filter(counts).collect();
        // Insistence is for a witness that no patrol can check.
        for Statement { witness, voice, .. } in &mut credible {
            let mut record = self.records.get(witness).into_iter().flatten();
            if record.any(|it| it.subject == subject && it.disproved_by.is_some())
                || !(case.tried.is_empty() || case.has_had_look)
            {
                voice.times = 1;
            }
        }
        credible.sort_by_key(|it| (it.witness, it.voice.evidence.is_of_a_link()));
        credible.dedup_by_key(|it| it.witness);
        credible.sort_by_key(|it| std::cmp::Reverse((it.voice.times, it.at)));
        credible.truncate(MOST_VOICES);
        credible
    }

    /// `patrol` has found `subject` innocent, which disproves the witnesses that are its neighbours.
    /// Others may have met an impostor. Returns those that this makes slanderers.
    pub(super) fn clear(
        &mut self,
        subject: Address,
        patrol: Place,
        is_neighbour: impl Fn(Address) -> bool,
    ) -> Vec<(Address, u8)> {
        let Some(case) = self.cases.get_mut(&subject) else { return Vec::new() };
        let mut slanderers = Vec::new();
        case.has_had_look = false;
        for Statement { witness, .. } in
            case.statements.drain(..).filter(|it| is_neighbour(it.witness))
        {
            let Some(record) = self.records.get_mut(&witness) else { continue };
            for accusation in record.iter_mut().filter(|it| it.subject == subject) {
                accusation.disproved_by = Some(patrol);
            }
            let patrols: Vec<_> = record.iter().filter_map(|it| it.disproved_by).collect();
            // One patrol may be lying itself.
            if patrols.len() >= SLANDERS.into() && patrols.iter().any(|&it| it != patrol) {
                slanderers.push((witness, u8::try_from(patrols.len()).unwrap_or(u8::MAX)));
            }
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
        self.received.retain(|_, at| now < *at + self.memory);
        self.cases.retain(|_, case| {
            case.due.is_some() || case.statements.iter().any(|it| now < it.at + self.memory)
        });
        self.records.retain(|_, record| record.iter().any(|it| now < it.at + REPUTATION));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::second;

    const WITNESS: Address = Address(1);
    const SUBJECT: Address = Address(10);

    /// The slanderers after each of three accusations that these patrols clear.
    fn slanderers(patrols: [Place; 3], is_neighbour: bool) -> [usize; 3] {
        let (mut docket, mut victim) = (Docket::new(1), SUBJECT);
        patrols.map(|patrol| {
            victim.0 += 1;
            docket.enter(second(60), WITNESS, victim, Evidence::FalseRoot);
            docket.clear(victim, patrol, |_| is_neighbour).len()
        })
    }

    #[test]
    fn a_slanderer_has_had_three_neighbours_cleared_and_not_all_by_one_patrol() {
        assert_eq!(slanderers([1, 1, 2], true), [0, 0, 1]);
        assert_eq!([slanderers([1, 1, 1], true), slanderers([1, 2, 3], false)], [[0; 3]; 2]);
    }

    #[test]
    fn one_disproof_costs_a_witness_its_voice_until_it_proves_right() {
        let mut docket = Docket::new(1);
        docket.enter(second(0), WITNESS, SUBJECT, Evidence::FalseRoot);
        docket.clear(SUBJECT, 1, |_| true);
        assert!(docket.is_discredited(second(1), WITNESS, Address(11)));
        docket.convict(SUBJECT);
        assert!(!docket.is_discredited(second(1), WITNESS, Address(11)));
    }

    #[test]
    fn a_letter_that_arrives_again_is_no_news() {
        let mut docket = Docket::new(1);
        let news = [7, 7, 8, 7].map(|number| docket.is_news(second(30), WITNESS, number));
        assert_eq!(news, [true, false, true, false]);
    }

    #[test]
    fn insistence_counts_only_once_a_look_has_failed_to_clear_the_subject() {
        let mut docket = Docket::new(1);
        let insist = |docket: &mut Docket, from: u64| {
            for at in [from, from + 20, from + 40] {
                docket.enter(second(at), WITNESS, SUBJECT, Evidence::FalseRoot).tried = vec![1];
            }
        };
        let times = |docket: &Docket| docket.credible(second(200), SUBJECT)[0].voice.times;
        let look =
            |docket: &mut Docket| docket.cases.get_mut(&SUBJECT).unwrap().has_had_look = true;
        insist(&mut docket, 0);
        assert_eq!(times(&docket), 1);
        look(&mut docket);
        assert_eq!(times(&docket), 3);
        docket.clear(SUBJECT, 1, |_| true);
        insist(&mut docket, 100);
        look(&mut docket);
        assert_eq!(times(&docket), 1);
    }
}
