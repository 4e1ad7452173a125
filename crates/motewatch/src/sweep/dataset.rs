//! One data set from the rows that a sweep's runs have left.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use csv::StringRecord;
use motewatch_record::{Card, Format, Table};
use motewatch_scenario::Study;

use super::runs_of;
use super::store::{Outcome, Store};
use crate::dataset::{CARD, feature_columns};

pub(super) fn publish(study: &Study, store: &Store, format: Format) -> Result<()> {
    let (folder, name) = (store.folder(), format.file_name());
    let mut card = Card { features: feature_columns(), labels: BTreeMap::new() };
    let joined = folder.draft(name).and_then(|draft| join(study, store, format, &mut card, draft));
    folder.publish(name, joined)?;
    let provenance = format!(
        "`{name}` was simulated by Motewatch {}, and `motewatch sweep study.toml --dataset --out \
         DIR` repeats it.\n`meta_run` is the `run` of `runs.csv`, which gives each run's keys, \
         seed and digest. A run that failed has no rows.\nRuns with one seed share their luck, \
         such as the layout: keep them on one side of a split.\n\nWhere there was no detector, \
         motes still registered and monitors watched, which took airtime and energy.",
        env!("CARGO_PKG_VERSION"),
    );
    folder.write(CARD, |out| card.write(&provenance, out))
}

/// Also counts the labels on `card`.
fn join<W: Write + Send>(
    study: &Study,
    store: &Store,
    format: Format,
    card: &mut Card,
    out: W,
) -> io::Result<W> {
    let mut table = Table::new(out, format, &card.header())?;
    let (mut row, mut stamped) = (StringRecord::new(), StringRecord::new());
    for (number, run) in runs_of(study).enumerate() {
        if !matches!(store.outcome(run), Some(Outcome::Finished(_))) {
            continue;
        }
        let (number, mut rows) = (number.to_string(), csv::Reader::from_path(store.rows_of(run))?);
        while rows.read_record(&mut row)? {
            stamped.clear();
            stamped.push_field(&number);
            stamped.extend(row.iter().skip(1));
            card.count(&stamped);
            table.push(&stamped)?;
        }
    }
    table.finish()
}
