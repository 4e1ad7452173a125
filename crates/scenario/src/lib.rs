//! Scenario files in, a validated plan out.

mod plan;

pub use plan::{Plan, PlannedAttacker, PlannedMote};
