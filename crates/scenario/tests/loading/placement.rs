use std::collections::BTreeSet;

use motewatch_scenario::Plan;
use proptest::prelude::*;

use crate::{LAID_OUT, accepted, depth, distance, load_with, seeded};

fn chosen(plan: &Plan) -> Vec<usize> {
    plan.attackers.iter().flat_map(|attacker| &attacker.motes).map(|mote| mote.index()).collect()
}

fn on_static_routes(scenario: &str, seed: u32) -> Plan {
    accepted(scenario, &[&format!("seed={seed}"), "routing.protocol=static"]).plan
}

#[test]
fn relays_have_children_and_random_motes_need_not() {
    let all_have_children = |placement| {
        let block =
            format!("[[attack]]\nkind = 'blackhole'\ncount = 40\nplacement = '{placement}'");
        let plan = on_static_routes(&block, 1);
        let parents: BTreeSet<_> = plan.motes.iter().filter_map(|mote| mote.parent).collect();
        plan.attackers.iter().all(|attacker| parents.contains(&attacker.motes[0]))
    };
    assert!(all_have_children("relay") && !all_have_children("random"));
}

#[test]
fn under_rpl_the_relay_is_the_mote_that_traffic_cannot_avoid() {
    // 1 and 2 share the traffic of 3, through which alone 4, 5 and 6 reach the sink.
    let layout = b"0 0 0\n1 40 10\n2 40 -10\n3 80 0\n4 120 0\n5 120 10\n6 120 -10\n";
    let scenario = format!("{LAID_OUT}[[attack]]\nkind = 'blackhole'");
    for seed in 0..10 {
        let plan = load_with(&scenario, layout, &[&format!("seed={seed}")]).unwrap().plan;
        assert_eq!(chosen(&plan), [3]);
    }
}

#[test]
fn busy_relays_go_first_and_a_sinkhole_keeps_away_from_the_sink_while_it_can() {
    let scenario = format!("{LAID_OUT}[[attack]]\nkind = 'sinkhole'\ncount = 9");
    let mut motes = chosen(&accepted(&scenario, &[]).plan);
    motes[..4].sort_unstable();
    motes[4..6].sort_unstable();
    motes[7..].sort_unstable();
    assert_eq!(motes, [3, 4, 5, 6, 7, 8, 9, 1, 2]);
}

#[test]
fn a_tunnel_is_a_short_cut_from_the_depths_to_a_sink() {
    for seed in 0..10 {
        let plan = on_static_routes("[[attack]]\nkind = 'wormhole'\ncount = 2", seed);
        for ends in chosen(&plan).chunks(2) {
            assert_eq!(depth(&plan, ends[0]), 1);
            assert!(depth(&plan, ends[1]) >= 5 && distance(&plan, ends[0], ends[1]) >= 200.0);
        }
        let random = "[[attack]]\nkind = 'wormhole'\ncount = 30\nplacement = 'random'";
        let plan = on_static_routes(random, seed);
        assert!(chosen(&plan).chunks(2).all(|ends| distance(&plan, ends[0], ends[1]) >= 150.0));
    }
}

#[test]
fn named_hidden_ends_may_stand_beside_sinks_and_attackers() {
    let tunnels = "[[attack]]\nkind = 'wormhole'\nnodes = [0, 8, '2', 8]";
    let scenario = format!("{LAID_OUT}{tunnels}\n[[attack]]\nkind = 'sybil'\nnodes = [8]");
    let plan = accepted(&scenario, &[]).plan;
    assert_eq!((plan.attackers.len(), chosen(&plan)), (3, vec![0, 8, 2, 8, 8]));
}

#[test]
fn a_later_block_and_the_ids_leave_attackers_where_they_are() {
    let scenario = "[[attack]]\nkind = 'blackhole'\ncount = 5\nplacement = 'random'";
    let alone = chosen(&accepted(scenario, &[]).plan);
    let patrol = format!("ids.patrol_ids=[{}]", alone[0]);
    for change in ["attack.1.kind=wormhole", "ids.detector=none", &patrol] {
        assert_eq!(chosen(&accepted(scenario, &[change]).plan)[..5], alone);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_field_can_be_filled_with_no_sink_taken_and_no_mote_twice(
        seed: u32,
        blocks in prop::collection::vec((
            prop::sample::select(vec!["blackhole", "sinkhole", "wormhole"]),
            prop::sample::select(vec!["relay", "random"]),
            0..6usize,
        ), 1..4),
        protocol in prop::sample::select(vec!["rpl", "static"]),
    ) {
        let mut scenario = format!("seed = {seed}\nrouting.protocol = '{protocol}'\n");
        let mut nodes = 2;
        for (kind, placement, count) in blocks {
            scenario += &format!("[[attack]]\nkind = '{kind}'\nplacement = '{placement}'\n");
            scenario += &format!("count = {count}\n");
            nodes += if kind == "wormhole" { 2 * count } else { count };
        }
        scenario += &format!("[[attack]]\nkind = 'sybil'\nnodes = [1]\n[field]\nnodes = {nodes}");
        let mut motes = chosen(&accepted(&scenario, &["field.degree=5"]).plan);
        motes.sort_unstable();
        prop_assert_eq!(motes, (1..nodes).collect::<Vec<_>>());
    }
}
