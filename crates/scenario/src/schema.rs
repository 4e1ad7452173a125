//! The JSON Schema of a scenario file, from the types and tables that the loader uses.

use motewatch_attack::AttackKind;
use motewatch_base::Span;
use motewatch_radio::DataSheet;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use crate::checks::detector_names;
use crate::faults::KEYS_OF_KINDS;
use crate::settings::{EXCLUSIVE_KEYS, LISTS, Settings};
use crate::{Registry, ranges};

/// It is in draft 7, which the editors' TOML tools all read, and has no references.
pub fn schema(registry: &Registry) -> Schema {
    let generator = &mut SchemaSettings::draft07().with(|it| it.inline_subschemas = true).into();
    let root = &mut SchemaGenerator::root_schema_for::<Settings>(generator).to_value();
    root["title"] = "Motewatch scenario".into();
    add_ranges(root);
    add_rules_between_keys(root);
    at(root, "ids.detector")["enum"] = json!(detector_names(registry.detectors));
    for key in ["mote.hardware", "motes.hardware"] {
        at(root, key)["examples"] = json!(DataSheet::presets().map(|(name, _)| name));
    }
    add_attack_kinds(at(root, "attack"), registry.attacks, generator);

    let mut schema = Schema::try_from(root.take()).expect("the root is an object");
    RecursiveTransform(fit_to_toml).transform(&mut schema);
    schema
}

/// The schema of a dotted key. For a list of blocks, that of one block.
fn at<'a>(root: &'a mut Value, key: &str) -> &'a mut Value {
    key.split('.').fold(root, |table, name| {
        let value = &mut table["properties"][name];
        if LISTS.contains(&name) { &mut value["items"] } else { value }
    })
}

fn add_ranges(root: &mut Value) {
    let bound = |number: &mut Value, range: std::ops::RangeInclusive<f64>| {
        number["minimum"] = json!(range.start());
        number["maximum"] = json!(range.end());
    };
    for (key, range, _) in ranges::NUMBERS {
        bound(at(root, key), range);
    }
    bound(&mut at(root, "field.size")["items"], ranges::SIDE);
    // A pattern cannot compare times, so their ranges are only told.
    for (key, range) in ranges::TIMES {
        let told = match range.into_inner() {
            (least, Span::LIMIT) => format!("At least {least}."),
            (least, most) => format!("From {least} to {most}."),
        };
        let description = &mut at(root, key)["description"];
        *description = format!("{} {told}", description.as_str().unwrap_or_default()).into();
    }
}

fn add_rules_between_keys(root: &mut Value) {
    for (table, these, those) in EXCLUSIVE_KEYS {
        for (this, that) in these.iter().flat_map(|this| those.iter().map(move |it| (this, it))) {
            let others = &mut at(root, table)["dependencies"][this]["properties"];
            others[that] = json!({ "not": {} });
        }
    }
    for (key, kinds, _) in KEYS_OF_KINDS {
        at(root, "fault")["dependencies"][key]["properties"]["kind"]["enum"] = json!(kinds);
    }
    at(root, "field")["dependencies"]["sink_ids"]["required"] = json!(["layout"]);
    for (key, partner) in [("on", "off"), ("off", "on")] {
        at(root, "attack")["dependencies"][key] = json!([partner]);
    }
}

/// Each kind is an alternative, with its own keys beside the common ones. Editors complete keys
/// from `oneOf`, and not from `if`.
fn add_attack_kinds(block: &mut Value, kinds: &[AttackKind], generator: &mut SchemaGenerator) {
    let alternative = |kind: &AttackKind| {
        let mut own = (kind.schema)(generator).to_value();
        for common in block["properties"].as_object().into_iter().flat_map(|keys| keys.keys()) {
            own["properties"][common] = json!({});
        }
        own["properties"]["kind"] = json!({ "const": kind.name });
        own["title"] = kind.name.into();
        own
    };
    block["oneOf"] = kinds.iter().map(alternative).collect();
    block["properties"]["kind"]["enum"] = kinds.iter().map(|kind| kind.name).collect();
    block["required"] = json!(["kind"]);
}

/// TOML has no null: a key is unset by leaving it out. Also drops what speaks only of Rust.
fn fit_to_toml(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    for (keyword, null) in
        [("type", json!("null")), ("enum", Value::Null), ("anyOf", json!({ "type": "null" }))]
    {
        if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
            choices.retain(|choice| *choice != null);
        }
    }
    if let Some([only]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice) {
        schema["type"] = only.clone();
    }
    // A table's default repeats those of its keys, and a list's is only that it is empty.
    if schema.get("default").is_some_and(|it| it.is_null() || it.is_object() || it.is_array()) {
        schema.remove("default");
    }
    schema.remove("format");
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
