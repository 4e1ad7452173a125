use motewatch_scenario::{Registry, Source, load};
use proptest::prelude::*;

use crate::{LAID_OUT, assert_refused, line_of, load_file, load_with, seeded};

#[test]
fn an_error_says_what_where_and_what_to_try() {
    let source = Source::BuiltIn { name: "orchard", text: "[[attack]]\nkind = \"sinkhol\"\n" };
    let registry = Registry { attacks: &motewatch_attack::built_in(), detectors: &[] };
    let error = load(&source, &["ids.detector=none".into()], &registry).unwrap_err();
    let expected = r#"error: unknown attack `sinkhol`
 --> orchard:2:8
  |
2 | kind = "sinkhol"
  |        ^^^^^^^^^
  |
  = help: did you mean `sinkhole`?"#;
    assert_eq!(error.to_string(), expected);
}

/// The fault of each case is on its last line.
#[track_caller]
fn assert_faults(opening: &str, cases: &[(&str, &str)]) {
    for (lines, phrase) in cases {
        let scenario = format!("{opening}{lines}");
        let place = format!("test.toml:{}:", scenario.lines().count());
        assert_refused(load_with(&scenario, &line_of(10), &[]), &[&place, phrase]);
    }
}

#[test]
fn misspelt_and_misplaced_words_are_put_right() {
    let cases = [
        ("[feild]", "did you mean `field`?"),
        ("[radio]\nrnage = 3", "did you mean `range`?"),
        ("[radio]\nmodel = 'Disc'", "did you mean `disk`?"),
        ("[traffic]\npacket_interval = '1s'", "did you mean `interval`?"),
        ("[mac]\nzzz = 1", "choose from `queue`, `retries`"),
        ("[field]\nrange = 3", "belongs in `[radio]`"),
        ("nodes = 3", "belongs in `[field]`"),
        ("[mac]\nseed = 3", "belongs at the top"),
        ("ids.detector = 'fussion'", "did you mean `fusion`?"),
        ("[attack]", "double brackets"),
        ("duration = 10m", "a scenario is TOML"),
        ("field.layout = \"C:\\motes.csv\"", "forward slashes"),
        ("seed =\u{a0}1", "no-break space"),
        ("seed = 1\nseed = 2", "duplicate"),
        ("duration = \u{201c}5m\u{201d}", "curly quotes"),
        (&format!("seed = {}", "[".repeat(100_000)), "nested so deep"),
        ("future = true\nformat = 2", "newer Motewatch"),
    ];
    assert_faults("# A comment.\n", &cases);
}

#[test]
fn values_that_make_no_sense_are_refused_at_their_line() {
    let cases = [
        ("seed = -1", "at least 0"),
        ("duration = 600", "a time with a unit"),
        ("duration = '0s'", "too short"),
        ("traffic.interval = '99us'", "at least \"100us\""),
        ("ids.window = '0s'", "at least \"100ms\""),
        ("routing.global_repair = '0s'", "at least \"1s\""),
        ("mote.latency = '11s'", "at most \"10s\""),
        ("routing.protocol = 'aodv'\nmac.wake_interval = '100years'", "at most \"10s\""),
        ("mote.battery = 0", "above 0"),
        ("radio.range = nan", "NaN"),
        ("radio.range = '50'", "write a number"),
        ("radio.exponent = 1", "from 1.5 to 8"),
        ("radio.shadowing = 21", "from 0 to 20"),
        ("radio.noise = 100", "dBm"),
        ("traffic.payload = 116", "does not fit"),
        ("traffic.start = '5m'\ntraffic.stop = '4m'", "stops at 4m"),
        ("field.nodes = 2000001", "to 2000000"),
        ("field.nodes = 5\nfield.sinks = 5", "every mote is a sink"),
        ("field.size = [1, 2, 3]", "a width and a height"),
        ("field.size = [9, 9]\nfield.degree = 3", "cannot both"),
        ("field.layout = 'motes.csv'\nfield.nodes = 3", "cannot both"),
        ("field.sink_ids = [1]", "needs a `layout`"),
        ("field.layout = 'absent.csv'", "cannot read the layout"),
        ("ids.patrol_ids = [1]\nids.patrols = 0.5", "cannot both"),
        ("ids.patrol_ids = [1,\n0]", "is a sink"),
        ("ids.patrol_ids = [1,\n1]", "listed twice"),
        ("ids.patrol_ids = [1,\n300]", "from `0` to `299`"),
    ];
    assert_faults("# A comment.\n", &cases);
}

#[test]
fn faults_in_an_attack_block_are_refused_at_their_line() {
    let cases = [
        ("", "has no `kind`"),
        ("kind = 'blackhole'\ndrop = 50", "a share from 0 to 1"),
        ("kind = 'blackhole'\ndorp = 1", "did you mean `drop`?"),
        ("kind = 'blackhole'\nstrat = '1m'", "did you mean `start`?"),
        ("kind = 'blackhole'\nplacement = 'rely'", "did you mean `relay`?"),
        ("kind = 'wormhole'\ndelay = '1ms'\ndrop = 'all'", "write a number"),
        ("kind = 'wormhole'\nmode = 'hiden'", "did you mean `hidden`?"),
        ("kind = 'wormhole'\nnodes = [1, 2, 3]", "in pairs"),
        ("kind = 'wormhole'\nnodes = [2, 2]", "both ends"),
        ("kind = 'wormhole'\ncount = 5", "needs 10"),
        ("kind = 'sybil'\nstop = '5m'", "does not start until 10m"),
        ("kind = 'sybil'\non = '5m'", "go together"),
        ("kind = 'sybil'\non = '5m'\noff = '0s'", "too short"),
        ("kind = 'sybil'\nnodes = [1]\ncount = 1", "cannot both"),
        ("kind = 'sybil'\nnodes = [0]", "is a sink"),
        ("kind = 'sybil'\nnodes = [10]", "no mote `10`"),
        ("kind = 'sybil'\nnodes = [1.5]", "a mote's id"),
        ("kind = 'sybil'\nnodes = [1]\n[[attack]]\nkind = 'sybil'\nnodes = [1]", "already"),
        ("kind = 'sybil'\ncount = 10", "more attackers than motes"),
        ("kind = 'sybil'\ncount = 1000000", "false addresses"),
        ("kind = 'sybil'\nstolen = true\ncount = 1000000", "false addresses"),
        ("kind = 'sybil'\nnear = [[0, 1e10]]", "out of range"),
        (&format!("kind = 'sybil'\nnear = [{}]", "[0,0],".repeat(10_001)), "10,000 points"),
        (&format!("kind = 'wormhole'\nnodes = [{}]", "1,2,".repeat(12_000)), "250,000,000 links"),
    ];
    assert_faults(&format!("{LAID_OUT}[[attack]]\n"), &cases);
}

#[test]
fn fields_that_cannot_be_simulated_are_refused() {
    let cases = [
        ("field.nodes = 20\nfield.size = [1e6, 1e6]", "too sparse"),
        ("field.nodes = 2\nfield.size = [1e6, 1e6]", "too sparse"),
        ("field.nodes = 100000\nfield.size = [10, 10]", "100,000,000 pairs"),
        ("traffic.interval = '100us'\nmote.latency = '10s'", "4,000,000 readings"),
        ("field.nodes = 6000\nfield.size = [10, 10]", "5,000 neighbours"),
        ("field.nodes = 30000\nradio.loss_at_1m = 0", "sense each other"),
        ("field.nodes = 100000\nradio.shadowing = 14", "near enough to interfere"),
    ];
    assert_faults("", &cases);
}

#[test]
fn a_missing_or_huge_scenario_is_refused() {
    let error = load_file("absent.toml".as_ref(), &[]).unwrap_err();
    assert!(error.to_string().contains("cannot read the scenario absent.toml"));
    assert_refused(load_with(&"#\n".repeat(4_200_000), b"", &[]), &["limit of 8 MB"]);
}

const KEYS: &str = "seed duration format field field.nodes field.degree field.size field.sinks \
    field.sink_ids radio radio.range radio.exponent radio.shadowing radio.loss_at_1m mote.battery \
    traffic.start traffic.stop ids.patrol_ids attack attack.0 attack.0.kind attack.0.count \
    attack.0.nodes attack.0.on attack.0.drop attack.1.kind attack.0.nodes.0 é.0";
const VALUES: &str = "0 1 2 7 -1 1.5 0.001 1e308 nan inf 99999999999999999999 true '' '0s' '1m' \
    '100years' 'é' 'sybil' 'wormhole' [] [1,2] [0.001,1e9] [[1]] {} {a=1} 2020-01-01 [ \"";

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn odd_values_load_or_are_refused_with_their_place(
        assignments in prop::collection::vec((
            prop::sample::select(KEYS.split(' ').collect::<Vec<_>>()),
            prop::sample::select(VALUES.split(' ').collect::<Vec<_>>()),
        ), 1..3),
    ) {
        let lines: Vec<_> = assignments.iter().map(|(key, to)| format!("{key}={to}")).collect();
        let overrides: Vec<_> = lines.iter().map(String::as_str).collect();
        let base = "field.nodes = 12\nradio.model = 'disk'\n[[attack]]\nkind = 'blackhole'";
        for result in [load_with(&lines.join("\n"), b"", &[]), load_with(base, b"", &overrides)] {
            match result {
                Ok(loaded) => prop_assert_eq!(loaded.survey.reachable, loaded.plan.motes.len()),
                Err(message) => prop_assert!(
                    message.contains("test.toml:") || message.contains("--> --set "), "{}", message
                ),
            }
        }
    }
}
