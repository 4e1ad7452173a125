//! Monitors without a detector, for a data set of an undefended network.

use std::sync::Arc;

use motewatch_base::{Address, NonNegative};

use crate::detector::{Detector, Finding, Observation};
use crate::settings::IdsSettings;

/// Judges nothing. Motes still register and patrols still ask the base about its map, so that the
/// features mean what they do under a detector.
struct Onlooker;

impl Detector for Onlooker {
    fn cycles_per_row(&self) -> u64 {
        0
    }

    fn judge(&self, _: &Observation, _: &mut Vec<u8>) -> Result<Vec<Finding>, String> {
        unreachable!("onlookers have no agents")
    }
}

/// The settings and detector of a system that only observes: it has no agents and isolates nobody.
pub fn onlookers(settings: IdsSettings<Address>) -> (IdsSettings<Address>, Arc<dyn Detector>) {
    (IdsSettings { agents: NonNegative::new(0.0), isolate: false, ..settings }, Arc::new(Onlooker))
}
