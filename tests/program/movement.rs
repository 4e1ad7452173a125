//! Motes that move, and links that other people's files describe.

use crate::exactness::assert_same;
use crate::support::{Lab, assert_near};

fn lab_on(layout: &str, scenario: &str) -> Lab {
    let lab = Lab::new(&format!("field.layout = 'layout'\nids.detector = 'none'\n{scenario}"));
    lab.write("layout", layout);
    lab
}

const STATIC: &str =
    "duration = '200s'\nrouting.protocol = 'static'\nmac.retries = 0\ntraffic.interval = '100ms'\n";

#[test]
fn a_mote_that_walks_away_is_heard_until_it_leaves_the_range() {
    let moves = "$node_(0) set X_ 0\n$node_(0) set Y_ 0\n$node_(1) set X_ 10\n$node_(1) set Y_ 0\n$ns_ at 60 \"$node_(1) setdest 500 0 2\"\n";
    let lab = lab_on(moves, &format!("{STATIC}radio.model = 'disk'"));
    let run = lab.run("");
    // It passes 50 m at 80 s, and moves in steps of a metre.
    assert_near(run.get("traffic.delivered"), 802.0, 4.0);
    assert_same(&run, &lab.run("--workers 2"));
}

#[test]
fn a_move_of_an_unknown_node_names_its_line() {
    let moves = "$node_(0) set X_ 0\n$node_(0) set Y_ 0\n$node_(1) set X_ 1\n$node_(1) set Y_ 0\n$ns_ at 1 \"$node_(7) setdest 5 0 2\"\n";
    let reply = lab_on(moves, "").call("run scenario.toml");
    assert!(reply.status == Some(2) && reply.stderr.contains("layout:5"), "{}", reply.stderr);
}

#[test]
fn roaming_motes_cross_regions_without_a_trace() {
    let lab = Lab::new(
        "duration = '4m'\nfield = { nodes = 30, degree = 8, speed = 5 }\nattack = [{ kind = 'wormhole', start = '1m' }]",
    );
    for protocol in ["rpl", "aodv"] {
        let options = format!("--set routing.protocol={protocol}");
        let alone = lab.run(&options);
        assert!(
            alone.get("traffic.pdr") > 0.3 && alone.get("patrol.migrations") > 0.0,
            "{protocol}"
        );
        assert_same(&alone, &lab.run(&format!("{options} --workers 3")));
    }
}

#[test]
fn a_trace_is_replayed_over_time() {
    let trace = r#"{"start_date": "2020-01-01 00:00:00", "node_count": 2, "channels": [11]}
datetime,src,dst,channel,mean_rssi,pdr,tx_count
2020-01-01 00:00:00,0,1,11,-70,1.0,100
2020-01-01 00:00:00,1,0,11,-70,1.0,100
2020-01-01 00:01:40,0,1,11,-70,1.0,100
2020-01-01 00:01:40,1,0,11,-99,0.4,100
"#;
    let lab = lab_on(trace, STATIC);
    let run = lab.run("");
    assert_near(run.get("traffic.pdr"), (1.0 + 0.4) / 2.0, 0.025);
    assert_same(&run, &lab.run("--workers 2"));
}

#[test]
fn the_disk_loses_and_interferes_as_coojas_does() {
    let scenario = format!(
        "{STATIC}ids.detector = 'none'\nradio = {{ model = 'disk', success_tx = 0.9, success_rx = 0.2 }}"
    );
    let pdr = Lab::at(&[(0.0, 0.0), (25.0, 0.0)], &scenario).run("").get("traffic.pdr");
    assert_near(pdr, 0.9 * (1.0 - 0.25 * 0.8), 0.03);

    // Two busy pairs, each 70 m from the other.
    let pairs = Lab::at(
        &[(0.0, 0.0), (0.0, 1.0), (70.0, 0.0), (70.0, 1.0)],
        &format!("{STATIC}ids.detector = 'none'\nradio.model = 'disk'\nfield.sink_ids = [0, 2]"),
    );
    let delay = |reach| {
        pairs.run(&format!("--set traffic.pattern=poisson --set traffic.interval=15ms --set radio.interference_range={reach}")).get("traffic.mean_delay_ms")
    };
    assert!(delay(100) > delay(60) + 0.3);
}
