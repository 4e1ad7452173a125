//! What the engine knows of anything that owns a radio.

use motewatch_base::{
    Address, Content, Frame, Outgoing, RadioId, Route, Rssi, SendError, Span, Tag, Time, Watch,
};
use serde::{Deserialize, Serialize};

use crate::guard::IdsEvent;

/// The software behind one radio.
///
/// A node that is handed a [`Tag`] must give it up exactly once: with a frame, or in a [`Note`].
pub trait Node: Send {
    /// Reacts at `now` to something that happened at `at`.
    fn handle_input(&mut self, now: Time, at: Time, input: Input, out: &mut Vec<Output>);

    /// Does whatever is due, and returns when something next will be. Called at time zero, and
    /// after every batch of inputs.
    fn handle_timers(&mut self, now: Time, out: &mut Vec<Output>) -> Time;

    /// The answer to [`Output::ReadGauge`].
    fn read_gauge(&mut self, _joules: f64) {}

    /// The battery is flat: gives up the readings that the node holds.
    fn power_off(&mut self, _out: &mut Vec<Output>) {}

    /// The run has ended: gives what the node has yet to put on record.
    fn wind_up(&mut self) -> Vec<Note> {
        Vec::new()
    }
}

#[derive(Debug)]
pub enum Input {
    /// A broadcast, or a frame for an address that the radio answers to.
    Received {
        frame: Frame,
        rssi: Rssi,
        tag: Option<Tag>,
        /// A tunnel has replayed it. Only for the use of other tunnels, whose owners may collude.
        is_replay: bool,
    },
    /// Someone else's frame, decoded while monitoring.
    Overheard { frame: Frame, rssi: Rssi },
    /// Someone else's ACK, decoded while monitoring.
    AckOverheard { sequence: u8, rssi: Rssi },
    /// The MAC is done with a frame. Its tag comes back only on failure.
    Sent { outgoing: Outgoing, transmissions: u8, result: Result<(), SendError> },
    /// From the other end of a wire.
    Wired { frame: Frame, tag: Option<Tag> },
}

impl Input {
    /// Whether the node must wake for it. The rest wait until it wakes anyway.
    pub const fn is_urgent(&self) -> bool {
        match self {
            Self::Received { .. } | Self::Wired { .. } => true,
            Self::Sent { result, outgoing, .. } => {
                // The IDS times its letters to neighbours.
                let packet = &outgoing.frame.packet;
                result.is_err()
                    || matches!(
                        (&packet.content, &packet.route),
                        (Content::Ids(_), Route::Neighbour)
                    )
            }
            Self::Overheard { .. } | Self::AckOverheard { .. } => false,
        }
    }

    pub const fn tag(&self) -> Option<Tag> {
        match self {
            Self::Received { tag, .. } | Self::Wired { tag, .. } => *tag,
            Self::Sent { outgoing, .. } => outgoing.tag,
            Self::Overheard { .. } | Self::AckOverheard { .. } => None,
        }
    }
}

#[derive(Debug)]
pub enum Output {
    Send(Outgoing),
    /// Over a sink's backhaul or an attacker's tunnel. The delay is at least the lookahead.
    Wire {
        to: RadioId,
        delay: Span,
        frame: Frame,
        tag: Option<Tag>,
    },
    Watch(Watch),
    /// Replaces the addresses, besides its own, whose frames the radio accepts and acknowledges.
    AnswerTo(Vec<Address>),
    /// CPU cycles spent on intrusion detection.
    Compute(u64),
    /// Asks what is left in the battery.
    ReadGauge,
    Note(Note),
}

/// Something for the record. Notes change nothing in the network.
#[derive(Debug)]
pub enum Note {
    Generated(Tag),
    Delivered(Tag, Time),
    Lost(Tag, Loss),
    /// The copy `part` has gone into the aggregate `whole`, and will share its fate.
    Merged {
        part: Tag,
        whole: Tag,
    },
    /// Discarded because an earlier copy has been here.
    Duplicate(Tag),
    /// A hostile act: a packet, of any kind, dropped on purpose.
    Dropped {
        is_reading: bool,
    },
    /// A hostile act that takes no frame on the air.
    Acted,
    Ids(IdsEvent),
}

/// Why a copy of a reading was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    Attack,
    Queue,
    /// Five assessments in a row found the channel busy.
    ChannelBusy,
    NoAck,
    /// The sender took another frame's ACK, which bore the same sequence number, for its own.
    FalseAck,
    NoRoute,
    Loop,
    /// Refused because its sender is isolated.
    Isolation,
    Death,
}

impl Loss {
    pub const ALL: [Self; 9] = [
        Self::Attack,
        Self::Queue,
        Self::ChannelBusy,
        Self::NoAck,
        Self::FalseAck,
        Self::NoRoute,
        Self::Loop,
        Self::Isolation,
        Self::Death,
    ];

    pub const fn in_words(self) -> &'static str {
        match self {
            Self::Attack => "dropped by attackers",
            Self::Queue => "to full queues",
            Self::ChannelBusy => "to a busy channel",
            Self::NoAck => "never acknowledged",
            Self::FalseAck => "to mistaken ACKs",
            Self::NoRoute => "with no route",
            Self::Loop => "in loops",
            Self::Isolation => "from isolated senders",
            Self::Death => "with dead motes",
        }
    }

    /// Notes the loss, if the packet was a reading that counts.
    pub fn note(self, tag: Option<Tag>, out: &mut Vec<Output>) {
        out.extend(tag.map(|tag| Output::Note(Note::Lost(tag, self))));
    }
}

impl From<SendError> for Loss {
    fn from(error: SendError) -> Self {
        match error {
            SendError::QueueFull => Self::Queue,
            SendError::ChannelBusy => Self::ChannelBusy,
            SendError::NoAck => Self::NoAck,
            SendError::PowerOff => Self::Death,
        }
    }
}
