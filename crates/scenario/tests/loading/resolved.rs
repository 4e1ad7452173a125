use std::fs;

use crate::{LAID_OUT, accepted, load_file};

#[test]
fn the_output_folder_alone_gives_the_same_plan_and_files() {
    let attacks = "[[attack]]\nkind = 'sybil'\non = '1.5s'\noff = '2m'\nstop = '50m'\n\
        [[attack]]\nkind = 'wormhole'\nnodes = [2, '9']\n[[attack]]\nkind = 'sinkhole'\ncount = 2";
    for (scenario, overrides) in [
        ("", &[][..]),
        (attacks, &["seed=18446744073709551615", "field.size=[300,200.5]", "traffic.stop=0s"]),
        (&format!("{LAID_OUT}{attacks}"), &["ids.patrol_ids=[3,4]", "routing.protocol=static"]),
    ] {
        let first = accepted(scenario, overrides);
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in &first.files {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        let again = load_file(&folder.path().join("scenario.toml"), &[]).unwrap();
        assert_eq!(format!("{:?}", again.plan), format!("{:?}", first.plan));
        assert_eq!(again.files, first.files);
    }
}

#[test]
fn the_resolved_scenario_starts_with_its_format_and_spells_out_the_defaults() {
    let files = accepted("[[attack]]\nkind = 'sybil'", &[]).files;
    let text = str::from_utf8(&files[0].1).unwrap();
    assert!(text.starts_with("format = 1\n"));
    for line in ["degree = 12.0", "sinks = 1", "start = \"1m\"", "count = 1", "identities = 4"] {
        assert!(text.lines().any(|other| other == line), "no {line} in\n{text}");
    }
}
