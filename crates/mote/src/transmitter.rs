//! The last step before the MAC: sequence numbers, and the attacker's chance to interfere.

use motewatch_base::{Account, Address, Content, Frame, MAX_FRAME_BYTES, Outgoing, Packet, Time};

use crate::attacker::{AttackContext, Attacker, Compromise, Forgery};
use crate::backlog::Parcel;
use crate::node::{Loss, Output};
use crate::routing::Router;

pub(crate) struct Transmitter {
    pub(crate) address: Address,
    sequence: u8,
    /// Whether anything on this mote learns from frames that were acknowledged.
    confirm: bool,
    compromise: Option<Box<Compromise>>,
}

impl Transmitter {
    pub(crate) fn new(
        address: Address,
        sequence: u8,
        confirm: bool,
        compromise: Option<Compromise>,
    ) -> Self {
        Self { address, sequence, confirm, compromise: compromise.map(Box::new) }
    }

    pub(crate) fn send(
        &mut self,
        now: Time,
        router: &dyn Router,
        destination: Address,
        parcel: Parcel,
        out: &mut Vec<Output>,
    ) {
        let Parcel { packet, tag, failures } = parcel;
        let sequence = self.next_sequence();
        let mut frame = Frame { source: self.address, destination, sequence, packet };
        let act = self.consult(now, router, |attacker, cx| attacker.rewrite(cx, &mut frame));
        // Only a source route that is too long for its header gets here.
        if frame.bytes() > MAX_FRAME_BYTES {
            return Loss::NoRoute.note(tag, out);
        }
        let account = match frame.packet.content {
            Content::Ids(_) => Account::Ids,
            _ => Account::Network,
        };
        let confirm = self.confirm && !frame.is_broadcast();
        let outgoing =
            Outgoing { frame, tag, act: act.flatten(), account, reach: 1.0, confirm, failures };
        out.push(Output::Send(outgoing));
    }

    pub(crate) fn is_attacking(&self, now: Time) -> bool {
        self.compromise.as_ref().is_some_and(|compromise| compromise.schedule.is_on(now))
    }

    pub(crate) fn attacker_drops(
        &mut self,
        now: Time,
        router: &dyn Router,
        packet: &Packet,
    ) -> bool {
        self.consult(now, router, |attacker, cx| attacker.drops(cx, packet)) == Some(true)
    }

    /// Lets the attacker, if any, do what is due, and returns when something next will be.
    pub(crate) fn run_attacker(
        &mut self,
        now: Time,
        router: &dyn Router,
        out: &mut Vec<Output>,
    ) -> Time {
        let Some(compromise) = &self.compromise else { return Time::NEVER };
        let (on, until) = compromise.schedule.state(now);
        let before = compromise.due;
        let due = match before {
            Some(due) if on && now < due => Some(due),
            _ => self.consult(now, router, |attacker, cx| attacker.handle_timers(cx)),
        };
        let Some(compromise) = &mut self.compromise else { return Time::NEVER };
        compromise.due = due;
        if before.is_some() != on {
            out.push(Output::AnswerTo(if on { compromise.attacker.aliases() } else { Vec::new() }));
        }
        for Forgery { mut frame, act, reach } in std::mem::take(&mut compromise.forgeries) {
            if frame.source == self.address {
                frame.sequence = self.next_sequence();
            }
            out.push(Output::Send(Outgoing { act: Some(act), reach, ..Outgoing::new(frame) }));
        }
        due.map_or(until, |due| due.min(until))
    }

    /// Puts a question to the attacker, if there is one and its attack is on.
    fn consult<T>(
        &mut self,
        now: Time,
        router: &dyn Router,
        question: impl FnOnce(&mut dyn Attacker, &mut AttackContext) -> T,
    ) -> Option<T> {
        let compromise = self.compromise.as_mut().filter(|it| it.schedule.is_on(now))?;
        let mut cx = AttackContext {
            now,
            address: self.address,
            parent: router.parent(),
            advert: router.advert(),
            random: &mut compromise.random,
            forgeries: &mut compromise.forgeries,
        };
        Some(question(compromise.attacker.as_mut(), &mut cx))
    }

    fn next_sequence(&mut self) -> u8 {
        self.sequence = self.sequence.wrapping_add(1);
        self.sequence
    }
}
