//! The IDS on one mote: it joins the system, and takes up the duties that it is given.

mod enrolment;
mod letters;
mod queries;

use std::sync::Arc;

use motewatch_base::{Address, Frame, Packet, Rssi, SendError, Span, Stream, Time};
use motewatch_mote::ids::{Letter, Role};
use motewatch_mote::rounds::Vitals;
use motewatch_mote::{Guard, GuardContext, IdsEvent, Way};

use crate::base::Base;
use crate::inquiry::Inquiries;
use crate::monitor::Monitor;
use crate::office::Office;
use crate::post::Post;
use crate::rounds::Orderly;
use crate::settings::{Monitors, Part};
use crate::system::System;
use crate::witness::{Listener, Witness, is_in_quarantine};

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
        Self {
            office: Office::new(&system, address, random),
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
            base: (address == system.base).then(|| Box::new(Base::new(&system))),
            system,
        }
    }

    fn take_role(&mut self, cx: &mut GuardContext, role: Role) {
        self.role = role;
        cx.note(IdsEvent::Appointed(role));
        let on_duty = role == Role::Patrol || self.system.settings.monitors == Monitors::All;
        if on_duty || self.post.is_some() {
            let post = Post::open(&mut self.post, &self.system, &mut self.office);
            post.set_duty(cx, &self.system, &self.office, on_duty);
        }
    }

    fn monitor(&mut self) -> Option<&mut Monitor> {
        self.post.as_mut()?.monitor.as_mut()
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
        due.min(office.expire(cx, system))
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
        if let Some(monitor) = self.monitor().filter(|_| is_clear) {
            monitor.hear_ack(at, sequence);
        }
    }

    fn hear_own(&mut self, at: Time, frame: &Frame, result: Result<(), SendError>) -> bool {
        if result.is_ok() && !frame.is_broadcast() {
            self.office.census.confirm(frame.destination);
            if let Some(monitor) = self.monitor() {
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
        self.read(cx, sender, back, letter);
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
