//! Ground truth: what really happened in a run, and how the detector's verdicts compare with it.
//!
//! Each region keeps a [`Journal`]. At common moments of virtual time the journals hand their
//! [`Batch`]es to one [`Scorekeeper`], whose results do not depend on how the field was cut.

mod audit;
mod capture;
mod chronicle;
mod curves;
mod dataset;
mod detection;
mod journal;
mod lifetime;
mod nodes;
mod ontology;
mod readings;
mod roster;
mod scene;
mod scorekeeper;
mod shutter;
mod summary;
mod verdicts;
mod windows;

pub use audit::Unsound;
pub use capture::Capture;
pub use chronicle::{Incident, Provenance};
pub use curves::Curves;
pub use dataset::{Card, Column, Dataset, Example, Format, Table};
pub use journal::{Batch, Journal};
pub use lifetime::Baseline;
pub use nodes::{NodeRow, as_text, write_nodes};
pub use ontology::{ONTOLOGY, write_ontology};
pub use roster::{AttackerEntry, MoteEntry, Roster};
pub use scene::{Accounts, Scene, Situation};
pub use scorekeeper::{Results, Scorekeeper};
pub use shutter::Shutter;
pub use summary::{
    Areas, AttackScore, AttackerScore, Confusion, Detection, EnergyUse, PacketConfusion,
    PatrolCounts, RadioCounts, Refinement, Summary, Traffic, WorstMote,
};
pub use verdicts::{VerdictRow, write_verdicts};
