//! What every mote's IDS is installed with.

use std::sync::Arc;

use motewatch_base::{Address, Rssi, Stream};
use motewatch_mote::Guard;
use motewatch_mote::ids::Role;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::detector::{Detector, Finding};
use crate::member::Member;
use crate::settings::IdsSettings;

/// What an operator knows before deploying the network.
pub struct System {
    pub settings: IdsSettings<Address>,
    pub detector: Arc<dyn Detector>,
    pub sensitivity: Rssi,
    /// The sink that runs the base station.
    pub base: Address,
    pub sinks: Arc<FxHashSet<Address>>,
    /// The motes whose role the base may not choose.
    pub roles: FxHashMap<Address, Role>,
    pub is_mobile: bool,
    /// Links come and go whatever their strength.
    pub is_erratic: bool,
    /// The routing protocol looks for a route only once there is something to send.
    pub routes_on_demand: bool,
    /// How many times slower than usual the timers run, for the sake of sleeping radios.
    pub pace: u64,
    /// Rows go on record with their features, for a data set.
    pub records_features: bool,
}

impl System {
    /// The IDS of the mote at `address`.
    pub fn guard(self: &Arc<Self>, address: Address, random: Stream) -> Box<dyn Guard> {
        Box::new(Member::new(self.clone(), address, random))
    }

    /// Whether a new neighbour is no sign of anything, and the base's map no guide to routes.
    pub(crate) const fn is_shifting(&self) -> bool {
        self.is_mobile || self.is_erratic
    }

    pub(crate) fn flags(&self, finding: &Finding) -> bool {
        f64::from(finding.score) >= self.settings.threshold.get()
    }
}
