//! What the coordinator and the workers say to each other.

use std::net::SocketAddr;
use std::time::Duration;

use motewatch_base::Time;
use motewatch_radio::{Consumption, RadioTotals};
use motewatch_record::Batch;
use motewatch_transport::{Credentials, Statistics};
use serde::{Deserialize, Serialize};

use crate::error::ActorPanic;
use crate::pace::Pace;

/// What a worker needs to join a run. It holds a private key, so it travels by standard input.
#[derive(Debug, Serialize, Deserialize)]
pub struct Invitation {
    pub(crate) coordinator: SocketAddr,
    pub(crate) credentials: Credentials,
    pub(crate) index: usize,
}

/// A worker's first message to the coordinator, and to each worker that it connects to.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Hello {
    pub(crate) index: usize,
}

/// The coordinator's only message.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Assignment<Plan> {
    /// Every worker, by region.
    pub(crate) workers: Vec<SocketAddr>,
    pub(crate) pace: Option<Pace>,
    pub(crate) plan: Plan,
}

/// From each worker to each other, once a window.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Round<Crossings> {
    pub(crate) next_decision: Time,
    pub(crate) crossings: Crossings,
}

/// From a worker to the coordinator.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Progress {
    Checkpoint(Time, Batch, Option<WorkerReport>),
    Finished(WorkerReport),
}

/// Sent in place of [`Progress`] by a worker that cannot go on.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Failure {
    Panic(ActorPanic),
    Other(String),
}

/// One region's share of a run so far.
#[derive(Debug, Serialize, Deserialize)]
pub struct WorkerReport {
    pub process: u32,
    pub cpu_s: f64,
    pub reached: Time,
    /// How far it is behind its pace, by the wall clock.
    pub lag: Duration,
    /// The windows that it agreed with the other workers.
    pub rounds: u64,
    /// For its link to each other worker.
    pub links: Vec<Statistics>,
    /// Each one's totals, and what it had consumed when the network had settled.
    pub radios: Vec<(RadioTotals, Consumption)>,
}
