//! The papers' systems in the network.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::support::{Lab, Row, Run, all_attacks, number};

const FIELD: &str = "seed = 7\nduration = '25m'\nfield.nodes = 70\nmote.hardware = 'airtime'\n";

fn lab(detector: &str, rest: &str) -> Lab {
    Lab::new(&format!("{FIELD}ids.detector = '{detector}'\n{rest}"))
}

fn attack(kind: &str, keys: &str) -> String {
    format!("[[attack]]\nkind = '{kind}'\n{keys}\n")
}

fn score(run: &Run, kind: &str, key: &str) -> f64 {
    run.get(&format!("detection.by_attack.{kind}.{key}"))
}

fn packet_rates(run: &Run) -> (f64, f64) {
    let count = |key| run.get(&format!("detection.packets.{key}"));
    (count("tp") / (count("tp") + count("fn")), count("fp") / (count("fp") + count("tn")))
}

fn holders(run: &Run, role: &str) -> BTreeSet<String> {
    run.nodes.iter().filter(|node| node["role"] == role).map(|node| node["id"].clone()).collect()
}

#[test]
fn owids_catches_every_kind_gives_its_grounds_and_is_the_same_on_two_workers() {
    let lab = lab("owids", &all_attacks(""));
    let run = lab.run("");
    for (kind, score) in run.summary["detection"]["by_attack"].as_object().unwrap() {
        assert_eq!(score["detected"], score["active"], "{kind}");
    }
    let (detected, false_positives) = packet_rates(&run);
    assert!(detected > 0.9 && false_positives < 0.0377, "{detected} {false_positives}");
    assert!(run.get("patrol.max_agent_bytes") <= 2048.0 && run.get("patrol.migrations") > 50.0);
    let verdicts = lab.rows("out/verdicts.csv");
    let grounds = |kind, words| {
        verdicts.iter().any(|it| it["attack"] == kind && it["evidence"].contains(words))
    };
    assert!(grounds("sybil", "not in the ontology") && grounds("hello-flood", "hellos a second"));

    let outputs = |options| {
        let run = lab.run(&format!("--set duration=13m --set ids.aggregate=true {options}"));
        (run.exact, fs::read_to_string(lab.path("out/ontology.ttl")).unwrap())
    };
    assert!(outputs("") == outputs("--workers 2"));
}

#[test]
fn the_ontology_puts_owids_ahead_of_pids_on_forged_and_stolen_addresses() {
    for keys in ["", "stolen = true"] {
        let [pids, owids] = ["pids", "owids"].map(|it| lab(it, &attack("sybil", keys)).run(""));
        assert_eq!(
            [&pids, &owids].map(|run| score(run, "sybil", "detected")),
            [0.0, 1.0],
            "{keys}"
        );
        assert!(packet_rates(&owids).0 > packet_rates(&pids).0, "{keys}");
    }
}

#[test]
fn without_agents_nobody_is_convicted() {
    let run = lab("owids", &all_attacks("")).run("--set ids.agents=0 --set duration=15m");
    assert!(run.nodes.iter().all(|node| node["accused_s"].is_empty()));
    assert_eq!(score(&run, "sybil", "detected"), 0.0);
}

#[test]
fn knowledge_is_pruned_until_it_converges_and_an_expert_comes_back_when_it_is_needed() {
    let lab = lab("pids", &attack("hello-flood", "start = '30m'"));
    let calm = lab.run("--set ids.round=3m");
    assert!(calm.get("patrol.knowledge.converged_s") < 1500.0);
    assert!(calm.get("patrol.knowledge.bytes") < calm.get("patrol.max_agent_bytes") / 2.0);
    let attacked = lab.run("--set ids.round=3m --set duration=36m");
    assert_eq!(score(&attacked, "hello-flood", "detected"), 1.0);
}

#[test]
fn duty_passes_to_those_with_energy_and_so_the_first_death_comes_later() {
    let lab = lab("owids", "mote.battery = 2\n");
    let [first, second] = [11, 14].map(|minutes| lab.run(&format!("--set duration={minutes}m")));
    let new_in = |role| &holders(&second, role) - &holders(&first, role);
    assert_eq!(new_in("patrol"), holders(&second, "patrol"));
    let spent = |id: &String| first.node(id.parse().unwrap(), "spent_j");
    let ousted = &holders(&first, "head") - &holders(&second, "head");
    let mean = |ids: BTreeSet<String>| ids.iter().map(spent).sum::<f64>() / ids.len() as f64;
    assert!(mean(new_in("head")) < mean(ousted));
    let first_death = |round| {
        let options = "--set traffic.interval=60s --set duration=5h --set stop_at_first_death=true";
        lab.run(&format!("{options} --set ids.round={round}")).get("energy.first_death_s")
    };
    assert!(first_death("10m") > 2.0 * first_death("5h"));
}

#[test]
fn a_new_patrol_starts_with_the_isolation_table() {
    // Nobody announces verdicts, and each round has new patrols.
    let lab = lab("pids", &attack("hello-flood", "start = '4m'\nstop = '6m'"));
    let run = lab.run("--set ids.isolate=false --set ids.round=5m --dataset");
    let flooder = &run.nodes.iter().find(|node| node["attack"] == "hello-flood").unwrap()["id"];
    let rows = lab.rows("out/dataset.csv");
    let is_late = |row: &&Row| number(row, "meta_time_s") > 1400.0;
    let late = rows.iter().filter(|row| row["meta_subject"] == *flooder).filter(is_late);
    let scores: BTreeSet<_> = late.map(|row| row["meta_score"].as_str()).collect();
    assert_eq!(scores.into_iter().map(|it| it.parse().ok()).collect::<Vec<_>>(), [Some(1.0)]);
}

#[test]
fn patrolling_carries_on_when_agents_are_dropped_and_their_hosts_die() {
    let eaters = attack("blackhole", "count = 3\ndrop = 0\ndrop_ids = 1\nstart = '5m'");
    let deaths = "[[fault]]\nkind = 'fail'\ncount = 14\nat = '6m'\n";
    let lab = lab("owids", &format!("{eaters}{}{deaths}", attack("sybil", "start = '18m'")));
    let [early, late] =
        [15, 25].map(|it| lab.run(&format!("--set field.degree=16 --set duration={it}m")));
    assert!(early.get("patrol.agents_lost") > 0.0);
    assert!(late.get("patrol.migrations") > early.get("patrol.migrations") + 20.0);
    assert_eq!(score(&late, "sybil", "detected"), 1.0);
}

#[test]
fn the_data_path_merges_readings_and_loses_none_by_it() {
    let lab = lab("owids", "");
    let [routed, merged] = [false, true].map(|it| lab.run(&format!("--set ids.aggregate={it}")));
    let network_j = |run: &Run| run.get("energy.spent_j") - run.get("energy.ids_j");
    assert!(network_j(&merged) < 0.9 * network_j(&routed));
    assert!(merged.get("traffic.mean_delay_ms") > 5_000.0);
    let generated = merged.get("traffic.generated");
    assert_eq!(generated, routed.get("traffic.generated"));
    assert!(merged.get("traffic.delivered") + merged.get("traffic.in_flight") > 0.995 * generated);
    assert_eq!(merged.get("detection.honest_accused"), 0.0);
}

#[test]
fn gbf_finds_tunnels_from_patrols_or_every_mote_and_delivery_gains() {
    let run = |options: &str| {
        Lab::new("").run_named("genetic-fuzzy", &format!("--seed 7 --set duration=10m {options}"))
    };
    let undefended = run("--set ids.detector=none");
    for monitors in ["patrols", "all"] {
        let run = run(&format!("--set ids.detector=gbf --set ids.monitors={monitors}"));
        assert_eq!(score(&run, "wormhole", "detected"), 2.0, "{monitors}");
        assert!(run.get("detection.honest_accused") <= 13.0, "{monitors}");
        assert!(run.get("traffic.pdr") > undefended.get("traffic.pdr"), "{monitors}");
    }
}

#[test]
fn neutrosophic_rules_catch_attackers_out_of_the_box() {
    let run = lab("neutrosophic", &all_attacks("")).run("");
    for kind in ["sybil", "sinkhole", "hello-flood", "wormhole"] {
        assert_eq!(score(&run, kind, "detected"), 1.0, "{kind}");
    }
    assert!(run.get("detection.honest_accused") <= 3.0);
}

#[test]
fn a_users_own_models_run_in_the_network_and_are_kept_with_the_results() {
    let lab = lab("none", &attack("hello-flood", "start = '5m'"));
    lab.run("--set duration=8m --dataset");
    for (learner, detector) in [("svm", "pids"), ("neutrosophic", "neutrosophic"), ("fuzzy", "gbf")]
    {
        let reply = lab.call(&format!("train {learner} out/dataset.csv --out {detector}.model"));
        assert_eq!(reply.status, Some(0), "{}", reply.stderr);
    }
    for detector in ["pids", "neutrosophic", "gbf"] {
        let own = format!("--set ids.detector={detector} --set ids.model={detector}.model");
        let run = lab.run(&format!("--seed 8 --set duration=9m {own}"));
        assert_eq!(score(&run, "hello-flood", "detected"), 1.0, "{detector}");
        assert!(run.get("detection.honest_accused") <= 3.0, "{detector}");
        assert!(run.get("patrol.max_agent_bytes") <= 2048.0, "{detector}");
        fs::remove_file(lab.path(&format!("{detector}.model"))).unwrap();
        assert_eq!(lab.call("run out/scenario.toml --out again --force").status, Some(0));
        assert_eq!(fs::read_to_string(lab.path("again/summary.json")).unwrap(), run.exact[0]);
    }
}

#[test]
fn a_model_that_does_not_suit_is_refused_before_anything_runs() {
    let lab = lab("gbf", "ids.model = 'mine.model'\n");
    let refusal = |command: &str| {
        let reply = lab.call(command);
        assert_eq!(reply.status, Some(2), "{}", reply.stderr);
        reply.stderr
    };
    assert!(refusal("check scenario.toml").contains("cannot read the model"));
    lab.write("other.csv", &format!("src_bytes,label\n{}", "1,normal\n9,smurf\n".repeat(20)));
    assert_eq!(lab.call("train fuzzy other.csv --out mine.model").status, Some(0));
    assert!(refusal("run scenario.toml").contains("src_bytes"));
    assert!(refusal("sweep scenario.toml --seeds 1 --out out").contains("src_bytes"));
    assert!(refusal("check scenario.toml --set ids.detector=owids").contains("train svm"));
    assert!(refusal("check scenario.toml --set ids.detector=fusion").contains("takes no model"));
}

#[test]
fn a_sweep_keeps_its_model_and_knows_when_that_has_changed() {
    let lab = lab("gbf", "ids.model = 'mine.model'\n");
    let rules = include_str!("../../crates/patrol/knowledge/gbf.model");
    let sweep = "sweep scenario.toml --seeds 1 --set duration=3m --out out";
    lab.write("mine.model", rules);
    assert_eq!(lab.call(sweep).status, Some(0));
    lab.write("mine.model", &format!("{rules}\nif hop_changes is missing then wormhole\n"));
    assert!(lab.call(sweep).stderr.contains("another model"));
    fs::remove_file(lab.path("mine.model")).unwrap();
    assert_eq!(lab.call("sweep out/study.toml --out again").status, Some(0));
}

#[test]
#[ignore = "needs rapper"]
fn rapper_reads_the_ontology_and_finds_the_runs_roles_in_it() {
    let lab = lab("owids", "");
    let run = lab.run("--set duration=15m");
    let mut rapper = Command::new("rapper");
    rapper.args(["-q", "-i", "turtle", "-o", "ntriples"]).arg(lab.path("out/ontology.ttl"));
    let output = rapper.output().expect("rapper is installed");
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let triples = String::from_utf8(output.stdout).unwrap();
    let count = |words: &str| triples.lines().filter(|line| line.contains(words)).count();
    let of_type = |class| count(&format!("#type> <urn:motewatch:ontology#{class}>"));
    for (class, role) in [
        ("BaseStation", "sink"),
        ("ClusterHead", "head"),
        ("Cluster", "head"),
        ("PatrolNode", "patrol"),
        ("SensorNode", "sensor"),
    ] {
        assert_eq!(of_type(class), holders(&run, role).len(), "{class}");
    }
    for relation in ["equal", "sibling", "belongsTo"] {
        assert!(count(&format!("#{relation}> <urn:motewatch:ontology#mote-")) > 20, "{relation}");
    }
}
