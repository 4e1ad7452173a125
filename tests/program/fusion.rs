//! The default detector: witnesses, second looks, sealed verdicts and their cost.

use crate::support::{Lab, Row, Run, number};

fn field_with(attack: &str) -> Lab {
    Lab::new(&format!(
        "duration = '16m'
         field = {{ nodes = 90, degree = 9 }}
         mote.hardware = 'airtime'
         attack = [{{ start = '4m', {attack} }}]"
    ))
}

fn verdicts(lab: &Lab) -> Vec<Row> {
    lab.rows("out/verdicts.csv")
}

/// Attackers detected, and honest motes accused.
fn outcome(run: &Run) -> [usize; 2] {
    let attackers = run.summary["detection"]["attackers"].as_array().unwrap();
    let detected = attackers.iter().filter(|it| !it["delay_s"].is_null()).count();
    [detected, run.get("detection.honest_accused") as usize]
}

#[test]
fn evasive_attackers_are_caught_and_each_verdict_says_why() {
    for (attack, words) in [
        ("kind = 'blackhole', drop = 0.3", "readings that it had acknowledged"),
        ("kind = 'blackhole', on = '1m', off = '2m'", "readings that it had acknowledged"),
        ("kind = 'blackhole', drop_ids = 1", "readings that it had acknowledged"),
        ("kind = 'sinkhole', advantage = 1, drop = 0", "under a parent of rank"),
        ("kind = 'sybil', stolen = true, vary_power = true", "hails and answered none"),
        ("kind = 'sybil', answer = true", "no mote has registered that address"),
        ("kind = 'sybil', stolen = true, answer = true", "appeared unannounced"),
        ("kind = 'hello-flood', rate = 0.1", "claimed to be a sink"),
        ("kind = 'wormhole', drop = 0, delay = '192us'", "longer than over a radio link"),
    ] {
        let lab = field_with(attack);
        let run = lab.run("");
        assert_eq!(outcome(&run), [1, 0], "{attack}");
        assert!(verdicts(&lab).iter().any(|it| it["evidence"].contains(words)), "{attack}");
        assert!(run.get("traffic.pdr") > 0.97, "{attack}");
    }
}

#[test]
fn a_slow_flood_under_aodv_is_known_by_its_one_way_links() {
    let lab = field_with("kind = 'hello-flood', rate = 0.1");
    assert_eq!(outcome(&lab.run("--set routing.protocol=aodv --set duration=7m")), [1, 0]);
    assert!(verdicts(&lab)[0]["evidence"].contains("yet heard none of"));
}

#[test]
fn the_owner_of_a_stolen_address_keeps_its_place() {
    let run = field_with("kind = 'sybil', stolen = true").run("");
    assert_eq!((outcome(&run), run.get("detection.collateral")), ([1, 0], 0.0));
}

#[test]
fn a_verdict_expires_and_a_second_one_lasts_twice_as_long() {
    let lab = field_with("kind = 'hello-flood', rate = 0.5");
    lab.run("--set ids.term=90s");
    let times: Vec<_> = verdicts(&lab).iter().map(|it| number(it, "time_s")).collect();
    assert!((90.0..130.0).contains(&(times[1] - times[0])), "{times:?}");
    assert!((180.0..220.0).contains(&(times[2] - times[1])), "{times:?}");
}

#[test]
fn under_fixed_routes_a_stranded_relay_is_not_accused_and_a_pardon_mends_the_route() {
    let lab = Lab::line(
        5,
        "duration = '30m'
         radio.model = 'disk'
         routing.protocol = 'static'
         ids.patrol_ids = [4]
         attack = [{ kind = 'blackhole', nodes = [1], stop = '15m' }]",
    );
    let (pardoned, banned) = (lab.run("--set ids.term=5m"), lab.run(""));
    assert_eq!([outcome(&pardoned), outcome(&banned)], [[1, 0]; 2]);
    assert!(pardoned.delivery(4) > 0.6 && banned.delivery(4) < 0.4);
}

#[test]
fn a_warrant_reaches_the_end_of_a_route_too_long_to_carry_it() {
    let lab = Lab::line(
        30,
        "duration = '20m'
         radio.model = 'disk'
         traffic.interval = '30s'
         attack = [{ kind = 'blackhole', nodes = [27] }]",
    );
    let run = lab.run("");
    assert_eq!(outcome(&run), [1, 0]);
    assert_eq!(run.get("detection.by_attack.blackhole.contained"), 1.0);
}

#[test]
fn a_liar_is_found_out_unless_its_word_alone_is_taken() {
    let lab = field_with("kind = 'liar'");
    assert_eq!(outcome(&lab.run("")), [1, 0]);
    assert!(verdicts(&lab)[0]["evidence"].contains("patrols have cleared 3 motes"));
    assert!(outcome(&lab.run("--set ids.without=['agreement']"))[1] >= 5);
}

#[test]
fn each_part_can_be_switched_off() {
    for (attack, parts) in [
        ("kind = 'blackhole'", "'spot-checks'"),
        ("kind = 'sinkhole', advantage = 1, drop = 0", "'ranks'"),
        ("kind = 'wormhole', drop = 0", "'hails'"),
        ("kind = 'hello-flood', rate = 0.05, reach = 1", "'hellos','ranks','spot-checks'"),
    ] {
        let lab = field_with(attack);
        assert_eq!(outcome(&lab.run(""))[0], 1, "{attack}");
        assert_eq!(outcome(&lab.run(&format!("--set ids.without=[{parts}]")))[0], 0, "{attack}");
    }
    let lab = field_with("kind = 'blackhole'");
    let without = |parts: &str, listen: u8| {
        lab.run(&format!("--set ids.without=[{parts}] --set ids.listen={listen}"))
    };
    assert_eq!(without("'migration'", 0).get("patrol.migrations"), 0.0);
    let delay = |run: Run| run.get("detection.by_attack.blackhole.median_delay_s");
    assert!(delay(without("'baits'", 0)) > delay(without("", 0)));
    let by_tips = [without("'spot-checks'", 1), without("'spot-checks','tips'", 1)];
    assert_eq!(by_tips.map(|run| outcome(&run)[0]), [1, 0]);
}

#[test]
fn a_second_look_settles_what_a_lone_witness_must_otherwise_insist_on() {
    // Mote 2 alone sends through the blackhole, mote 1. Mote 3 hears that too; mote 4 does not.
    let lab = Lab::at(
        &[(0.0, 0.0), (40.0, 0.0), (80.0, 0.0), (25.0, 35.0), (-45.0, 0.0)],
        "duration = '20m'
         radio.model = 'disk'
         mote.hardware = 'airtime'
         attack = [{ kind = 'blackhole', nodes = [1] }]",
    );
    let delay = |patrol| {
        let run = lab.run(&format!("--set ids.patrol_ids=[{patrol}]"));
        run.get("detection.by_attack.blackhole.median_delay_s")
    };
    let near = delay(3);
    assert!(!verdicts(&lab)[0]["evidence"].contains("3 times"));
    assert!(delay(4) > near + 30.0 && verdicts(&lab)[0]["evidence"].contains("3 times"));
    lab.run("--set ids.patrol_ids=[3] --set ids.without=['second-looks']");
    assert!(verdicts(&lab)[0]["evidence"].contains("3 times"));
}

#[test]
fn in_peace_it_adds_less_than_a_fifth_to_the_energy() {
    let lab = Lab::new("field.nodes = 70\nmote.hardware = 'airtime'");
    let (guarded, bare) = (lab.run(""), lab.run("--set ids.detector=none"));
    assert!(guarded.get("energy.spent_j") < 1.2 * bare.get("energy.spent_j"));
    assert_eq!(outcome(&guarded), [0, 0]);
}

#[test]
fn slow_motes_jammed_queues_and_late_joiners_are_not_accused() {
    for trouble in [
        "mote.latency = '2s'",
        "traffic.interval = '400ms'",
        "fault = [{ kind = 'join', count = 12, at = '4m' }]",
        "routing = { protocol = 'aodv', hello_interval = '500ms' }",
    ] {
        let run = Lab::new(&format!("duration = '7m'\nfield.nodes = 50\n{trouble}")).run("");
        assert_eq!(outcome(&run), [0, 0], "{trouble}");
    }
}
