//! The `[ids]` table of a scenario.

use motewatch_base::{NonNegative, Share, Span};
use serde::{Deserialize, Serialize};

/// `Id` is how a mote is named: by its id in a scenario file, by its address in the network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, bound(deserialize = "Id: Deserialize<'de>"))]
pub struct IdsSettings<Id> {
    /// A name from the registry of detectors, or [`NO_DETECTOR`].
    pub detector: String,
    /// The path of a file that takes the place of the detector's built-in knowledge.
    pub model: Option<String>,
    pub monitors: Monitors,
    /// The share of the motes that the base makes patrols.
    pub patrols: Share,
    /// In place of `patrols`.
    pub patrol_ids: Option<Vec<Id>>,
    /// Agents per cluster. There is never more than one per patrol.
    pub agents: NonNegative,
    /// The time over which a monitor sums up each subject's behaviour.
    pub window: Span,
    /// The share of the time for which a monitor listens to its neighbours.
    pub listen: Option<Share>,
    /// If false, verdicts are recorded and scored, but nobody acts on them.
    pub isolate: bool,
    /// The score from which a subject is flagged.
    pub threshold: Share,
}

/// The detector that stands for no IDS at all.
pub const NO_DETECTOR: &str = "none";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Monitors {
    Patrols,
    /// Every mote watches its neighbours and holds the detector itself.
    All,
}

impl<Id> Default for IdsSettings<Id> {
    fn default() -> Self {
        Self {
            detector: "fusion".into(),
            model: None,
            monitors: Monitors::Patrols,
            patrols: Share::new(0.2),
            patrol_ids: None,
            agents: NonNegative::new(1.0),
            window: Span::secs(10),
            listen: None,
            isolate: true,
            threshold: Share::new(0.5),
        }
    }
}

impl<Id> IdsSettings<Id> {
    /// Gives `listen` its default. A radio that could sleep costs a hundred times as much awake.
    pub fn fill_in(&mut self, radios_sleep: bool) {
        self.listen.get_or_insert(Share::new(if radios_sleep { 0.02 } else { 1.0 }));
    }

    /// The same settings, with the fixed patrols named another way.
    pub fn with_patrol_ids<Other>(self, patrol_ids: Option<Vec<Other>>) -> IdsSettings<Other> {
        let Self {
            detector,
            model,
            monitors,
            patrols,
            agents,
            window,
            listen,
            isolate,
            threshold,
            ..
        } = self;
        IdsSettings {
            detector,
            model,
            monitors,
            patrols,
            patrol_ids,
            agents,
            window,
            listen,
            isolate,
            threshold,
        }
    }
}
