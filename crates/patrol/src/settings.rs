//! The `[ids]` table of a scenario.

use motewatch_base::{NonNegative, Share, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fusion;

/// `Id` is how a mote is named: by its id in a scenario file, by its address in the network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, bound(deserialize = "Id: Deserialize<'de>"))]
pub struct IdsSettings<Id> {
    /// A detector's name, or "none" for no IDS at all.
    pub detector: String,
    /// The path of a file that takes the place of the detector's built-in knowledge.
    pub model: Option<String>,
    /// Which motes watch their neighbours.
    pub monitors: Monitors,
    /// The share of the motes that the base makes patrols.
    pub patrols: Share,
    /// The patrols' ids, in place of `patrols`.
    pub patrol_ids: Option<Vec<Id>>,
    /// Agents per cluster. There is never more than one per patrol.
    pub agents: NonNegative,
    /// The time over which a monitor sums up each subject's behaviour.
    pub window: Span,
    /// The share of the time for which a monitor listens to its neighbours. By default 1, or less
    /// where listening costs energy.
    pub listen: Option<Share>,
    /// If false, verdicts are recorded and scored, but nobody acts on them.
    pub isolate: bool,
    /// The score from which a subject is flagged.
    pub threshold: Share,
    /// The mean time between a mote's spot checks of its next hop.
    pub check_every: Span,
    /// How long a first verdict lasts. Each further one against an address lasts twice as long.
    pub term: Span,
    /// Under `pids` and `owids`, how long roles last before the base elects again.
    pub round: Span,
    /// Under `owids`, a mote that is less like its concept than this has drifted.
    pub similarity: Share,
    /// Under `pids` and `owids`, readings go by way of patrols and heads, which merge them.
    pub aggregate: bool,
    /// The parts that are switched off, to see what they add.
    pub without: Vec<Part>,
}

/// All but `Migration` are parts of `fusion`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    SpotChecks,
    Baits,
    Hails,
    Ranks,
    Hellos,
    Tips,
    SecondLooks,
    Agreement,
    Migration,
}

/// What it costs a mote to hear frames that are not for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overhearing {
    /// Its radio draws as much while idle.
    Free,
    PerFrame,
    /// Its radio could sleep, and costs a hundred times as much awake.
    Waking,
}

/// The detector that stands for no IDS at all.
pub const NO_DETECTOR: &str = "none";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Monitors {
    /// Those that the base appoints, among which agents carry the detector.
    Patrols,
    /// Every mote watches its neighbours and holds the detector itself.
    All,
}

impl<Id> Default for IdsSettings<Id> {
    fn default() -> Self {
        Self {
            detector: fusion::NAME.into(),
            model: None,
            monitors: Monitors::Patrols,
            patrols: Share::new(0.2),
            patrol_ids: None,
            agents: NonNegative::new(1.0),
            window: Span::secs(10),
            listen: None,
            isolate: true,
            threshold: Share::new(0.5),
            check_every: Span::secs(30),
            term: Span::minutes(60),
            round: Span::minutes(10),
            similarity: Share::new(0.7),
            aggregate: false,
            without: Vec::new(),
        }
    }
}

impl<Id> IdsSettings<Id> {
    /// Gives `listen` its default. `fusion`'s patrols are told when and where to listen, so they
    /// need do little more, unless it is free.
    pub fn fill_in(&mut self, overhearing: Overhearing) {
        let is_told = self.detector == fusion::NAME && self.monitors == Monitors::Patrols;
        self.listen.get_or_insert(Share::new(match (overhearing, is_told) {
            (Overhearing::Free, _) | (Overhearing::PerFrame, false) => 1.0,
            (Overhearing::PerFrame, true) => 0.002,
            (Overhearing::Waking, false) => 0.02,
            (Overhearing::Waking, true) => 0.0005,
        }));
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
            check_every,
            term,
            round,
            similarity,
            aggregate,
            without,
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
            check_every,
            term,
            round,
            similarity,
            aggregate,
            without,
        }
    }
}
