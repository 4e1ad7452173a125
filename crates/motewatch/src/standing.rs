//! How a run stands at some moment: at its end, or on the way.

use motewatch_engine::WorkerReport;
use motewatch_record::{Results, Scorekeeper};

pub(crate) struct Standing {
    pub(crate) results: Results,
    /// By region.
    pub(crate) workers: Vec<WorkerReport>,
}

impl Standing {
    /// `workers` must be of the moment that `scorekeeper` has reached.
    pub(crate) fn new(
        scorekeeper: &Scorekeeper,
        workers: Vec<WorkerReport>,
        complete: bool,
    ) -> Self {
        let mut results = scorekeeper.results(workers.iter().flat_map(|worker| &worker.radios));
        results.summary.complete = complete;
        Self { results, workers }
    }
}
