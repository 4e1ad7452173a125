//! How a run stands at some moment: at its end, or on the way.

use motewatch_engine::WorkerReport;
use motewatch_record::{Results, Scorekeeper, Unsound};

pub(crate) struct Standing {
    pub(crate) results: Results,
    /// By region.
    pub(crate) workers: Vec<Share>,
    pub(crate) migrations_between_workers: u64,
}

/// One worker's part in it.
pub(crate) struct Share {
    /// Without its radios' totals, which in a large field are worth letting go of.
    pub(crate) report: WorkerReport,
    pub(crate) radios: usize,
    pub(crate) frames: u64,
}

impl Standing {
    /// `workers` must be of the moment that `scorekeeper` has reached.
    pub(crate) fn new(
        scorekeeper: &Scorekeeper,
        workers: Vec<WorkerReport>,
        complete: bool,
    ) -> Result<Self, Unsound> {
        if !workers.iter().all(WorkerReport::is_sound) {
            return Err(Unsound("impossible figures of its own work"));
        }
        let mut results = scorekeeper.results(workers.iter().flat_map(|worker| &worker.radios))?;
        results.summary.complete = complete;
        let mut region_of = vec![0; workers.iter().map(|worker| worker.radios.len()).sum()];
        for (region, worker) in workers.iter().enumerate() {
            worker.radios.iter().for_each(|(radio, _)| region_of[radio.id.index()] = region);
        }
        let crossings = results
            .migrations
            .iter()
            .filter(|((from, to), _)| region_of[from.index()] != region_of[to.index()]);
        Ok(Self {
            migrations_between_workers: crossings.map(|(_, count)| count).sum(),
            results,
            workers: workers.into_iter().map(Share::new).collect(),
        })
    }
}

impl Share {
    fn new(mut report: WorkerReport) -> Self {
        let radios = std::mem::take(&mut report.radios);
        let frames = radios.iter().map(|(radio, _)| radio.data_frames + radio.acks).sum();
        Self { report, radios: radios.len(), frames }
    }
}
