//! Workers that join by themselves. Each has a folder of its own, with nothing but credentials.

use std::fs;
use std::net::UdpSocket;

use crate::service::{Process, WATCHED, assert_exact, await_interim_results, read_json};
use crate::support::Lab;

/// Makes credentials, and starts a coordinator that writes to `joint`. Returns its address too.
pub(crate) fn coordinator(lab: &Lab, options: &str) -> (Process, String) {
    assert_eq!(lab.call("credentials key.pem").status, Some(0));
    let arguments = "run scenario.toml --out joint --accept 0 --credentials key.pem";
    let run = Process::start(lab, &format!("{arguments} {options}"));
    let address = run.said("Waiting for workers on ");
    (run, address)
}

/// Starts a worker in a new folder within the lab's.
pub(crate) fn worker(lab: &Lab, options: &str) -> Process {
    let host = tempfile::tempdir_in(lab.path("")).unwrap().keep();
    fs::copy(lab.path("key.pem"), host.join("key.pem")).unwrap();
    let mut command = lab.command(&format!("worker --credentials key.pem {options}"));
    Process::spawn(lab, command.current_dir(host))
}

/// A coordinator and its two workers, by region, once there are results.
#[cfg(unix)]
fn under_way(lab: &Lab, options: &str) -> (Process, [Process; 2]) {
    let (run, address) = coordinator(lab, &format!("--workers 2 {options}"));
    let workers = [0, 1].map(|index| {
        let worker = worker(lab, &address);
        run.said(&format!("Joined by worker {index}"));
        worker
    });
    await_interim_results(lab, "joint");
    (run, workers)
}

/// A port of ours on which nothing answers.
fn silent() -> (UdpSocket, String) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap().to_string();
    (socket, address)
}

#[test]
fn workers_that_start_first_wait_and_are_sent_the_layout() {
    let lab = Lab::line(9, "duration = '3m'");
    lab.call("credentials key.pem");
    let (socket, address) = silent();
    let workers = [(); 3].map(|()| worker(&lab, &address));
    socket.recv(&mut [0; 2048]).unwrap();
    drop(socket);
    let arguments = format!("--workers 3 --accept {address} --credentials key.pem --out joint");
    let mut run = Process::start(&lab, &format!("run scenario.toml {arguments}"));
    run.ends(0, "3 of 3");
    let key = fs::read_to_string(lab.path("key.pem")).unwrap();
    let key = key.lines().skip_while(|line| !line.contains("PRIVATE")).nth(2).unwrap();
    for mut worker in workers {
        worker.ends(0, "The run is complete");
        assert!(!worker.log().contains(key));
    }
    assert!(!run.log().contains(key));
    assert_exact(&lab, "joint");
}

#[test]
fn a_worker_is_sent_the_model() {
    let lab = Lab::new(WATCHED);
    lab.run("--dataset --set ids.isolate=false");
    assert_eq!(lab.call("train fuzzy out/dataset.csv --out mine.model").status, Some(0));
    let built_in = lab.run("--set ids.detector=gbf").summary;
    lab.write(
        "scenario.toml",
        &format!("{WATCHED}ids = {{ detector = 'gbf', model = 'mine.model' }}"),
    );
    let (mut run, address) = coordinator(&lab, "");
    worker(&lab, &address).ends(0, "The run is complete");
    run.ends(0, "");
    assert_exact(&lab, "joint");
    assert_ne!(read_json(&lab, "joint/summary.json")["digest"], built_in["digest"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_worker_of_another_build_joins_with_a_warning() {
    let lab = Lab::line(9, "duration = '1m'");
    let (mut run, address) = coordinator(&lab, "--workers 2");
    let _same = worker(&lab, &address);
    run.said("Joined by worker 0");
    // A byte at its end makes another file of the same program.
    let script =
        r#"cp "$0" other && echo >>other && exec ./other worker "$1" --credentials key.pem"#;
    let mut other = std::process::Command::new("sh");
    other.args(["-c", script, env!("CARGO_BIN_EXE_motewatch"), &address]).current_dir(lab.path(""));
    Process::spawn(&lab, &mut other).ends(0, "The run is complete");
    run.ends(0, "warning: worker 1 at");
    assert_eq!(run.log().matches("is another build").count(), 1);
    assert_exact(&lab, "joint");
}

#[test]
fn strangers_and_spare_workers_are_turned_away_and_the_run_goes_on() {
    let (lab, elsewhere) = (Lab::new(WATCHED), Lab::new(""));
    elsewhere.call("credentials key.pem");
    let (mut run, address) = coordinator(&lab, "--pace 75");
    assert!(address.starts_with("127.0.0.1:"));
    worker(&elsewhere, &address).ends(1, "different credentials");
    run.said("warning: refused a connection from 127.0.0.1:");
    let mut member = worker(&lab, &address);
    await_interim_results(&lab, "joint");
    silent().0.send_to(&[0xff; 1200], &address).unwrap();
    worker(&elsewhere, &address).ends(1, "different credentials");
    worker(&lab, &address).ends(1, "has all its workers");
    member.ends(0, "The run is complete");
    run.ends(0, "");
    assert_exact(&lab, "joint");
}

#[cfg(unix)]
#[test]
#[ignore = "needs Python"]
fn a_worker_runs_no_program_but_the_one_on_its_own_command_line() {
    use std::os::unix::fs::PermissionsExt;

    let example = include_str!("../../examples/detector.py");
    // Each program marks its start.
    let option = |lab: &Lab, name: &str| {
        lab.write(
            name,
            &format!("#!/usr/bin/env python3\nopen(__file__ + '.ran', 'w')\n{example}"),
        );
        fs::set_permissions(lab.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        format!("--detector-command {}", lab.path(name).display())
    };
    let (bare, equipped) = (Lab::new(WATCHED), Lab::new(WATCHED));

    let (mut run, address) = coordinator(&bare, &option(&bare, "theirs"));
    worker(&bare, &address).ends(1, "add --detector-command");
    run.ends(1, "worker 0 at");

    let (mut run, address) = coordinator(&equipped, &option(&equipped, "theirs"));
    let ours = option(&equipped, "ours");
    worker(&equipped, &format!("{address} {ours}")).ends(0, "The run is complete");
    run.ends(0, "");
    assert!(equipped.path("ours.ran").exists());
    assert!(!bare.path("theirs.ran").exists() && !equipped.path("theirs.ran").exists());
    let joint = fs::read_to_string(equipped.path("joint/summary.json")).unwrap();
    assert_eq!(joint, equipped.run(&ours).exact[0]);
}

#[test]
fn nobody_waits_for_ever() {
    let lab = Lab::new(WATCHED);
    let (mut run, address) = coordinator(&lab, "--workers 2 --wait 4s");
    let mut early = worker(&lab, &address);
    let (_socket, nowhere) = silent();
    worker(&lab, &format!("{nowhere} --wait 1s")).ends(1, "found no coordinator");
    run.ends(1, "only 1 of 2 workers joined within 4s");
    early.ends(1, "only 1 of 2 workers joined");
}

#[test]
fn credentials_are_private_and_never_overwritten() {
    let lab = Lab::new(WATCHED);
    let made = lab.call("credentials key.pem");
    let key = fs::read_to_string(lab.path("key.pem")).unwrap();
    assert!(made.status == Some(0) && !made.stdout.contains("BEGIN"));
    assert_eq!(lab.call("credentials key.pem").status, Some(2));
    assert_eq!(fs::read_to_string(lab.path("key.pem")).unwrap(), key);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(fs::metadata(lab.path("key.pem")).unwrap().permissions().mode() & 0o777, 0o600);
        fs::set_permissions(lab.path("key.pem"), fs::Permissions::from_mode(0o644)).unwrap();
        let (_socket, nowhere) = silent();
        worker(&lab, &format!("{nowhere} --wait 0s")).ends(1, "other users can read the key");
    }
    lab.write("short.pem", &key[..key.len() / 2]);
    for (arguments, words) in [
        ("worker 127.0.0.1:7700 --credentials short.pem", "cannot read `short.pem`"),
        ("run scenario.toml --accept 0 --credentials absent.pem", "cannot read `absent.pem`"),
        ("run scenario.toml --accept 0", "--credentials"),
        ("worker localhost --credentials key.pem", "a host and a port"),
    ] {
        let reply = lab.call(arguments);
        assert!(reply.status == Some(2) && reply.stderr.contains(words), "{}", reply.stderr);
    }
}

#[cfg(unix)]
mod faults {
    use super::*;
    use crate::service::{assert_true_so_far, in_time, signal};

    const ENDLESS: &str = "--set duration=9h --pace 100";

    #[test]
    fn a_stopped_worker_tells_everyone_why() {
        let lab = Lab::new(WATCHED);
        let (mut run, [mut first, mut second]) = under_way(&lab, ENDLESS);
        signal("TERM", second.id());
        second.ends(1, "error: stopped by SIGTERM");
        run.ends(1, "failed: stopped by SIGTERM");
        first.ends(1, "worker 1 at 127.0.0.1:");
        assert_true_so_far(&lab, "joint");
    }

    #[test]
    fn a_stopped_coordinator_tells_everyone_why() {
        let lab = Lab::new(WATCHED);
        let (mut run, workers) = under_way(&lab, ENDLESS);
        signal("INT", run.id());
        run.ends(1, "error: stopped by Ctrl-C");
        workers.into_iter().for_each(|mut worker| worker.ends(1, "stopped by Ctrl-C"));
        assert_true_so_far(&lab, "joint");
    }

    #[test]
    fn a_killed_worker_is_named_by_all_the_rest() {
        let lab = Lab::new(WATCHED);
        let (mut run, [first, mut second]) = under_way(&lab, ENDLESS);
        in_time(|| {
            drop(first);
            run.ends(1, "lost the link to worker 0");
            second.ends(1, "lost the link to worker 0");
        });
        assert_true_so_far(&lab, "joint");
    }

    #[test]
    fn a_pause_changes_nothing() {
        let lab = Lab::new(WATCHED);
        let (mut run, workers) = under_way(&lab, "--pace 100");
        signal("STOP", workers[0].id());
        std::thread::sleep(std::time::Duration::from_secs(4));
        signal("CONT", workers[0].id());
        run.ends(0, "cannot keep up");
        assert_exact(&lab, "joint");
    }
}
