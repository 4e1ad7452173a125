//! A scenario, checked and worked out down to each mote.

use std::sync::Arc;

use motewatch_base::{Address, Point, RadioId, Seed, Span, Time};
use motewatch_mote::ids::Role;
use motewatch_mote::{Flow, RoutingSettings, Schedule, TrafficSettings};
use motewatch_patrol::IdsSettings;
use motewatch_radio::{Energy, Fade, Hardware, LinkTrace, MacSettings, Motion, RadioSettings};
use serde::{Deserialize, Serialize};

/// Everything that a run needs. It names no file, so it can be sent to a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub seed: Seed,
    pub duration: Span,
    pub stop_at_first_death: bool,
    pub radio: RadioSettings,
    pub mac: MacSettings,
    /// From an input to the mote's reaction.
    pub latency: Span,
    pub routing: RoutingSettings,
    pub traffic: TrafficSettings,
    pub ids: IdsSettings<Address>,
    /// The text of the file that `ids.model` names.
    pub model: Option<String>,
    /// In id order. A mote's index is its [`RadioId`].
    pub motes: Vec<PlannedMote>,
    pub attackers: Vec<PlannedAttacker>,
    /// Under the trace model.
    pub trace: Option<Arc<LinkTrace>>,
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
    pub motion: Motion,
    /// What it sends, bursts included.
    pub flows: Vec<Flow>,
    /// When it is switched off and on again: in order and apart. One from
    /// time zero is a late start; one until [`Time::NEVER`] is a failure.
    pub outages: Vec<(Time, Time)>,
    pub fades: Vec<Fade>,
    /// The role that the base must give it. A `Sensor` is never made a patrol or a head.
    pub role: Option<Role>,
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
    /// Forged or stolen.
    pub false_addresses: Vec<Address>,
}
