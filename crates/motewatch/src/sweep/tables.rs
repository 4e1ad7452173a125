//! A sweep's CSV files.

use std::collections::BTreeSet;
use std::io::{self, Write};

use motewatch_record::as_text;
use motewatch_scenario::Study;
use serde_json::Value;

use super::results::Results;
use super::runs_of;
use super::statistics::Estimate;

pub(super) const RUNS: &str = "runs.csv";
pub(super) const SUMMARY: &str = "summary.csv";
pub(super) const DIFFERENCES: &str = "differences.csv";

pub(super) fn write_runs(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let study = results.study;
    let mut table = csv::Writer::from_writer(out);
    let paths = results.columns.keys().map(|path| as_text(path));
    let own = ["seed", "status", "error"].map(String::from);
    table
        .write_record(["run".into()].into_iter().chain(keys(study, "")).chain(own).chain(paths))?;
    for (row, run) in runs_of(study).enumerate() {
        let (status, error) = match &results.failures[row] {
            Some(why) => ("failed", as_text(why)),
            None => ("ok", String::new()),
        };
        let cells = results.columns.values().map(|column| match &column[row] {
            Value::Null => String::new(),
            Value::String(text) => as_text(text),
            other => other.to_string(),
        });
        let own = [run.seed.to_string(), status.into(), error];
        let number = [row.to_string()].into_iter();
        table.write_record(number.chain(values(study, run.point)).chain(own).chain(cells))?;
    }
    table.flush()
}

pub(super) fn write_summary(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let (study, metrics) = (results.study, results.metrics());
    let mut table = csv::Writer::from_writer(out);
    let counts = ["runs", "failed"].map(String::from);
    table.write_record(keys(study, "").chain(counts).chain(estimate_headings(&metrics)))?;
    for point in 0..study.points() {
        let counts = [study.seed_count(), results.failed(point)].map(|count| count.to_string());
        let estimates = metrics.iter().flat_map(|it| estimate_cells(results.estimate(point, it)));
        table.write_record(values(study, point).chain(counts).chain(estimates))?;
    }
    table.flush()
}

pub(super) fn write_differences(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let (study, metrics) = (results.study, results.metrics());
    let mut table = csv::Writer::from_writer(out);
    let both = keys(study, "").chain(keys(study, "baseline."));
    table.write_record(both.chain(["failed".into()]).chain(estimate_headings(&metrics)))?;
    for point in 0..study.points() {
        for baseline in baselines(study, point) {
            let difference = |metric: &&str| {
                let (own, other) =
                    (results.samples(point, metric), results.samples(baseline, metric));
                estimate_cells(Estimate::paired(own, other))
            };
            let failed = (results.failed(point) + results.failed(baseline)).to_string();
            let both = values(study, point).chain(values(study, baseline));
            table.write_record(both.chain([failed]).chain(metrics.iter().flat_map(difference)))?;
        }
    }
    table.flush()
}

/// The first point, and on each axis the points with its first value and with the value before.
/// All pairs would grow with the square of the number of points.
fn baselines(study: &Study, point: usize) -> BTreeSet<usize> {
    let along = |axis| {
        let (step, stride) = (study.step(point, axis), study.stride(axis));
        [point - step * stride, point - step.min(1) * stride]
    };
    (0..study.axes.len()).flat_map(along).chain([0]).filter(|&other| other != point).collect()
}

fn keys(study: &Study, prefix: &str) -> impl Iterator<Item = String> {
    study.axes.iter().map(move |axis| as_text(&format!("{prefix}{}", axis.key)))
}

fn values(study: &Study, point: usize) -> impl Iterator<Item = String> {
    study.values(point).map(as_text)
}

fn estimate_headings(metrics: &[&str]) -> impl Iterator<Item = String> {
    let suffixes = ["", ".ci95_low", ".ci95_high", ".n"];
    metrics.iter().flat_map(move |metric| suffixes.map(|it| as_text(&format!("{metric}{it}"))))
}

fn estimate_cells(estimate: Option<Estimate>) -> [String; 4] {
    let cell = |number: Option<f64>| number.map_or(String::new(), |number| number.to_string());
    let (low, high) = estimate.and_then(|it| it.interval()).unzip();
    let count = estimate.map_or(0, |it| it.count);
    [cell(estimate.map(|it| it.mean)), cell(low), cell(high), count.to_string()]
}
