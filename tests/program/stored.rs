//! Files that users have stored go on opening. Those under `tests/stored` are never edited.

use std::fs;
use std::path::PathBuf;

use crate::support::{Lab, Reply};

fn format_1(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/stored/format-1", name].iter().collect()
}

fn open(command: &str, name: &str) -> Lab {
    let lab = Lab::new("");
    let output = lab.command(&format!("{command} --out out")).arg(format_1(name)).output();
    let reply = Reply::from(output.unwrap());
    assert_eq!(reply.status, Some(0), "{}", reply.stderr);
    lab
}

#[test]
fn a_resolved_scenario_keeps_every_setting() {
    let lab = open("run", "scenario.toml");
    let resolved = fs::read_to_string(lab.path("out/scenario.toml")).unwrap();
    let stored = fs::read_to_string(format_1("scenario.toml")).unwrap();
    let mut later_lines = resolved.lines();
    for line in stored.lines() {
        assert!(later_lines.any(|it| it == line), "{line}");
    }
}

#[test]
fn a_study_keeps_its_points_and_seeds() {
    let lab = open("sweep", "study.toml");
    let runs = fs::read_to_string(lab.path("out/runs.csv")).unwrap();
    let rows = runs.lines().skip(1).map(|row| row.split_once(",ok,").unwrap().0);
    assert_eq!(rows.collect::<Vec<_>>(), ["0,0.2,1", "1,0.2,2", "2,0.4,1", "3,0.4,2"]);
}

#[test]
fn a_model_scores_its_rows_as_it_did_and_runs_in_the_network() {
    let lab = Lab::new("duration = '4m'\nfield.nodes = 20");
    for (name, detector, right) in [
        ("svm", "pids", 143),
        ("compact", "owids", 146),
        ("fuzzy", "gbf", 148),
        ("neutrosophic", "neutrosophic", 147),
    ] {
        fs::copy(format_1(&format!("models/{name}.model")), lab.path("old.model")).unwrap();
        let output =
            lab.command("evaluate old.model --json").arg(format_1("models/rows.csv")).output();
        let report: serde_json::Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        assert_eq!(report["accuracy"], f64::from(right) / 150.0, "{name}");
        let run = lab.run(&format!("--set ids.detector={detector} --set ids.model=old.model"));
        assert!(run.get("patrol.max_agent_bytes") > 0.0, "{name}");
    }
}
