//! The medium: IEEE 802.15.4 radios, the air between them, and the batteries that pay for it.

mod agenda;
mod battery;
mod channel;
mod hardware;
mod mac;
mod medium;
mod motion;
mod phy;
mod propagation;
mod receiver;
mod settings;
mod space;
mod trace;
mod transmission;

pub use battery::{Consumption, Energy};
pub use channel::{Fade, MAX_REGIONS, Seat};
pub use hardware::{Hardware, Preset, State};
pub use medium::{Decoded, Deployment, Listener, Medium, Radio, RadioTotals, Relation};
pub use motion::Motion;
pub use phy::{airtime, bit_error_rate};
pub use propagation::Propagation;
pub use settings::{MacSettings, Model, RadioSettings};
pub use space::Space;
pub use trace::{LinkSample, LinkTrace, TracedLink};
pub use transmission::{Payload, Transmission};
