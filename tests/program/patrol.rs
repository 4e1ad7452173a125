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
    assert!(defended.get("detection.windows.tp") > 10.0 * defended.get("detection.windows.fp"));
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

/// One attacker in a field of 80 motes.
fn attacked_by(kind: &str) -> Lab {
    Lab::new(&format!(
        "duration = '25m'\nfield.nodes = 80\n[[attack]]\nkind = '{kind}'\nstart = '5m'"
    ))
}

#[test]
fn isolation_brings_delivery_back() {
    for kind in ["sinkhole", "blackhole", "hello-flood", "wormhole"] {
        let lab = attacked_by(kind);
        let (obeyed, ignored) = (lab.run(""), lab.run("--set ids.isolate=false"));
        assert_eq!([total(&obeyed, "detected"), total(&ignored, "detected")], [1.0, 1.0], "{kind}");
        assert_eq!(total(&obeyed, "contained"), 1.0, "{kind}");
        assert!(obeyed.get("traffic.pdr") > ignored.get("traffic.pdr"), "{kind}");
    }
}

#[test]
fn patrols_without_agents_detect_nothing() {
    let run = attacked_by("sybil").run("--set ids.agents=0");
    assert_eq!(
        [run.get("patrol.patrols"), total(&run, "active"), total(&run, "detected")],
        [16.0, 1.0, 0.0]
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
    let run = attacked_by("blackhole").run("--set ids.threshold=0.99");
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
         ids.isolate = false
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
fn patrolling_goes_on_when_hosts_die() {
    let lab = Lab::new(
        "duration = '40m'\nfield.nodes = 80\nmote = { hardware = 'airtime', battery = 0.6 }",
    );
    let (early, late) = (lab.run("--set duration=30m"), lab.run(""));
    assert!(early.get("patrol.agents_lost") > 0.0);
    assert!(late.get("patrol.migrations") > early.get("patrol.migrations"));
}
