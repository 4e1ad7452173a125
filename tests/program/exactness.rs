//! A scenario and a seed give the same bytes on any number of workers.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use crate::support::{ATTACKS, Lab, Run, all_attacks};

/// Names the first line that differs.
#[track_caller]
pub(crate) fn assert_same(one: &Run, other: &Run) {
    for (one, other) in one.exact.iter().zip(&other.exact) {
        one.lines().zip(other.lines()).for_each(|(one, other)| assert_eq!(one, other));
        assert_eq!(one.len(), other.len());
    }
}

#[test]
fn attacks_agents_and_deaths_cross_borders_without_a_trace() {
    let lab = Lab::new(&format!(
        "duration = '5m'
         field = {{ nodes = 60, degree = 10, sinks = 2 }}
         traffic.interval = '20s'
         mote = {{ hardware = 'airtime', battery = 0.08 }}
         ids = {{ listen = 0.5, window = '4s' }}
         {}",
        all_attacks("start = '150s'")
    ));
    let alone = lab.run("--workers 1");
    assert!(alone.get("energy.alive") < 60.0 && alone.get("traffic.lost.attack") > 0.0);
    for kind in ATTACKS {
        assert!(alone.get(&format!("detection.by_attack.{kind}.hostile_acts")) > 0.0, "{kind}");
    }
    for workers in 2..=4 {
        let split = lab.run(&format!("--workers {workers}"));
        assert_same(&alone, &split);
        assert!(split.circumstances["migrations_between_workers"].as_u64().unwrap() > 0);
    }
}

#[test]
fn a_tunnel_between_regions_that_no_radio_joins_is_exact() {
    let lab = Lab::at(
        &[(0.0, 0.0), (30.0, 0.0), (5000.0, 0.0), (5030.0, 0.0)],
        "duration = '10m'
         ids.isolate = false
         [[attack]]
         kind = 'wormhole'
         nodes = [1, 2]
         start = '0s'
         delay = '192us'",
    );
    let alone = lab.run("--set radio.model=disk");
    assert!(alone.delivery(3) > 0.3);
    assert_same(&alone, &lab.run("--set radio.model=disk --workers 2"));
}

#[test]
fn more_workers_than_motes_is_exact() {
    let lab = Lab::line(3, "duration = '3m'");
    assert_same(&lab.run(""), &lab.run("--workers 5"));
}

#[test]
fn another_seed_is_another_run() {
    let lab = Lab::line(3, "duration = '3m'");
    assert_ne!(lab.run("--seed 1").summary["digest"], lab.run("--seed 2").summary["digest"]);
}

#[test]
fn the_results_folder_reruns_the_same_run() {
    let lab = Lab::line(6, "duration = '5m'\n[[attack]]\nkind = 'blackhole'\nstart = '2m'");
    let first = lab.run("--seed 7 --set traffic.pattern=poisson");
    let elsewhere = Lab::new("");
    std::fs::rename(lab.path("out"), elsewhere.path("kept")).unwrap();
    drop(lab);
    assert_same(&first, &elsewhere.run_named("kept/scenario.toml", ""));
}

prop_compose! {
    fn small_scenario()(
        seed in 0..1_000_000u32,
        nodes in 8..24u32,
        sinks in 1..3u32,
        model in select(vec!["disk", "log-distance"]),
        protocol in select(vec!["rpl", "static"]),
        pattern in select(vec!["periodic", "poisson"]),
        (hardware, battery) in select(vec![("telosb", 11.0), ("nrf52840", 100.0), ("airtime", 0.03)]),
        latency in select(vec!["0s", "1ms", "30ms"]),
        (queue, retries) in (1..8u32, 0..4u32),
        monitors in select(vec!["patrols", "all"]),
        attacks in subsequence(ATTACKS.to_vec(), 0..=4),
        start in 0..120u32,
    ) -> (String, f64) {
        let attacks = attacks.iter().map(|kind| format!("[[attack]]\nkind = '{kind}'\nstart = '{start}s'\n"));
        let scenario = format!(
            "seed = {seed}
             duration = '3m'
             field = {{ nodes = {nodes}, sinks = {sinks}, degree = 5 }}
             radio.model = '{model}'
             mac = {{ queue = {queue}, retries = {retries} }}
             mote = {{ hardware = '{hardware}', battery = {battery:?}, latency = '{latency}' }}
             routing.protocol = '{protocol}'
             traffic = {{ pattern = '{pattern}', interval = '5s', stop = '150s' }}
             ids = {{ monitors = '{monitors}', window = '3s' }}
             {}",
            attacks.collect::<String>()
        );
        (scenario, battery)
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 16,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_scenarios_are_exact_and_conserve_readings_and_energy(
        (scenario, battery) in small_scenario(),
        workers in 2..=4,
    ) {
        let lab = Lab::new(&scenario);
        let alone = lab.run("");
        assert_same(&alone, &lab.run(&format!("--workers {workers}")));
        // Readings stopped well before the end, so one still in flight has been mislaid.
        prop_assert_eq!(alone.get("traffic.in_flight"), 0.0);
        for (id, node) in alone.nodes.iter().enumerate().filter(|(_, node)| node["role"] != "sink") {
            let left = battery - alone.node(id, "spent_j");
            prop_assert!(left > -1e-12);
            prop_assert_eq!(left < 1e-12, !node["died_s"].is_empty());
        }
    }
}
