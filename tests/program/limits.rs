//! Input past a limit is refused, with its cause, by a process that may have 2 GB.

use std::fs;
use std::io::Write;
use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::{Lab, Reply};

const CHECK: &str = "check scenario.toml";
const RUN: &str = "run scenario.toml --out out";
const LAID_OUT: &str = "field.layout = 'layout'";

#[track_caller]
fn assert_refused(lab: &Lab, arguments: &str, cause: &str) {
    let reply: Reply = Command::new("sh")
        .args(["-c", r#"ulimit -v 2097152 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_motewatch")])
        .args(arguments.split_whitespace())
        .current_dir(lab.path("."))
        .output()
        .unwrap()
        .into();
    assert!(reply.status == Some(2) && reply.stderr.contains(cause), "{cause}: {}", reply.stderr);
    assert!(!lab.path("out").exists());
}

#[test]
fn scenarios_that_ask_too_much() {
    let flood = "[[attack]]\nkind = 'hello-flood'\nreach = 100\ncount = 15000";
    let hardware: String = (0..1_001).map(|kind| format!("[hardware.h{kind}]\n")).collect();
    for (scenario, cause) in [
        ("field.nodes = 100000\nfield.size = [10, 10]", "too crowded"),
        ("field.nodes = 2000000\nfield.degree = 110\nradio.model = 'disk'", "too crowded"),
        ("field.nodes = 9000000000", "to 2000000"),
        (&format!("field.nodes = 20000\nradio.model = 'disk'\n{flood}"), "the attackers have"),
        ("traffic.interval = '0s'", "too short"),
        ("traffic.interval = '100us'\nmote.latency = '10s'", "would wait"),
        ("duration = '101years'", "100 years"),
        ("radio.range = nan", "NaN"),
        (&format!("a = {}", "{a=".repeat(200_000)), "nested so deep"),
        (&format!("a = [{}]", "{a.a.a.a=1},".repeat(600_000)), "brackets and dots"),
        (&hardware, "1,000 kinds of hardware"),
        ("field.layout = '.'", "directory"),
        ("field.layout = '/dev/zero'", "256 MB"),
        ("ids.model = '/dev/zero'", "16 MB"),
    ] {
        let lab = Lab::new(scenario);
        assert_refused(&lab, CHECK, cause);
        assert_refused(&lab, RUN, cause);
    }
}

#[test]
fn motes_that_start_in_a_heap_or_gather_in_one() {
    let heaped = Lab::at(&vec![(0.0, 0.0); 100_000], "");
    assert_refused(&heaped, RUN, "too crowded");

    let journey = |id: u32| {
        let (node, x, y) = (format!("$n({id})"), id % 150 * 30, id / 150 * 30);
        format!("{node} set X_ {x}; {node} set Y_ {y}; $ns at 90 {{{node} setdest 0 0 1000}}\n")
    };
    let gathering = Lab::new(&format!("{LAID_OUT}\nradio.model = 'disk'\nids.detector = 'none'"));
    gathering.write("layout", &(0..20_000).map(journey).collect::<String>());
    assert_refused(&gathering, RUN, "the positions at 9");
    assert_eq!(gathering.call(&format!("{CHECK} --set duration=80s")).status, Some(0));
}

#[test]
fn small_files_that_unpack_to_more_than_could_be_held() {
    let gzipped = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    for (opening, repeated, megabytes, cause) in [
        ("", " ", 20_000, "256 MB"),
        ("", "{}", 250, "2,000,000 motes"),
        ("x,y\n0,0\n", ",", 250, "65,536 bytes"),
        ("datetime,src,dst,pdr\n", ",", 250, "65,536 bytes"),
        ("", "<a>", 250, "nested over 100 deep"),
        ("<a>", "<a/>", 250, "8,000,000 elements"),
    ] {
        let megabyte = gzipped(&repeated.repeat((1 << 20) / repeated.len()));
        let lab = Lab::new(LAID_OUT);
        fs::write(lab.path("layout"), [gzipped(opening), megabyte.repeat(megabytes)].concat())
            .unwrap();
        assert_refused(&lab, CHECK, cause);
    }
}

#[test]
fn check_does_not_rehearse_a_network_that_would_take_it_minutes() {
    for scenario in ["field.size = [10, 10]", "field.speed = 100", "mac.wake_interval = '10s'"] {
        let lab = Lab::new(&format!("field.nodes = 3000\ntraffic.interval = '1h'\n{scenario}"));
        assert!(lab.call(CHECK).stdout.contains("not worked out"), "{scenario}");
    }
}

#[test]
fn sweeps_of_too_many_runs() {
    let axes: String = (0..70).map(|key| format!(" --vary k{key}=1,2,3")).collect();
    for (options, cause) in
        [(format!("--seeds {}", u64::MAX), "100,000 runs"), (format!("--seeds 1{axes}"), "points")]
    {
        assert_refused(&Lab::new(""), &format!("sweep demo --out out {options}"), cause);
    }
}
