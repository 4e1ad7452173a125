//! Patrols, agents, detection and isolation.

use crate::support::{ATTACKS, Lab, Run};

fn total(run: &Run, key: &str) -> f64 {
    let kinds = run.summary["detection"]["by_attack"].as_object().unwrap();
    kinds.values().map(|kind| kind[key].as_f64().unwrap()).sum()
}

#[test]
fn the_demonstration_shows_what_it_says() {
    let lab = Lab::new("");
    let (defended, undefended) =
        (lab.run_named("demo", ""), lab.run_named("demo", "--set ids.detector=none"));
    for kind in ATTACKS {
        assert!(defended.get(&format!("detection.by_attack.{kind}.detected")) >= 1.0, "{kind}");
    }
    assert!(total(&defended, "detected") >= 0.75 * total(&defended, "active"));
    assert!(defended.get("detection.honest_accused") <= 3.0);
    assert!(defended.get("traffic.pdr") > undefended.get("traffic.pdr") + 0.1);
    assert!(
        defended.get("patrol.migrations") > 500.0
            && defended.get("patrol.max_agent_bytes") <= 2048.0
    );
    // An isolated dropper's rows stay flagged though it has nothing left to drop, so some are false.
    let rows = |cell| defended.get(&format!("detection.windows.{cell}"));
    assert!(rows("tp") > 5.0 * rows("fp") && rows("fp") < 0.01 * rows("tn"));
    assert_eq!([undefended.get("energy.ids_j"), total(&undefended, "detected")], [0.0, 0.0]);
}

#[test]
fn a_peaceful_network_is_organised_and_nobody_is_accused() {
    let run = Lab::new("duration = '20m'\nfield = { nodes = 150, sinks = 2 }").run("");
    assert_eq!((run.get("patrol.patrols"), run.get("detection.honest_accused")), (30.0, 0.0));
    assert!((8.0..30.0).contains(&run.get("patrol.clusters")));
    assert!(run.get("patrol.migrations") > 25.0 * run.get("patrol.clusters"));
    assert_eq!(run.get("patrol.agents_lost"), 0.0);
}

/// One attacker in a field of 150 motes.
fn attacked_by(kind: &str) -> Lab {
    Lab::new(&format!(
        "duration = '25m'\nfield.nodes = 150\n[[attack]]\nkind = '{kind}'\nstart = '5m'"
    ))
}

#[test]
fn isolation_brings_delivery_back() {
    for kind in ["sinkhole", "blackhole", "hello-flood", "wormhole"] {
        let lab = attacked_by(kind);
        let (obeyed, ignored) = (lab.run(""), lab.run("--set ids.isolate=false"));
        assert_eq!([total(&obeyed, "detected"), total(&ignored, "detected")], [1.0, 1.0], "{kind}");
        assert!(
            total(&obeyed, "readings_captured") < 0.5 * total(&ignored, "readings_captured"),
            "{kind}"
        );
        assert!(obeyed.get("traffic.pdr") > ignored.get("traffic.pdr"), "{kind}");
    }
}

#[test]
fn patrols_without_agents_detect_nothing() {
    let run = attacked_by("sybil").run("--set ids.agents=0");
    assert_eq!(
        [run.get("patrol.patrols"), total(&run, "active"), total(&run, "detected")],
        [30.0, 1.0, 0.0]
    );
    assert!(run.get("detection.windows.fn") > 0.0);
}

#[test]
fn with_every_mote_a_monitor_no_agent_travels_and_it_costs_more() {
    let lab = attacked_by("blackhole");
    let (patrols, all) = (lab.run(""), lab.run("--set ids.monitors=all"));
    assert_eq!([total(&all, "detected"), all.get("patrol.migrations")], [1.0, 0.0]);
    assert!(all.get("energy.ids_j") > 2.0 * patrols.get("energy.ids_j"));
}

#[test]
fn the_threshold_decides_between_a_score_and_a_verdict() {
    let run = attacked_by("blackhole").run("--set ids.threshold=1");
    assert_eq!([total(&run, "active"), total(&run, "detected")], [1.0, 0.0]);
}

#[test]
fn a_patrol_hears_and_pays_for_only_what_is_near_it() {
    // Mote 2 sends through the blackhole, mote 1. Mote 3 stands by them; mote 4, beyond the sink.
    let lab = Lab::at(
        &[(0.0, 0.0), (40.0, 0.0), (80.0, 0.0), (60.0, 20.0), (-45.0, 0.0)],
        "radio.model = 'disk'
         routing.protocol = 'static'
         mote.hardware = 'airtime'
         ids = { isolate = false, listen = 1, without = ['spot-checks'] }
         [[attack]]
         kind = 'blackhole'
         nodes = [1]",
    );
    let (near, far) = (lab.run("--set ids.patrol_ids=[3]"), lab.run("--set ids.patrol_ids=[4]"));
    assert_eq!([total(&near, "detected"), total(&far, "detected")], [1.0, 0.0]);
    assert_eq!(far.get("detection.windows.tp") + far.get("detection.windows.fn"), 0.0);
    assert!(near.node(3, "ids_j") > 10.0 * far.node(3, "ids_j"));
}

#[test]
fn patrolling_goes_on_when_hosts_fail() {
    let lab = Lab::new(
        "field.nodes = 60
         ids.patrol_ids = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
         fault = [{ kind = 'fail', nodes = [1, 2, 3, 4, 5, 6], at = '10m' }]",
    );
    let (early, late) = (lab.run("--set duration=20m"), lab.run("--set duration=30m"));
    assert!(early.get("patrol.agents_lost") > 0.0);
    assert!(late.get("patrol.migrations") > early.get("patrol.migrations") + 10.0);
}

#[test]
fn agents_that_an_attacker_drops_are_issued_again() {
    let lab = Lab::line(
        9,
        "radio.model = 'disk'
         ids = { patrol_ids = [2, 7], isolate = false }
         attack = [{ kind = 'blackhole', nodes = [4], drop = 0, stop = '30m' }]",
    );
    let (spared, dropped) = (
        lab.run("--set ids.agents=0.1"),
        lab.run("--set ids.agents=0.1 --set attack.0.drop_ids=1"),
    );
    assert_eq!([spared.get("patrol.agents_lost"), total(&spared, "active")], [0.0, 0.0]);
    assert!(total(&dropped, "hostile_acts") > 10.0 && dropped.get("traffic.lost.attack") == 0.0);
    let moves = dropped.get("patrol.migrations") / spared.get("patrol.migrations");
    assert!((0.35..0.8).contains(&moves), "{moves}");
}

#[test]
fn the_patrols_work_on_aodv() {
    let lab = Lab::new("");
    let options = "--set routing.protocol=aodv --set field.nodes=100 --set duration=20m";
    let defended = lab.run_named("demo", options);
    let undefended = lab.run_named("demo", &format!("{options} --set ids.detector=none"));
    assert!(total(&defended, "detected") >= 0.75 * total(&defended, "active"));
    assert!(defended.get("traffic.pdr") > undefended.get("traffic.pdr") + 0.1);
    assert!(defended.get("patrol.migrations") > 100.0);
}

#[test]
fn a_liar_holds_its_office_accuses_the_innocent_and_hides_the_guilty() {
    // Mote 3 is the only patrol, and stands by the blackhole.
    let lab = Lab::at(
        &[(0.0, 0.0), (40.0, 0.0), (80.0, 0.0), (60.0, 20.0), (30.0, 35.0)],
        "radio.model = 'disk'
         routing.protocol = 'static'
         ids.patrol_ids = [3]
         attack = [{ kind = 'blackhole', nodes = [1] }, { kind = 'liar', start = '9m' }]",
    );
    let (truthful, lying) = (lab.run("--set attack.1.count=0"), lab.run(""));
    assert_eq!([&lying.nodes[3]["attack"], &lying.nodes[3]["role"]], ["liar", "patrol"]);
    assert_eq!([total(&truthful, "detected"), total(&lying, "detected")], [1.0, 0.0]);
    assert!(
        truthful.get("detection.honest_accused") == 0.0
            && lying.get("detection.honest_accused") > 0.0
    );
}

#[test]
fn check_lists_the_relays_that_no_patrol_can_hear() {
    let lab = Lab::line(8, "radio.model = 'disk'\nids.patrol_ids = [2, 7]");
    let json: serde_json::Value =
        serde_json::from_str(&lab.call("check scenario.toml --json").stdout).unwrap();
    assert_eq!(json["unheard_relays"], serde_json::json!(["2", "4", "5"]));
    assert!(lab.call("check scenario.toml").stdout.contains("no patrol can hear: 2, 4, 5"));
}

#[test]
fn no_liar_gets_the_sink_isolated() {
    let run =
        Lab::line(3, "radio.model = 'disk'\nattack = [{ kind = 'liar', nodes = [1] }]").run("");
    assert_eq!(run.nodes[0]["accused_s"], "");
    assert_ne!(run.nodes[2]["accused_s"], "");
}
