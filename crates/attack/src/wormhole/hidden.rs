//! A tunnel whose ends are extra radios, which replay each other's frames unchanged.

use std::collections::{BTreeMap, BTreeSet};

use motewatch_base::{
    Act, Address, Content, Frame, Outgoing, RadioId, RplMessage, Rssi, Span, Stream, Tag, Time,
};
use motewatch_mote::{Input, Loss, Node, Output, Schedule, note_drop};

use super::Wormhole;
use crate::kind::Equipment;

const REPLAY_GAP: Span = Span::millis(500);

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

    /// The last DIO of each neighbour while the tunnel was shut. A settled network sends few, so
    /// the tunnel opens by replaying these.
    recorded: BTreeMap<Address, Frame>,
    replay_at: Time,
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

            recorded: BTreeMap::new(),
            replay_at: Time::ZERO,
        }
    }
    fn capture(&mut self, now: Time, frame: Frame, tag: Option<Tag>, out: &mut Vec<Output>) {
        if frame.is_broadcast() && !self.schedule.is_on(now) {
            if matches!(frame.packet.content, Content::Rpl(RplMessage::Dio { .. }))
                && self.near.contains(&frame.source)
            {
                self.recorded.insert(frame.source, frame);
            }
            return;
        }
        if frame.is_broadcast() {
            self.recorded.remove(&frame.source);
        }
        if self.settings.swallows(&frame.packet, &mut self.random) {
            return note_drop(tag, out);
        }
        out.push(Output::Wire { to: self.peer, delay: self.settings.delay, frame, tag });
    }

    fn replay(&mut self, frame: Frame, tag: Option<Tag>, out: &mut Vec<Output>) {
        if !self.near.contains(&frame.source) {
            self.far.insert(frame.source);
        }
        out.push(Output::Send(Outgoing { tag, act: Some(Act::Tunnelled), ..Outgoing::new(frame) }));
    }
}

impl Node for End {
    fn handle_input(&mut self, now: Time, _at: Time, input: Input, out: &mut Vec<Output>) {
        match input {
            // Tunnels that fed each other would pass frames round for ever.
            Input::Received { frame, tag, is_replay: true, .. } => {
                if !frame.is_broadcast() {
                    note_drop(tag, out);
                }
            }
            Input::Received { frame, rssi, tag, .. } => {
                if rssi >= self.sensitivity && !self.far.contains(&frame.source) {
                    self.near.insert(frame.source);
                }
                self.capture(now, frame, tag, out);
            }
            Input::Wired { frame, tag } => self.replay(frame, tag, out),
            Input::Sent { outgoing, result: Err(error), .. } => {
                Loss::from(error).note(outgoing.tag, out)
            }
            Input::Sent { .. } | Input::Overheard { .. } | Input::AckOverheard { .. } => {}
        }
    }

    fn handle_timers(&mut self, now: Time, out: &mut Vec<Output>) -> Time {
        let (on, until) = self.schedule.state(now);
        if on
            && now >= self.replay_at
            && let Some((_, frame)) = self.recorded.pop_first()
        {
            self.replay_at = now + REPLAY_GAP;
            self.capture(now, frame, None, out);
        }
        let wanted = if on { self.far.len() } else { 0 };
        if std::mem::replace(&mut self.answering, wanted) != wanted {
            out.push(Output::AnswerTo(self.far.iter().copied().take(wanted).collect()));
        }
        if on && !self.recorded.is_empty() { until.min(self.replay_at) } else { until }
    }
}
