//! `--listen` and `--pace`.

use std::fs;
use std::net::TcpListener;

use crate::service::{Metrics, Process, WATCHED, assert_exact};
use crate::support::{Lab, assert_near};

#[test]
fn the_metrics_are_those_of_a_run_that_ends_at_their_time() {
    let lab = Lab::new(WATCHED);
    let run = Process::start(
        &lab,
        "run scenario.toml --set duration=9h --pace 200 --workers 2 --listen 0",
    );
    assert!(run.said("Listening on http://").starts_with("127.0.0.1:"));
    let mut metrics = Metrics::new();
    while metrics.get("virtual_time_seconds") < Some(&600.0) {
        let later = run.metrics(|it| *it != metrics);
        // Prometheus would take a counter's fall for a restart.
        for (name, count) in metrics.iter().filter(|(name, _)| name.contains("_total")) {
            assert!(later[name] >= *count, "{name} fell");
        }
        metrics = later;
    }
    drop(run);
    let whole = lab.run(&format!("--set duration={}s", metrics["virtual_time_seconds"]));
    for (name, path) in [
        ("readings_generated_total", "traffic.generated"),
        ("readings_delivered_total", "traffic.delivered"),
        ("readings_lost_total{cause=\"attack\"}", "traffic.lost.attack"),
        ("frames_total{kind=\"ack\"}", "radio.acks"),
        ("energy_joules_total{state=\"transmit\"}", "energy.by_state_j.transmit"),
        ("motes_alive", "energy.alive"),
        ("attackers_detected{attack=\"blackhole\"}", "detection.by_attack.blackhole.detected"),
        ("agent_migrations_total", "patrol.migrations"),
    ] {
        assert!(metrics[name] > 0.0, "{name}");
        assert_near(metrics[name], whole.get(path), 1e-9);
    }
    let delay_ms = 1e3 * metrics["delay_seconds_total"] / metrics["readings_delivered_total"];
    assert_near(delay_ms, whole.get("traffic.mean_delay_ms"), 1e-9);
    assert!(metrics["true_verdicts_total{attack=\"blackhole\"}"] >= 1.0);
    assert_eq!(metrics["worker_virtual_time_seconds{worker=\"1\"}"], whole.get("simulated_s"));
    assert!(metrics["worker_quic_sent_bytes_total{worker=\"1\"}"] > 0.0);
}

#[test]
fn more_motes_make_no_more_series() {
    let lab = Lab::new(WATCHED);
    let names = |motes| {
        let options = format!("run scenario.toml --set field.nodes={motes} --pace 1 --listen 0");
        let metrics = Process::start(&lab, &options).metrics(|it| it.contains_key("motes"));
        assert_eq!(metrics["motes"], f64::from(motes));
        metrics.into_keys().collect::<Vec<_>>()
    };
    assert_eq!(names(20), names(1000));
}

#[test]
fn a_pace_holds_a_run_back_and_changes_no_byte() {
    let lab = Lab::new(&WATCHED.replace("10m", "3m"));
    let files = |options: &str| {
        let run = lab.run(&format!("--pcap --dataset {options}"));
        let read = |name| fs::read(lab.path("out").join(name)).unwrap();
        let files = ["summary.json", "nodes.csv", "capture.pcapng", "dataset.csv"].map(read);
        (files, run.circumstances["wall_s"].as_f64().unwrap())
    };
    let (plain, _) = files("");
    for workers in [1, 2] {
        let (paced, wall_s) = files(&format!("--pace 47 --workers {workers}"));
        assert!(paced == plain && wall_s >= 180.0 / 47.0, "{wall_s}");
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_falls_behind_says_so_and_catches_up() {
    use crate::service::{await_interim_results, signal};

    let lab = Lab::new(WATCHED);
    let mut run = Process::start(&lab, "run scenario.toml --pace 75 --out paced");
    await_interim_results(&lab, "paced");
    signal("STOP", run.id());
    std::thread::sleep(std::time::Duration::from_millis(2500));
    signal("CONT", run.id());
    run.said("warning: the run cannot keep up with its pace");
    run.ends(0, "has caught up");
    assert_exact(&lab, "paced");
}

#[test]
fn a_bad_pace_or_address_is_refused() {
    let lab = Lab::new(WATCHED);
    for option in ["--pace 0", "--pace NaN", "--pace=-1", "--listen 70000", "--listen 127.0.0.1"] {
        let reply = lab.call(&format!("run scenario.toml {option}"));
        assert!(reply.status == Some(2) && reply.stderr.contains("give "), "{}", reply.stderr);
    }
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let reply = lab.call(&format!("run scenario.toml --listen {}", taken.local_addr().unwrap()));
    assert!(reply.status == Some(1) && reply.stderr.contains("cannot listen"), "{}", reply.stderr);
}
