//! The IDS on one mote: it joins the system, and takes up the duties that it is given.

use std::sync::Arc;

use motewatch_base::{Address, Content, Frame, Packet, Rssi, SendError, Span, Stream, Time};
use motewatch_mote::ids::{Letter, Message, Role};
use motewatch_mote::rounds::Vitals;
use motewatch_mote::{Guard, GuardContext, IdsEvent, Request, Way};

use crate::agent::Agent;
use crate::base::Base;
use crate::census::Census;

use crate::inquiry::Inquiries;
use crate::isolation::Isolation;
use crate::mail::{Mail, To, address_bytes, is_urgent, room};
use crate::post::{Office, Post};
use crate::rounds::Orderly;
use crate::settings::{Monitors, Part};
use crate::system::System;
use crate::witness::{Listener, Witness, is_in_quarantine};

const BEACONS: u64 = 3;
const BEACON_PERIOD: Span = Span::secs(10);
/// Registrations are spread over this long, or they would swamp the motes around a sink.
const REGISTRATION_PERIOD: Span = Span::secs(60);
/// A mote that starts after the rest has the channel to itself, and must register before it is taken
/// for an impostor.
const LATE_HASTE: u64 = 3;
const QUERY_PERIOD: Span = Span::secs(10);
/// Their answers must fit a frame that has a long source route.
const ADDRESSES_PER_QUERY: usize = 10;
const BULLETIN_PERIOD: Span = Span::minutes(10);

pub(crate) struct Member {
    system: Arc<System>,
    office: Office,
    stage: Stage,
    /// How many times faster than usual it enrols.
    haste: u64,
    role: Role,
    query_at: Time,
    /// Rounds of queries since the base last answered.
    idle_queries: u8,
    /// When a cluster head next reminds its cluster of the isolation table.
    bulletin_at: Time,
    /// It answers no beacon before this.
    welcome_at: Time,
    /// When the base that it has registered with started.
    base_started: Time,
    /// The way back along the last source route from the base, unless motes move.
    way_home: Option<Way>,
    /// Only where the system holds trials.
    witness: Option<Box<Witness>>,
    inquiries: Inquiries,
    /// Only where the system works in rounds.
    orderly: Option<Box<Orderly>>,
    post: Option<Box<Post>>,
    base: Option<Box<Base>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Starting,
    Greeting { until: Time },
    Enrolled,
}

impl Member {
    pub(crate) fn new(system: Arc<System>, address: Address, random: Stream) -> Self {
        let (isolation, mail) = (Isolation::new(address, &system), Mail::new(system.pace, random));
        Self {
            office: Office {
                address,
                census: Census::default(),
                isolation,
                terms: Default::default(),
                mail,
                tips: Vec::new(),
                slice: None,
            },
            stage: Stage::Starting,
            haste: 1,
            role: Role::Sensor,
            query_at: Time::ZERO,
            idle_queries: 0,
            bulletin_at: Time::NEVER,
            welcome_at: Time::ZERO,
            base_started: Time::ZERO,
            witness: system.holds_trials().then(Box::default),
            inquiries: Inquiries::default(),
            way_home: None,
            orderly: system.detector.library().map(|_| Box::default()),
            post: None,
            base: (address == system.base).then(Box::default),
            system,
        }
    }
    fn enrol(&mut self, cx: &mut GuardContext) -> Time {
        let Office { address, census, mail, .. } = &mut self.office;
        if self.stage == Stage::Starting {
            self.haste = if cx.now == Time::ZERO { 1 } else { LATE_HASTE };
        }
        let beacon_period = BEACON_PERIOD * mail.pace / self.haste;
        let registration_period = REGISTRATION_PERIOD * mail.pace / self.haste.pow(3);
        let is_cut_off = cx.parent.is_none()
            && !self.system.routes_on_demand
            && !self.system.sinks.contains(address);
        let until = match self.stage {
            Stage::Enrolled => return Time::NEVER,
            Stage::Starting => {
                for beacon in 0..BEACONS {
                    mail.post_within(
                        cx.now + beacon_period * beacon,
                        BEACON_PERIOD / self.haste,
                        To::NEIGHBOURS,
                        Message::Beacon,
                    );
                    if self.base.is_some() && cx.now > Time::ZERO {
                        self.base_started = cx.now;
                        mail.post(
                            cx.now + beacon_period * (beacon + 1),
                            To::NEIGHBOURS,
                            Message::RollCall(cx.now),
                        );
                    }
                }
                cx.now + beacon_period * (BEACONS + 1)
            }
            Stage::Greeting { until } if cx.now < until => until,
            Stage::Greeting { .. } if is_cut_off => cx.now + beacon_period,
            Stage::Greeting { .. } => {
                census.closed = !self.system.is_shifting();
                let mut neighbours = census.neighbours();
                neighbours.truncate(room(*address, &Way::ToBase) / (address_bytes(*address) + 1));
                let at = cx.now + mail.random.within(registration_period);
                mail.insist(
                    at,
                    To::BASE,
                    Message::Register { parent: cx.parent, neighbours },
                    u8::MAX,
                );
                self.stage = Stage::Enrolled;
                if self.system.settings.monitors == Monitors::All {
                    self.query_at =
                        cx.now + registration_period + mail.random.within(registration_period);
                    let post =
                        self.post.insert(Box::new(Post::new(&self.system, &mut self.office)));
                    post.host.settle(Agent::new(0, self.system.detector.knowledge()));
                    self.take_role(cx, Role::Patrol);
                }
                return Time::NEVER;
            }
        };
        self.stage = Stage::Greeting { until };
        until
    }

    fn take_role(&mut self, cx: &mut GuardContext, role: Role) {
        self.role = role;
        cx.note(IdsEvent::Appointed(role));
        let on_duty = role == Role::Patrol || self.system.settings.monitors == Monitors::All;
        if on_duty || self.post.is_some() {
            let post = self
                .post
                .get_or_insert_with(|| Box::new(Post::new(&self.system, &mut self.office)));
            post.set_duty(cx, &self.system, &self.office, on_duty);
        }
    }

    /// A monitor asks the base about all that it hears; a wary mote, about strangers.
    fn consult_base(&mut self, cx: &mut GuardContext) -> Time {
        let Office { census, isolation, mail, .. } = &mut self.office;
        let monitoring = self.post.as_ref().is_some_and(|post| post.monitor.is_some());
        // A witness tests its links by itself.
        let is_wary = isolation.wary && self.witness.is_none();
        if !monitoring && !is_wary {
            return Time::NEVER;
        }
        if cx.now >= self.query_at {
            if is_wary {
                isolation.review_links(cx, mail, census);
                // The answer cannot come through a tunnel whose other end has been cut.
                let parent = cx.parent.and_then(|parent| census.get(parent));
                if let Some(parent) = parent
                    .filter(|it| it.stranger && it.standing.is_none() && self.idle_queries >= 3)
                {
                    isolation.cut_link(cx, parent.address);
                }
            }
            let doubtful =
                census.iter().filter(|it| it.is_in_doubt() && (monitoring || it.stranger));
            let mut doubtful: Vec<_> =
                doubtful.filter(|it| !isolation.covers(it.address)).collect();
            // One query a round: first the least asked about, then those that carry traffic, then the loudest.
            doubtful.sort_by_key(|it| {
                (
                    it.unregistered / 3,
                    !(it.is_client || cx.parent == Some(it.address)),
                    -it.margin as i16,
                )
            });
            let doubtful: Vec<_> =
                doubtful.iter().take(ADDRESSES_PER_QUERY).map(|it| it.address).collect();
            if !doubtful.is_empty() {
                mail.post_within(
                    cx.now,
                    QUERY_PERIOD / 2,
                    To::BASE,
                    Message::Query(doubtful.clone()),
                );
            }
            self.idle_queries = self.idle_queries.saturating_add(u8::from(!doubtful.is_empty()));
            self.query_at = cx.now + QUERY_PERIOD * (mail.pace << (self.idle_queries / 3).min(4));
        }
        self.query_at
    }

    /// Runs the witness, with the audits that tips and cases call for.
    fn bear_witness(&mut self, cx: &mut GuardContext) -> Time {
        let Self { system, office, inquiries, post, .. } = self;
        let Some(witness) = &mut self.witness else { return Time::NEVER };
        for subject in office.tips.drain(..).filter(|_| system.uses(Part::Tips)) {
            witness.suspect(cx.now, system, &office.census, subject, Address::ROOT);
        }
        inquiries.look(cx.now, system, office, witness);
        let due = witness.handle_timers(cx, system, office);
        witness.findings.drain(..).for_each(|(subject, seen)| inquiries.note(subject, seen));
        let agent = post.as_mut().and_then(|post| post.host.agent());
        inquiries.opine(cx, system, office, agent.as_deref().zip(system.detector.as_judge()));
        if let Some(post) = post.as_mut().filter(|_| office.isolation.outcast) {
            post.set_duty(cx, system, office, false);
        }
        due.min(office.expire(cx))
    }

    /// Attackers bend the routes just where there is something to tell. So an urgent letter goes by the
    /// map's route, by the routing protocol's, and through another neighbour, in turns.
    fn dispatch(&mut self, cx: &mut GuardContext, to: To, letter: Letter, sent: u8) {
        if let Message::Testimony { subject, .. } = letter.message
            && self.office.isolation.covers(subject)
        {
            return self.office.mail.withdraw(&letter);
        }
        let turn = (letter.receipt.is_some() && is_urgent(&letter.message)).then_some(sent);
        let way = match (to, turn.map(|it| it % 3)) {
            (To::Mote(mote), _) => {
                self.base.as_mut().map_or(Way::Down(mote), |base| base.way_to(mote, turn))
            }
            (To::Way(Way::ToBase), Some(0)) => self.way_home.clone().unwrap_or(Way::ToBase),
            (To::Way(Way::ToBase), Some(2))
                if !self.system.sinks.contains(&self.office.address) =>
            {
                let Some(first) = Witness::detour(cx.now, &mut self.office, cx.parent) else {
                    return cx.requests.push(Request::Send(Way::ToBase, letter));
                };
                let content = Content::Ids(letter.emit());
                return cx.requests.push(Request::Hand {
                    first,
                    destination: Address::ROOT,
                    content,
                });
            }
            (To::Way(way), _) => way,
        };
        cx.requests.push(Request::Send(way, letter));
    }

    fn repeat_bulletins(&mut self, cx: &mut GuardContext) -> Time {
        let Office { isolation, mail, .. } = &mut self.office;
        if self.role != Role::Head {
            return Time::NEVER;
        }
        if cx.now >= self.bulletin_at {
            isolation.announce(cx, mail, &isolation.addresses);
            self.bulletin_at = cx.now + mail.random.around(BULLETIN_PERIOD * mail.pace);
        }
        self.bulletin_at
    }
}

impl Guard for Member {
    fn hear(&mut self, at: Time, frame: &Frame, rssi: Rssi) -> bool {
        let Office { address, census, isolation, .. } = &mut self.office;
        let mut monitor = self.post.as_mut().and_then(|post| post.monitor.as_mut());
        if let Some(monitor) = &mut monitor {
            monitor.advance(at, census);
        }
        if frame.source == *address {
            return false;
        }
        let margin = rssi.margin_over(self.system.sensitivity);
        let Some(sender) = census.hear(frame.source, margin) else { return false };
        sender.is_client |= frame.destination == *address;
        let (is_monitor, is_covered) = (monitor.is_some(), isolation.covers(frame.source));
        if let Some(monitor) = monitor {
            monitor.hear(at, frame, margin, !sender.stranger && !is_covered);
        }
        let (is_enrolled, is_interested) =
            (self.stage == Stage::Enrolled, !is_covered && !isolation.outcast);
        let me = Listener { address: *address, is_monitor, is_enrolled, is_interested };
        let witness = self.witness.as_mut();
        witness.is_some_and(|it| it.hear(at, &self.system, (frame, margin), sender, me))
    }

    fn trusts_link(&self, neighbour: Address) -> bool {
        self.witness.is_none() || !is_in_quarantine(&self.system, &self.office, neighbour)
    }

    fn wind_up(&mut self) -> Vec<IdsEvent> {
        self.post.as_mut().map(|post| post.wind_up(&self.system, &self.office)).unwrap_or_default()
    }

    fn take_vitals(&mut self, vitals: Vitals) {
        self.orderly.iter_mut().for_each(|orderly| orderly.take_vitals(vitals));
    }

    fn hear_ack(&mut self, at: Time, sequence: u8, rssi: Rssi) {
        // A relay whose short ACK is barely heard would have its longer frames missed.
        let is_clear = rssi.margin_over(self.system.sensitivity) >= 1;
        if let Some(monitor) =
            self.post.as_mut().and_then(|post| post.monitor.as_mut()).filter(|_| is_clear)
        {
            monitor.hear_ack(at, sequence);
        }
    }

    fn hear_own(&mut self, at: Time, frame: &Frame, result: Result<(), SendError>) -> bool {
        if result.is_ok() && !frame.is_broadcast() {
            self.office.census.confirm(frame.destination);
            if let Some(monitor) = self.post.as_mut().and_then(|post| post.monitor.as_mut()) {
                monitor.hear_own(at, frame);
            }
        }
        self.witness.as_mut().is_some_and(|it| it.hear_own(at, &mut self.office, frame, result))
    }

    fn hand_over(&mut self, now: Time, next_hop: Address, packet: &Packet) -> bool {
        let is_active = self.stage == Stage::Enrolled && !self.office.isolation.outcast;
        let witness = self.witness.as_mut().filter(|_| is_active);
        witness
            .is_some_and(|it| it.hand_over(now, &self.system, &mut self.office, next_hop, packet))
    }

    fn handle_letter(&mut self, cx: &mut GuardContext, sender: Address, back: Way, letter: Letter) {
        if let Some(base) = &mut self.base {
            base.heard_from(cx.now, sender);
        }
        let is_from_base = sender == self.system.base
            || (self.base.is_none() && self.system.sinks.contains(&sender));
        let back = match back {
            Way::Along(hops) if is_from_base && self.witness.is_some() => {
                self.way_home = (!self.system.is_mobile).then_some(Way::Along(hops));
                self.way_home.clone().map_or(To::BASE, To::Way)
            }
            _ if is_from_base => To::BASE,
            Way::Down(mote) => To::Mote(mote),
            way => To::Way(way),
        };
        let Office { address, census, isolation, mail, .. } = &mut self.office;
        if let Some(serial) = letter.receipt {
            mail.post(cx.now, back.clone(), Message::Receipt(serial));
        }
        match letter.message {
            Message::Receipt(serial) => mail.confirm(serial),
            Message::WayHome => {}
            Message::Beacon => {
                census.greet(sender, true);
                if self.stage == Stage::Enrolled && cx.now >= self.welcome_at {
                    self.welcome_at = cx.now + BEACON_PERIOD * mail.pace;
                    mail.post_within(cx.now, BEACON_PERIOD / 2, To::NEIGHBOURS, Message::Welcome);
                }
            }
            Message::Welcome => census.greet(sender, false),
            Message::RollCall(started) => {
                if started > self.base_started {
                    self.base_started = started;
                    mail.post_within(
                        cx.now,
                        BEACON_PERIOD / 5,
                        To::NEIGHBOURS,
                        Message::RollCall(started),
                    );
                    if self.stage == Stage::Enrolled {
                        (self.stage, self.haste) =
                            (Stage::Greeting { until: cx.now + BEACON_PERIOD }, 1);
                        self.take_role(cx, Role::Sensor);
                    }
                }
            }
            Message::Appoint(role) => self.take_role(cx, role),
            Message::Answer(standings) => {
                self.idle_queries = 0;
                standings
                    .into_iter()
                    .for_each(|(address, standing)| census.learn(address, standing));
                if isolation.wary && self.witness.is_none() {
                    isolation.review_links(cx, mail, census);
                }
            }
            Message::Notice { news, hops_left } => {
                isolation.handle_notice(cx, mail, census, news, hops_left);
                // Its neighbours now refuse its frames, which it must not hold against them.
                if let Some(post) = self.post.as_mut().filter(|_| self.office.isolation.outcast) {
                    post.set_duty(cx, &self.system, &self.office, false);
                }
            }
            message @ (Message::Hail(_) | Message::Hailed { .. } | Message::Held { .. }) => {
                if let Some(witness) = &mut self.witness {
                    witness.handle_hail(cx, &self.system, &mut self.office, sender, &message);
                }
            }
            Message::Round(dispatch) if self.base.is_none() => {
                if let Some(orderly) = &mut self.orderly {
                    orderly.handle_dispatch(cx, &self.system, &mut self.office, sender, dispatch);
                }
            }
            Message::Brief(brief) => self.inquiries.open(cx.now, mail.pace, brief),
            Message::Warrant { warrant, hops_left } => {
                self.office.handle_warrant(cx, &self.system, warrant, hops_left);
            }
            Message::Caution(subject, evidence) => {
                isolation.warn(cx, mail);
                self.office.sever(cx, &self.system, subject, evidence);
            }
            Message::Severed(end) if end != *address => {}
            Message::Severed(_) if self.witness.is_some() => {
                let evidence = format!("Mote {sender} found a detour on this link.");
                self.office.cut_for_a_term(cx, &self.system, sender, &evidence);
            }
            Message::Severed(_) => isolation.cut_link(cx, sender),
            Message::Bulletin(address) => {
                isolation.isolate(cx, address);
                self.bulletin_at = cx.now;
            }
            message @ (Message::Fragment { .. }
            | Message::Landed { .. }
            | Message::Orders { .. })
                if self.base.is_none() =>
            {
                let post = self
                    .post
                    .get_or_insert_with(|| Box::new(Post::new(&self.system, &mut self.office)));
                if post.host.handle_message(cx, &mut self.office.mail, back, message) {
                    post.welcome(cx, &self.system, &mut self.office);
                }
            }
            message => {
                if let Some(base) = &mut self.base {
                    base.handle_message(cx, &self.system, &mut self.office, sender, message);
                }
            }
        }
    }

    fn handle_timers(&mut self, cx: &mut GuardContext) -> Time {
        let mut due = self.enrol(cx);
        if let Some(post) = &mut self.post {
            due = due.min(post.handle_timers(cx, &self.system, &mut self.office));
        }
        if let Some(base) = &mut self.base {
            due = due.min(base.handle_timers(cx, &self.system, &mut self.office));
        }
        if let Some(orderly) = self.orderly.as_mut().filter(|_| self.stage == Stage::Enrolled) {
            due = due.min(orderly.handle_timers(cx, &self.system, &mut self.office, self.role));
        }
        due = due
            .min(self.bear_witness(cx))
            .min(self.consult_base(cx))
            .min(self.repeat_bulletins(cx));
        while let Some((to, letter, sent)) = self.office.mail.poll_due(cx.now) {
            self.dispatch(cx, to, letter, sent);
        }
        due.min(self.office.mail.next_due())
    }
}
