//! The patrol system.

mod settings;

pub use settings::{IdsSettings, Monitors, NO_DETECTOR};
