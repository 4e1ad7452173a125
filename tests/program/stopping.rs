//! Runs on one machine that are stopped, killed or short of disk.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::pages::data;
use crate::service::{
    Process, WATCHED, assert_true_so_far, await_interim_results, in_time, read_json, signal,
};
use crate::support::{Lab, Reply};
use crate::sweep::wait_until;

/// A run that has written interim results, and its workers' processes.
fn under_way(lab: &Lab, options: &str) -> (Process, Vec<String>) {
    // The tests may themselves be run under `nohup`.
    under_way_through(lab, &["env", "--default-signal=HUP"], options)
}

fn under_way_through(lab: &Lab, launcher: &[&str], options: &str) -> (Process, Vec<String>) {
    let run = format!("run scenario.toml --set duration=9h --pace 100 --out part {options}");
    let mut command = Command::new(launcher[0]);
    command.args(&launcher[1..]).arg(env!("CARGO_BIN_EXE_motewatch")).args(run.split_whitespace());
    let run = Process::spawn(lab, command.current_dir(lab.path("")).process_group(0));
    await_interim_results(lab, "part");
    let children = fs::read_to_string(format!("/proc/{0}/task/{0}/children", run.id())).unwrap();
    (run, children.split_whitespace().map(str::to_owned).collect())
}

/// An orphan that has ended may stay a zombie, where nothing reaps orphans.
fn have_ended(processes: &[String]) -> bool {
    let state = |id| fs::read_to_string(format!("/proc/{id}/stat"));
    processes.iter().all(|id| state(id).map_or(true, |it| it.contains(") Z ")))
}

#[test]
fn a_signal_keeps_the_results_so_far() {
    // A terminal's signals go to the whole group, and SIGTERM to one process.
    let signals = [("INT", "-", "Ctrl-C"), ("HUP", "-", "SIGHUP"), ("TERM", "", "SIGTERM")];
    for (name, group, cause) in signals {
        for count in [1, 2] {
            let lab = Lab::new(WATCHED);
            let (mut run, workers) = under_way(&lab, &format!("--workers {count} --pcap"));
            signal(name, format!("{group}{}", run.id()));
            run.ends(1, &format!("error: stopped by {cause}"));
            assert!(have_ended(&workers) && run.log().matches("error").count() == 1);
            assert_eq!(read_json(&lab, "part/run.json")["error"], format!("stopped by {cause}"));
            assert!(lab.path("part/capture.pcapng").exists());
            assert_true_so_far(&lab, "part");
        }
    }
}

#[test]
fn under_nohup_a_run_outlives_its_terminal() {
    let lab = Lab::new(WATCHED);
    let (mut run, _) = under_way_through(&lab, &["nohup"], "--workers 2");
    signal("HUP", format!("-{}", run.id()));
    let reached = || read_json(&lab, "part/summary.json")["simulated_s"].as_f64();
    let then = reached();
    wait_until("the run has gone on", || reached() > then);
    signal("TERM", run.id());
    run.ends(1, "error: stopped by SIGTERM");
}

#[test]
fn the_report_of_a_run_that_is_cut_short_ends_with_its_summary() {
    // A still every 25 ms, so that many come between two summaries.
    let lab = Lab::new("duration = '9d'\nstop_at_first_death = true\nfield.nodes = 9");
    let mut run = Process::start(&lab, "run scenario.toml --workers 2 --pace 400 --out part");
    await_interim_results(&lab, "part");
    std::thread::sleep(std::time::Duration::from_millis(250));
    signal("TERM", run.id());
    run.ends(1, "marked as incomplete");
    let recording = &data(&lab, "part/report.html")["run"];
    let (summary, stills) = (&recording["summary"], recording["stills"].as_array().unwrap());
    let last = stills.last().unwrap();
    assert!(last["at_s"].as_f64() <= summary["simulated_s"].as_f64(), "{last} {summary}");
    assert!(last["delivered"].as_u64() <= summary["traffic"]["delivered"].as_u64());
}

#[test]
fn a_killed_worker_fails_the_run_and_leaves_no_process() {
    let lab = Lab::new(WATCHED);
    let (mut run, workers) = under_way(&lab, "--workers 3");
    in_time(|| {
        signal("KILL", &workers[1]);
        run.ends(1, "error: worker 1 failed: its process ended (signal: 9");
    });
    assert!(have_ended(&workers));
    assert_true_so_far(&lab, "part");
}

#[test]
fn a_worker_that_hangs_fails_the_run_and_is_killed() {
    let lab = Lab::new(WATCHED);
    let (mut run, workers) = under_way(&lab, "--workers 2");
    in_time(|| {
        signal("STOP", &workers[1]);
        run.ends(1, "lost the link to worker 1");
    });
    assert!(have_ended(&workers));
    assert_true_so_far(&lab, "part");
}

#[test]
fn a_killed_coordinator_leaves_its_results_so_far_and_no_worker() {
    let lab = Lab::new(WATCHED);
    let (run, workers) = under_way(&lab, "--workers 2");
    in_time(|| {
        signal("KILL", run.id());
        wait_until("the workers have ended", || have_ended(&workers));
    });
    assert_eq!(run.log().matches("error: lost the link to the coordinator").count(), 2);
    assert_true_so_far(&lab, "part");
}

#[test]
fn a_file_that_cannot_be_written_whole_is_an_error_and_leaves_no_summary() {
    let lab = Lab::new("duration = '1m'\nfield.nodes = 300");
    lab.run("");
    // Room for every file but nodes.csv.
    let limited =
        r#"trap '' XFSZ; ulimit -f 16; exec "$0" run scenario.toml --seed 2 --out out --force"#;
    let mut command = Command::new("sh");
    command.args(["-c", limited, env!("CARGO_BIN_EXE_motewatch")]).current_dir(lab.path(""));
    let reply = Reply::from(command.output().unwrap());
    assert_eq!(reply.status, Some(1));
    assert!(reply.stderr.contains("error: cannot write `out/nodes.csv`"), "{}", reply.stderr);
    let names = fs::read_dir(lab.path("out")).unwrap().map(|it| it.unwrap().file_name());
    let names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
    assert!(!names.iter().any(|it| it == "summary.json" || it.ends_with(".draft")), "{names:?}");
}
