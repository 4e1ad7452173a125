//! Scenario files in, a validated plan out.
//!
//! ```
//! use motewatch_scenario::{Registry, Source, load};
//!
//! let source = Source::BuiltIn { name: "orchard", text: "[[attack]]\nkind = \"blackhole\"" };
//! let (attacks, detectors) = (&motewatch_attack::built_in(), &motewatch_patrol::built_in());
//! let registry = Registry { attacks, detectors };
//! let scenario = load(&source, &["field.nodes=50".into()], &registry)?;
//! assert_eq!(scenario.plan.motes.len(), 50);
//! assert_eq!(scenario.plan.attackers.len(), 1);
//! # Ok::<(), motewatch_scenario::Error>(())
//! ```

mod attacks;
mod checks;
mod crowding;
mod document;
mod error;
mod faults;
mod field;
mod generate;
mod graph;
mod hardware;
mod layout;
mod limits;
mod load;
mod model;
mod motes;
mod names;
mod overrides;
mod placement;
mod plan;
mod radio;
mod ranges;
mod routes;
mod schema;
mod settings;
mod soundness;
mod study;
mod survey;
mod text;
mod traced;
mod traits;
mod warnings;
mod wording;

pub use error::Error;
pub use load::{Registry, Scenario, Source, load};
pub use plan::{Plan, PlannedAttacker, PlannedMote};
pub use schema::schema;
pub use study::{Axis, KEPT_INPUTS, KEPT_SCENARIO, KEPT_STUDY, Kept, Study, StudyOptions};
pub use survey::{Bounds, Survey};
