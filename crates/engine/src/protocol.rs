//! What the coordinator and the workers say to each other.

use std::net::SocketAddr;
use std::time::Duration;

use motewatch_base::Time;
use motewatch_radio::{MAX_REGIONS, RadioTotals};
use motewatch_record::{Baseline, Batch};
use motewatch_transport::{Credentials, Statistics};
use serde::{Deserialize, Serialize};

use crate::error::{ActorPanic, Error};
use crate::pace::Pace;

/// How long a process that is leaving waits for its last word to be answered.
pub(crate) const FAREWELL: Duration = Duration::from_millis(500);

/// What a worker needs to join a run. It holds a private key, so a local one's travels by standard
/// input.
#[derive(Debug, Serialize, Deserialize)]
pub struct Invitation {
    pub(crate) coordinator: String,
    pub(crate) credentials: Credentials,
    pub(crate) patience: Duration,
    pub(crate) bind: Option<SocketAddr>,
    pub(crate) hello: Hello,
}

impl Invitation {
    /// To look for `coordinator`, a host and a port, for as long as `patience`, from the address
    /// `bind` or else from a free port. `executable` is a hash of this program's file.
    pub const fn new(
        coordinator: String,
        credentials: Credentials,
        patience: Duration,
        bind: Option<SocketAddr>,
        executable: u64,
    ) -> Self {
        let hello = Hello { index: None, executable: Some(executable) };
        Self { coordinator, credentials, patience, bind, hello }
    }
}

pub(crate) fn worker_name(index: usize, address: SocketAddr) -> String {
    format!("worker {index} at {address}")
}

/// A worker's first message to the coordinator, and to each worker that it connects to.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Hello {
    /// One that the coordinator did not start gets its region in the order that it joins.
    pub(crate) index: Option<usize>,
    /// Only such a one can be another build.
    pub(crate) executable: Option<u64>,
}

impl Hello {
    pub(crate) const fn from_region(index: usize) -> Self {
        Self { index: Some(index), executable: None }
    }
}

/// From the coordinator to a worker.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Order<Plan> {
    Begin(Assignment<Plan>),
    /// With the cause, unless the run is complete.
    Leave(Option<String>),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Assignment<Plan> {
    pub(crate) index: usize,
    /// Every worker, by region.
    pub(crate) workers: Vec<SocketAddr>,
    pub(crate) pace: Option<Pace>,
    pub(crate) fixed_windows: bool,
    pub(crate) plan: Plan,
}

impl<Plan> Assignment<Plan> {
    pub(crate) const fn is_sound(&self) -> bool {
        self.index < self.workers.len() && self.workers.len() <= MAX_REGIONS
    }
}

/// From each worker to each of its neighbours, once a window.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Round<Outlook, Crossings> {
    pub(crate) outlook: Outlook,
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
    /// It has lost another worker, and may itself be sound.
    Link(String),
    Other(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Panic(panic) => Self::Panic(panic),
            Error::Link { .. } => Self::Link(error.to_string()),
            error => Self::Other(error.to_string()),
        }
    }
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
    /// How many of those take part in its rounds.
    pub neighbours: usize,
    /// For its link to each other worker.
    pub links: Vec<Statistics>,
    /// Each one's totals, and what it had consumed when the network had settled.
    pub radios: Vec<(RadioTotals, Baseline)>,
}

impl WorkerReport {
    /// Whether its figures can be added up, those of the radios apart.
    pub fn is_sound(&self) -> bool {
        let is_small = |link: &Statistics| {
            link.bytes_sent.max(link.packets_lost) < u64::MAX / MAX_REGIONS as u64
        };
        self.cpu_s >= 0.0 && self.links.len() < MAX_REGIONS && self.links.iter().all(is_small)
    }
}
