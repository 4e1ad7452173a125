//! The JSON Schema says what the loader does.

use std::process::Command;

use motewatch_scenario::{Registry, Scenario, Source};
use serde_json::{Value, json};

use crate::command_line::starters;
use crate::support::{Lab, Reply};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Keys whose edges the loader may refuse for the sake of another key, or which name a file or
/// make a field too large for a test.
const ENTANGLED: [&str; 10] = [
    "field.nodes",
    "field.sinks",
    "field.degree",
    "field.channel",
    "radio.interference_range",
    "radio.model",
    "traffic.payload",
    "motes.payload",
    "attack.count",
    "fault.count",
];

/// A key that holds a value, and not a table.
struct Key {
    /// As in `attack.count`.
    name: String,
    schema: Value,
    /// The page of the manual that lists it.
    page: &'static str,
    /// A scenario in which it has a use, and the JSON pointer to its table there.
    setting: (Value, String),
}

impl Key {
    fn last_part(&self) -> &str {
        self.name.rsplit('.').next().unwrap()
    }

    fn set_to(&self, value: Value) -> String {
        let (mut scenario, table) = self.setting.clone();
        scenario.pointer_mut(&table).unwrap()[self.last_part()] = value;
        toml::to_string(&scenario).unwrap()
    }

    /// Values on each side of every edge that the schema states, and whether they are inside.
    fn edges(&self) -> Vec<(Value, bool)> {
        let schema = &self.schema;
        let mut values = vec![(json!({ "a": 1 }), false)];
        let step = |edge: &Value, sign: i64| match edge.as_f64().unwrap() {
            _ if schema["type"] == "integer" => json!(edge.as_i64().unwrap() + sign),
            edge => json!(edge + sign as f64 * 1e-6 * edge.abs().max(1e-9)),
        };
        let closed = [("minimum", -1), ("maximum", 1)].map(|(it, sign)| (schema.get(it), sign));
        for (edge, sign) in closed.into_iter().filter_map(|(edge, sign)| Some((edge?, sign))) {
            values.extend([(edge.clone(), true), (step(edge, sign), false)]);
        }
        values.extend(schema.get("exclusiveMinimum").map(|edge| (edge.clone(), false)));
        let words = words(schema);
        values.extend((!words.is_empty()).then(|| (json!("unheard-of"), false)));
        values.extend(words.into_iter().map(|word| (word, true)));
        if schema.get("pattern").is_some() {
            values.extend([(json!(10), false), (json!("10"), false)]);
        }
        values.retain(|(_, is_inside)| !is_inside || !ENTANGLED.contains(&self.name.as_str()));
        values
    }
}

fn words(schema: &Value) -> Vec<Value> {
    let listed = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
    let alternatives = listed("oneOf").chain(listed("anyOf")).flat_map(words);
    listed("enum").chain(schema.get("const")).cloned().chain(alternatives).collect()
}

fn keys() -> Vec<Key> {
    let schema: Value = serde_json::from_str(&Lab::new("").call("schema").stdout).unwrap();
    let mut keys = Vec::new();
    let mut add = |table: &str, schema: &Value, page, given: Value, pointer: &str| {
        let mut scenario = json!({ "field": { "nodes": 30 }, "mac": {}, "mote": {}, "traffic": {},
            "ids": {}, "radio": { "model": "disk" }, "routing": { "protocol": "aodv" } });
        if !given.is_null() {
            scenario[table] = given;
        }
        for (name, schema) in schema["properties"].as_object().unwrap() {
            let is_table = schema["type"] == "object" || schema["items"]["type"] == "object";
            let is_common = page == "attacks" && (name == "kind" || *schema == json!({}));
            if !is_table && !is_common {
                let name = format!("{table}.{name}").trim_start_matches('.').to_owned();
                let setting = (scenario.clone(), pointer.to_owned());
                keys.push(Key { name, schema: schema.clone(), page, setting });
            }
        }
    };
    add("", &schema, "scenarios", Value::Null, "");
    for (table, schema) in schema["properties"].as_object().unwrap() {
        let (block, first) = (&schema["items"], format!("/{table}/0"));
        match table.as_str() {
            "attack" => add(table, block, "scenarios", json!([{ "kind": "sybil" }]), &first),
            "fault" => add(table, block, "scenarios", json!([{ "kind": "fade" }]), &first),
            "motes" => add(table, block, "scenarios", json!([{ "nodes": [1] }]), &first),
            "hardware" => {
                let sheet = &schema["additionalProperties"];
                add(table, sheet, "energy", json!({ "mine": {} }), "/hardware/mine");
            }
            _ if schema["type"] == "object" => {
                add(table, schema, "scenarios", Value::Null, &format!("/{table}"));
            }
            _ => {}
        }
        for kind in block["oneOf"].as_array().into_iter().flatten() {
            add(table, kind, "attacks", json!([{ "kind": kind["title"] }]), &first);
        }
    }
    assert!(keys.len() > 100);
    keys
}

fn load(scenario: &str) -> Result<Scenario, motewatch_scenario::Error> {
    let mut detectors = motewatch_patrol::built_in();
    // The program adds this one.
    detectors.push(motewatch_patrol::DetectorKind { name: "command", ..detectors[0] });
    let registry = Registry { attacks: &motewatch_attack::built_in(), detectors: &detectors };
    let source = Source::BuiltIn { name: "case", text: scenario.to_owned().leak() };
    motewatch_scenario::load(&source, &[], &registry)
}

fn resolved(scenario: &str) -> String {
    String::from_utf8(load(scenario).unwrap().files.remove(0).1).unwrap()
}

/// Scenarios, and whether each is valid.
fn cases() -> Vec<(String, bool)> {
    let good_times = "0|0s|1.5s|10 min|1H 30m|1h30m|5MS|192us|192µs|2 Days|1wk|3 months|1yr| 1sec ";
    let bad_times = "|10|10M|1h 5M|-1s|soon|1,5s|.5s|10 parsecs|1:30|5mss";
    let times = |times: &'static str, is_valid| {
        let scenario = |time| format!("field.nodes = 9\ntraffic.start = '{time}'");
        times.split('|').map(move |time| (scenario(time), is_valid))
    };
    let bad = [
        "sed = 1",
        "radio.rnage = 30",
        "hardware.mine.volts = 3",
        "motes = [{ battery = 3 }]",
        "motes = [{ nodes = [] }]",
        "motes = [{ nodes = [1.5] }]",
        "field.size = [100]",
        "field.size = [100, 0]",
        "field.sink_ids = [1]",
        "field = { size = [100, 100], degree = 8 }",
        "field = { layout = 'motes.csv', nodes = 8 }",
        "ids = { patrols = 0.1, patrol_ids = [3] }",
        "ids.without = ['everything']",
        "attack = { kind = 'sybil' }",
        "attack = [{ count = 1 }]",
        "attack = [{ kind = 'sybil', drop = 0.5 }]",
        "attack = [{ kind = 'sybil', on = '1m' }]",
        "attack = [{ kind = 'sybil', count = 1, nodes = [3] }]",
        "attack = [{ kind = 'sybil', near = [[1]] }]",
        "fault = [{ at = '1m' }]",
        "fault = [{ kind = 'fail', loss = 3 }]",
    ];
    let good = [
        "",
        "field = { nodes = 9, size = [60, 60] }",
        "ids = { patrol_ids = [3, '4'], without = ['tips', 'migration'] }",
        "attack = [{ kind = 'sybil', on = '1m', off = '1m', near = [[1, 2.5]] }]",
        "fault = [{ kind = 'burst', duration = '1m', interval = '1s', nodes = [3] }]",
        "mote.hardware = 'mine'\nhardware.mine = { like = 'airtime', voltage = 3 }",
    ];
    let mut cases: Vec<_> = times(good_times, true).chain(times(bad_times, false)).collect();
    cases.extend(bad.map(|it| (it.to_owned(), false)));
    cases.extend(good.into_iter().flat_map(|it| [(it.to_owned(), true), (resolved(it), true)]));
    for key in keys() {
        cases.extend(key.edges().into_iter().map(|(value, valid)| (key.set_to(value), valid)));
    }
    cases
}

#[test]
fn the_loader_keeps_to_the_schemas_edges() {
    for (scenario, is_valid) in cases() {
        let refusal = load(&scenario).err();
        assert_eq!(refusal.is_none(), is_valid, "{scenario}\n{refusal:?}");
    }
}

#[test]
fn a_stated_default_is_what_the_loader_takes() {
    let keys = keys();
    let stated: Vec<_> = keys.iter().filter(|key| key.schema.get("default").is_some()).collect();
    assert!(stated.len() > 50);
    for key in stated {
        let given = key.set_to(key.schema["default"].clone());
        let (mut left_out, table) = key.setting.clone();
        left_out.pointer_mut(&table).unwrap().as_object_mut().unwrap().remove(key.last_part());
        assert_eq!(resolved(&given), resolved(&toml::to_string(&left_out).unwrap()), "{given}");
    }
}

#[test]
fn every_key_is_described_and_is_in_the_manual() {
    for key in keys() {
        let description = key.schema["description"].as_str().unwrap_or_default();
        assert!(description.ends_with('.') && !description.contains("[`"), "{}", key.name);
        let page = std::fs::read_to_string(format!("{ROOT}/docs/{}.md", key.page)).unwrap();
        let name = key.last_part();
        let spellings = [format!("`{name}`"), format!("`{name} = "), format!("\n{name} = ")];
        assert!(spellings.iter().any(|it| page.contains(it)), "{} lacks {}", key.page, key.name);
    }
}

#[test]
#[ignore = "needs check-jsonschema and taplo"]
fn validators_pass_and_refuse_what_the_loader_does() {
    let lab = Lab::new("");
    lab.write("schema.json", &lab.call("schema").stdout);
    let mut cases = cases();
    for line in lab.call("list").stdout.lines() {
        let scenario = lab.call(&format!("list {}", line.split(' ').next().unwrap())).stdout;
        cases.extend([(resolved(&scenario), true), (scenario, true)]);
    }
    let stored = ["scenario.toml", "inputs/scenario.toml"].map(|name| {
        std::fs::read_to_string(format!("{ROOT}/tests/stored/format-1/{name}")).unwrap()
    });
    cases.extend(starters().into_iter().chain(stored).map(|scenario| (scenario, true)));
    let files: Vec<_> = (0..cases.len()).map(|number| format!("{number:04}.toml")).collect();
    for (file, (scenario, _)) in files.iter().zip(&cases) {
        lab.write(file, &format!("#:schema ./schema.json\n{scenario}"));
    }
    let call = |program: &str, arguments: &[&str], files: &[String]| {
        let mut command = Command::new(program);
        Reply::from(command.args(arguments).args(files).current_dir(lab.path("")).output().unwrap())
    };
    assert_eq!(
        call("check-jsonschema", &["--check-metaschema", "schema.json"], &[]).status,
        Some(0)
    );
    let complaints = call("check-jsonschema", &["--schemafile", "schema.json"], &files).stdout;
    let log = call("taplo", &["lint"], &files).stderr;
    let refusals: String = log.lines().filter(|line| line.contains("invalid file")).collect();
    for (file, (scenario, is_valid)) in files.iter().zip(&cases) {
        assert_eq!(!complaints.contains(file), *is_valid, "check-jsonschema on {scenario}");
        assert_eq!(!refusals.contains(file), *is_valid, "taplo on {scenario}");
    }
}
