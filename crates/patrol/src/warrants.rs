//! Verdicts under the base's seal, which no other mote can make, and which last for a term.

use motewatch_base::{Address, Span, Time, mix};
use motewatch_mote::ids::{Message, Subject, Warrant};
use motewatch_mote::{Evidence, GuardContext, IdsEvent, Request, Way};

use crate::mail::To;
use crate::office::Office;
use crate::system::System;
use crate::witness::Dealings;

/// Assumed for checking a signature on a 16-bit CPU: 2.5 s at 4 MHz.
const CYCLES_PER_SEAL: u64 = 10_000_000;
const SPREAD: Span = Span::secs(1);
/// A broadcast has no ACK, so those near the subject send it again after about this long.
const REPEAT: Span = Span::secs(5);

/// When each entry of a mote's isolation table expires, and its wariness.
#[derive(Debug, Default)]
pub(crate) struct Expiries {
    entries: Vec<(Subject, Time)>,
    /// The earliest of those. The base holds every verdict, and must not read them all at each letter.
    next: Option<Time>,
    wary_until: Option<Time>,
}

impl Expiries {
    fn enter(&mut self, subject: Subject, until: Time) {
        self.entries.retain(|&(held, _)| held != subject);
        self.entries.push((subject, until));
        self.find_next();
    }

    fn take_expired(&mut self, now: Time) -> Vec<Subject> {
        if self.next.is_none_or(|next| now < next) {
            return Vec::new();
        }
        let expired = self.entries.extract_if(.., |(_, until)| *until <= now);
        let expired = expired.map(|(subject, _)| subject).collect();
        self.find_next();
        expired
    }

    fn find_next(&mut self) {
        self.next = self.entries.iter().map(|&(_, until)| until).min();
    }
}

/// Stands in for a signature: attackers are not given the secret, and the frames are as long.
pub(crate) fn seal(system: &System, subject: Address, until: Time) -> Warrant {
    let digest = mix(mix(system.secret, subject.0.into()), until.as_nanos());
    let half = |half: u64| std::array::from_fn(|byte| mix(digest, half << 8 | byte as u64) as u8);
    Warrant { subject, until, seal: [half(0), half(1)] }
}

impl Office {
    /// Every mote that has heard the subject passes a warrant on, so it reaches all that the
    /// attacker does, however loud, and stops `hops_left` beyond.
    pub(crate) fn handle_warrant(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        warrant: Warrant,
        hops_left: u8,
    ) {
        let Warrant { subject, until, .. } = warrant;
        if until <= cx.now || self.expiries.entries.contains(&(Subject::Address(subject), until)) {
            return;
        }
        cx.requests.push(Request::Compute { cycles: CYCLES_PER_SEAL });
        if warrant != seal(system, subject, until) {
            return;
        }
        self.expiries.enter(Subject::Address(subject), until);
        self.isolation.outcast |= subject == self.address && system.settings.isolate;
        self.isolation.isolate(cx, subject);
        let known = self.census.get(subject);
        if system.settings.isolate && (hops_left > 0 || known.is_some()) {
            let onward = Message::Warrant { warrant, hops_left: hops_left.saturating_sub(1) };
            if known.is_some_and(|it| it.greeted && it.margin >= 0.0) {
                let again = cx.now + REPEAT * system.pace;
                self.mail.post_within(again, REPEAT, To::NEIGHBOURS, onward.clone());
            }
            self.mail.post_within(cx.now, SPREAD, To::NEIGHBOURS, onward);
        }
    }

    /// Cuts this mote's link to `other_end`.
    pub(crate) fn sever(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        other_end: Address,
        evidence: Evidence,
    ) {
        let grounds = format!("Mote {}, of {other_end}: {evidence}.", self.address);
        let was_whole = self.cut_for_a_term(cx, system, other_end, &grounds);
        if was_whole && matches!(evidence, Evidence::Detour { .. }) && system.settings.isolate {
            let to = To::Way(Way::Neighbour(other_end));
            self.mail.post_within(cx.now, SPREAD, to, Message::Severed(other_end));
        }
    }

    /// Returns whether the link was whole.
    pub(crate) fn cut_for_a_term(
        &mut self,
        cx: &mut GuardContext,
        system: &System,
        other_end: Address,
        evidence: &str,
    ) -> bool {
        let is_whole = !self.isolation.covers(other_end);
        if is_whole {
            let subject = Subject::Link(self.address, other_end);
            self.isolation.cut_link(cx, other_end);
            self.expiries.enter(subject, cx.now + system.settings.term);
            cx.note(IdsEvent::Ruling { subject, evidence: evidence.into() });
        }
        is_whole
    }

    /// Gives a fresh start to those whose term is over. Returns when the next is.
    pub(crate) fn expire(&mut self, cx: &mut GuardContext, system: &System) -> Time {
        let now = cx.now;
        if self.expiries.wary_until.take_if(|until| *until <= now).is_some() {
            self.isolation.wary = false;
        } else if self.isolation.wary {
            self.expiries.wary_until.get_or_insert(now + system.settings.term);
        }
        for subject in self.expiries.take_expired(now) {
            let (Subject::Address(address) | Subject::Link(_, address)) = subject;
            self.isolation.lift(cx, subject);
            if let Some(known) = self.census.get_mut(address) {
                known.dealings = Dealings::default();
            }
        }
        self.expiries.next.into_iter().chain(self.expiries.wary_until).min().unwrap_or(Time::NEVER)
    }
}
