//! Checks on other people's files, which are not part of the project. To run them, name their folder:
//! `MOTEWATCH_DATA=DIR cargo test --test program -- --ignored`.

use std::path::Path;

use crate::exactness::assert_same;
use crate::support::{ATTACKS, Lab, all_attacks};

/// A scenario on the layout in `file`.
pub(crate) fn lab_on(file: &str, scenario: &str) -> Lab {
    let folder =
        std::env::var_os("MOTEWATCH_DATA").expect("MOTEWATCH_DATA names the folder of public data");
    Lab::new(&format!("field.layout = '{}'\n{scenario}", Path::new(&folder).join(file).display()))
}

#[test]
#[ignore = "needs the public data"]
fn the_intel_lab_is_attacked_patrolled_and_defended_on_two_workers() {
    let scenario = format!("duration = '30m'\nradio.range = 10\n{}", all_attacks(""));
    let lab = lab_on("layouts/intel-lab-mote_locs.txt", &scenario);
    let (defended, undefended) = (lab.run("--workers 2"), lab.run("--set ids.detector=none"));
    assert_same(&defended, &lab.run(""));
    let total = |key| {
        ATTACKS
            .map(|kind| defended.get(&format!("detection.by_attack.{kind}.{key}")))
            .iter()
            .sum::<f64>()
    };
    assert_eq!(total("active"), 5.0);
    assert!(total("detected") >= 4.0);
    assert!(defended.circumstances["migrations_between_workers"].as_u64().unwrap() > 10);
    assert!(defended.get("traffic.pdr") > undefended.get("traffic.pdr"));
}
