//! Takes each case from testimony to a verdict.
//!
//! One agent stays with the base, and weighs what witnesses say. If that settles nothing, another is
//! sent to a patrol beside the subject for a second look. No verdict is sealed on the word of one
//! mote that another could have checked.

use std::collections::BTreeMap;

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::{Brief, Message, Opinion, Role, Seen, Standing, Subject, Voice, Warrant};
use motewatch_mote::{Evidence, GuardContext, IdsEvent, Way};

use super::Base;
use super::docket::{Docket, Hearing, Statement};
use super::map::{GOOD_MARGIN, Place};
use crate::detector::Blame;
use crate::mail::{Mail, To, room};
use crate::post::Office;
use crate::settings::{Monitors, Part};
use crate::system::System;
use crate::warrants::seal;

/// Time for other witnesses of the same thing to be heard.
const GATHERING: Span = Span::secs(1);
const LOOK_WAIT: Span = Span::secs(45);
/// Until an agent is free.
const RECESS: Span = Span::secs(5);
/// Neighbours that missed each other while the network was set up still share a neighbour.
const DISTANT_HOPS: u8 = 3;
const LOOKS: u8 = 3;
const TRIES: u8 = 4;
/// How far a warrant goes beyond the motes that know its subject, where that may move away.
const MOBILE_HOPS: u8 = 16;
/// What a warrant needs of a letter's room, with some to spare for a route that is longer than the map's.
const WARRANT_BYTES: usize = 52;

#[derive(Debug, Default)]
pub(super) struct Court {
    docket: Docket,
    hearings: u16,
    /// The latest warrant against each address, and how many there have been.
    sentences: BTreeMap<Address, (Warrant, u8)>,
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
            for (subject, (warrant, _)) in &self.court.sentences {
                if let Some(place) = self.map.place_of(*subject) {
                    self.map[place].is_isolated = system.settings.isolate && now < warrant.until;
                }
            }
            self.court.docket.tidy(now);
            let releases = self.court.sentences.values().map(|(warrant, _)| warrant.until);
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
        self.court.docket.slowness = system.pace.pow(2);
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
        let finding = judge.weigh(&system.detector.knowledge(), &voices, system.needs_agreement());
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

    /// Sends the case to a patrol, unless one has it, or lets it rest until more is said.
    fn call_second_look(&mut self, now: Time, system: &System, mail: &mut Mail, subject: Address) {
        let Some(case) = self.court.docket.cases.get_mut(&subject) else { return };
        case.has_had_look |= case.hearing.take_if(|it| now >= it.until).is_some();
        case.due = case.hearing.map(|it| it.until);
        if case.hearing.is_some() || case.looks_left == 0 || !system.uses(Part::SecondLooks) {
            return;
        }
        case.looks_left -= 1;
        let Some(patrol) = self.inquirer(now, system, subject) else { return };
        let until = now + LOOK_WAIT * system.pace.pow(2);
        if !self.fetch_agent(now, system, mail, patrol, until) {
            return self.court.schedule(subject, now + RECESS * system.pace);
        }
        let mut voices = self.voices(system, subject, &self.court.docket.credible(now, subject));
        self.court.hearings = self.court.hearings.wrapping_add(1);
        let number = self.court.hearings;
        let case = self.court.docket.cases.entry(subject).or_default();
        case.tried.retain(|&it| it != patrol);
        case.tried.push(patrol);
        (case.hearing, case.due) = (Some(Hearing { number, patrol, until }), Some(until));
        if voices.iter().all(|it| it.evidence.is_the_bases()) {
            // A discredited witness still tells the patrol what to look for, with no weight.
            voices.extend(case.statements.first().map(|it| Voice { times: 0, ..it.voice }));
        }
        let brief = Message::Brief(Brief { hearing: number, subject, voices });
        mail.insist(now, To::Mote(self.map[patrol].address), brief, TRIES);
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
        // While motes are still registering, "unregistered" would mean nothing.
        let asker = self.map.place_of(witness).filter(|_| self.pending.is_none())?;
        match self.standings(asker, &[subject], system.is_mobile).first()?.1 {
            Standing::Unregistered => Some(Evidence::Unregistered),
            Standing::Registered { hops, .. } => {
                (hops >= DISTANT_HOPS).then_some(Evidence::Distant { hops })
            }
        }
    }

    /// Whether `place` may hear the case of `subject`.
    fn is_impartial(&self, now: Time, system: &System, place: Place, subject: Address) -> bool {
        let site = &self.map[place];
        let is_on_duty = system.settings.monitors == Monitors::All
            || self.roles.get(place) == Some(&Role::Patrol);
        is_on_duty
            && !site.is_sink
            && site.address != subject
            && !self.court.docket.is_discredited(now, site.address, subject)
    }

    fn has_agents(&self, system: &System) -> bool {
        system.settings.monitors == Monitors::All || self.dispatcher.has_agents()
    }

    fn has_agent(&self, system: &System, place: Place) -> bool {
        system.settings.monitors == Monitors::All || self.dispatcher.has_agent(place)
    }

    /// The patrol best placed for a second look: one that has not had it, and hears the subject well.
    fn inquirer(&self, now: Time, system: &System, subject: Address) -> Option<Place> {
        let case = &self.court.docket.cases[&subject];
        let first = case.statements.first().filter(|_| !system.is_mobile)?;
        let witness = self.map.place_of(first.witness)?;
        // A forged or replayed address is not where the map has its owner.
        let is_astray = first.voice.evidence.is_of_a_link()
            || matches!(first.voice.evidence, Evidence::OneWay { .. })
            || self.own_evidence(system, first.witness, subject).is_some();
        let site = self.map.place_of(subject).filter(|_| !is_astray).unwrap_or(witness);
        let needs_witness = matches!(first.voice.evidence, Evidence::LowRank { .. });
        let candidates = self.map[site].links.iter().filter(|&&(place, margin)| {
            margin >= -1
                && self.map[place].is_usable()
                && self.is_impartial(now, system, place, subject)
                && case.statements.iter().all(|it| it.witness != self.map[place].address)
                && (system.uses(Part::Migration) || self.has_agent(system, place))
        });
        let merit = |&&(place, margin): &&(Place, i8)| {
            (
                case.tried.iter().position(|&it| it == place),
                needs_witness && self.map.neighbours(witness, 0).all(|it| it != place),
                margin < GOOD_MARGIN,
                !self.has_agent(system, place),
                -i16::from(margin),
            )
        };
        candidates.min_by_key(merit).map(|&(place, _)| place)
    }

    /// Returns whether an agent is with `patrol`, or has been sent for, to stay until `until`.
    fn fetch_agent(
        &mut self,
        now: Time,
        system: &System,
        mail: &mut Mail,
        patrol: Place,
        until: Time,
    ) -> bool {
        if !self.has_agent(system, patrol) {
            let Some((host, orders)) = self.dispatcher.summon(now, &self.map, patrol, system.pace)
            else {
                return false;
            };
            mail.insist(now, To::Mote(self.map[host].address), orders, TRIES);
        }
        self.dispatcher.retain(patrol, until);
        true
    }

    fn sentence(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        subject: Address,
        statements: &[Statement],
    ) {
        let earlier = self.court.sentences.get(&subject).map_or(0, |&(_, count)| count);
        let term = system.settings.term.scaled(f64::from(1u32 << earlier.min(16))).min(Span::LIMIT);
        let warrant = seal(system, subject, cx.now + term);
        self.court.sentences.insert(subject, (warrant, earlier.saturating_add(1)));
        self.court.docket.convict(subject);
        self.court.next_due = Some(cx.now);

        let mut grounds: Vec<_> = statements.iter().map(|it| in_words(system, it)).collect();
        if self.map.place_of(subject).is_none() {
            grounds.push(format!("The base: {}.", Evidence::Unregistered));
        }
        office.isolation.isolate(cx, subject);
        cx.note(IdsEvent::Ruling {
            subject: Subject::Address(subject),
            evidence: grounds.join(" "),
        });

        let hops_left = if system.is_mobile { MOBILE_HOPS } else { 1 };
        let witnesses = statements.iter().map(|it| it.witness).filter(|&it| it != system.base);
        let neighbours =
            self.map.place_of(subject).into_iter().flat_map(|it| self.map.neighbours(it, 0));
        // Witnesses are where the trouble is. The map may place a stolen address far from it.
        let mut couriers: Vec<_> = witnesses.collect();
        if couriers.is_empty() {
            couriers.extend(neighbours.take(2).map(|it| self.map[it].address));
        }
        let mut own_hops = 0;
        for courier in couriers {
            let way = self.map.place_of(courier).and_then(|place| self.way_by_map(place));
            let (to, hops_left) = match &way {
                // The seal leaves no room for so long a route, so it is flooded that far from the sink.
                Some(way @ Way::Along(hops)) if room(system.base, way) < WARRANT_BYTES => {
                    (hops[0], u8::try_from(hops.len()).unwrap_or(u8::MAX).max(hops_left))
                }
                _ => (courier, hops_left),
            };
            if to == system.base {
                own_hops = own_hops.max(hops_left);
            } else {
                let message = Message::Warrant { warrant, hops_left };
                office.mail.insist(cx.now, To::Mote(to), message, TRIES + 1);
            }
        }
        office.handle_warrant(cx, system, warrant, own_hops);
    }
}

impl Court {
    fn warrant(&self, now: Time, subject: Address) -> Option<Warrant> {
        self.sentences.get(&subject).map(|&(warrant, _)| warrant).filter(|it| now < it.until)
    }

    fn schedule(&mut self, subject: Address, at: Time) {
        if let Some(case) = self.docket.cases.get_mut(&subject) {
            case.due = Some(case.due.map_or(at, |due| due.min(at)));
            self.next_due = Some(self.next_due.map_or(at, |due| due.min(at)));
        }
    }
}

fn in_words(system: &System, Statement { witness, voice, .. }: &Statement) -> String {
    let who = if *witness == system.base { "The base".into() } else { format!("Mote {witness}") };
    let again = if voice.times > 1 { format!(", {} times", voice.times) } else { String::new() };
    format!("{who}{again}: {}.", voice.evidence)
}
