//! What every mote's IDS is installed with.

use std::sync::Arc;

use motewatch_base::{Address, Rssi, Span, Stream};
use motewatch_mote::Guard;
use motewatch_mote::ids::Role;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::detector::{Detector, Finding};
use crate::member::Member;
use crate::settings::{IdsSettings, Part};

/// An agent's usual stay with a patrol.
const WINDOWS_PER_STAY: u64 = 3;
const SHORTEST_STAY: Span = Span::secs(10);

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
    pub has_fixed_routes: bool,
    /// How many times slower than usual the timers run, for the sake of sleeping radios.
    pub pace: u64,
    /// The most routing broadcasts that an honest mote sends in a second, with room to spare.
    pub most_hellos: f32,
    /// The size of the motes' readings.
    pub reading_bytes: u8,
    /// The key to the base's seal.
    pub secret: u64,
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
        self.is_enough(finding.score)
    }

    pub(crate) fn is_enough(&self, score: f32) -> bool {
        f64::from(score) >= self.settings.threshold.get()
    }

    /// Whether verdicts come of witnesses and cases, and not of one patrol's say.
    pub(crate) fn holds_trials(&self) -> bool {
        self.detector.as_judge().is_some()
    }

    #[inline]
    pub(crate) fn uses(&self, part: Part) -> bool {
        !self.settings.without.contains(&part)
    }

    pub(crate) fn needs_agreement(&self) -> bool {
        self.uses(Part::Agreement)
    }

    /// Among sleeping radios a check lasts as long as the relay waits for its own next hop to wake.
    pub(crate) fn check_gap(&self) -> Span {
        self.settings.check_every.scaled(self.pace.pow(2) as f64)
    }

    /// How long an agent stays with a patrol. Rounds yield little where patrols seldom listen, and
    /// cases call the agents to where they are needed.
    pub(crate) fn dwell(&self) -> Span {
        let is_on_call =
            self.holds_trials() && self.settings.listen.is_some_and(|it| it.get() < 0.5);
        let stays = match is_on_call {
            true => 5,
            // A trained model is large, and dear to move among sleeping radios.
            false if self.pace > 1 && !self.holds_trials() => 3,
            false => 1,
        };
        (self.settings.window * WINDOWS_PER_STAY).max(SHORTEST_STAY * self.pace.pow(2)) * stays
    }
}
