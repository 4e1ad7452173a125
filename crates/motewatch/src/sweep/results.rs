//! Every run's summary, as one table.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result};
use motewatch_scenario::Study;
use serde_json::Value;

use super::statistics::Estimate;
use super::store::Outcome;
use super::{Run, runs_of};

pub(super) const DETECTION_RATE: &str = "detection.rate";
pub(super) const DETECTION_DELAY: &str = "detection.median_delay_s";

pub(super) struct Results<'a> {
    pub(super) study: &'a Study,
    /// By path in `summary.json`, a value for each run. It is null where a run has none.
    pub(super) columns: BTreeMap<String, Vec<Value>>,
    /// For each run, why it failed.
    pub(super) failures: Vec<Option<String>>,
}

impl<'a> Results<'a> {
    pub(super) fn gather(
        study: &'a Study,
        mut outcome: impl FnMut(Run) -> Option<Outcome>,
    ) -> Result<Self> {
        let rows = study.points() * study.seed_count();
        let (mut columns, mut failures) = (BTreeMap::new(), vec![None; rows]);
        for (row, run) in runs_of(study).enumerate() {
            let lost =
                || format!("cannot read the record of {}", study.describe(run.point, run.seed));
            match outcome(run).with_context(lost)? {
                Outcome::Failed(why) => failures[row] = Some(why),
                Outcome::Finished(summary) => {
                    for (path, value) in cells(summary) {
                        columns.entry(path).or_insert_with(|| vec![Value::Null; rows])[row] = value;
                    }
                }
            }
        }
        // These come from the study, so that failed runs have them too.
        columns.retain(|path, _| path != "seed" && study.axes.iter().all(|axis| axis.key != *path));
        Ok(Self { study, columns, failures })
    }

    /// The columns that can be averaged.
    pub(super) fn metrics(&self) -> Vec<&str> {
        let is_numeric = |values: &[Value]| values.iter().all(|it| it.is_number() || it.is_null());
        let columns = self.columns.iter();
        let metrics = columns.filter(|(path, values)| *path != "format" && is_numeric(values));
        metrics.map(|(path, _)| path.as_str()).collect()
    }

    /// A point's value for each seed.
    pub(super) fn samples(&self, point: usize, metric: &str) -> impl Iterator<Item = Option<f64>> {
        let column = self.columns.get(metric);
        self.rows(point).map(move |row| column?[row].as_f64())
    }

    pub(super) fn estimate(&self, point: usize, metric: &str) -> Option<Estimate> {
        Estimate::of(self.samples(point, metric))
    }

    pub(super) fn failed(&self, point: usize) -> usize {
        self.failures[self.rows(point)].iter().flatten().count()
    }

    fn rows(&self, point: usize) -> Range<usize> {
        point * self.study.seed_count()..(point + 1) * self.study.seed_count()
    }
}

/// A summary's values by their dotted paths, without its arrays, and with scores over all attacks.
fn cells(mut summary: Value) -> Vec<(String, Value)> {
    // A summary gives a mean over no readings as 0, which must not pass for a sample.
    for (count, mean) in
        [("generated", "pdr"), ("delivered", "mean_delay_ms"), ("delivered", "mean_hops")]
    {
        if summary["traffic"][count] == 0 {
            summary["traffic"][mean] = Value::Null;
        }
    }
    let attackers = summary["detection"]["attackers"].as_array().map_or(&[][..], Vec::as_slice);
    let active = attackers.iter().filter(|attacker| attacker["active"] == true).count();
    let delays: Vec<_> = attackers.iter().filter_map(|it| it["delay_s"].as_f64()).collect();
    let rate = (active > 0).then(|| delays.len() as f64 / active as f64);
    let mut cells =
        vec![(DETECTION_RATE.into(), rate.into()), (DETECTION_DELAY.into(), median(delays).into())];
    flatten("", summary, &mut cells);
    cells
}

fn flatten(path: &str, value: Value, cells: &mut Vec<(String, Value)>) {
    match value {
        Value::Object(fields) => {
            let dot = if path.is_empty() { "" } else { "." };
            for (name, value) in fields {
                flatten(&format!("{path}{dot}{name}"), value, cells);
            }
        }
        Value::Array(_) => {}
        scalar => cells.push((path.into(), scalar)),
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let upper = *values.get(values.len() / 2)?;
    Some(values[(values.len() - 1) / 2].midpoint(upper))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_field_becomes_a_column_and_idle_attackers_do_not_lower_the_rate() {
        let attacker = |active, delay: Option<f64>| json!({ "active": active, "delay_s": delay });
        let attackers = [(true, Some(30.0)), (true, Some(10.0)), (true, None), (false, None)];
        let attackers = attackers.map(|(active, delay)| attacker(active, delay));
        let cells = cells(json!({ "new": { "x": 1 }, "detection": { "attackers": attackers } }));
        assert_eq!(
            Value::from_iter(cells),
            json!({ DETECTION_RATE: 2.0 / 3.0, DETECTION_DELAY: 20.0, "new.x": 1 })
        );
    }
}
