//! Each built-in scenario shows what its comment says.

use std::collections::BTreeSet;

use crate::support::{ATTACKS, Lab, Run};

fn run(name: &str) -> Run {
    let run = Lab::new("").run_named(name, "");
    assert!(!run.reply.stderr.contains("warning"), "{name}: {}", run.reply.stderr);
    run
}

#[test]
fn every_file_in_the_folder_is_built_in_and_listed() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/topologies")).unwrap();
    let files: BTreeSet<_> = files
        .map(|file| file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned())
        .collect();
    let lab = Lab::new("");
    let listed = lab.call("list").stdout;
    assert_eq!(
        listed
            .lines()
            .map(|line| line.split(' ').next().unwrap().to_owned())
            .collect::<BTreeSet<_>>(),
        files
    );
    assert_eq!(lab.call("list demo").stdout, include_str!("../../topologies/demo.toml"));
}

#[test]
fn each_attack_is_caught() {
    for kind in ATTACKS {
        let run = run(kind);
        let score = |key| run.get(&format!("detection.by_attack.{kind}.{key}"));
        assert_eq!([score("active"), score("detected")], [1.0, 1.0], "{kind}");
        assert!(run.get("detection.honest_accused") <= 2.0, "{kind}");
    }
}

#[test]
fn the_liar_is_found_out() {
    let run = run("liar");
    let scores = ["honest_accused", "by_attack.liar.detected"]
        .map(|key| run.get(&format!("detection.{key}")));
    assert_eq!(scores, [0.0, 1.0]);
}

#[test]
fn each_protocol_delivers() {
    for (name, least) in [("static", 0.999), ("rpl", 0.99), ("aodv", 0.9)] {
        assert!(run(name).get("traffic.pdr") > least, "{name}");
    }
}

#[test]
fn the_papers_networks_have_their_sizes_and_their_attacks_act() {
    for (name, motes, kinds) in [
        ("patrol-50", 50.0, 5),
        ("patrol-150", 150.0, 5),
        ("patrol-300", 300.0, 5),
        ("genetic-fuzzy", 100.0, 1),
    ] {
        let run = Lab::new("").run_named(name, "--set duration=15m");
        let by_attack = run.summary["detection"]["by_attack"].as_object().unwrap();
        assert_eq!((run.get("nodes"), by_attack.len()), (motes, kinds));
        assert!(by_attack.values().all(|kind| kind["active"] == kind["attackers"]), "{name}");
    }
}

#[test]
fn the_orchard_delivers_99_percent_at_a_duty_cycle_under_1_percent() {
    let run = run("orchard");
    assert_eq!([run.get("nodes"), run.get("simulated_s")], [120.0, 7.0 * 86_400.0]);
    assert!(run.get("traffic.pdr") >= 0.99 && run.get("energy.mean_duty_cycle") < 0.01);
}
