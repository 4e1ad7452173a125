use std::collections::BTreeSet;

use motewatch_base::RadioId;
use motewatch_radio::Energy;
use proptest::prelude::*;

use crate::{LAID_OUT, accepted, depth, distance, load_with, seeded};

#[test]
fn an_empty_scenario_is_300_motes_round_a_sink_with_mains_power() {
    let scenario = accepted("", &[]);
    let (motes, bounds) = (&scenario.plan.motes, scenario.survey.bounds.unwrap());
    assert_eq!((motes.len(), scenario.survey.sinks, scenario.warnings.len()), (300, 1, 0));
    assert!(motes[0].is_sink && (motes[0].position.x - bounds.x[1] / 2.0).abs() < 5.0);
    assert_eq!([motes[0].battery, motes[1].battery], [Energy::MAINS, Energy::from_joules(18720.0)]);
    assert!(motes.iter().all(|mote| mote.parent.is_none()));
    assert!(motes.iter().all(|at| format!("{:.2}", at.position.x).parse() == Ok(at.position.x)));
}

#[test]
fn the_mean_degree_is_as_asked_even_where_the_border_matters() {
    for (nodes, degree, range) in [(30, 12, 50.0), (300, 12, 0.01), (100, 98, 50.0), (13, 12, 9.0)]
    {
        let scenario =
            format!("radio.range = {range}\n[field]\nnodes = {nodes}\ndegree = {degree}");
        let links = |seed| accepted(&scenario, &[&format!("seed={seed}")]).survey.links;
        let mean = (2 * (0..40).map(links).sum::<usize>()) as f64 / f64::from(40 * nodes);
        assert!((mean / f64::from(degree) - 1.0).abs() < 0.05, "{mean} in {scenario}");
    }
}

#[test]
fn sinks_are_spread_evenly() {
    let plan = accepted("[field]\nnodes = 900\nsize = [400, 400]", &[]).plan;
    let sinks = plan.motes.iter().filter(|mote| mote.is_sink);
    let places: Vec<_> = sinks.map(|sink| [sink.position.x, sink.position.y]).collect();
    assert_eq!(places, [[100.0, 100.0], [300.0, 100.0], [100.0, 300.0], [300.0, 300.0]]);
}

#[test]
fn static_routes_take_the_lowest_id_on_ties() {
    let diamond = b"1 0 0\n10 30 30\n9 30 -30\n4 60 0\n5 500 0\n";
    let plan = load_with(LAID_OUT, diamond, &["routing.protocol=static"]).unwrap().plan;
    let parent = |parent: Option<RadioId>| parent.map(|at| plan.motes[at.index()].id.as_str());
    let parents: Vec<_> = plan.motes.iter().map(|mote| parent(mote.parent)).collect();
    assert_eq!(parents, [None, Some("9"), None, Some("1"), Some("1")]);
}

#[test]
fn forged_addresses_are_distinct_from_the_motes() {
    let plan = accepted("[[attack]]\nkind = 'sybil'\ncount = 5\nidentities = 3", &[]).plan;
    let forged = plan.attackers.iter().flat_map(|attacker| attacker.false_addresses.clone());
    let all: BTreeSet<_> = plan.motes.iter().map(|mote| mote.address).chain(forged).collect();
    assert_eq!(all.len(), 315);
}

#[test]
fn the_survey_has_the_keys_of_check_json() {
    let json = serde_json::to_string(&accepted(LAID_OUT, &[]).survey).unwrap();
    let counts = r#""nodes":10,"sinks":1,"links":9,"reachable":10"#;
    assert_eq!(json, format!(r#"{{{counts},"bounds":{{"x":[0.0,360.0],"y":[0.0,0.0]}}}}"#));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn generated_fields_are_connected_and_agree_with_a_count_of_all_pairs(
        seed: u32, nodes in 6..150usize, degree in 2..14, sinks in 1..5usize,
    ) {
        let field = format!("[field]\nnodes = {nodes}\ndegree = {degree}\nsinks = {sinks}");
        let scenario = accepted(&field, &[&format!("seed={seed}"), "routing.protocol=static"]);
        let plan = &scenario.plan;
        let near = |mote| {
            (0..nodes).filter(move |&to| to != mote && distance(plan, mote, to) <= 50.0 + 1e-9)
        };
        prop_assert_eq!(2 * scenario.survey.links, (0..nodes).flat_map(near).count());
        for mote in sinks..nodes {
            let best = near(mote).min_by_key(|&other| depth(plan, other));
            prop_assert!(best.is_some());
            prop_assert_eq!(plan.motes[mote].parent.map(RadioId::index), best);
        }
    }
}
