//! The base station: it registers motes, organises them, and answers for its map.

mod clusters;
mod court;
mod curriculum;
mod dispatch;
mod docket;
mod election;
mod map;
mod rounds;
mod survey;

use std::collections::BTreeMap;

use motewatch_base::{Address, Span, Time};
use motewatch_mote::ids::{Message, Role, Standing};
use motewatch_mote::{GuardContext, IdsEvent, Way};
use rustc_hash::FxHashMap;

use self::court::Court;
use self::dispatch::{Dispatcher, Issue};
pub(crate) use self::docket::SLANDERS;
use self::map::{Map, Place};
use self::rounds::Rounds;
use crate::agent::{FEW_FRAGMENTS, fragments, ship, ship_surely};
use crate::mail::{Mail, To};

use crate::post::Office;
use crate::settings::{Monitors, Part};
use crate::system::System;

/// The base organises once registrations have paused for this long, but waits no longer than
/// the second figure.
const QUIET: Span = Span::secs(12);
const LONGEST_WAIT: Span = Span::secs(80);
/// Appointments go out within this, and agents within as long again.
const ROLL_OUT: Span = Span::secs(15);
const TRIES: u8 = 8;
/// Long enough for four tries of a letter.
const PROBE_WAIT: Span = Span::secs(120);
/// Greater distances on the map are all just "far".
pub(crate) const FAR_HOPS: u8 = 5;

#[derive(Debug, Default)]
pub(crate) struct Base {
    map: Map,
    /// When the next organisation is due, and by when at the latest.
    pending: Option<(Time, Time)>,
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
    roll_call_at: Option<Time>,
    /// The patrols that have been asked for a sign of life, and by when.
    probed: BTreeMap<Place, Time>,
}

impl Base {
    pub(crate) fn handle_message(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
        sender: Address,
        message: Message,
    ) {
        let (now, place) = (cx.now, self.map.place_of(sender));
        match (message, place) {
            (Message::Register { parent, neighbours }, _) => {
                let is_sink = system.sinks.contains(&sender);
                let is_new =
                    self.map.register(sender, is_sink, parent, neighbours, self.organised_for > 0);
                // It has rebooted, and forgotten its role.
                if let Some(&role) =
                    place.and_then(|it| self.roles.get(it)).filter(|&&it| it != Role::Sensor)
                {
                    office.mail.insist(now, To::Mote(sender), Message::Appoint(role), TRIES);
                }
                // A few late motes are watched well enough by the patrols that there are.
                let is_awaited =
                    system.roles.get(&sender).is_some_and(|&role| role != Role::Sensor);
                if is_new && (is_awaited || self.map.registered * 10 > self.organised_for * 11) {
                    let latest =
                        self.pending.map_or(now + LONGEST_WAIT * system.pace, |(_, latest)| latest);
                    self.pending = Some((latest.min(now + QUIET * system.pace), latest));
                }
            }
            // While motes are still registering, "unregistered" would mean nothing.
            (Message::Query(addresses), Some(asker)) if self.pending.is_none() => {
                office.mail.post(
                    now,
                    To::Mote(sender),
                    Message::Answer(self.standings(asker, &addresses, system.is_mobile)),
                );
            }
            (Message::Testimony { subject, evidence, number }, Some(_)) => {
                self.take_testimony(
                    now,
                    system,
                    &mut office.mail,
                    (sender, number),
                    (subject, evidence),
                );
            }
            (Message::Opinion(opinion), Some(patrol)) => {
                self.take_opinion(cx, system, office, patrol, opinion);
            }
            (Message::Report(address), Some(reporter)) if !system.holds_trials() => {
                let is_news = office.isolation.isolate(cx, address);
                if is_news {
                    self.enter_in_table(reporter, address);
                }
                if is_news && system.settings.isolate {
                    self.isolate(now, &mut office.mail, reporter, address);
                }
            }
            (Message::Round(dispatch), _) => {
                self.handle_dispatch(cx, system, office, sender, dispatch);
            }
            (Message::WhereTo { agent, ticket, stuck }, Some(_)) => {
                let order = self.dispatcher.direct(now, &self.map, agent, ticket, stuck);
                let order = self.vet_order(now, system, &mut office.mail, agent, order);
                office.mail.post(now, To::Mote(sender), Message::Orders { ticket, order });
            }
            (message @ (Message::Fragment { ticket, .. } | Message::Landed { ticket }), _) => {
                if let Some((from, to)) = self.dispatcher.ends_of(ticket) {
                    let onward = if place == Some(from) { to } else { from };
                    office.mail.post(now, To::Mote(self.map[onward].address), message);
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
        let mail = &mut office.mail;
        let dwell = system.dwell();
        self.end_round(cx, system);
        if self.pending.take_if(|(due, _)| *due <= cx.now).is_some() {
            for issue in self.organise(cx.now, system, mail) {
                self.send_agent(cx.now + ROLL_OUT * system.pace, system, mail, &issue);
            }
            cx.note(self.clusters());
            self.brief(cx, system, mail);
            self.roll_call_at = Some(cx.now + dwell);
            self.show_ways_home(cx.now, system, mail);
        }
        if self.roll_call_at.is_some_and(|due| due <= cx.now) {
            for issue in self.dispatcher.replace_lost(
                cx.now,
                &self.map,
                dwell * 2 + Span::secs(45) * system.pace,
            ) {
                cx.note(IdsEvent::AgentLost);
                self.send_agent(cx.now, system, mail, &issue);
            }
            self.probe_patrols(cx.now, mail);
            self.roll_call_at = Some(cx.now + dwell);
        }
        self.pending
            .map(|(due, _)| due)
            .into_iter()
            .chain(self.roll_call_at)
            .chain(self.rounds.ends)
            .fold(court_due, Time::min)
    }

    /// Any letter shows that its sender is alive.
    pub(crate) fn heard_from(&mut self, now: Time, mote: Address) {
        if let Some(place) = self.map.place_of(mote) {
            self.probed.remove(&place);
            if std::mem::take(&mut self.map[place].is_silent) {
                self.pending.get_or_insert((now + QUIET, now + LONGEST_WAIT));
            }
        }
    }

    /// Takes turns between the routing protocol's way, which follows changes but can be led astray,
    /// and the map's, which can do neither. So a letter that is repeated tries both. An
    /// urgent one has a `turn` of its own, and starts with the map's.
    pub(crate) fn way_to(&mut self, mote: Address, turn: Option<u8>) -> Way {
        let by_map = self.map.place_of(mote).and_then(|place| {
            self.map[place].letters_sent += 1;
            turn.map_or(self.map[place].letters_sent, u32::from)
                .is_multiple_of(2)
                .then(|| self.way_by_map(place))?
        });
        by_map.unwrap_or(Way::Down(mote))
    }

    /// Asks doubtful patrols to confirm their appointment, and replaces those that do not.
    fn probe_patrols(&mut self, now: Time, mail: &mut Mail) {
        for place in self.dispatcher.doubtful.drain(..).filter(|&it| self.roles[it] == Role::Patrol)
        {
            self.probed.entry(place).or_insert_with(|| {
                mail.insist(
                    now,
                    To::Mote(self.map[place].address),
                    Message::Appoint(Role::Patrol),
                    4,
                );
                now + PROBE_WAIT * mail.pace
            });
        }
        for (place, _) in self.probed.extract_if(.., |_, due| *due <= now) {
            (self.map[place].is_silent, self.roles[place]) = (true, Role::Sensor);
            self.pending.get_or_insert((now, now));
            // If it was only cut off, its receipt will bring it back.
            mail.insist(
                now,
                To::Mote(self.map[place].address),
                Message::Appoint(Role::Sensor),
                u8::MAX,
            );
        }
    }

    /// Other protocols bring the base's letters by source routes, which show the way back.
    fn show_ways_home(&mut self, now: Time, system: &System, mail: &mut Mail) {
        if system.routes_on_demand && system.holds_trials() {
            let newcomers = std::mem::replace(&mut self.shown, self.map.places().end)..self.shown;
            let motes = newcomers.filter(|&it| self.map[it].is_usable() && !self.map[it].is_sink);
            for way in motes.filter_map(|place| self.way_by_map(place)) {
                mail.post_within(now, LONGEST_WAIT, To::Way(way), Message::WayHome);
            }
        }
    }

    fn way_by_map(&self, to: Place) -> Option<Way> {
        if self.dispatcher.through_base {
            return None;
        }
        let mut search = self.map.routes_from(to);
        let (sink, _) = search.find(|&(place, _)| self.map[place].is_sink)?;
        Some(Way::Along(search.way_back(sink).into()))
    }

    fn organise(&mut self, now: Time, system: &System, mail: &mut Mail) -> Vec<Issue> {
        let (map, settings) = (&self.map, &system.settings);
        self.organised_for = map.registered;
        self.dispatcher.through_base = system.is_shifting();
        self.dispatcher.stands_still = !system.uses(Part::Migration);
        let fixed: Vec<_> =
            map.places().map(|place| system.roles.get(&map[place].address).copied()).collect();
        let electorate = &self.rounds.electorate;
        self.heads = clusters::form(map, &fixed, &|mote| electorate.energy_level(mote));
        let heads: Vec<_> =
            map.places().filter(|&place| self.heads[place] == Some(place)).collect();
        let mut roles = vec![Role::Sensor; fixed.len()];
        heads.iter().for_each(|&head| roles[head] = Role::Head);
        let sensors = || {
            map.places()
                .filter(|&it| map[it].is_usable() && !map[it].is_sink && roles[it] == Role::Sensor)
        };
        let mut patrols: Vec<_> = sensors().filter(|&it| fixed[it] == Some(Role::Patrol)).collect();
        if settings.monitors == Monitors::All {
            patrols.clear();
        } else if settings.patrol_ids.is_none() {
            let wanted =
                share(settings.patrols.get(), map.registered).saturating_sub(patrols.len());
            let free = sensors().filter(|&it| fixed[it].is_none());
            patrols.extend(match system.detector.library() {
                Some(_) => electorate.choose_patrols(map, &self.heads, free, wanted),
                None => clusters::choose_patrols(map, free, wanted),
            });
        }
        patrols.iter().for_each(|&patrol| roles[patrol] = Role::Patrol);
        self.roles.resize(roles.len(), Role::Sensor);
        for place in map.places().filter(|&place| roles[place] != self.roles[place]) {
            let at = now + mail.random.within(ROLL_OUT * system.pace);
            mail.insist(at, To::Mote(map[place].address), Message::Appoint(roles[place]), TRIES);
        }
        self.roles = roles;
        let patrols: Vec<_> =
            patrols.into_iter().map(|patrol| (patrol, self.heads[patrol])).collect();
        self.dispatcher.reorganise(now, &patrols, share(settings.agents.get(), heads.len().max(1)))
    }

    fn clusters(&self) -> IdsEvent {
        let membership = |(place, head): (Place, &Option<Place>)| {
            Some((self.map[place].address, self.map[(*head)?].address))
        };
        IdsEvent::Clustered(self.heads.iter().enumerate().filter_map(membership).collect())
    }

    fn send_agent(&mut self, from: Time, system: &System, mail: &mut Mail, issue: &Issue) {
        let bytes = self.new_agent(system, issue).pack();
        let way = self.way_by_map(issue.to).unwrap_or(Way::Down(self.map[issue.to].address));
        let at = from + mail.random.within(ROLL_OUT * system.pace);
        let fragments = fragments(system.base, &way, issue.ticket, &bytes);
        if fragments.len() <= FEW_FRAGMENTS {
            ship(mail, at, system.base, &way, issue.ticket, &bytes);
            return;
        }
        // Large agents leave each sink one at a time.
        let sink = if let Way::Along(hops) = &way { hops[0] } else { system.base };
        let free_at = self.sinks_free_at.entry(sink).or_insert(from);
        *free_at = ship_surely(mail, from.max(*free_at), &way, fragments);
        self.dispatcher.expect_from(issue.agent, *free_at);
    }

    fn standings(
        &self,
        asker: Place,
        addresses: &[Address],
        is_mobile: bool,
    ) -> Vec<(Address, Standing)> {
        let mut search = self.map.hops_from(asker).take_while(|&(_, hops)| hops < FAR_HOPS.into());
        let mut found = FxHashMap::default();
        let mut standing = |address| {
            let Some(place) = self.map.place_of(address) else { return Standing::Unregistered };
            // Where motes move, any may have become a neighbour.
            if is_mobile {
                found.insert(place, 1);
            }
            while !found.contains_key(&place)
                && let Some((reached, hops)) = search.next()
            {
                found.insert(reached, hops);
            }
            let hops = found.get(&place).map_or(FAR_HOPS, |&hops| hops as u8);
            Standing::Registered { sink: self.map[place].is_sink, hops }
        };
        addresses.iter().map(|&address| (address, standing(address))).collect()
    }

    /// Keeps routes and agents away from `address`, and tells the head nearest to it.
    fn isolate(&mut self, now: Time, mail: &mut Mail, reporter: Place, address: Address) {
        let subject = self.map.place_of(address);
        if let Some(subject) = subject {
            self.map[subject].is_isolated = true;
        }
        let heads =
            [subject, Some(reporter)].into_iter().filter_map(|place| *self.heads.get(place?)?);
        if let Some(head) = heads.into_iter().find(|&head| self.map[head].is_usable()) {
            mail.insist(now, To::Mote(self.map[head].address), Message::Bulletin(address), TRIES);
        }
    }
}

/// `factor` times `count`, rounded, but at least one unless the factor is zero.
fn share(factor: f64, count: usize) -> usize {
    ((factor * count as f64 + 0.5) as usize).max(usize::from(factor > 0.0))
}
