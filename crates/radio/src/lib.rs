//! The medium: IEEE 802.15.4 radios, the air between them, and the batteries that pay for it.

mod agenda;
mod battery;
mod channel;
mod deployment;
mod energy;
mod hardware;
mod listener;
mod mac;
mod medium;
mod motion;
mod phy;
mod places;
mod propagation;
mod receiver;
mod settings;
mod sleep;
mod space;
mod trace;
mod transmission;

pub use channel::{MAX_REGIONS, Seat};
pub use deployment::{Deployment, Fade, Identity, Radio};
pub use energy::{Consumption, Energy, Gauge};
pub use hardware::{DataSheet, Hardware, State};
pub use listener::{Decoded, Listener, RadioTotals, Relation};
pub use medium::{Border, Medium, QUICKEST_ANSWER};
pub use motion::{Motion, Walker};
pub use phy::{airtime, bit_error_rate};
pub use propagation::Propagation;
pub use settings::{MacSettings, Model, RadioSettings};
pub use space::Space;
pub use trace::{LinkSample, LinkTrace, TracedLink};
pub use transmission::{Payload, Transmission};
