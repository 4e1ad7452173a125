//! A scenario, checked and worked out down to each mote.

use motewatch_base::{Address, Point, RadioId, Seed, Span};
use motewatch_mote::{RoutingSettings, Schedule, TrafficSettings};
use motewatch_patrol::IdsSettings;
use motewatch_radio::{Energy, Hardware, MacSettings, RadioSettings};
use serde::{Deserialize, Serialize};

/// Everything that a run needs. It names no file, so it can be sent to a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub seed: Seed,
    pub duration: Span,
    pub radio: RadioSettings,
    pub mac: MacSettings,
    /// From an input to the mote's reaction.
    pub latency: Span,
    pub routing: RoutingSettings,
    pub traffic: TrafficSettings,
    pub ids: IdsSettings<Address>,
    /// In id order. A mote's index is its [`RadioId`].
    pub motes: Vec<PlannedMote>,
    pub attackers: Vec<PlannedAttacker>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlannedMote {
    /// As the layout spells it. Generated fields count from 0, sinks first.
    pub id: String,
    pub position: Point,
    pub is_sink: bool,
    pub address: Address,
    pub hardware: Hardware,
    pub battery: Energy,
    /// Under static routing, if it can reach a sink.
    pub parent: Option<RadioId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlannedAttacker {
    /// Its name in the registry.
    pub kind: String,
    /// The keys that are particular to its kind.
    pub keys: toml::Table,
    pub schedule: Schedule,
    /// The mote that it runs on or, if it is hidden, stands beside. A tunnel has two.
    pub motes: Vec<RadioId>,
    pub false_addresses: Vec<Address>,
}
