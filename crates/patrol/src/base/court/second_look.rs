//! Sends a case that the base cannot settle to a patrol beside its subject.

use motewatch_base::{Address, Span, Time};
use motewatch_mote::Evidence;
use motewatch_mote::ids::{Brief, Message, Role, Voice};

use super::TRIES;
use super::docket::Hearing;
use crate::base::Base;
use crate::base::map::{GOOD_MARGIN, Place};
use crate::mail::Mail;
use crate::settings::{Monitors, Part};
use crate::system::System;

const LOOK_WAIT: Span = Span::secs(45);
/// Until an agent is free.
const RECESS: Span = Span::secs(5);
/// A patrol that hears the subject more faintly, in dB above the sensitivity, cannot audit it.
const LEAST_MARGIN: i8 = -1;

impl Base {
    /// Sends the case to a patrol, unless one has it, or lets it rest until more is said.
    pub(super) fn call_second_look(
        &mut self,
        now: Time,
        system: &System,
        mail: &mut Mail,
        subject: Address,
    ) {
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
        mail.insist(now, self.mote_at(patrol), brief, TRIES);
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
            margin >= LEAST_MARGIN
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
            mail.insist(now, self.mote_at(host), orders, TRIES);
        }
        self.dispatcher.retain(patrol, until);
        true
    }

    fn has_agent(&self, system: &System, place: Place) -> bool {
        system.settings.monitors == Monitors::All || self.dispatcher.has_agent(place)
    }
}
