//! `--dataset` and the curves.

use std::collections::BTreeSet;
use std::fs;

use motewatch_patrol::Features;

use crate::support::{ATTACKS, Lab, Row, Run, all_attacks, assert_near, number};

const FIELD: &str = "duration = '8m'\nfield.nodes = 60\nfield.degree = 9\n";
const SMALL: &str = "duration = '4m'\nfield.nodes = 12\n";

fn attacked() -> Lab {
    Lab::new(&format!("{FIELD}ids.isolate = false\n{}", all_attacks("start = '5m'")))
}

fn text(lab: &Lab, name: &str) -> String {
    fs::read_to_string(lab.path("out").join(name)).unwrap()
}

fn is_positive(row: &Row) -> bool {
    row["label"] != "normal"
}

fn assert_agrees_with_windows(rows: &[Row], run: &Run) {
    for (cell, wanted) in
        [("tp", (true, true)), ("fp", (false, true)), ("fn", (true, false)), ("tn", (false, false))]
    {
        let is_flagged = |row: &Row| row["meta_score"].parse().is_ok_and(|it: f64| it >= 0.5);
        let count = rows.iter().filter(|row| (is_positive(row), is_flagged(row)) == wanted).count();
        assert_eq!(count as f64, run.get(&format!("detection.windows.{cell}")), "{cell}");
    }
    let unjudged = rows.iter().filter(|row| row["meta_score"].is_empty()).count();
    assert_eq!(unjudged as f64, run.get("detection.unjudged_rows"));
}

#[test]
fn labels_start_with_the_attacks_and_agree_with_the_summary_and_the_card() {
    let lab = attacked();
    for detector in ["fusion", "none"] {
        let run = lab.run(&format!("--dataset --seed 3 --set ids.detector={detector}"));
        let (rows, card) = (lab.rows("out/dataset.csv"), text(&lab, "dataset.md"));
        assert_agrees_with_windows(&rows, &run);
        let early: Vec<_> = rows.iter().filter(|row| number(row, "meta_time_s") <= 300.0).collect();
        assert!(early.len() > 1000 && !early.into_iter().any(is_positive));
        for label in ATTACKS.into_iter().chain(["normal"]) {
            let count = rows.iter().filter(|row| row["label"] == label).count();
            assert!(card.contains(&format!("| `{label}` | {count} |")), "{label}: {count}");
        }
        let key =
            |row: &Row| ["meta_time_s", "meta_monitor", "meta_subject"].map(|it| row[it].clone());
        assert_eq!(rows.iter().map(key).collect::<BTreeSet<_>>().len(), rows.len());
        for row in &rows {
            assert_eq!(row["meta_run"], "3");
            assert!(Features::COLUMNS.iter().all(|it| number(row, it.name).is_finite()), "{row:?}");
        }
        assert!(rows[0].keys().all(|column| card.contains(&format!("| `{column}` | "))));
    }
    let file = text(&lab, "dataset.csv");
    let header = file.lines().next().unwrap();
    assert!(header.starts_with("meta_run,") && header.ends_with(",label"), "{header}");
}

#[test]
fn the_files_are_the_same_on_two_workers_and_change_no_other_result() {
    let lab = attacked();
    let plain = (lab.run("").exact, text(&lab, "curves.csv"));
    for format in ["csv", "parquet"] {
        let [alone, split] = [1, 2].map(|workers| {
            let run = lab.run(&format!("--dataset={format} --workers {workers}"));
            assert_eq!((run.exact, text(&lab, "curves.csv")), plain);
            (
                fs::read(lab.path(&format!("out/dataset.{format}"))).unwrap(),
                text(&lab, "dataset.md"),
            )
        });
        assert!(alone == split, "{format}");
    }
}

#[test]
fn attackers_that_never_start_leave_no_trace_in_the_features() {
    for protocol in ["rpl", "aodv"] {
        let [without, with] = [String::new(), all_attacks("start = '1h'")].map(|attacks| {
            let lab = Lab::new(&format!("{FIELD}routing.protocol = '{protocol}'\n{attacks}"));
            lab.run("--dataset");
            text(&lab, "dataset.csv")
        });
        assert!(without.lines().count() > 1000);
        assert_eq!(without.lines().zip(with.lines()).find(|(a, b)| a != b), None, "{protocol}");
        assert_eq!(without.len(), with.len());
    }
}

#[test]
fn a_near_monitor_gets_a_pairs_unicasts_and_a_far_one_nothing() {
    // Mote 2 sends through 1. Monitor 3 stands beside both, and monitor 4 beyond the sink.
    let points = [(0.0, 0.0), (40.0, 0.0), (80.0, 0.0), (62.0, 15.0), (-45.0, 0.0)];
    let lab = Lab::at(
        &points,
        "duration = '10m'\nradio.model = 'disk'\nrouting.protocol = 'static'\n\
         mote.hardware = 'airtime'\nids.detector = 'none'\nids.patrol_ids = [3, 4]\n",
    );
    let run = lab.run("--dataset");
    let rows = lab.rows("out/dataset.csv");
    let total = |monitor: &str, subject: &str, column| {
        let seen =
            rows.iter().filter(|it| it["meta_monitor"] == monitor && it["meta_subject"] == subject);
        seen.map(|row| number(row, column)).sum::<f64>()
    };
    assert!(total("3", "2", "originated") > 40.0 && total("3", "1", "offered") > 80.0);
    assert!(total("3", "2", "power") > 0.0);
    assert_eq!(total("4", "1", "frames") + total("4", "2", "frames"), 0.0);
    assert!(run.node(3, "ids_j") > 2.0 * run.node(4, "ids_j"));
}

#[test]
fn with_no_detector_only_a_data_set_brings_monitors_and_they_judge_nothing() {
    let lab = attacked();
    assert_eq!(lab.run("--set ids.detector=none").get("energy.ids_j"), 0.0);
    for monitors in ["patrols", "all"] {
        let run =
            lab.run(&format!("--dataset --set ids.detector=none --set ids.monitors={monitors}"));
        assert_eq!(run.get("patrol.max_agent_bytes"), 0.0);
        assert!(run.nodes.iter().all(|node| node["accused_s"].is_empty()));
        assert!(run.summary["detection"]["roc_auc"].is_null());
        let rows = lab.rows("out/dataset.csv");
        assert!(rows.iter().all(|row| row["meta_score"].is_empty()));
        assert!(rows.iter().any(|row| number(row, "map_hops") > 0.0));
        assert!(rows.iter().any(|row| row["meta_time_s"] == "470"));
        assert!(text(&lab, "dataset.md").contains("airtime and energy"));
    }
}

#[test]
fn the_roc_area_is_the_chance_that_a_positive_row_outscores_a_negative_one() {
    let lab = attacked();
    let run = lab.run("--dataset");
    let mut rows = lab.rows("out/dataset.csv");
    rows.retain(|row| !row["meta_score"].is_empty());
    let [positive, negative] = [true, false].map(|wanted| {
        let class = rows.iter().filter(|row| is_positive(row) == wanted);
        class.map(|row| number(row, "meta_score")).collect::<Vec<_>>()
    });
    let wins = |&score: &f64| -> f64 {
        negative.iter().map(|&it| if it == score { 0.5 } else { f64::from(score > it) }).sum()
    };
    let chance = positive.iter().map(wins).sum::<f64>() / (positive.len() * negative.len()) as f64;
    assert_near(run.get("detection.roc_auc"), chance, 1e-9);
    let last = lab.rows("out/curves.csv").into_iter().rfind(|it| it["rows"] == "judged").unwrap();
    assert_eq!(number(&last, "tp"), positive.len() as f64);
    assert_eq!(number(&last, "false_positive_rate"), 1.0);
}

#[test]
fn a_data_set_follows_the_folders_rules() {
    let lab = Lab::new(SMALL);
    let datasets = || {
        let names = fs::read_dir(lab.path("out")).unwrap().map(|it| it.unwrap().file_name());
        let names = names.map(|name| name.into_string().unwrap());
        Vec::from_iter(names.filter(|it| it.starts_with("dataset")).collect::<BTreeSet<_>>())
    };
    assert_eq!(lab.call("run --dataset scenario.toml --out out").status, Some(0));
    assert_eq!(datasets(), ["dataset.csv", "dataset.md"]);
    lab.run("--dataset=parquet");
    assert_eq!(datasets(), ["dataset.md", "dataset.parquet"]);
    lab.run("");
    assert_eq!(datasets(), [""; 0]);
    assert_eq!(lab.call("run scenario.toml --dataset=excel").status, Some(2));

    fs::create_dir(lab.path("mine")).unwrap();
    lab.write("mine/dataset.csv", "my own");
    assert_eq!(lab.call("run scenario.toml --dataset --out mine --force").status, Some(2));
    assert_eq!(fs::read_to_string(lab.path("mine/dataset.csv")).unwrap(), "my own");
}

#[test]
fn windows_that_still_wait_for_an_agent_at_the_end_are_written() {
    let lab = Lab::new("duration = '5m'\nfield.nodes = 30");
    let run = lab.run("--dataset");
    let rows = lab.rows("out/dataset.csv");
    assert_agrees_with_windows(&rows, &run);
    let late = rows.iter().filter(|row| row["meta_time_s"] == "290");
    let monitors: BTreeSet<_> = late.clone().map(|row| &row["meta_monitor"]).collect();
    assert_eq!(monitors.len() as f64, run.get("patrol.patrols"));
    assert!(late.into_iter().any(|row| row["meta_score"].is_empty()));
    assert!(lab.run("--dataset --set duration=70s").reply.stderr.contains("has no rows"));
}
