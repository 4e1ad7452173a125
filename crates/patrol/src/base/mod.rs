//! The base station: it registers motes, organises them, and answers for its map.

mod agents;
mod clusters;
mod court;
mod curriculum;
mod dispatch;
mod election;
mod map;
mod organisation;
mod register;
mod rounds;
mod survey;
mod ways;

use std::collections::BTreeMap;

use motewatch_base::{Address, Time};
use motewatch_mote::GuardContext;
use motewatch_mote::ids::{Message, Role};

use self::court::Court;
pub(crate) use self::court::SLANDERS;
use self::dispatch::Dispatcher;
use self::map::{Map, Place};
use self::organisation::Pending;
pub(crate) use self::register::{DENIALS, FAR_HOPS};
use self::rounds::Rounds;
use crate::mail::To;
use crate::office::Office;
use crate::settings::Part;
use crate::system::System;

/// Of a letter that gives a mote a duty.
const TRIES: u8 = 8;

#[derive(Debug)]
pub(crate) struct Base {
    map: Map,
    /// The next organisation, if one is called for.
    pending: Option<Pending>,
    /// How many motes had registered at the last one.
    organised_for: usize,
    /// The places before this have been shown a way home.
    shown: Place,
    /// By place.
    heads: Vec<Option<Place>>,
    roles: Vec<Role>,
    dispatcher: Dispatcher,
    court: Court,
    rounds: Rounds,
    /// When the last large agent will have left each sink.
    sinks_free_at: BTreeMap<Address, Time>,
    /// When it next looks for lost agents and dead patrols.
    roll_call_at: Option<Time>,
    /// The patrols that have been asked for a sign of life, and by when.
    probed: BTreeMap<Place, Time>,
}

impl Base {
    pub(crate) fn new(system: &System) -> Self {
        Self {
            map: Map::default(),
            pending: None,
            organised_for: 0,
            shown: 0,
            heads: Vec::new(),
            roles: Vec::new(),
            dispatcher: Dispatcher::new(system.uses(Part::Migration)),
            court: Court::new(system),
            rounds: Rounds::default(),
            sinks_free_at: BTreeMap::new(),
            roll_call_at: None,
            probed: BTreeMap::new(),
        }
    }

    pub(crate) fn handle_message(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        sender: Address,
        message: Message,
    ) {
        let (now, place, mail) = (cx.now, self.map.place_of(sender), &mut office.mail);
        match (message, place) {
            (Message::Register { parent, neighbours }, _) => {
                self.register(now, system, mail, sender, parent, neighbours);
            }
            (Message::Query(addresses), Some(asker)) if self.is_register_complete() => {
                let answer = Message::Answer(self.standings(asker, &addresses, system.is_mobile));
                mail.post(now, To::Mote(sender), answer);
            }
            (Message::Testimony { subject, evidence, number }, Some(_)) => {
                self.take_testimony(now, system, mail, (sender, number), (subject, evidence));
            }
            (Message::Opinion(opinion), Some(patrol)) => {
                self.take_opinion(cx, system, office, patrol, opinion);
            }
            (Message::Report(address), Some(reporter)) => {
                self.take_report(cx, system, office, reporter, address);
            }
            (Message::Round(dispatch), _) => {
                self.handle_dispatch(cx, system, office, sender, dispatch);
            }
            (Message::WhereTo { agent, ticket, stuck }, Some(_)) => {
                let order = self.dispatcher.direct(now, &self.map, agent, ticket, stuck);
                let order = self.vet_order(now, system, mail, agent, order);
                mail.post(now, To::Mote(sender), Message::Orders { ticket, order });
            }
            (message @ (Message::Fragment { ticket, .. } | Message::Landed { ticket }), _) => {
                if let Some((from, to)) = self.dispatcher.ends_of(ticket) {
                    let onward = if place == Some(from) { to } else { from };
                    mail.post(now, self.mote_at(onward), message);
                }
            }
            _ => {}
        }
    }

    pub(crate) fn handle_timers(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
    ) -> Time {
        let court_due = self.hold_court(cx, system, office);
        self.end_round(cx, system);
        if self.pending.take_if(|it| it.due <= cx.now).is_some() {
            self.organise(cx, system, &mut office.mail);
        }
        if self.roll_call_at.is_some_and(|due| due <= cx.now) {
            self.call_roll(cx, system, &mut office.mail);
        }
        let timers = [self.pending.map(|it| it.due), self.roll_call_at, self.rounds.ends];
        timers.into_iter().flatten().fold(court_due, Time::min)
    }

    /// Where there are no trials, a patrol's word isolates `address`. The base keeps routes and
    /// agents away from it, and tells the head nearest to it.
    fn take_report(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        reporter: Place,
        address: Address,
    ) {
        if system.holds_trials() || !office.isolation.isolate(cx, address) {
            return;
        }
        self.enter_in_table(reporter, address);
        if !system.settings.isolate {
            return;
        }
        let subject = self.map.place_of(address);
        if let Some(subject) = subject {
            self.map[subject].is_isolated = true;
        }
        let mut heads =
            [subject, Some(reporter)].into_iter().filter_map(|place| *self.heads.get(place?)?);
        if let Some(head) = heads.find(|&head| self.map[head].is_usable()) {
            office.mail.insist(cx.now, self.mote_at(head), Message::Bulletin(address), TRIES);
        }
    }

    fn mote_at(&self, place: Place) -> To {
        To::Mote(self.map[place].address)
    }
}
