//! Static routing and RPL.

use crate::support::{Lab, QUIET, assert_near};

#[test]
fn both_protocols_take_a_line_hop_by_hop() {
    let lab = Lab::line(6, &format!("{QUIET}duration = '10m'\ntraffic.stop = '9m'"));
    for protocol in ["static", "rpl"] {
        let run = lab.run(&format!("--set routing.protocol={protocol}"));
        assert_eq!(
            (run.get("traffic.pdr"), run.get("traffic.mean_hops")),
            (1.0, 3.0),
            "{protocol}"
        );
    }
}

#[test]
fn static_routing_gives_a_tie_to_the_lower_id() {
    let diamond = [(0.0, 0.0), (35.0, 20.0), (35.0, -20.0), (70.0, 0.0)];
    let run = Lab::at(&diamond, &format!("{QUIET}routing.protocol = 'static'")).run("");
    assert!(run.node(1, "acks") >= 359.0 && run.node(2, "acks") == 0.0);
}

#[test]
fn rpl_delivers_99_percent_on_the_default_field() {
    let lab = Lab::new("duration = '10m'\nids.detector = 'none'");
    for seed in 1..=3 {
        let pdr = lab.run(&format!("--seed {seed}")).get("traffic.pdr");
        assert!(pdr >= 0.99, "seed {seed}: {pdr}");
    }
}

#[test]
fn with_a_sink_at_each_end_motes_use_the_nearer() {
    let lab = Lab::line(8, &format!("{QUIET}duration = '10m'\nfield.sink_ids = [0, 7]"));
    assert_near(lab.run("").get("traffic.mean_hops"), 2.0, 0.01);
}

#[test]
fn rpl_repairs_the_route_round_a_dead_relay() {
    // Mote 2 is two hops out through mote 1, or three through 4 and 3. Motes 5 to 7 are behind it,
    // and mote 1, which also serves 8 to 11, is the first to die.
    let mut points = vec![(0.0, 0.0), (45.0, 0.0), (80.0, 30.0), (0.0, 48.0), (40.0, 58.0)];
    points.extend(
        [(120.0, 40.0)].into_iter().chain((0..6).map(|index| (70.0 + f64::from(index), -35.0))),
    );
    let lab = Lab::at(
        &points,
        &format!("{QUIET}duration = '40m'\nmote = {{ hardware = 'airtime', battery = 0.15 }}"),
    );
    let run = lab.run("");
    assert!(run.node(1, "died_s") < 1500.0);
    assert!(run.delivery(5) > 0.97, "{}", run.delivery(5));
}

#[test]
fn a_global_repair_rebuilds_the_graph_without_losing_readings() {
    let lab = Lab::line(6, &format!("{QUIET}traffic.stop = '59m'"));
    let (steady, repaired) = (lab.run(""), lab.run("--set routing.global_repair=20s"));
    assert!(repaired.get("radio.data_frames") > steady.get("radio.data_frames") + 180.0 * 6.0);
    assert!(repaired.get("traffic.pdr") > 0.995);
}

#[test]
fn aodv_finds_a_line_hop_by_hop_and_the_nearer_of_two_sinks() {
    let lab = Lab::line(8, &format!("{QUIET}routing.protocol = 'aodv'\ntraffic.stop = '59m'"));
    let (one, two) = (lab.run(""), lab.run("--set field.sink_ids=[0,7]"));
    assert_eq!((one.get("traffic.pdr"), one.get("traffic.mean_hops")), (1.0, 4.0));
    assert!(two.get("traffic.pdr") == 1.0 && two.get("traffic.mean_hops") < 2.5);
}

#[test]
fn aodv_delivers_97_percent_on_the_genetic_fuzzy_field() {
    let lab = Lab::new("");
    for seed in 1..=3 {
        let run = lab.run_named("genetic-fuzzy", &format!("--seed {seed} --set attack=[]"));
        assert_eq!(run.get("traffic.generated"), 10.0 * 19.0 * 60.0);
        assert!(run.get("traffic.pdr") >= 0.97, "seed {seed}");
    }
}

#[test]
fn aodv_gives_up_on_a_destination_that_it_cannot_reach() {
    let run = Lab::at(
        &[(0.0, 0.0), (30.0, 0.0), (500.0, 0.0)],
        &format!("{QUIET}routing.protocol = 'aodv'\ntraffic.stop = '59m'"),
    )
    .run("");
    assert_eq!(run.get("traffic.lost.no_route"), run.node(2, "generated"));
}
