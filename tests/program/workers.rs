//! The processes of a run.

use std::collections::BTreeSet;

use crate::support::Lab;

#[test]
fn each_region_has_a_process_of_its_own() {
    let run = Lab::line(9, "duration = '2m'").run("--workers 3");
    let workers = run.circumstances["workers"].as_array().unwrap();
    assert_eq!(workers.iter().map(|it| it["pid"].as_u64()).collect::<BTreeSet<_>>().len(), 3);
    assert!(workers.iter().all(|it| it["radios"] == 3 && it["quic_bytes_sent"].as_u64() > Some(0)));
}
