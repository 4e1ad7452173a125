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
fn compare(scenario: &str, workers: u32) -> (u64, u64) {
    let lab = Lab::new(scenario);
    let options = format!("--workers {workers} --no-report");
    let (promised, fixed) = (lab.run(&options), lab.run(&format!("{options} --fixed-windows")));
    assert_same(&fixed, &promised);
    (rounds(&promised), rounds(&fixed))
}

#[test]
fn promises_save_most_rounds_in_a_large_field() {
    let (promised, fixed) = compare(
        "duration = '10s'
         field.nodes = 4000
         radio.model = 'disk'
         routing.protocol = 'static'
         ids.detector = 'none'",
        2,
    );
    assert!(promised * 3 < fixed, "{promised} and {fixed}");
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
        let (promised, fixed) = compare(&scenario, workers);
        prop_assert!(promised <= fixed);
    }
}
