//! Runs a network in virtual time: an actor per mote, a region per process.
//!
//! [`run_alone`] keeps the whole field in this process. [`coordinate`] gives each region to a
//! process, here or on another host, which calls [`serve`]. The results are the same either way.

mod actors;
mod controls;
mod coordinator;
mod course;
mod error;
mod pace;
mod partition;
mod protocol;
mod region;
mod solo;
mod switchboard;
mod worker;
mod world;

pub use controls::Controls;
pub use coordinator::{Crew, coordinate};
pub use error::{ActorPanic, Error};
pub use pace::Pace;
pub use protocol::{Invitation, WorkerReport};
pub use solo::run_alone;
#[cfg(feature = "fuzz")]
pub use worker::fuzz;
pub use worker::serve;
pub use world::{Checkpoint, NodeBuilder, Outflow, World};
