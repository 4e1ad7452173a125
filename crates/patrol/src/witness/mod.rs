//! What any mote can find out about its own links, for next to no energy, and tell the base.
//!
//! A witness convicts nobody. Only once an agent has found a tunnel or an impostor nearby does it
//! cut, by itself, those of its own links that fail the same test.

mod audit;
mod claims;
mod hail;
mod link;
mod spot_check;
mod testimony;

use motewatch_base::{
    Address, Content, Frame, Packet, Rank, Route, RplMessage, SendError, Span, Time,
};
use motewatch_mote::ids::{Letter, Message, Seen};
use motewatch_mote::{Evidence, FirstHop, GuardContext, Request};

pub(crate) use self::audit::Terms;
use self::audit::{Audit, Means};
use self::claims::{RankClaims, Response};
use self::hail::{Echo, Hailer};
use self::link::Link;
use self::spot_check::{Misgiving, Outcome, SpotCheck};
use self::testimony::Testimony;
use crate::census::{Acquaintance, Census};
use crate::hello_rate::HelloRate;
use crate::monitor::{claimed_rank, forwardable};
use crate::post::Office;
use crate::settings::Part;
use crate::system::System;

/// A look-up in the table of neighbours, and a few comparisons.
const CYCLES_PER_FRAME: u64 = 100;
/// Fainter strangers come and go with the fading.
const WORTH_HAILING: i16 = 2;
/// A link this good would have been heard while the network was set up.
const NEWCOMER_MARGIN: f32 = 4.0;
const WELL_HEARD: f32 = 3.0;
const CLIENT_MEMORY: Span = Span::minutes(2);
/// Between a mote's own audits. It doubles while they find nothing, for baits feed congestion.
const AUDIT_GAP: Span = Span::secs(20);
/// A greyhole that drops three in ten passes one such audit in seventeen.
const CLEAN_READINGS: u8 = 8;
const MOST_AUDITS: usize = 4;

#[derive(Debug)]
pub(crate) struct Witness {
    hailer: Hailer,
    check: Option<SpotCheck>,
    check_at: Time,
    audits: Vec<Audit>,
    /// It starts no audit on its own suspicion before this.
    audit_at: Time,
    fruitless_audits: u8,
    testimony: Testimony,
    /// The children to be told this mote's rank, and the rank that it last broadcast.
    uninformed: Vec<Address>,
    advertised: Rank,
    last_heard: Time,
    last_reading: u16,
    baits: u16,
    is_eavesdropping: bool,
    uncharged_frames: u64,
    /// The audits that have ended, since it was last emptied.
    pub(crate) findings: Vec<(Address, Seen)>,
}

/// What a witness keeps on one neighbour.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dealings {
    link: Link,
    misgiving: Misgiving,
    claims: RankClaims,
    hellos: HelloRate,
    sequence: Option<u8>,
    /// The last that it claimed in any frame, and in a DIO.
    rank: Option<Rank>,
    advertised: Option<Rank>,
    /// It routes through this mote, and would take a packet from it for a loop.
    client_until: Time,

    testify_at: Time,
}

impl Default for Witness {
    fn default() -> Self {
        Self {
            hailer: Hailer::default(),
            check: None,
            check_at: Time::ZERO,
            audits: Vec::new(),
            audit_at: Time::ZERO,
            fruitless_audits: 0,
            testimony: Testimony::default(),
            uninformed: Vec::new(),
            advertised: Rank::ROOT,
            last_heard: Time::ZERO,
            last_reading: 0,
            baits: 0,
            is_eavesdropping: false,
            uncharged_frames: 0,
            findings: Vec::new(),
        }
    }
}

impl Witness {
    /// Like the methods below, returns whether the timers are now due.
    #[inline]
    pub(crate) fn hear(
        &mut self,
        at: Time,
        system: &System,
        (frame, margin): (&Frame, i16),
        sender: &mut Acquaintance,
        me: Listener,
    ) -> bool {
        (self.last_heard, self.uncharged_frames) = (at, self.uncharged_frames + 1);
        let dealings = &mut sender.dealings;
        dealings.rank = claimed_rank(frame).or(dealings.rank);
        if let Content::Rpl(RplMessage::Dio { rank, .. }) = frame.packet.content {
            dealings.advertised = Some(rank);
        }
        if let Some(check) = &mut self.check {
            check.hear(frame);
        }
        for audit in &mut self.audits {
            audit.hear(at, frame, dealings.advertised, system.pace);
        }
        let is_repeat = dealings.sequence.replace(frame.sequence) == Some(frame.sequence);
        if is_repeat || !me.is_interested {
            return false;
        }
        let is_for_me = frame.destination == me.address;
        let mut is_due = if frame.is_broadcast() {
            self.hear_hello(at, system, frame, sender)
        } else {
            is_for_me && self.hear_client(at, system, frame, sender)
        };
        // Where motes move, there are too many new neighbours for every mote to hail them all.
        let is_notable = margin >= WORTH_HAILING && (!system.is_mobile || me.is_monitor);
        let is_unproven = !sender.greeted || sender.dealings.link.is_mute();
        if is_unproven && (is_notable || is_for_me) && system.uses(Part::Hails) {
            sender.dealings.link.sight(margin);
            is_due |= sender.dealings.link.wants_hail(at) && self.hailer.queue(sender.address);
        }
        is_due
    }

    pub(crate) fn hear_own(
        &mut self,
        at: Time,
        office: &mut Office,
        frame: &Frame,
        result: Result<(), SendError>,
    ) -> bool {
        let to = frame.destination;
        match (&frame.packet.content, &frame.packet.route) {
            (Content::Reading { .. }, _) => {
                if let Some(check) = &mut self.check {
                    check.hear_own(at, frame, result.is_ok());
                }
                let audit = self.audits.iter_mut().find(|it| it.subject == to && result.is_ok());
                if let Some((audit, reading)) = audit.zip(forwardable(to, &frame.packet)) {
                    audit.accepted(at, reading);
                }
            }
            (&Content::Rpl(RplMessage::Dio { rank, .. }), _) => {
                self.advertised = if frame.is_broadcast() { rank } else { self.advertised };
                for known in office.census.iter_mut() {
                    // A DIO whose ACK was lost may have been heard all the same.
                    match (known.address == to, result) {
                        (true, Ok(())) => known.dealings.claims.acknowledged(at, rank),
                        (false, _) if !frame.is_broadcast() => {}
                        _ => known.dealings.claims.broadcast(rank),
                    }
                }
            }
            (Content::Ids(bytes), Route::Neighbour) => {
                if let Some(Letter { message, .. }) = Letter::parse(bytes) {
                    self.hailer.hear_own(at, &mut office.mail, to, &message, result);
                    return true;
                }
            }
            _ => {}
        }
        false
    }

    #[inline]
    pub(crate) fn hand_over(
        &mut self,
        now: Time,
        system: &System,
        office: &mut Office,
        relay: Address,
        packet: &Packet,
    ) -> bool {
        if let (Content::Reading { number, .. }, true) =
            (&packet.content, packet.origin == office.address)
        {
            self.last_reading = *number;
        }
        let Some(known) = office.census.get_mut(relay) else { return false };
        let Dealings { link, misgiving, .. } = &known.dealings;
        let is_hailing =
            link.wants_hail(now) && system.uses(Part::Hails) && self.hailer.queue(relay);
        let is_wanted = now >= self.check_at || (misgiving.is_roused() && now >= self.audit_at);
        if !is_wanted || self.check.is_some() || !system.uses(Part::SpotChecks) {
            return is_hailing;
        }
        // A sink forwards nothing. But if its frames come through a tunnel, a hail will show that.
        let reading = forwardable(relay, packet).filter(|_| !system.sinks.contains(&relay));
        let Some(reading) = reading else { return is_hailing };
        let destination = if let Route::To(it) = packet.route { it } else { Address::ROOT };
        self.check = Some(SpotCheck::new(now, relay, destination, reading));
        self.check_at = now + office.mail.random.around(system.check_gap());
        true
    }

    /// A hail, its answer, or the answer's timing.
    pub(crate) fn handle_hail(
        &mut self,
        now: Time,
        office: &mut Office,
        sender: Address,
        message: &Message,
    ) {
        self.hailer.hear((self.last_heard, now), &mut office.mail, sender, message);
        if let Some(known) = office.census.get_mut(sender) {
            known.dealings.link.answered();
            known.greeted |= matches!(message, Message::Held { is_starting: true, .. });
        }
    }

    /// Audits `subject` on this mote's own suspicion, unless it has done so lately.
    pub(crate) fn suspect(
        &mut self,
        now: Time,
        system: &System,
        census: &Census,
        subject: Address,
        destination: Address,
    ) {
        if now >= self.audit_at && self.audits.is_empty() {
            let terms = Terms { destination, clean: CLEAN_READINGS, needs_rank: false };
            self.audit(now, system, census, subject, terms);
        }
    }

    /// Starts an audit, whose end will be among the [`Self::findings`].
    pub(crate) fn audit(
        &mut self,
        now: Time,
        system: &System,
        census: &Census,
        subject: Address,
        terms: Terms,
    ) {
        self.audits.retain(|it| it.subject != subject);
        match census.get(subject).filter(|_| self.audits.len() < MOST_AUDITS) {
            Some(known) => {
                self.audits.push(Audit::new(now, subject, terms, means(now, system, known)))
            }
            None => self.findings.push((subject, Seen::Nothing)),
        }
    }

    /// A neighbour, other than `avoided`, that might get a letter to the base.
    pub(crate) fn detour(
        now: Time,
        office: &mut Office,
        avoided: Option<Address>,
    ) -> Option<FirstHop> {
        let Office { census, isolation, mail, .. } = office;
        let is_fit = |it: &&Acquaintance| {
            it.greeted
                && it.margin >= 1.0
                && Some(it.address) != avoided
                && now >= it.dealings.client_until
                && !isolation.covers(it.address)
        };
        let fit: Vec<_> = census.iter().filter(is_fit).collect();
        fit.get(mail.random.below(fit.len() as u64) as usize).map(|it| first_hop(it))
    }

    pub(crate) fn handle_timers(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
    ) -> Time {
        if let Some((neighbour, echo)) = self.hailer.poll_echo(cx.now, &mut office.mail) {
            self.note_echo(cx.now, system, office, neighbour, echo);
            if is_in_quarantine(system, office, neighbour) {
                cx.requests.push(Request::Forget(neighbour));
            }
        }
        let due =
            self.finish_check(cx.now, system, office).min(self.run_audits(cx, system, office));
        cx.requests.extend(self.uninformed.drain(..).map(Request::Advertise));
        self.testimony.give(cx, system, office);
        let is_listening = self.check.is_some() || !self.audits.is_empty();
        if std::mem::replace(&mut self.is_eavesdropping, is_listening) != is_listening {
            cx.requests.push(Request::Eavesdrop(is_listening));
        }
        if self.uncharged_frames > 0 {
            let cycles = std::mem::take(&mut self.uncharged_frames) * CYCLES_PER_FRAME;
            cx.requests.push(Request::Compute { cycles });
        }
        due.min(self.hailer.handle_timers(cx.now, &mut office.mail))
    }

    fn hear_hello(
        &mut self,
        at: Time,
        system: &System,
        frame: &Frame,
        sender: &mut Acquaintance,
    ) -> bool {
        let rate = sender.dealings.hellos.hear(at, frame).filter(|_| system.uses(Part::Hellos));
        let Some(share) = rate.map(|rate| rate / system.most_hellos) else { return false };
        let evidence = if claimed_rank(frame).is_some_and(|rank| rank <= Rank::ROOT) {
            Evidence::FalseRoot
        } else if share >= 1.0 {
            Evidence::Flood { percent: (share * 100.0) as u8 }
        } else {
            return false;
        };
        !system.sinks.contains(&sender.address) && self.testimony.note(at, sender, evidence)
    }

    fn hear_client(
        &mut self,
        at: Time,
        system: &System,
        frame: &Frame,
        sender: &mut Acquaintance,
    ) -> bool {
        if !matches!(frame.packet.route, Route::Bare | Route::Up { .. } | Route::To(_)) {
            return false;
        }
        let dealings = &mut sender.dealings;
        if std::mem::replace(&mut dealings.client_until, at + CLIENT_MEMORY) == Time::ZERO {
            dealings.claims.broadcast(self.advertised);
        }
        let Some(claimed) = claimed_rank(frame).filter(|_| system.uses(Part::Ranks)) else {
            return false;
        };
        match dealings.claims.hear(at, claimed, system.pace) {
            Response::None => return false,
            Response::Tell => {}
            // A tunnel may have acknowledged the DIO, and lost it.
            Response::Accuse(_) if !dealings.link.is_direct && system.uses(Part::Hails) => {
                self.hailer.queue_first(sender.address);
            }
            Response::Accuse(evidence) => drop(self.testimony.note(at, sender, evidence)),
        }
        self.uninformed.push(sender.address);
        true
    }

    fn note_echo(
        &mut self,
        now: Time,
        system: &System,
        office: &mut Office,
        neighbour: Address,
        echo: Echo,
    ) {
        let Some(known) = office.census.get_mut(neighbour) else { return };
        if known.dealings.link.note(now, echo, system.pace) && !office.isolation.covers(neighbour) {
            self.hailer.queue(neighbour);
        }
        let is_new = (known.stranger && known.margin >= NEWCOMER_MARGIN) || known.unregistered >= 3;
        let fault = if echo == Echo::Direct && is_new && !known.greeted {
            Some(Evidence::Newcomer { margin: known.margin as i8 })
        } else {
            link_fault(system, known)
        };
        match (fault, self.audits.iter().position(|it| it.subject == neighbour)) {
            (Some(Evidence::Newcomer { .. }), Some(index)) if known.unregistered == 0 => {
                self.audits[index].hailed(now, echo, system.pace);
            }
            (Some(evidence), Some(index)) => {
                self.audits.remove(index);
                self.conclude(now, system, known, Seen::Fault(evidence));
            }
            (Some(evidence), None) => drop(self.testimony.note(now, known, evidence)),
            (None, Some(index)) => self.audits[index].hailed(now, echo, system.pace),
            (None, None) => {}
        }
    }

    fn finish_check(&mut self, now: Time, system: &System, office: &mut Office) -> Time {
        let Some(check) = &self.check else { return Time::NEVER };
        let (relay, destination) = (check.relay, check.destination);
        let outcome: Outcome = match check.poll(now, system.pace) {
            Ok(outcome) => outcome,
            Err(look_at) => return look_at,
        };
        self.check = None;
        if office.census.get_mut(relay).is_some_and(|it| it.dealings.misgiving.note(outcome)) {
            self.suspect(now, system, &office.census, relay, destination);
        }
        Time::NEVER
    }

    fn run_audits(&mut self, cx: &mut GuardContext, system: &System, office: &mut Office) -> Time {
        for mut audit in std::mem::take(&mut self.audits) {
            let known = office.census.get_mut(audit.subject);
            let Some(known) = known.filter(|it| !office.isolation.covers(it.address)) else {
                self.findings.push((audit.subject, Seen::Nothing));
                continue;
            };
            if cx.now >= audit.due() {
                let mut means = means(cx.now, system, known);
                means.is_sulking &= !office.isolation.wary;
                means.doubts_acks = office.isolation.wary && system.is_mobile;
                let step = audit.step(cx.now, means);
                if let Some(seen) = step.end {
                    self.conclude(cx.now, system, known, seen);
                    continue;
                }
                if step.hail {
                    self.hailer.queue_first(audit.subject);
                }
                if step.bait {
                    cx.requests.push(self.bait(system, known, audit.terms.destination));
                }
            }
            self.audits.push(audit);
        }
        self.audits.iter().map(Audit::due).min().unwrap_or(Time::NEVER)
    }

    fn bait(&mut self, system: &System, relay: &Acquaintance, destination: Address) -> Request {
        // Far from the numbers of the mote's real readings, or relays might take one for a duplicate.
        self.baits = (self.baits + 1) % 0x4000;
        let number = self.last_reading.wrapping_add(0x4000 + self.baits);
        let content = Content::Reading { number, bytes: system.reading_bytes };
        Request::Hand { first: first_hop(relay), destination, content }
    }

    fn conclude(&mut self, now: Time, system: &System, known: &mut Acquaintance, seen: Seen) {
        let gap = AUDIT_GAP * (system.pace << self.fruitless_audits);
        let is_habit = !matches!(seen, Seen::Fault(_)) && now < self.audit_at + gap * 8;
        self.fruitless_audits = if is_habit { (self.fruitless_audits + 1).min(4) } else { 0 };
        self.audit_at = now + AUDIT_GAP * (system.pace << self.fruitless_audits);
        match seen {
            Seen::Fault(evidence) => drop(self.testimony.note(now, known, evidence)),
            Seen::Innocence => known.dealings.misgiving.blame_the_link(),
            Seen::Nothing => {}
        }
        self.findings.push((known.address, seen));
    }
}

/// What the mote that hears a frame knows of itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Listener {
    pub(crate) address: Address,
    pub(crate) is_monitor: bool,
    /// It has joined the IDS, and has not isolated the sender already.
    pub(crate) is_interested: bool,
}

/// Near a tunnel, a mote builds no route on a link that is new, or has fallen mute, until a hail has
/// borne it out. That accuses nobody. Where motes move, it cannot do without new links.
pub(crate) fn is_in_quarantine(system: &System, office: &Office, neighbour: Address) -> bool {
    let is_careful = office.isolation.wary && system.settings.isolate && system.uses(Part::Hails);
    is_careful
        && office.census.get(neighbour).is_some_and(|Acquaintance { dealings, greeted, .. }| {
            !dealings.link.is_direct && (dealings.link.is_mute() || !(*greeted || system.is_mobile))
        })
}

fn means(now: Time, system: &System, subject: &Acquaintance) -> Means {
    let Dealings { link, client_until, .. } = subject.dealings;
    Means {
        baits: system.uses(Part::Baits) && now >= client_until,
        hails: system.uses(Part::Hails),
        is_sulking: link.is_mute() && subject.greeted && !system.is_shifting(),
        is_heard_well: subject.margin >= WELL_HEARD,
        doubts_acks: false,
        pace: system.pace,
    }
}

/// Where links are erratic, some are one-way by nature. Where motes move, a tunnel replays those that
/// it takes for near, and so does not acknowledge for.
fn link_fault(system: &System, known: &Acquaintance) -> Option<Evidence> {
    let fault = known.dealings.link.fault(known.margin, known.greeted);
    fault.filter(|it| !(system.is_shifting() && matches!(it, Evidence::OneWay { .. })))
}

const fn first_hop(neighbour: &Acquaintance) -> FirstHop {
    FirstHop { neighbour: neighbour.address, rank: neighbour.dealings.rank }
}
