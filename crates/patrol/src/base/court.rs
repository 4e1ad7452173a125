//! Takes each case from testimony to an agent, and from the agent's opinion to a verdict.
//!
//! The base cannot judge, since agents hold the knowledge. But it seals no verdict that rests on the
//! word of one mote that another could have checked.

use std::collections::BTreeMap;

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::{Brief, Message, Opinion, Role, Seen, Standing, Subject, Voice, Warrant};
use motewatch_mote::{Evidence, GuardContext, IdsEvent};

use super::Base;
use super::docket::{Docket, Hearing, INSISTENT, Statement};
use super::map::{GOOD_MARGIN, Place};
use crate::mail::{Mail, To};
use crate::post::Office;
use crate::settings::{Monitors, Part};
use crate::system::System;
use crate::warrants::seal;

/// Time for other witnesses of the same thing to be heard.
const GATHERING: Span = Span::secs(1);
const HEARSAY_WAIT: Span = Span::secs(8);
const LOOK_WAIT: Span = Span::secs(45);
/// Until an agent is free.
const RECESS: Span = Span::secs(5);
/// Neighbours that missed each other while the network was set up still share a neighbour.
const DISTANT_HOPS: u8 = 3;
const HEARINGS: u8 = 5;
const LOOKS: u8 = 3;
const TRIES: u8 = 4;
/// How far a warrant goes beyond the motes that know its subject, where that may move away.
const MOBILE_HOPS: u8 = 16;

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
        witness: Address,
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
        if is_admissible && !is_explained {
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
        let is_awaited = |it: &mut Hearing| (it.number, it.patrol) == (opinion.hearing, patrol);
        let Some(hearing) = case.hearing.take_if(is_awaited) else { return };
        self.court.schedule(subject, now);
        let judge = self.map[patrol].address;
        match opinion.seen {
            Seen::Fault(evidence) if hearing.second_look && !evidence.is_the_bases() => {
                self.court.docket.enter(now, judge, subject, evidence);
            }
            Seen::Innocence if hearing.second_look => {
                for (slanderer, cleared) in self.court.docket.clear(subject) {
                    self.open(now, system, system.base, slanderer, Evidence::Slander { cleared });
                }
            }
            _ => {}
        }
        let statements = self.court.docket.credible(now, subject);
        if !system.is_enough(opinion.score) {
        } else if opinion.blames_link {
            for it in statements.iter().filter(|it| it.voice.evidence.is_of_a_link()) {
                let caution = Message::Caution(subject, it.voice.evidence);
                office.mail.insist(now, To::Mote(it.witness), caution, TRIES);
            }
            let case = self.court.docket.cases.entry(subject).or_default();
            case.statements.retain(|it| !it.voice.evidence.is_of_a_link());
        } else if self.is_borne_out(system, subject, &statements) {
            self.sentence(cx, system, office, subject, &statements);
        }
    }

    pub(super) fn hold_court(&mut self, now: Time, system: &System, mail: &mut Mail) -> Time {
        if self.court.next_due.is_some_and(|due| due <= now) {
            let cases = self.court.docket.cases.iter();
            let ripe = cases.filter(|(_, case)| case.due.is_some_and(|due| due <= now));
            for subject in ripe.map(|(&subject, _)| subject).collect::<Vec<_>>() {
                self.proceed(now, system, mail, subject);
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
        let case = self.court.docket.enter(now, witness, subject, evidence);
        (case.hearings_left, case.looks_left) = (HEARINGS, LOOKS);
        let (hearing, is_at_rest) = (case.hearing, case.due.is_none());
        // A second look need not be waited for once the witnesses are enough.
        let is_overtaken = hearing.is_some_and(|it| it.second_look)
            && self.is_ripe(system, subject, &self.court.docket.credible(now, subject));
        if is_at_rest || is_overtaken {
            self.court.schedule(subject, now + GATHERING * system.pace);
        }
    }

    /// Sends the case to an agent, or lets it rest until more is said.
    fn proceed(&mut self, now: Time, system: &System, mail: &mut Mail, subject: Address) {
        let statements = self.court.docket.credible(now, subject);
        let case = &self.court.docket.cases[&subject];
        let second_look = !(self.is_ripe(system, subject, &statements) && case.hearings_left > 0);
        let patrol = match second_look {
            _ if case.statements.is_empty() => None,
            true if case.looks_left == 0 || !system.uses(Part::SecondLooks) => None,
            true => self.inquirer(now, system, subject),
            false => self.agent_at_hand(now, system, subject),
        };
        let wait = if second_look { LOOK_WAIT * system.pace } else { HEARSAY_WAIT } * system.pace;
        let has_agent = patrol.is_some_and(|it| self.fetch_agent(now, system, mail, it, wait));
        let witness = case_witness(&self.court.docket, subject);
        let own = witness.and_then(|witness| self.own_evidence(system, witness, subject));
        self.court.hearings = self.court.hearings.wrapping_add(1);
        let number = self.court.hearings;
        let case = self.court.docket.cases.entry(subject).or_default();
        (case.hearing, case.due) = (None, None);
        let left = if second_look { &mut case.looks_left } else { &mut case.hearings_left };
        *left = left.saturating_sub(1);
        let Some(patrol) = patrol.filter(|_| has_agent) else {
            let may_improve = (patrol.is_some() || !second_look) && *left > 0;
            case.due = may_improve.then(|| now + RECESS * system.pace);
            return;
        };
        case.tried.retain(|&it| it != patrol);
        case.tried.push(patrol);
        (case.hearing, case.due) =
            (Some(Hearing { number, patrol, second_look }), Some(now + wait));
        // A discredited witness still tells the patrol what to look for, with no weight.
        let hint = case.statements.first().filter(|_| statements.is_empty());
        let voices = statements
            .iter()
            .map(|it| it.voice)
            .chain(hint.map(|it| Voice { times: 0, ..it.voice }))
            .chain(own.map(|evidence| Voice { evidence, times: 1 }));
        let brief = Brief { hearing: number, subject, voices: voices.collect(), second_look };
        let tries = if second_look { TRIES } else { 2 };
        mail.insist(now, To::Mote(self.map[patrol].address), Message::Brief(brief), tries);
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

    /// Whether there is enough to go on without a second look.
    fn is_ripe(&self, system: &System, subject: Address, statements: &[Statement]) -> bool {
        let is_registered = self.map.place_of(subject).is_some();
        let speaks_for_itself = |it: &Statement| match it.voice.evidence {
            Evidence::Detour { .. } | Evidence::Slander { .. } => true,
            Evidence::Newcomer { .. } => is_registered,
            _ => it.voice.times >= INSISTENT || !system.needs_agreement(),
        };
        statements.len() >= 2 || statements.iter().any(speaks_for_itself)
    }

    /// Whether more than the agent's own patrol says that `subject` has done wrong.
    fn is_borne_out(&self, system: &System, subject: Address, statements: &[Statement]) -> bool {
        let is_registered = self.map.place_of(subject).is_some();
        let of_conduct =
            statements.iter().filter(|it| !it.voice.evidence.is_of_a_link() || !is_registered);
        let of_conduct: Vec<_> = of_conduct.copied().collect();
        !system.sinks.contains(&subject) && self.is_ripe(system, subject, &of_conduct)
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

    /// The agent nearest to the base, or to a witness, that has not had the case lately.
    fn agent_at_hand(&self, now: Time, system: &System, subject: Address) -> Option<Place> {
        let tried = &self.court.docket.cases[&subject].tried;
        let starts = [Some(system.base), case_witness(&self.court.docket, subject)];
        let places = starts.into_iter().filter_map(|it| self.map.place_of(it?));
        let hosts =
            places.flat_map(|start| self.map.routes_from(start).map(|(place, _)| place)).filter(
                |&it| self.has_agent(system, it) && self.is_impartial(now, system, it, subject),
            );
        hosts.take(tried.len() + 1).min_by_key(|host| tried.iter().position(|it| it == host))
    }

    /// Returns whether an agent is with `patrol`, or has been sent for, to stay for `span`.
    fn fetch_agent(
        &mut self,
        now: Time,
        system: &System,
        mail: &mut Mail,
        patrol: Place,
        span: Span,
    ) -> bool {
        if !self.has_agent(system, patrol) {
            let Some((host, orders)) = self.dispatcher.summon(now, &self.map, patrol, system.pace)
            else {
                return false;
            };
            mail.insist(now, To::Mote(self.map[host].address), orders, TRIES);
        }
        self.dispatcher.retain(patrol, now + span);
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
        office.handle_warrant(cx, system, warrant, 0);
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
        for courier in couriers {
            let message = Message::Warrant { warrant, hops_left };
            office.mail.insist(cx.now, To::Mote(courier), message, TRIES + 1);
        }
    }
}

impl Court {
    fn warrant(&self, now: Time, subject: Address) -> Option<Warrant> {
        self.sentences.get(&subject).map(|&(warrant, _)| warrant).filter(|it| now < it.until)
    }

    fn schedule(&mut self, subject: Address, at: Time) {
        if let Some(case) = self.docket.cases.get_mut(&subject) {
            case.due = Some(at);
            self.next_due = Some(self.next_due.map_or(at, |due| due.min(at)));
        }
    }
}

fn case_witness(docket: &Docket, subject: Address) -> Option<Address> {
    Some(docket.cases.get(&subject)?.statements.first()?.witness)
}

fn in_words(system: &System, Statement { witness, voice, .. }: &Statement) -> String {
    let who = if *witness == system.base { "The base".into() } else { format!("Mote {witness}") };
    let again = if voice.times > 1 { format!(", {} times", voice.times) } else { String::new() };
    format!("{who}{again}: {}.", voice.evidence)
}
