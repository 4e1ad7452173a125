//! The hook for attackers, who act only through frames and their own mote's behaviour.

use motewatch_base::{Act, Address, Frame, Outgoing, RadioId, Span, Stream, Time};
use serde::{Deserialize, Serialize};

use crate::routing::Advert;

/// What a compromised mote does differently. It can act only while its attack is on.
pub trait Attacker: Send {
    /// Called when the attack first comes on, and again from the time that it returns.
    fn handle_timers(&mut self, _cx: &mut AttackContext) -> Time {
        Time::NEVER
    }

    /// A broadcast, or a frame for this mote. This alone is called even while the attack is off.
    fn study(&mut self, _frame: &Frame) {}

    /// The same, before the mote acts on it.
    fn hear(&mut self, _cx: &mut AttackContext, _frame: &Frame) {}

    /// Whether to drop the packet of a frame, which the mote should forward.
    fn drops(&mut self, _cx: &mut AttackContext, _frame: &Frame) -> bool {
        false
    }

    /// May change what the mote is about to send, and must then name the act. Returns whether to send
    /// it at all.
    fn rewrite(&mut self, _cx: &mut AttackContext, _outgoing: &mut Outgoing) -> bool {
        true
    }

    /// The addresses, besides its own, that the mote answers to.
    fn aliases(&self) -> Vec<Address> {
        Vec::new()
    }

    /// A wire that makes a distant mote this one's neighbour.
    fn tunnel(&self) -> Option<Tunnel> {
        None
    }

    /// Whether the mote's own IDS isolates nobody, whatever it finds or is told.
    fn ignores_verdicts(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Tunnel {
    pub peer: RadioId,
    pub address: Address,
    pub delay: Span,
}

/// What an attacker knows of its mote, and how it sends.
#[derive(Debug)]
pub struct AttackContext<'a> {
    pub now: Time,
    pub address: Address,
    /// The next hop towards a sink.
    pub parent: Option<Address>,
    /// What the routing protocol would truthfully tell the neighbours.
    pub advert: Advert,
    pub random: &'a mut Stream,
    pub(crate) forgeries: &'a mut Vec<Outgoing>,
}

impl AttackContext<'_> {
    /// Sends a frame of the attacker's own making, at `reach` times the normal range. Under the mote's
    /// own address it gets the mote's next sequence number.
    pub fn forge(&mut self, frame: Frame, act: Act, reach: f32) {
        self.forgeries.push(Outgoing { act: Some(act), reach, ..Outgoing::new(frame) });
    }
}

/// When an attack is on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub start: Time,
    /// [`Time::NEVER`] if it does not.
    pub stop: Time,
    /// How long it is on and then off, in turns. Both are above zero.
    pub bursts: Option<(Span, Span)>,
}

impl Schedule {
    /// Whether the attack is on at `now`, and until when that holds.
    pub fn state(&self, now: Time) -> (bool, Time) {
        if now >= self.stop {
            return (false, Time::NEVER);
        }
        if now < self.start {
            return (false, self.start);
        }
        let Some((on, off)) = self.bursts else { return (true, self.stop) };
        let cycle = self.start + (on + off) * Time::after(now - self.start).periods(on + off);
        if now < cycle + on { (true, self.stop.min(cycle + on)) } else { (false, cycle + on + off) }
    }

    pub fn is_on(&self, now: Time) -> bool {
        self.state(now).0
    }
}

/// An attacker installed on a mote.
pub struct Compromise {
    pub(crate) attacker: Box<dyn Attacker>,
    pub(crate) schedule: Schedule,
    pub(crate) random: Stream,
    pub(crate) forgeries: Vec<Outgoing>,
    /// When the attacker next wants its timers handled.
    pub(crate) due: Time,
    pub(crate) was_on: bool,
}

impl Compromise {
    pub fn new(attacker: Box<dyn Attacker>, schedule: Schedule, random: Stream) -> Self {
        Self { attacker, schedule, random, forgeries: Vec::new(), due: Time::ZERO, was_on: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_intermittent_attack_takes_turns_until_it_stops() {
        let second = |count| Time::after(Span::secs(count));
        let bursts = Some((Span::secs(2), Span::secs(3)));
        let schedule = Schedule { start: second(10), stop: second(16), bursts };
        assert_eq!(schedule.state(second(0)), (false, second(10)));
        assert_eq!(schedule.state(second(10)), (true, second(12)));
        assert_eq!(schedule.state(second(12)), (false, second(15)));
        assert_eq!(schedule.state(second(15)), (true, second(16)));
        assert_eq!(schedule.state(second(16)), (false, Time::NEVER));
    }
}
