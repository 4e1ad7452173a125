//! Keeps a run's results on disk as it goes, so that even a killed run leaves some.

use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use motewatch_record::{ONTOLOGY, write_nodes, write_ontology, write_verdicts};
use motewatch_view::REPORT;
use serde_json::json;

use crate::capture::CAPTURE;
use crate::cli::RunOptions;
use crate::dataset::DATASET_FILES;
use crate::folder::Folder;
use crate::standing::{Share, Standing};

/// Those that it writes, beside the scenario's own.
pub(crate) const KEPT_FILES: [&str; 6] =
    [CIRCUMSTANCES, CURVES, NODES, ONTOLOGY, SUMMARY, VERDICTS];
const CIRCUMSTANCES: &str = "run.json";
const CURVES: &str = "curves.csv";
const NODES: &str = "nodes.csv";
const SUMMARY: &str = "summary.json";
const VERDICTS: &str = "verdicts.csv";

const INTERIM_PERIOD: Duration = Duration::from_secs(2);

pub(crate) struct Keeper<'a> {
    folder: &'a Folder,
    /// The resolved scenario's files, until they are written.
    inputs: Option<Vec<(String, Vec<u8>)>>,
    started: Instant,
    /// From then to the first checkpoint.
    start: Option<Duration>,
    /// Whether this process is the one worker.
    is_alone: bool,
    /// When interim results are next written, if they are.
    due: Option<Instant>,
}

impl<'a> Keeper<'a> {
    pub(crate) fn new(
        folder: &'a Folder,
        inputs: Vec<(String, Vec<u8>)>,
        started: Instant,
        options: &RunOptions,
    ) -> Self {
        // A sweep has no use for part of a run.
        let due = (!options.tethered).then_some(started);
        Self {
            folder,
            inputs: Some(inputs),
            started,
            start: None,
            is_alone: options.crew.is_alone(),
            due,
        }
    }

    pub(crate) fn note_checkpoint(&mut self) {
        self.start.get_or_insert_with(|| self.started.elapsed());
    }

    /// Writes `standing` if it is time to. After one failure it leaves the folder until the end,
    /// by when there may be room again.
    pub(crate) fn offer(&mut self, standing: &Standing) -> Result<()> {
        if self.due.take_if(|due| *due <= Instant::now()).is_some() {
            self.write(standing, None)?;
            self.due = Some(Instant::now() + INTERIM_PERIOD);
        }
        Ok(())
    }

    /// An earlier run's summary is removed before the tables are written, and this one's comes after
    /// them, so a failure leaves none that vouches for another run's tables.
    pub(crate) fn write(&mut self, standing: &Standing, error: Option<&Error>) -> Result<()> {
        let (folder, results) = (self.folder, &standing.results);
        self.write_circumstances(standing, error)?;
        if let Some(inputs) = &self.inputs {
            [SUMMARY, CAPTURE, REPORT]
                .iter()
                .chain(&DATASET_FILES)
                .try_for_each(|it| folder.discard(it))?;
            for (name, bytes) in inputs {
                folder.write(name, |out| out.write_all(bytes))?;
            }
            self.inputs = None;
        }
        folder.write(NODES, |out| write_nodes(&results.nodes, out))?;
        match &results.ontology[..] {
            [] => folder.discard(ONTOLOGY)?,
            slices => folder.write(ONTOLOGY, |out| write_ontology(slices, &results.nodes, out))?,
        }
        folder.write(VERDICTS, |out| write_verdicts(&results.verdicts, out))?;
        folder.write(CURVES, |out| results.curves.write(out))?;
        folder.write_json(SUMMARY, &results.summary)
    }

    /// Whether no earlier run's summary is left to vouch for this one's files.
    pub(crate) const fn has_cleared_folder(&self) -> bool {
        self.inputs.is_none()
    }

    pub(crate) fn write_circumstances(
        &self,
        standing: &Standing,
        error: Option<&Error>,
    ) -> Result<()> {
        let error = error.map(|error| format!("{error:#}"));
        self.folder.write_json(CIRCUMSTANCES, &self.circumstances(standing, error))
    }

    /// `run.json`: what may differ between two runs of one scenario and seed.
    fn circumstances(
        &self,
        Standing { workers, migrations_between_workers, .. }: &Standing,
        error: Option<String>,
    ) -> serde_json::Value {
        let others = workers.iter().filter(|_| !self.is_alone);
        let own_cpu_s = cpu_time::ProcessTime::now().as_duration().as_secs_f64();
        let describe = |Share { report: worker, radios, frames }: &Share| {
            json!({
                "pid": worker.process,
                "radios": radios,
                "frames": frames,
                "cpu_s": worker.cpu_s,
                "rounds": worker.rounds,
                "neighbours": worker.neighbours,
                "quic_bytes_sent": worker.links.iter().map(|link| link.bytes_sent).sum::<u64>(),
                "quic_packets_lost": worker.links.iter().map(|link| link.packets_lost).sum::<u64>(),
            })
        };
        json!({
            "format": 1,
            "version": env!("CARGO_PKG_VERSION"),
            "command": std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>(),
            "error": error,
            "start_s": self.start.map(|it| it.as_secs_f64()),
            "wall_s": self.started.elapsed().as_secs_f64(),
            "cpu_s": own_cpu_s + others.map(|worker| worker.report.cpu_s).sum::<f64>(),
            "migrations_between_workers": migrations_between_workers,
            "workers": workers.iter().map(describe).collect::<Vec<_>>(),
        })
    }
}
