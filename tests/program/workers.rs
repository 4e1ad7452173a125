//! The processes of a run.

use std::collections::BTreeSet;

use crate::support::Lab;

#[test]
fn each_region_has_a_process_of_its_own() {
    let run = Lab::line(9, "duration = '2m'").run("--workers 3");
    let workers = run.circumstances["workers"].as_array().unwrap();
    assert_eq!(workers.iter().map(|it| it["pid"].as_u64()).collect::<BTreeSet<_>>().len(), 3);
    assert!(workers.iter().all(|it| it["radios"] == 3 && it["quic_bytes_sent"].as_u64() > Some(0)));
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_worker_fails_the_run_and_leaves_no_process_or_result() {
    use std::process::{Command, Stdio};
    use std::time::Duration;

    let lab = Lab::new("duration = '1000h'\nfield.nodes = 30");
    let run = lab
        .command("run scenario.toml --workers 2 --out out")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let children = format!("/proc/{0}/task/{0}/children", run.id());
    let workers = loop {
        std::thread::sleep(Duration::from_millis(300));
        let listed = std::fs::read_to_string(&children).unwrap();
        let workers: Vec<_> = listed.split_whitespace().map(str::to_owned).collect();
        if workers.len() == 2 {
            break workers;
        }
    };
    assert!(
        Command::new("sh").args(["-c", r#"kill -9 "$0""#, &workers[1]]).status().unwrap().success()
    );
    let reply = crate::support::Reply::from(run.wait_with_output().unwrap());
    assert!(reply.status == Some(1) && reply.stderr.contains("worker 1"), "{}", reply.stderr);
    assert!(workers.iter().all(|pid| !std::path::Path::new("/proc").join(pid).exists()));
    assert!(!lab.path("out/summary.json").exists());
}
