//! The `[radio]` and `[mac]` tables of a scenario.

use motewatch_base::{Bounded, Finite, NonNegative, Positive, Share, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RadioSettings {
    /// How a signal weakens on its way. A Cooja or K7 layout brings its own default.
    pub model: Model,
    /// In metres. Disk: the radius. Log-distance: where a 50-byte frame arrives 9 times in 10,
    /// before shadowing.
    pub range: Positive,
    /// Of path loss.
    pub exponent: Positive,
    /// The standard deviation in dB of a loss that is fixed for each link.
    pub shadowing: NonNegative,
    /// The standard deviation in dB of a loss that is drawn for each frame and receiver.
    pub fading: NonNegative,
    /// The path loss at one metre, in dB. By default it follows from `range`.
    pub loss_at_1m: Option<Finite>,
    /// The transmit power, in dBm.
    pub tx_power: Finite,
    /// The noise floor, in dBm.
    pub noise: Finite,
    /// The power from which the channel counts as busy, in dBm. By default 10 dB above the
    /// sensitivity, the most that the standard allows.
    pub cca_threshold: Option<Finite>,
    /// Disk: how far a frame disturbs others, though it cannot be decoded beyond `range`. By default
    /// no farther than that.
    pub interference_range: Option<Positive>,
    /// Disk: the chance that a frame goes out whole.
    pub success_tx: Share,
    /// Disk: the chance that it is decoded at `range`. The loss grows with the square of the distance.
    pub success_rx: Share,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// Path loss that grows with distance, with shadowing and fading.
    LogDistance,
    /// The transmit power within range, nothing beyond; no shadowing or fading.
    Disk,
    /// Links replayed from measurements.
    Trace,
}

impl Default for RadioSettings {
    fn default() -> Self {
        Self {
            model: Model::LogDistance,
            range: Positive::new(50.0),
            exponent: Positive::new(2.4),
            shadowing: NonNegative::new(4.0),
            fading: NonNegative::new(1.0),
            loss_at_1m: None,
            tx_power: Finite::new(0.0),
            noise: Finite::new(-100.0),
            cca_threshold: None,
            interference_range: None,
            success_tx: Share::new(1.0),
            success_rx: Share::new(1.0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MacSettings {
    /// Frames that a mote can hold, the one in service included.
    pub queue: Bounded<1, 4096>,
    /// How often a frame is sent again after a missing ACK: macMaxFrameRetries.
    pub retries: Bounded<0, 7>,
    /// Low-power listening: how often a sleeping radio checks the channel. By default it never sleeps.
    pub wake_interval: Option<Span>,
}

impl Default for MacSettings {
    fn default() -> Self {
        Self { queue: Bounded::new(16), retries: Bounded::new(3), wake_interval: None }
    }
}

impl RadioSettings {
    /// Whether the strength of one frame says little about whether the next will arrive.
    pub fn is_erratic(&self) -> bool {
        match self.model {
            Model::LogDistance => self.fading.get() > 2.0,
            Model::Disk => self.success_tx.get() * self.success_rx.get() < 0.9,
            Model::Trace => true,
        }
    }
}
