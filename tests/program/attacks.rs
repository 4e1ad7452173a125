//! What each attack does when nothing stops it.

use crate::support::{ATTACKS, Lab, QUIET, all_attacks, assert_near};

const FIELD: &str = "duration = '20m'\nfield.nodes = 80\nids.detector = 'none'\n";

#[test]
fn every_kind_acts_with_nothing_but_its_name() {
    for (kind, protocol) in ATTACKS.into_iter().flat_map(|kind| [(kind, "rpl"), (kind, "aodv")]) {
        let run = Lab::new(&format!(
            "{FIELD}routing.protocol = '{protocol}'\n[[attack]]\nkind = '{kind}'"
        ))
        .run("");
        let score = |key| run.get(&format!("detection.by_attack.{kind}.{key}"));
        assert_eq!(
            [score("attackers"), score("active"), score("detected")],
            [1.0, 1.0, 0.0],
            "{kind}"
        );
        assert!(score("readings_captured") > 0.0, "{kind}");
        assert!(run.summary["detection"]["attackers"][0]["first_act_s"].as_f64().unwrap() >= 600.0);
        assert!(run.reply.stdout.contains(kind));
    }
}

#[test]
fn five_kinds_at_once_each_have_their_own_label_and_damage() {
    let run = Lab::new(&format!("{FIELD}{}", all_attacks(""))).run("");
    let mut labels: Vec<_> =
        run.nodes.iter().map(|node| node["attack"].as_str()).filter(|it| !it.is_empty()).collect();
    labels.sort_unstable();
    // The motes beside a hidden tunnel stay honest.
    assert_eq!(labels, ["blackhole", "hello-flood", "sinkhole", "sybil"]);
    assert_eq!(run.get("detection.honest"), 75.0);
    let destroyed =
        ATTACKS.map(|kind| run.get(&format!("detection.by_attack.{kind}.readings_destroyed")));
    assert_eq!(destroyed.iter().sum::<f64>(), run.get("traffic.lost.attack"));
}

#[test]
fn a_blackhole_cuts_off_the_mote_behind_it_from_its_start_to_its_stop() {
    let lab = Lab::line(
        3,
        &format!(
            "{QUIET}duration = '21m'\n[[attack]]\nkind = 'blackhole'\nnodes = [1]\nstart = '11m'"
        ),
    );
    for (options, delivered) in [("", 60.0), ("--set attack.0.stop=16m", 90.0)] {
        let run = lab.run(options);
        assert_eq!(
            (run.get("traffic.generated"), run.get("traffic.delivered")),
            (120.0, delivered)
        );
        assert_eq!(run.get("traffic.lost.attack"), 120.0 - delivered);
    }
}

#[test]
fn a_tunnel_shortens_a_line_and_can_drop_what_it_carries() {
    let lab = Lab::line(10, QUIET);
    let tunnel = "--set attack.0.kind=wormhole --set attack.0.nodes=[1,8] --set attack.0.start=0s";
    let free = lab.run("");
    let forwarding = lab.run(&format!("{tunnel} --set attack.0.drop=0"));
    let dropping = lab.run(&format!("{tunnel} --set attack.0.drop=1"));
    assert_near(free.get("traffic.mean_hops"), 5.0, 0.01);
    assert!(forwarding.get("traffic.mean_hops") < 3.0 && forwarding.get("traffic.pdr") > 0.99);
    assert!(dropping.delivery(9) < 0.01 && dropping.delivery(1) > 0.99);
}

#[test]
fn a_sinkhole_attracts_more_than_a_blackhole_in_its_place() {
    let lab = Lab::new(&format!("{FIELD}[[attack]]\nkind = 'sinkhole'\ndrop = 1"));
    let sinkhole = lab.run("");
    let place = sinkhole.summary["detection"]["attackers"][0]["nodes"][0].as_str().unwrap();
    let blackhole =
        lab.run(&format!("--set attack.0.kind=blackhole --set attack.0.nodes=[{place}]"));
    assert!(sinkhole.get("traffic.lost.attack") > 1.5 * blackhole.get("traffic.lost.attack"));
}

#[test]
fn a_hello_flood_costs_motes_beyond_its_normal_range() {
    let lab =
        Lab::line(9, &format!("{QUIET}mote.hardware = 'airtime'\nrouting.protocol = 'static'"));
    let free = lab.run("");
    let flooded = lab.run("--set attack.0.kind=hello-flood --set attack.0.nodes=[4]");
    let extra = |id| flooded.node(id, "spent_j") - free.node(id, "spent_j");
    // 6,000 hellos of 27 bytes on air reach the mote 120 m away, but not the one at 160 m.
    assert_near(extra(7), 6000.0 * 27.0 * 32e-6 * 0.024, 0.01);
    assert_near(extra(8), 0.0, 0.002);
}

#[test]
fn an_attacker_that_never_starts_changes_nothing_on_the_air() {
    let lab = Lab::new("duration = '5m'\nfield.nodes = 40");
    let dormant = lab.run("--set attack.0.kind=sybil --set attack.1.kind=blackhole");
    assert_eq!(lab.run("").summary["digest"], dormant.summary["digest"]);
    assert!(dormant.reply.stderr.contains("warning"));
}

#[test]
fn a_greyhole_and_an_on_off_attacker_each_drop_their_share() {
    let lab = Lab::line(
        3,
        &format!(
            "{QUIET}traffic.interval = '1s'\nattack = [{{ kind = 'blackhole', nodes = [1], start = '0s' }}]"
        ),
    );
    assert_near(lab.run("--set attack.0.drop=0.3").delivery(2), 0.7, 0.03);
    assert_near(lab.run("--set attack.0.on=1m --set attack.0.off=3m").delivery(2), 0.75, 0.02);
}

#[test]
fn a_lie_of_one_hop_attracts_less_than_a_bold_one() {
    let lab = Lab::new(&format!(
        "{FIELD}radio.model = 'disk'\nattack = [{{ kind = 'sinkhole', placement = 'random' }}]"
    ));
    let score = |options, key| lab.run(options).get(&format!("detection.by_attack.sinkhole.{key}"));
    assert!(score("--set attack.0.advantage=1", "hostile_acts") > 10.0);
    assert!(
        score("--set attack.0.advantage=1", "readings_captured") < score("", "readings_captured")
    );
}

#[test]
fn insiders_route_through_their_tunnel() {
    let lab = Lab::line(
        10,
        &format!(
            "{QUIET}attack = [{{ kind = 'wormhole', mode = 'insider', nodes = [1, 8], start = '0s' }}]"
        ),
    );
    for protocol in ["rpl", "aodv"] {
        let run = |drop| {
            lab.run(&format!("--set routing.protocol={protocol} --set attack.0.drop={drop}"))
        };
        let (forwarding, dropping) = (run(0), run(1));
        assert!(
            forwarding.get("traffic.mean_hops") < 3.6 && forwarding.get("traffic.pdr") > 0.99,
            "{protocol}"
        );
        assert!(dropping.delivery(9) < 0.01 && dropping.delivery(2) > 0.99, "{protocol}");
        assert_eq!([&dropping.nodes[1]["attack"], &dropping.nodes[8]["attack"]], ["wormhole"; 2]);
        assert_eq!(dropping.get("detection.by_attack.wormhole.attackers"), 1.0);
    }
}

#[test]
fn under_aodv_a_blackhole_off_the_route_forges_its_way_onto_it() {
    // Mote 3 hears only the source, mote 2.
    let lab = Lab::line(
        4,
        &format!(
            "{QUIET}routing.protocol = 'aodv'\nattack = [{{ kind = 'blackhole', nodes = [3] }}]"
        ),
    );
    assert!(lab.run("--set attack.0.start=0s").delivery(2) < 0.05);
    assert!(lab.run("--set attack.0.count=0").delivery(2) > 0.99);
}

#[test]
fn a_sybil_can_vary_its_power_and_steal_addresses() {
    let lab = Lab::new("duration = '20m'\nfield.nodes = 80\nattack = [{ kind = 'sybil' }]");
    let (plain, varying) = (lab.run(""), lab.run("--set attack.0.vary_power=true"));
    let stolen = lab.run("--set attack.0.stolen=true");
    assert_ne!(plain.summary["digest"], varying.summary["digest"]);
    assert_eq!(
        [plain.get("detection.by_attack.sybil.detected"), plain.get("detection.collateral")],
        [1.0, 0.0]
    );
    assert_eq!(stolen.get("detection.by_attack.sybil.active"), 1.0);
}

#[test]
fn attackers_can_be_placed_by_position_and_by_role() {
    let by_position =
        Lab::line(6, "duration = '2m'\nattack = [{ kind = 'sybil', near = [[118, 9], [0, 0]] }]")
            .run("");
    let attacks: Vec<_> = by_position.nodes.iter().map(|node| node["attack"].as_str()).collect();
    assert_eq!(attacks, ["", "sybil", "", "sybil", "", ""]);
    for role in ["patrol", "head"] {
        let run = Lab::new(&format!("duration = '4m'\nfield.nodes = 60\nattack = [{{ kind = 'blackhole', count = 3, placement = '{role}' }}]")).run("");
        let attackers = run.nodes.iter().filter(|node| !node["attack"].is_empty());
        assert_eq!(attackers.map(|node| node["role"].as_str()).collect::<Vec<_>>(), [role; 3]);
    }
}

#[test]
fn an_on_off_attacker_keeps_to_its_rate() {
    let lab = Lab::line(
        3,
        &format!(
            "{QUIET}attack = [{{ kind = 'hello-flood', rate = 0.01, on = '1s', off = '1s' }}]"
        ),
    );
    assert_near(lab.run("").get("detection.by_attack.hello-flood.hostile_acts"), 30.0, 5.0);
}

#[test]
fn several_tunnels_do_not_pass_frames_round() {
    let lab = Lab::new(
        "duration = '12m'\nfield.nodes = 50\ntraffic.stop = '8m'\nids.detector = 'none'\nattack = [{ kind = 'wormhole', count = 3, start = '5m', drop = 0, delay = '300ms' }]",
    );
    let run = lab.run("--seed 2");
    assert!(
        run.get("detection.by_attack.wormhole.hostile_acts") < 4.0 * run.get("traffic.generated")
    );
    assert!(run.get("traffic.in_flight") == 0.0 && run.get("traffic.lost.false_ack") < 5.0);
}
