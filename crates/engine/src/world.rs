//! What the engine is given to run, and what it gives back on the way.

use std::collections::BTreeMap;
use std::sync::Arc;

use motewatch_base::{RadioId, Span, Time};
use motewatch_mote::Node;
use motewatch_radio::Deployment;
use motewatch_record::{Batch, Shutter};

use crate::protocol::WorkerReport;

/// Builds the software of a radio that starts at the given time. A region calls it for its own only.
pub type NodeBuilder = dyn Fn(RadioId, Time) -> Box<dyn Node> + Send + Sync;

pub struct World {
    pub deployment: Deployment,
    /// By radio. They only guide the cut into regions.
    pub outflows: Vec<Outflow>,
    pub duration: Span,
    /// From an input to the mote's reaction.
    pub latency: Span,
    /// The least delay of a wire from a radio that no attacker controls, if any uses one.
    pub backhaul: Option<Span>,
    /// The radios that attackers control, sorted. Only they may send above the normal power.
    pub attackers: Vec<RadioId>,
    /// Whether the batches carry every transmission.
    pub capturing: bool,
    /// When they carry every mote's gauges, as the last one then does too.
    pub shutter: Option<Shutter>,
    /// When motes are switched off and on again, in order. [`Time::NEVER`] ends a failure.
    pub outages: BTreeMap<RadioId, Vec<(Time, Time)>>,
    pub build_node: Arc<NodeBuilder>,
    /// The moment from which the network counts as settled, for the sake of projections.
    pub settled: Time,
    /// Ends the run when the first battery goes flat.
    pub stop_at_first_death: bool,
}

/// Where a radio's traffic is likely to go.
#[derive(Clone, Copy, Debug)]
pub struct Outflow {
    pub sink: RadioId,
    /// The work that the radio makes for its region, beside the others.
    pub weight: u32,
}

/// A moment that every region has reached, with their records since the last one.
#[derive(Debug)]
pub struct Checkpoint {
    pub now: Time,
    pub batches: Vec<Batch>,
    /// By region. They come now and then by the wall clock, so no result may depend on them.
    pub reports: Option<Vec<WorkerReport>>,
}
