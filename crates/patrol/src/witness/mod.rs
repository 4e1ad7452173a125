//! What any mote can find out about its own links, for next to no energy, and tell the base.
//!
//! A witness convicts nobody. Only once an agent has found a tunnel or an impostor nearby does it
//! cut, by itself, those of its own links that fail the same test.

mod audit;
mod auditing;
mod claims;
mod hail;
mod hearing;
mod link;
mod spot_check;
mod testimony;

use motewatch_base::{Address, Content, Packet, Rank, Route, Span, Time};
use motewatch_mote::ids::{Message, Seen};
use motewatch_mote::{Evidence, FirstHop, GuardContext, Request};

use self::audit::Audit;
pub(crate) use self::audit::Terms;
use self::claims::{RankClaims, Touting};
use self::hail::{Echo, Hailer};
pub(crate) use self::hearing::Listener;
use self::link::Link;
use self::spot_check::{Misgiving, SpotCheck};
use self::testimony::Testimony;
use crate::base::DENIALS;
use crate::census::Acquaintance;
use crate::hello_rate::HelloRate;
use crate::office::Office;
use crate::readings::forwardable;
use crate::settings::Part;
use crate::system::System;

/// A look-up in the table of neighbours, and a few comparisons.
const CYCLES_PER_FRAME: u64 = 100;
/// A link this good would have been heard while the network was set up.
const NEWCOMER_MARGIN: f32 = 4.0;
/// From this margin, in dB, few of a neighbour's frames are missed.
const WELL_HEARD: f32 = 3.0;
/// A link this strong is no faint one that a tunnel has helped, or it would have swollen.
const SAFE_MARGIN: f32 = 6.0;
const REHAIL_GAP: Span = Span::secs(15);

#[derive(Debug)]
pub(crate) struct Witness {
    hailer: Hailer,
    /// When a wary mote next tests a faint next hop again.
    rehail_at: Time,
    check: Option<SpotCheck>,
    check_at: Time,
    audits: Vec<Audit>,
    /// It starts no audit on its own suspicion before this.
    audit_at: Time,
    fruitless_audits: u8,
    testimony: Testimony,
    /// The neighbours that have been touting.
    touts: Vec<Address>,
    /// For the router, from hooks that cannot ask it at once.
    errands: Vec<Request>,
    /// The rank that this mote last broadcast.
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
    touting: Touting,
    /// What was last wrong with its hellos, and when.
    hello_fault: Option<(Time, Evidence)>,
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
            rehail_at: Time::ZERO,
            check: None,
            check_at: Time::ZERO,
            audits: Vec::new(),
            audit_at: Time::ZERO,
            fruitless_audits: 0,
            testimony: Testimony::default(),
            touts: Vec::new(),
            errands: Vec::new(),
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
    /// Returns whether the timers are now due.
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
        if is_in_quarantine(system, office, relay) {
            self.errands.push(Request::Forget(relay));
            return true;
        }
        let Some(known) = office.census.get_mut(relay) else { return false };
        let Dealings { link, misgiving, .. } = &known.dealings;
        // A tunnel can take over a real link that is faint, by acknowledging what its far end misses.
        let is_stale = office.isolation.wary && known.margin < SAFE_MARGIN && now >= self.rehail_at;
        if is_stale {
            self.rehail_at = now + office.mail.random.around(REHAIL_GAP * system.pace.pow(2));
        }
        let is_hailing = (is_stale || link.wants_hail(now))
            && system.uses(Part::Hails)
            && self.hailer.queue(relay);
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
        cx: &GuardContext,
        system: &System,
        office: &mut Office,
        sender: Address,
        message: &Message,
    ) {
        let is_stranded = system.has_fixed_routes && cx.parent.is_none();
        self.hailer.hear((self.last_heard, cx.now), &mut office.mail, sender, message, is_stranded);
        if system.has_fixed_routes && matches!(message, Message::Hailed { is_stranded: true, .. }) {
            let audits = self.audits.iter_mut().filter(|it| it.subject == sender);
            audits.for_each(|audit| audit.excuse(cx.now, system.pace));
        }
        if let Some(known) = office.census.get_mut(sender) {
            known.dealings.link.answered();
            known.greeted |= matches!(message, Message::Held { is_starting: true, .. });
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
        fit.get(mail.random.index(fit.len())).map(|it| first_hop(it))
    }

    pub(crate) fn handle_timers(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        office: &mut Office,
    ) -> Time {
        if let Some((neighbour, echo)) = self.hailer.poll_echo(cx.now, &mut office.mail) {
            self.note_echo(cx.now, system, office, neighbour, echo);
        }
        for tout in std::mem::take(&mut self.touts) {
            if office.is_spokesman() {
                self.suspect(cx.now, system, &office.census, tout, Address::ROOT);
            }
        }
        let due =
            self.finish_check(cx.now, system, office).min(self.run_audits(cx, system, office));
        cx.requests.append(&mut self.errands);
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
        let is_new =
            (known.stranger && known.margin >= NEWCOMER_MARGIN) || known.unregistered >= DENIALS;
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
        let outcome = match check.poll(now, system.pace) {
            Ok(outcome) => outcome,
            Err(look_at) => return look_at,
        };
        self.check = None;
        if office.census.get_mut(relay).is_some_and(|it| it.dealings.misgiving.note(outcome)) {
            self.suspect(now, system, &office.census, relay, destination);
        }
        Time::NEVER
    }
}

/// Near a tunnel, a mote builds no route on a link that has swollen, nor on one that is new or
/// mute until a hail has borne it out. That accuses nobody. Where motes move, it cannot do without new links.
pub(crate) fn is_in_quarantine(system: &System, office: &Office, neighbour: Address) -> bool {
    let is_careful = office.isolation.wary
        && system.settings.isolate
        && !system.has_fixed_routes
        && system.uses(Part::Hails);
    is_careful
        && office.census.get(neighbour).is_some_and(|Acquaintance { dealings, greeted, .. }| {
            dealings.link.is_doubtful(!(*greeted || system.is_mobile))
        })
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
