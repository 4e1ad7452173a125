//! What a model's class accuses a subject of, and whom that puts the blame on.

use serde::{Deserialize, Serialize};

use crate::detector::Blame;
use crate::features::Features;

/// An honest relay loses a reading or two while its routes are repaired.
const VANISHED: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Charge {
    Sybil,
    Sinkhole,
    Blackhole,
    HelloFlood,
    Wormhole,
    /// Any other label, such as a two-class model's.
    Unnamed,
}

impl Charge {
    pub(super) fn named(label: &str) -> Self {
        match label {
            "sybil" => Self::Sybil,
            "sinkhole" => Self::Sinkhole,
            "blackhole" => Self::Blackhole,
            "hello-flood" => Self::HelloFlood,
            "wormhole" => Self::Wormhole,
            _ => Self::Unnamed,
        }
    }

    /// A stranger may be an honest mote heard through a tunnel, and seem to drop what that drops.
    /// Only an unregistered address or a flood is its own fault wherever it is heard. A
    /// neighbour of old that readings vanish into is a tunnel's end.
    pub(super) const fn blame(self, row: &Features) -> Blame {
        match self {
            Self::Wormhole if row.dropped < VANISHED => Blame::Link,
            Self::Sybil if row.unregistered > 0 => Blame::Subject,
            Self::HelloFlood => Blame::Subject,
            _ if row.stranger => Blame::Link,
            _ => Blame::Subject,
        }
    }

    /// The attack, and the part of `row` that a person would look at first.
    pub(super) fn in_words(self, row: &Features) -> (&'static str, String) {
        let drops = format!("dropped {} of the last {} readings watched", row.dropped, row.watched);
        match self {
            Self::Sybil if !row.greeted => ("a false identity", "never greeted anyone".into()),
            Self::Sybil => ("a false identity", format!("is as loud as {} others", row.twins)),
            Self::Sinkhole => (
                "a sinkhole",
                format!("sent {} route offers in a window, and {drops}", row.replies),
            ),
            Self::Blackhole => (
                "a blackhole",
                format!("{drops}, and took {} since it forwarded one", row.unanswered),
            ),
            Self::HelloFlood => {
                ("a hello flood", format!("sent {:.1} hellos a second", row.hello_rate))
            }
            Self::Wormhole if row.power_rise < 1.0 => ("a tunnel", drops),
            Self::Wormhole => (
                "a tunnel",
                format!("is {:.0} dB louder than expected, and {drops}", row.power_rise),
            ),
            Self::Unnamed => ("an attack", format!("sent {} frames, and {drops}", row.frames)),
        }
    }
}
