//! What can be held against an address, in a few bytes on the air and in words on record.

use std::fmt;

use motewatch_base::{Address, Rank};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Evidence {
    /// Its sequence numbers leave no room for a frame that carried the `dropped` readings.
    Drops { watched: u8, dropped: u8, destination: Address },
    /// It accepted this many readings running, and was not heard to forward any.
    Silence { accepted: u8, destination: Address },
    /// It claimed a rank less than a hop worse than its parent's, which it knew.
    LowRank { claimed: Rank, parent: Rank, times: u8 },
    /// It claimed a sink's rank.
    FalseRoot,
    /// Routing broadcasts, as a percentage of the most that the protocol explains.
    Flood { percent: u8 },
    /// It is heard at `margin` dB, but acknowledged none of these hails.
    OneWay { margin: i8, hails: u8 },
    /// It acknowledged these hails, and answered none.
    Mute { hails: u8 },
    /// A hail and its answer were this much longer on their way than radio waves are.
    Detour { micros: u32 },
    /// It answers as a neighbour does, but was not there when the network was set up.
    Newcomer { margin: i8 },
    /// The rest are the base's own.
    Unregistered,
    /// From the witness that hears it, on the base's map.
    Distant { hops: u8 },
    /// Patrols have cleared this many motes that it accused.
    Slander { cleared: u8 },
}

impl Evidence {
    /// Whether only the base can know it.
    pub const fn is_the_bases(self) -> bool {
        matches!(self, Self::Unregistered | Self::Distant { .. } | Self::Slander { .. })
    }

    /// Whether it says that a link is not what it seems, and nothing of how a mote behaves.
    pub const fn is_of_a_link(self) -> bool {
        matches!(self, Self::Mute { .. } | Self::Detour { .. } | Self::Newcomer { .. })
    }

    /// Where the readings that it speaks of were going.
    pub const fn destination(self) -> Option<Address> {
        match self {
            Self::Drops { destination, .. } | Self::Silence { destination, .. } => {
                Some(destination)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Drops { watched, dropped, .. } => {
                write!(out, "it dropped {dropped} of {watched} readings that it had acknowledged")
            }
            Self::Silence { accepted, .. } => {
                write!(out, "it acknowledged {accepted} readings running and forwarded none")
            }
            Self::LowRank { claimed, parent, times } => write!(
                out,
                "it claimed rank {} under a parent of rank {}, {times} times",
                claimed.0, parent.0
            ),
            Self::FalseRoot => write!(out, "it claimed to be a sink"),
            Self::Flood { percent } => {
                write!(out, "its hellos came at {percent}% of the highest honest rate")
            }
            Self::OneWay { margin, hails } => write!(
                out,
                "it is heard {margin} dB above the sensitivity, yet heard none of {hails} hails"
            ),
            Self::Mute { hails } => write!(out, "it acknowledged {hails} hails and answered none"),
            Self::Detour { micros } => write!(
                out,
                "a hail and its answer took {:.1} ms longer than over a radio link",
                f64::from(micros) / 1e3
            ),
            Self::Newcomer { margin } => {
                write!(out, "it appeared unannounced, {margin} dB above the sensitivity")
            }
            Self::Unregistered => write!(out, "no mote has registered that address"),
            Self::Distant { hops } => write!(out, "its owner is {hops} or more hops away"),
            Self::Slander { cleared } => {
                write!(out, "patrols have cleared {cleared} motes that it accused")
            }
        }
    }
}
