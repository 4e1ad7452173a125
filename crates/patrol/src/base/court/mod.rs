//! Takes each case from testimony to a verdict.
//!
//! One agent stays with the base, and weighs what witnesses say. If that settles nothing, another is
//! sent to a patrol beside the subject for a second look. No verdict is sealed on the word of one
//! mote that another could have checked.

mod docket;
mod second_look;
mod sentence;

use std::collections::BTreeMap;

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::{Message, Opinion, Seen, Standing, Voice, Warrant};
use motewatch_mote::{Evidence, GuardContext};

pub(crate) use self::docket::SLANDERS;
use self::docket::{Docket, Statement};
use self::sentence::Sentence;
use super::Base;
use super::map::Place;
use crate::detector::Blame;
use crate::mail::{Mail, To};
use crate::office::Office;
use crate::settings::Monitors;
use crate::system::System;

/// Time for other witnesses of the same thing to be heard.
const GATHERING: Span = Span::secs(1);
/// Neighbours that missed each other while the network was set up still share a neighbour.
const DISTANT_HOPS: u8 = 3;
/// The second looks that one testimony may lead to.
const LOOKS: u8 = 3;
const TRIES: u8 = 4;

#[derive(Debug)]
pub(super) struct Court {
    /// That of the agent that stays with the base.
    knowledge: Vec<u8>,
    docket: Docket,
    hearings: u16,
    sentences: BTreeMap<Address, Sentence>,
    next_due: Option<Time>,
}

impl Base {
    pub(super) fn take_testimony(
        &mut self,
        now: Time,
        system: &System,
        mail: &mut Mail,
        (witness, number): (Address, u16),
        (subject, evidence): (Address, Evidence),
    ) {
        if let Some(warrant) = self.court.warrant(now, subject) {
            return mail.post(now, To::Mote(witness), Message::Warrant { warrant, hops_left: 1 });
        }
        let is_admissible = !evidence.is_the_bases()
            && witness != subject
            && self.court.warrant(now, witness).is_none()
            && (evidence.is_of_a_link() || !system.sinks.contains(&subject));
        // A faint or unlucky neighbour may have been missed while the network was set up.
        let is_explained = matches!(evidence, Evidence::Newcomer { .. })
            && self.own_evidence(system, witness, subject).is_none();
        if is_admissible && !is_explained && self.court.docket.is_news(now, witness, number) {
            self.open(now, system, witness, subject, evidence);
        }
    }

    pub(super) fn take_opinion(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        patrol: Place,
        opinion: Opinion,
    ) {
        let (now, subject) = (cx.now, opinion.subject);
        let Some(case) = self.court.docket.cases.get_mut(&subject) else { return };
        if case.hearing.take_if(|it| (it.number, it.patrol) == (opinion.hearing, patrol)).is_none()
        {
            return;
        }
        case.has_had_look = true;
        self.court.schedule(subject, now);
        match opinion.seen {
            Seen::Fault(evidence) if !evidence.is_the_bases() => {
                self.court.docket.enter(now, self.map[patrol].address, subject, evidence);
            }
            Seen::Innocence => {
                let map = &self.map;
                let links = map.place_of(subject).map_or(&[][..], |place| &map[place].links);
                let is_neighbour =
                    |witness| links.iter().any(|link| map[link.0].address == witness);
                for (slanderer, cleared) in self.court.docket.clear(subject, patrol, is_neighbour) {
                    self.open(now, system, system.base, slanderer, Evidence::Slander { cleared });
                }
            }
            _ => {}
        }
        if system.is_enough(opinion.score) {
            self.decide(cx, system, office, subject);
        }
    }

    pub(super) fn hold_court(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
    ) -> Time {
        let now = cx.now;
        if self.court.next_due.is_some_and(|due| due <= now) {
            let cases = self.court.docket.cases.iter();
            let ripe = cases.filter(|(_, case)| case.due.is_some_and(|due| due <= now));
            for subject in ripe.map(|(&subject, _)| subject).collect::<Vec<_>>() {
                if !self.decide(cx, system, office, subject) {
                    self.call_second_look(now, system, &mut office.mail, subject);
                }
            }
            for (subject, Sentence { warrant, .. }) in &self.court.sentences {
                if let Some(place) = self.map.place_of(*subject) {
                    self.map[place].is_isolated = system.settings.isolate && now < warrant.until;
                }
            }
            self.court.docket.tidy(now);
            let releases = self.court.sentences.values().map(|it| it.warrant.until);
            let cases = self.court.docket.cases.values().filter_map(|case| case.due);
            self.court.next_due = cases.chain(releases.filter(|&it| now < it)).min();
        }
        self.court.next_due.unwrap_or(Time::NEVER)
    }

    fn open(
        &mut self,
        now: Time,
        system: &System,
        witness: Address,
        subject: Address,
        evidence: Evidence,
    ) {
        self.court.docket.enter(now, witness, subject, evidence).looks_left = LOOKS;
        self.court.schedule(subject, now + GATHERING * system.pace);
    }

    /// Has the base's own agent weigh the case, and acts on that. Returns whether it is settled.
    fn decide(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        subject: Address,
    ) -> bool {
        let Some(judge) = system.detector.as_judge().filter(|_| self.has_agents(system)) else {
            return false;
        };
        let statements = self.court.docket.credible(cx.now, subject);
        let voices = self.voices(system, subject, &statements);
        let finding = judge.weigh(&self.court.knowledge, &voices, system.needs_agreement());
        match finding.blame {
            _ if !system.flags(&finding) || statements.is_empty() => return false,
            Blame::Nobody => return false,
            Blame::Subject if system.sinks.contains(&subject) => return false,
            Blame::Subject => self.sentence(cx, system, office, subject, &statements),
            Blame::Link => {
                for it in statements.iter().filter(|it| it.voice.evidence.is_of_a_link()) {
                    let caution = Message::Caution(subject, it.voice.evidence);
                    office.mail.insist(cx.now, To::Mote(it.witness), caution, TRIES);
                }
                // What is said of its conduct still stands.
                let case = self.court.docket.cases.entry(subject).or_default();
                case.statements.retain(|it| !it.voice.evidence.is_of_a_link());
                return false;
            }
        }
        true
    }

    fn voices(&self, system: &System, subject: Address, statements: &[Statement]) -> Vec<Voice> {
        let own = statements.iter().find_map(|it| self.own_evidence(system, it.witness, subject));
        let own = own.map(|evidence| Voice { evidence, times: 1 });
        statements.iter().map(|it| it.voice).chain(own).collect()
    }

    /// What the register and the map add to a witness's word.
    fn own_evidence(
        &self,
        system: &System,
        witness: Address,
        subject: Address,
    ) -> Option<Evidence> {
        let asker = self.map.place_of(witness).filter(|_| self.is_register_complete())?;
        match self.standings(asker, &[subject], system.is_mobile).first()?.1 {
            Standing::Unregistered => Some(Evidence::Unregistered),
            Standing::Registered { hops, .. } => {
                (hops >= DISTANT_HOPS).then_some(Evidence::Distant { hops })
            }
        }
    }

    fn has_agents(&self, system: &System) -> bool {
        system.settings.monitors == Monitors::All || self.dispatcher.has_agents()
    }
}

impl Court {
    pub(super) fn new(system: &System) -> Self {
        Self {
            knowledge: system.detector.knowledge(),
            docket: Docket::new(system.pace),
            hearings: 0,
            sentences: BTreeMap::new(),
            next_due: None,
        }
    }

    fn warrant(&self, now: Time, subject: Address) -> Option<Warrant> {
        self.sentences.get(&subject).map(|it| it.warrant).filter(|it| now < it.until)
    }

    fn schedule(&mut self, subject: Address, at: Time) {
        if let Some(case) = self.docket.cases.get_mut(&subject) {
            case.due = Some(case.due.map_or(at, |due| due.min(at)));
            self.next_due = Some(self.next_due.map_or(at, |due| due.min(at)));
        }
    }
}
