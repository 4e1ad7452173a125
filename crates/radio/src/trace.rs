//! Measured links, replayed over time.

use motewatch_base::{RadioId, Time};
use serde::{Deserialize, Serialize};

/// The links from each mote, by the sender's [`RadioId`]. Any other link does not exist.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LinkTrace(pub Vec<Vec<TracedLink>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedLink {
    pub to: RadioId,
    /// In time order. Each holds until the next, and the last for ever; before the first there is
    /// no link.
    pub samples: Vec<LinkSample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkSample {
    pub from: Time,
    /// In dBm, if it was measured.
    pub rssi: Option<f32>,
    /// The share of frames that arrive when nothing interferes. At 0 there is no link.
    pub pdr: f32,
}

impl TracedLink {
    /// Whether it carries at least half its frames when it is first measured.
    pub fn starts_usable(&self) -> bool {
        self.samples.first().is_some_and(|sample| sample.pdr >= 0.5)
    }
}

impl LinkSample {
    /// Between two radios in one place.
    pub(crate) const SIDE_BY_SIDE: Self = Self { from: Time::ZERO, rssi: Some(-30.0), pdr: 1.0 };
}
