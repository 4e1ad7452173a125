//! Other people's layouts give the figures that were counted in them by other means. The module
//! `public_data` says how to run these checks.

use serde_json::Value;

use crate::public_data::lab_on;
use crate::support::assert_near;

#[track_caller]
fn survey(file: &str) -> Value {
    let reply = lab_on(file, "").call("check scenario.toml --json");
    assert_eq!(reply.status, Some(0), "{}", reply.stderr);
    serde_json::from_str(&reply.stdout).unwrap()
}

#[test]
#[ignore = "needs the public data"]
fn positions_have_their_counts_and_bounds() {
    for (file, nodes, links, bounds) in [
        ("layouts/intel-lab-mote_locs.txt", 54, None, [0.5, 40.5, 1.0, 31.0]),
        ("layouts/iotlab-grenoble.csv", 250, None, [1.91, 17.08, 27.37, 42.95]),
        ("layouts/iotlab-strasbourg.csv", 240, None, [0.93, 7.93, 0.98, 9.98]),
        ("layouts/iotlab-lille.json", 232, None, [0.1, 16.1, 0.1, 15.9]),
        ("cooja/2009-rime_collect_sky.csc", 20, Some(72), [1.34, 96.11, 4.80, 94.34]),
        ("cooja/2010-collect-tree-sparse-lossy.csc", 25, Some(62), [89.08, 370.40, -88.93, 106.19]),
        ("cooja/2018-netdb.csc", 11, Some(15), [-13.17, 80.95, 27.42, 95.14]),
        ("cooja/ng-rpl-udp-cooja.csc", 16, Some(38), [41.01, 158.73, 4.90, 133.76]),
        ("cooja/2025-Wormhole-v4.csc", 10, Some(21), [8.36, 129.63, 55.27, 125.86]),
        ("ns2-movement/scen-670x670-50-600-20-0", 50, None, [9.67, 664.15, 4.23, 659.92]),
        ("ns2-movement/scen-3-test", 3, None, [83.36, 591.26, 199.37, 345.36]),
        ("ns2-movement/puma-scenario-ex", 25, None, [0.0, 1000.0, 0.0, 1000.0]),
        ("ns2-movement/scenario1.ns_movements", 50, None, [66.18, 961.13, 83.70, 951.10]),
        ("ns2-movement/default.ns_movements", 2, None, [150.0, 195.42, 93.99, 150.0]),
    ] {
        let survey = survey(file);
        assert_eq!(survey["nodes"], nodes, "{file}");
        assert!(links.is_none_or(|links| survey["links"] == links), "{file}: {survey}");
        for (end, wanted) in ["x/0", "x/1", "y/0", "y/1"].into_iter().zip(bounds) {
            let found = survey.pointer(&format!("/bounds/{end}")).and_then(Value::as_f64);
            assert_near(found.unwrap(), wanted, 0.0051);
        }
    }
}

#[test]
#[ignore = "needs the public data"]
fn traces_have_their_motes_and_links_and_are_connected_from_the_start() {
    for (file, nodes, links) in [("grenoble", 50, 243), ("evalab_1", 34, 181), ("peach_1", 16, 94)]
    {
        let survey = survey(&format!("links/{file}.k7.gz"));
        let counts = ["nodes", "reachable", "links"].map(|key| survey[key].as_u64().unwrap());
        assert_eq!((counts, &survey["bounds"]), ([nodes, nodes, links], &Value::Null), "{file}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_trace_whose_ratios_were_divided_by_100_is_refused() {
    let reply = lab_on("links/grenoble_8.k7.gz", "").call("check scenario.toml --json");
    assert_eq!(reply.status, Some(2));
    assert!(
        reply.stderr.contains("never above 0.0102, as if it had been divided by 100"),
        "{}",
        reply.stderr
    );
}
