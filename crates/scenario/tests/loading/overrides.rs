use motewatch_base::{Seed, Span};

use crate::{LAID_OUT, accepted, assert_refused, line_of, load_with};

#[test]
fn overrides_take_toml_or_bare_words_and_the_last_wins() {
    let overrides = ["seed=2", "duration = 5m", "ids.detector=\"none\"", "seed=3"];
    let plan = accepted("seed = 1", &overrides).plan;
    assert_eq!((plan.seed, plan.duration), (Seed(3), Span::minutes(5)));
    assert_eq!(plan.ids.detector, "none");
}

#[test]
fn an_index_changes_a_block_and_the_next_one_adds_a_block() {
    let kinds = |scenario, overrides| -> Vec<_> {
        accepted(scenario, overrides).plan.attackers.into_iter().map(|one| one.kind).collect()
    };
    let sybil = "[[attack]]\nkind = 'sybil'";
    let more = ["attack.0.count=2", "attack.1.kind=sinkhole"];
    assert_eq!(kinds(sybil, &more), ["sybil", "sybil", "sinkhole"]);
    assert_eq!(kinds("", &["attack.0.kind=blackhole"]), ["blackhole"]);
    assert!(kinds(sybil, &["attack=[]"]).is_empty());
}

#[test]
fn an_override_displaces_the_keys_of_the_file_that_exclude_it() {
    let laid_out = format!("{LAID_OUT}field.sink_ids = [2]");
    assert_eq!(accepted(&laid_out, &["field.nodes=20"]).survey.nodes, 20);
    assert!(
        accepted("field.degree = 8", &["field.size=[90,90]"]).survey.bounds.unwrap().x[1] <= 90.0
    );
    let named = "[[attack]]\nkind = 'sybil'\nnodes = [4]";
    assert_eq!(accepted(named, &["attack.0.count=3"]).plan.attackers.len(), 3);
    assert_eq!(accepted("ids.patrol_ids = [4]", &["ids.patrols=0.5"]).plan.ids.patrol_ids, None);
}

#[test]
fn a_layout_from_the_command_line_is_relative_to_the_current_folder() {
    let beside_the_scenario = load_with("", &line_of(3), &["field.layout=motes.csv"]);
    assert_refused(beside_the_scenario, &["cannot read the layout motes.csv"]);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("three.txt");
    std::fs::write(&path, line_of(3)).unwrap();
    let assignment = format!("field.layout={}", path.display());
    assert_eq!(accepted("field.nodes = 9", &[&assignment]).survey.nodes, 3);
}

#[test]
fn an_error_names_the_argument() {
    for (assignment, phrase) in [
        ("seed", "KEY=VALUE"),
        ("field..nodes=3", "KEY=VALUE"),
        ("field.node=3", "did you mean `nodes`?"),
        ("radoi.range=3", "did you mean `radio`?"),
        ("radio.range=far", "write a number"),
        ("radio.range=1e6", "out of range"),
        ("seed.x=1", "has no keys"),
        ("attack.2.kind=sybil", "`attack.1` adds one"),
        ("attack.count=2", "numbered from 0"),
        ("attack.1.count=2", "no `kind`"),
        ("attack.0.identities=0", "from 1 to 255"),
        ("attack.0.identity=2", "did you mean `identities`?"),
        ("attack.0.nodes=[1,999]", "no mote `999`"),
        ("attack.0.start=30m", "stops at 20m"),
    ] {
        let scenario = "seed = 1\n[[attack]]\nkind = 'sybil'\nstop = '20m'";
        let result = load_with(scenario, b"", &["mac.queue=4", assignment, "mac.retries=1"]);
        assert_refused(result, &[&format!("--> --set {assignment}"), phrase]);
    }
}
