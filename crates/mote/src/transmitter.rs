//! The last step before the MAC: sequence numbers, and the attacker's chance to interfere.

use motewatch_base::{Address, Content, Frame, MAX_FRAME_BYTES, Outgoing, RplMessage, Tag, Time};

use crate::attacker::{AttackContext, Attacker, Compromise, Tunnel};
use crate::backlog::Parcel;
use crate::node::{Loss, Note, Output};
use crate::routing::Router;

pub(crate) struct Transmitter {
    pub(crate) address: Address,
    sequence: u8,
    /// Whether anything on this mote learns from frames that were acknowledged.
    confirm: bool,
    /// The mote has an IDS, which must know what rank its neighbours have been told.
    is_guarded: bool,
    compromise: Option<Box<Compromise>>,
}

impl Transmitter {
    pub(crate) fn new(
        address: Address,
        sequence: u8,
        learns_links: bool,
        is_guarded: bool,
        compromise: Option<Compromise>,
    ) -> Self {
        let confirm = learns_links || is_guarded;
        Self { address, sequence, confirm, is_guarded, compromise: compromise.map(Box::new) }
    }

    #[inline]
    pub(crate) fn send(
        &mut self,
        now: Time,
        router: &dyn Router,
        destination: Address,
        parcel: Parcel,
        out: &mut Vec<Output>,
    ) {
        let Parcel { packet, tag, account, failures, .. } = parcel;
        let frame = Frame { source: self.address, destination, sequence: 0, packet };
        // Only a source route that is too long for its header fails this.
        if frame.bytes() > MAX_FRAME_BYTES {
            return Loss::NoRoute.note(tag, out);
        }
        let confirm = self.confirm && !frame.is_broadcast();
        let mut outgoing = Outgoing { tag, account, confirm, failures, ..Outgoing::new(frame) };
        match self.consult(now, router, |attacker, cx| attacker.rewrite(cx, &mut outgoing)) {
            Some(false) => note_drop(tag, out),
            _ => self.emit(now, outgoing, out),
        }
    }

    /// Lets the attacker, if any, do what is due, and returns when something next will be.
    #[inline]
    pub(crate) fn run_attacker(
        &mut self,
        now: Time,
        router: &mut dyn Router,
        out: &mut Vec<Output>,
    ) -> Time {
        let Some(compromise) = &self.compromise else { return Time::NEVER };
        let (on, until) = compromise.schedule.state(now);
        let due = (now >= compromise.due)
            .then(|| self.consult(now, router, |it, cx| it.handle_timers(cx)));
        let Some(compromise) = &mut self.compromise else { return Time::NEVER };
        compromise.due = due.flatten().unwrap_or(compromise.due);
        let next = if on { compromise.due.min(until) } else { until };
        if std::mem::replace(&mut compromise.was_on, on) != on {
            router.set_attacking(on);
            out.push(Output::AnswerTo(if on { compromise.attacker.aliases() } else { Vec::new() }));
        }
        for forgery in std::mem::take(&mut compromise.forgeries) {
            self.emit(now, forgery, out);
        }
        next
    }

    #[inline]
    pub(crate) fn show_attacker(&mut self, now: Time, router: &dyn Router, frame: &Frame) {
        if let Some(compromise) = &mut self.compromise {
            compromise.attacker.study(frame);
            self.consult(now, router, |attacker, cx| attacker.hear(cx, frame));
        }
    }

    /// Whether the attacker drops the packet of a frame that the mote should pass on.
    #[inline]
    pub(crate) fn drops(&mut self, now: Time, router: &dyn Router, frame: &Frame) -> bool {
        self.consult(now, router, |attacker, cx| attacker.drops(cx, frame)) == Some(true)
    }

    /// Puts a question to the attacker, if there is one and its attack is on.
    #[inline]
    pub(crate) fn consult<T>(
        &mut self,
        now: Time,
        router: &dyn Router,
        question: impl FnOnce(&mut dyn Attacker, &mut AttackContext) -> T,
    ) -> Option<T> {
        let compromise = self.compromise.as_mut().filter(|it| it.schedule.is_on(now))?;
        let mut cx = AttackContext {
            now,
            address: self.address,
            parent: router.parent(now),
            advert: router.advert(),
            random: &mut compromise.random,
            forgeries: &mut compromise.forgeries,
        };
        Some(question(compromise.attacker.as_mut(), &mut cx))
    }

    #[inline]
    fn emit(&mut self, now: Time, mut outgoing: Outgoing, out: &mut Vec<Output>) {
        let attacker = self.compromise.as_ref().filter(|it| it.schedule.is_on(now));
        if let Some(Tunnel { peer, address, delay }) = attacker.and_then(|it| it.attacker.tunnel())
        {
            let Outgoing { frame, tag, .. } = &outgoing;
            let is_routing_news =
                frame.is_broadcast() && !matches!(frame.packet.content, Content::Ids(_));
            if frame.destination == address || is_routing_news {
                let tag = tag.map(|tag| Tag { hops: tag.hops.saturating_add(1), ..tag });
                out.push(Output::Note(Note::Acted));
                out.push(Output::Wire { to: peer, delay, frame: frame.clone(), tag });
            }
            if frame.destination == address {
                return;
            }
        }
        if outgoing.frame.source == self.address {
            self.sequence = self.sequence.wrapping_add(1);
            outgoing.frame.sequence = self.sequence;
            outgoing.confirm |= self.is_guarded
                && matches!(outgoing.frame.packet.content, Content::Rpl(RplMessage::Dio { .. }));
        }
        out.push(Output::Send(outgoing));
    }
}

/// An attacker has dropped a packet on purpose.
pub fn note_drop(tag: Option<Tag>, out: &mut Vec<Output>) {
    out.push(Output::Note(Note::Dropped { is_reading: tag.is_some() }));
    Loss::Attack.note(tag, out);
}
