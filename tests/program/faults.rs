//! Harmless trouble.

use crate::exactness::assert_same;
use crate::support::{Lab, QUIET, assert_near};

/// Mote 3 reaches the sink through mote 1 or, a little farther, mote 2.
const DIAMOND: [(f64, f64); 4] = [(0.0, 0.0), (35.0, 10.0), (35.0, -30.0), (70.0, 0.0)];

#[test]
fn both_protocols_route_round_whichever_relay_fails() {
    for (protocol, relay) in [("rpl", 1), ("rpl", 2), ("aodv", 1), ("aodv", 2)] {
        let fault = format!("fault = [{{ kind = 'fail', nodes = [{relay}], at = '21m' }}]");
        let run =
            Lab::at(&DIAMOND, &format!("{QUIET}routing.protocol = '{protocol}'\n{fault}")).run("");
        assert_eq!(
            [run.node(relay, "died_s"), run.node(relay, "generated"), run.get("energy.alive")],
            [1260.0, 120.0, 3.0]
        );
        assert!(run.delivery(3) > 0.99, "{protocol}");
    }
}

#[test]
fn a_mote_that_is_off_neither_sends_nor_spends_and_then_joins() {
    let lab = Lab::line(3, QUIET);
    for (fault, seconds_off) in [
        ("kind=join --set fault.0.at=31m", 1860.0),
        ("kind=reboot --set fault.0.duration=10m", 600.0),
    ] {
        let run = lab.run(&format!("--set fault.0.nodes=[2] --set fault.0.{fault}"));
        assert_near(run.node(2, "spent_j"), (3600.0 - seconds_off) * 0.0654, 0.02);
        assert!(
            run.node(2, "generated") <= (3600.0 - seconds_off) / 10.0 && run.delivery(2) > 0.99
        );
        assert_eq!(run.get("energy.alive"), 3.0);
    }
}

#[test]
fn a_fade_cuts_a_link_for_as_long_as_it_lasts() {
    let scenario = "routing.protocol = 'static'\nradio.shadowing = 0\nids.detector = 'none'\nfault = [{ kind = 'fade', nodes = [1], duration = '5m' }]";
    for model in ["disk", "log-distance"] {
        let run = Lab::line(2, scenario).run(&format!("--set radio.model={model}"));
        assert_eq!(run.get("traffic.lost.no_ack"), 30.0, "{model}");
    }
}

#[test]
fn a_burst_adds_readings() {
    let lab = Lab::line(3, QUIET);
    let bursting =
        lab.run("--set fault.0.kind=burst --set fault.0.count=2 --set fault.0.interval=500ms");
    assert_eq!(
        bursting.get("traffic.generated"),
        lab.run("").get("traffic.generated") + 2.0 * 120.0
    );
}

#[test]
fn faults_are_exact_on_several_workers_and_nobody_is_accused() {
    let faults = ["fail", "reboot", "join", "fade", "burst"]
        .map(|kind| format!("{{ kind = '{kind}', count = 3, at = '3m' }}"));
    let lab =
        Lab::new(&format!("duration = '6m'\nfield.nodes = 40\nfault = [{}]", faults.join(", ")));
    let alone = lab.run("");
    assert_same(&alone, &lab.run("--workers 3"));
    assert_eq!(alone.get("detection.honest_accused"), 0.0);
}

#[test]
fn a_key_of_another_kind_of_fault_is_refused() {
    let reply = Lab::new("[[fault]]\nkind = 'fail'\nloss = 3").call("check scenario.toml");
    assert!(
        reply.status == Some(2) && reply.stderr.contains("scenario.toml:3"),
        "{}",
        reply.stderr
    );
}

#[test]
fn the_patrols_outlive_a_reboot_of_the_base() {
    let lab = Lab::new(
        "duration = '30m'\nfield.nodes = 80\nattack = [{ kind = 'sybil', start = '15m' }]",
    );
    let (steady, rebooted) = (
        lab.run(""),
        lab.run("--set fault.0.kind=reboot --set fault.0.nodes=[0] --set fault.0.at=5m"),
    );
    assert!(rebooted.get("patrol.migrations") > 0.6 * steady.get("patrol.migrations"));
    assert_eq!(
        [
            rebooted.get("detection.by_attack.sybil.detected"),
            rebooted.get("detection.honest_accused")
        ],
        [1.0, 0.0]
    );
}

#[test]
fn patrols_that_fail_are_replaced() {
    let lab = Lab::new("field.nodes = 50");
    let steady = lab.run("");
    let patrols: Vec<_> = steady
        .nodes
        .iter()
        .filter(|node| node["role"] == "patrol")
        .map(|node| node["id"].as_str())
        .collect();
    let failing = lab.run(&format!(
        "--set fault.0.kind=fail --set fault.0.at=10m --set fault.0.nodes=[{}]",
        patrols[1..].join(",")
    ));
    assert!(failing.get("patrol.patrols") >= 9.0);
    assert!(failing.get("radio.data_frames") < 1.5 * steady.get("radio.data_frames"));
}

#[test]
fn a_rebooted_sink_rejoins_the_global_repairs() {
    let lab = Lab::line(
        6,
        &format!(
            "{QUIET}field.sink_ids = [0, 5]\nrouting.global_repair = '1m'\nfault = [{{ kind = 'reboot', nodes = [5] }}]"
        ),
    );
    assert_near(lab.run("").get("traffic.mean_hops"), 1.5, 0.1);
}
