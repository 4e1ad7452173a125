//! What rides beside a frame for the sake of bookkeeping. It takes no airtime, and no detector is
//! ever handed any of it.

use serde::{Deserialize, Serialize};

use crate::{Address, Frame, Time};

/// A physical radio: the motes in id order, then the hidden ones of attackers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RadioId(pub u32);

impl RadioId {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A frame on its way from a mote to the air.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outgoing {
    pub frame: Frame,
    pub tag: Option<Tag>,
    /// Why sending it is hostile, if it is.
    pub act: Option<Act>,
    pub account: Account,
    /// Its range, as a multiple of the normal one.
    pub reach: f32,
    /// Whether the sender wants to hear of success as well as of failure.
    pub confirm: bool,
    /// How often the MAC has already given its packet up.
    pub failures: u8,
}

impl Outgoing {
    /// Whether a radio could send it.
    pub fn is_sound(&self) -> bool {
        self.frame.is_sound() && self.reach.is_finite() && self.reach >= 0.0
    }

    /// An honest frame at normal power.
    pub const fn new(frame: Frame) -> Self {
        Self {
            frame,
            tag: None,
            act: None,
            account: Account::Network,
            reach: 1.0,
            confirm: false,
            failures: 0,
        }
    }
}

/// Marks one copy of a reading, so that each reading can be given one fate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tag {
    pub origin: Address,
    pub number: u32,
    pub born: Time,
    pub hops: u32,
}

/// The ways in which a frame can be hostile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Act {
    FalseAddress,
    FalseRoute,
    FalseReport,
    FloodHello,
    Tunnelled,
}

/// On whose behalf energy is spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Account {
    Network,
    Ids,
}

/// Why the MAC gave a frame up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SendError {
    QueueFull,
    ChannelBusy,
    NoAck,
    PowerOff,
}

/// How much a radio listens to other motes' frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watch {
    Off,
    /// It is a monitor's, but for now takes only the frames that any mote would.
    Resting,
    Listening,
    /// It is no monitor's, but overhears for a moment what becomes of its own frames.
    Eavesdropping,
}
