//! A tunnel whose ends are extra radios, which replay each other's frames unchanged.

use std::collections::{BTreeSet, VecDeque};

use motewatch_base::{Act, Address, Frame, Outgoing, RadioId, Rssi, Span, Stream, Tag, Time};
use motewatch_mote::{Input, Loss, Node, Output, Schedule, note_drop};

use super::Wormhole;
use crate::kind::Equipment;

/// How long a frame is remembered, so that two tunnels do not pass it back and forth for ever.
const ECHO_MEMORY: Span = Span::secs(2);

pub(super) struct End {
    settings: Wormhole,
    schedule: Schedule,
    peer: RadioId,
    sensitivity: Rssi,
    random: Stream,
    /// The addresses that this end hears well, and that therefore need no tunnel.
    near: BTreeSet<Address>,
    /// The others that it has replayed. No ACK could come back through the tunnel in time, so this
    /// end acknowledges frames for them itself.
    far: BTreeSet<Address>,
    answering: usize,
    carried: VecDeque<(Time, Address, u8)>,
}

impl End {
    pub(super) fn new(settings: Wormhole, equipment: Equipment) -> Self {
        Self {
            settings,
            schedule: equipment.schedule,
            peer: equipment.peer.expect("a tunnel has two ends").0,
            sensitivity: equipment.sensitivity,
            random: equipment.random,
            near: BTreeSet::new(),
            far: BTreeSet::new(),
            answering: 0,
            carried: VecDeque::new(),
        }
    }
    fn capture(&mut self, now: Time, frame: Frame, tag: Option<Tag>, out: &mut Vec<Output>) {
        if frame.is_broadcast() && (!self.schedule.is_on(now) || self.is_echo(now, &frame)) {
            return;
        }
        if self.settings.swallows(&frame.packet, &mut self.random) {
            return note_drop(tag, out);
        }
        out.push(Output::Wire { to: self.peer, delay: self.settings.delay, frame, tag });
    }

    fn replay(&mut self, now: Time, frame: Frame, tag: Option<Tag>, out: &mut Vec<Output>) {
        if frame.is_broadcast() && self.is_echo(now, &frame) {
            return;
        }
        if !self.near.contains(&frame.source) {
            self.far.insert(frame.source);
        }
        out.push(Output::Send(Outgoing { tag, act: Some(Act::Tunnelled), ..Outgoing::new(frame) }));
    }

    fn is_echo(&mut self, now: Time, frame: &Frame) -> bool {
        while self.carried.front().is_some_and(|(until, ..)| *until <= now) {
            self.carried.pop_front();
        }
        let same =
            |&(_, source, sequence): &_| (source, sequence) == (frame.source, frame.sequence);
        let seen = self.carried.iter().any(same);
        if !seen {
            let until = now + ECHO_MEMORY + self.settings.delay * 2;
            self.carried.push_back((until, frame.source, frame.sequence));
        }
        seen
    }
}

impl Node for End {
    fn handle_input(&mut self, now: Time, _at: Time, input: Input, out: &mut Vec<Output>) {
        match input {
            Input::Received { frame, rssi, tag } => {
                if rssi >= self.sensitivity && !self.far.contains(&frame.source) {
                    self.near.insert(frame.source);
                }
                self.capture(now, frame, tag, out);
            }
            Input::Wired { frame, tag } => self.replay(now, frame, tag, out),
            Input::Sent { outgoing, result: Err(error), .. } => {
                Loss::from(error).note(outgoing.tag, out)
            }
            Input::Sent { .. } | Input::Overheard { .. } | Input::AckOverheard { .. } => {}
        }
    }

    fn handle_timers(&mut self, now: Time, out: &mut Vec<Output>) -> Time {
        let (on, until) = self.schedule.state(now);
        let wanted = if on { self.far.len() } else { 0 };
        if std::mem::replace(&mut self.answering, wanted) != wanted {
            out.push(Output::AnswerTo(self.far.iter().copied().take(wanted).collect()));
        }
        until
    }
}
