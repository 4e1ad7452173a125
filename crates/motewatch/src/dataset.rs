//! The data set of a run and its card, on their way to the results folder.

use std::io;

use anyhow::{Context, Result};
use motewatch_patrol::{Features, NO_DETECTOR};
use motewatch_record::{Column, Dataset, Example, Format, Summary};

use crate::assembly::Assembly;
use crate::folder::{Draft, Folder};

pub(crate) const CARD: &str = "dataset.md";
pub(crate) const DATASET_FILES: [&str; 3] =
    [Format::Csv.file_name(), Format::Parquet.file_name(), CARD];

const ONLOOKERS: &str = "\
There was no detector, but motes registered and monitors watched, for the sake of this data set.
That took airtime and energy, so the run differs from the same one without `--dataset`.";

pub(crate) struct DatasetFile {
    /// A failure to write is kept until the end, so that it does not cost the run its other results.
    rows: io::Result<Dataset<Draft>>,
    format: Format,
    /// What the card says of the IDS.
    observers: String,
}

impl DatasetFile {
    pub(crate) fn create(folder: &Folder, format: Format, assembly: &Assembly) -> Result<Self> {
        let name = format.file_name();
        let rows = folder
            .draft(name)
            .and_then(|draft| Dataset::new(draft, format, feature_columns(), assembly.roster()))
            .with_context(|| format!("cannot write `{}`", folder.path().join(name).display()))?;
        let ids = &assembly.plan.ids;
        let detector = match ids.detector.as_str() {
            NO_DETECTOR => ONLOOKERS.to_owned(),
            name if ids.isolate => format!("The detector was `{name}`, and motes acted on it."),
            name => format!("The detector was `{name}`, and nobody acted on it."),
        };
        let observers = format!("A window is {}. {detector}", ids.window);
        Ok(Self { rows: Ok(rows), format, observers })
    }

    pub(crate) fn absorb(&mut self, examples: &[Example]) {
        if let Some(Err(error)) = self.rows.as_mut().ok().map(|rows| rows.absorb(examples)) {
            eprintln!("warning: the data set is lost, and the run goes on without it: {error}");
            self.rows = Err(error);
        }
    }

    pub(crate) fn publish(self, folder: &Folder, summary: &Summary) -> Result<()> {
        let name = self.format.file_name();
        let (draft, card) = match self.rows.and_then(Dataset::finish) {
            Ok(whole) => whole,
            Err(error) => return folder.publish(name, Err(error)),
        };
        folder.publish(name, Ok(draft))?;
        if card.labels.is_empty() {
            eprintln!(
                "warning: `{name}` has no rows: the run ended before any patrol had watched a window"
            );
        }
        let Summary { seed, nodes, simulated_s, digest, .. } = summary;
        let ending = if summary.complete {
            format!(
                "The run's digest is `{digest}`, and `motewatch run scenario.toml --dataset` repeats it."
            )
        } else {
            "**The run was cut short**, so this is only a part of its rows. The last may be later than that.".into()
        };
        let provenance = format!(
            "`{name}` was simulated by Motewatch {}: {nodes} motes for {simulated_s} s, with seed \
             {seed}.\n{ending}\n\n{}",
            env!("CARGO_PKG_VERSION"),
            self.observers
        );
        folder.write(CARD, |out| card.write(&provenance, out))
    }
}

pub(crate) fn feature_columns() -> Vec<Column> {
    Features::COLUMNS.iter().map(|it| Column { name: it.name, meaning: it.meaning }).collect()
}
