//! Workers that make promises give the bytes of workers that meet after every lookahead, in fewer
//! rounds. The fields here are large enough to have radios far from every border.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use crate::exactness::assert_same;
use crate::support::{ATTACKS, Lab, Run};

fn rounds(run: &Run) -> u64 {
    run.circumstances["workers"][0]["rounds"].as_u64().unwrap()
}

/// Returns the rounds with promises, and with fixed windows.
fn compare(lab: &Lab, workers: u32) -> (u64, u64) {
    let options = format!("--workers {workers} --no-report");
    let (promised, fixed) = (lab.run(&options), lab.run(&format!("{options} --fixed-windows")));
    assert_same(&fixed, &promised);
    (rounds(&promised), rounds(&fixed))
}

#[test]
fn promises_save_most_rounds_in_a_large_field() {
    let (promised, fixed) = compare(
        &Lab::new(
            "duration = '10s'
         field.nodes = 4000
         radio.model = 'disk'
         routing.protocol = 'static'
         ids.detector = 'none'",
        ),
        2,
    );
    assert!(promised * 5 < fixed, "{promised} and {fixed}");
}

/// Two rows of motes, so long that a region adjoins only the one before it and the one after.
fn corridor(scenario: &str) -> Lab {
    let place = |mote: u32| (f64::from(mote / 2) * 25.0, f64::from(mote % 2) * 20.0);
    Lab::at(&(0..80).map(place).collect::<Vec<_>>(), &format!("radio.model = 'disk'\n{scenario}"))
}

#[test]
fn a_region_exchanges_rounds_with_its_neighbours_only() {
    let run = corridor("duration = '1m'\nids.detector = 'none'").run("--workers 5 --no-report");
    let sent =
        |worker: usize| run.circumstances["workers"][worker]["quic_bytes_sent"].as_f64().unwrap();
    let neighbours = [0, 1, 2, 3, 4].map(|it| &run.circumstances["workers"][it]["neighbours"]);
    assert_eq!(neighbours, [1, 2, 2, 2, 1]);
    assert!(sent(0).max(sent(4)) < 0.7 * sent(2), "{}", run.circumstances);
}

prop_compose! {
    /// With one sink and no attacker there are no wires, which would make all regions neighbours.
    fn unwired_scenario()(
        seed in 0..1_000_000u32,
        protocol in select(vec!["rpl", "static", "aodv"]),
        latency in select(vec!["0s", "100us", "1ms"]),
        sleep in select(vec!["", "", "mac.wake_interval = '125ms'"]),
        ids in select(vec!["detector = 'none'", "monitors = 'all'"]),
        payload in 4..60u32,
        (fault, length_ms) in (select(vec!["fade", "reboot"]), 100..3_000u32),
    ) -> String {
        format!(
            "seed = {seed}
             duration = '8s'
             mote.latency = '{latency}'
             routing.protocol = '{protocol}'
             traffic = {{ pattern = 'poisson', interval = '8s', start = '1s', payload = {payload} }}
             ids.{ids}
             {sleep}
             [[fault]]
             kind = '{fault}'
             count = 20
             at = '3s'
             duration = '{length_ms}ms'"
        )
    }
}

prop_compose! {
    fn wide_scenario()(
        seed in 0..1_000_000u32,
        (nodes, sinks) in (60..160u32, 1..5u32),
        (model, shadowing) in select(vec![("disk", ""), ("log-distance", "shadowing = 1, exponent = 4,")]),
        protocol in select(vec!["rpl", "static", "aodv"]),
        latency in select(vec!["0s", "100us", "1ms", "5ms"]),
        sleep in select(vec!["", "", "mac.wake_interval = '125ms'"]),
        speed in select(vec!["", "", "", ", speed = 3"]),
        ids in select(vec!["detector = 'none'", "monitors = 'patrols'", "monitors = 'all'"]),
        payload in 4..60u32,
        attacks in subsequence(ATTACKS.to_vec(), 0..=2),
    ) -> String {
        let attack = |kind| format!("[[attack]]\nkind = '{kind}'\nstart = '5s'\nplacement = 'random'\n");
        format!(
            "seed = {seed}
             duration = '12s'
             field = {{ nodes = {nodes}, sinks = {sinks}, degree = 6 {speed} }}
             radio = {{ {shadowing} model = '{model}' }}
             mote.latency = '{latency}'
             routing.protocol = '{protocol}'
             traffic = {{ pattern = 'poisson', interval = '8s', start = '2s', payload = {payload} }}
             ids.{ids}
             {sleep}
             {}",
            attacks.into_iter().map(attack).collect::<String>()
        )
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 8,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn promises_change_no_result(scenario in wide_scenario(), workers in 2..=3u32) {
        let (promised, fixed) = compare(&Lab::new(&scenario), workers);
        prop_assert!(promised <= fixed);
    }

    #[test]
    fn promises_between_neighbours_change_no_result(scenario in unwired_scenario(), workers in 3..=5u32) {
        compare(&corridor(&scenario), workers);
    }
}
