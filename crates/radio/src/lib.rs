//! The medium: IEEE 802.15.4 radios, the air between them, and the batteries that pay for it.

mod battery;
mod hardware;
mod phy;
mod propagation;
mod settings;
mod space;

pub use battery::{Consumption, Energy};
pub use hardware::{Hardware, Preset, State};
pub use phy::{airtime, bit_error_rate};
pub use propagation::Propagation;
pub use settings::{MacSettings, Model, RadioSettings};
pub use space::Space;
