//! The data card, `dataset.md`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use csv::StringRecord;

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub name: &'static str,
    pub meaning: &'static str,
}

const META: [Column; 5] = [
    Column { name: "meta_run", meaning: "The run: its number in a sweep, or else its seed." },
    Column { name: "meta_time_s", meaning: "The end of the window, in simulated seconds." },
    Column { name: "meta_monitor", meaning: "The monitor's id, as in `nodes.csv`." },
    Column {
        name: "meta_subject",
        meaning: "The id of the mote that owns the address observed; the address itself if no \
                  mote does.",
    },
    Column {
        name: "meta_score",
        meaning: "The detector's score, from 0, innocent, to 1; empty if no agent judged the row.",
    },
];

const LABEL: Column = Column {
    name: "label",
    meaning: "The kind of attack that sent the first hostile frame which the monitor decoded under \
              the subject's address in this window; with none, the subject's own kind if it \
              dropped a packet on purpose in the window; otherwise `normal`.",
};

const READING_GUIDE: &str = "\
A row is what one monitor knew of one address, the subject, at the end of one window. Columns that
start with `meta_` are not features, and give the label away: do not train on them. Rows of one run
are alike, so split by `meta_run`, never at random.

Counts are of what the monitor decoded in that window, and leave out the MAC's retries, unless they
say otherwise. Yes is 1 and no is 0. No feature is ever empty.";

/// What a data set holds.
#[derive(Clone, Debug)]
pub struct Card {
    pub features: Vec<Column>,
    /// How many rows have each label.
    pub labels: BTreeMap<String, u64>,
}

impl Card {
    pub fn header(&self) -> StringRecord {
        self.columns().map(|column| column.name).collect()
    }

    /// Counts a whole row under its label.
    pub fn count(&mut self, row: &StringRecord) {
        *self.labels.entry(row[row.len() - 1].to_owned()).or_default() += 1;
    }

    fn columns(&self) -> impl Iterator<Item = Column> {
        META.into_iter().chain(self.features.iter().copied()).chain([LABEL])
    }

    /// `provenance` is Markdown that says where the rows came from.
    pub fn write(&self, provenance: &str, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "# Data set\n\n{READING_GUIDE}\n\n## Provenance\n\n{provenance}")?;
        writeln!(out, "\n## Labels\n\n| Label | Rows |\n|---|---|")?;
        for (label, rows) in &self.labels {
            writeln!(out, "| `{label}` | {rows} |")?;
        }
        writeln!(out, "| All | {} |", self.labels.values().sum::<u64>())?;
        writeln!(out, "\n## Columns\n\n| Column | Meaning |\n|---|---|")?;
        for Column { name, meaning } in self.columns() {
            writeln!(out, "| `{name}` | {meaning} |")?;
        }
        Ok(())
    }
}
