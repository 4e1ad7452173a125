//! The presets, and the `[hardware.NAME]` tables in which users define their own.

use std::collections::BTreeMap;

use motewatch_base::Span;
use motewatch_radio::{DataSheet, Hardware};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::checks::within;
use crate::document::Document;
use crate::{Error, limits, wording};

/// Each table holds what differs from the preset that its `like` names.
pub(crate) type HardwareTables = BTreeMap<String, toml::Table>;

pub(crate) struct Catalogue(Vec<(String, Hardware)>);

impl Catalogue {
    /// Also writes every figure into the tables.
    pub(crate) fn new(
        tables: &mut HardwareTables,
        wake_interval: Option<Span>,
        document: &Document,
    ) -> Result<Self, Error> {
        if tables.len() > limits::HARDWARE_TABLES {
            let limit = wording::grouped(limits::HARDWARE_TABLES);
            let error = Error::new(format!("more than {limit} kinds of hardware"))
                .remedy("let motes that are alike share one");
            return Err(document.blame(&["hardware"], error));
        }
        let presets = DataSheet::presets();
        let mut entries: Vec<(String, Hardware)> =
            presets.iter().map(|(name, sheet)| (name.to_string(), (*sheet).into())).collect();
        for (name, table) in tables {
            let key = format!("hardware.{name}");
            if entries.iter().any(|(known, _)| known.eq_ignore_ascii_case(name)) {
                let error = Error::new(format!("there is already hardware called `{name}`"))
                    .remedy("choose another name; `like` names the preset to start from");
                return Err(document.blame(&[key], error));
            }
            let sheet = read_sheet(&key, table, document)?;
            if wake_interval.is_some_and(|interval| sheet.startup_time > interval / 2) {
                let error = Error::new("the radio takes more than half a wake interval to start");
                return Err(document.blame(
                    &[format!("{key}.startup_time"), "mac.wake_interval".into()],
                    error.remedy("lengthen `mac.wake_interval`"),
                ));
            }
            entries.push((name.clone(), sheet.into()));
        }
        Ok(Self(entries))
    }

    /// The error has no place yet.
    pub(crate) fn find(&self, name: &str) -> Result<Hardware, Error> {
        let found = self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, hardware)| *hardware).ok_or_else(|| {
            wording::unknown(
                "hardware",
                name,
                &self.0.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>(),
            )
        })
    }
}

fn read_sheet(key: &str, table: &mut toml::Table, document: &Document) -> Result<DataSheet, Error> {
    let presets = DataSheet::presets();
    let like = table
        .remove("like")
        .map_or(presets[0].0.into(), |name| name.as_str().map_or(name.to_string(), String::from));
    let (_, mut sheet) = *presets.iter().find(|(name, _)| *name == like).ok_or_else(|| {
        document.blame(
            &[format!("{key}.like")],
            wording::unknown("preset", &like, &presets.map(|(name, _)| name)),
        )
    })?;
    // Data sheets give one figure for both.
    if let Some(receiving) =
        table.get("receive_ma").filter(|_| sheet.listen_ma == sheet.receive_ma).cloned()
    {
        table.entry("listen_ma").or_insert(receiving);
    }
    let as_table = |sheet| toml::Table::try_from(sheet).map_err(|why| Error::new(why.to_string()));
    // One key at a time, so that an error has its place.
    for (name, value) in table.iter().rev() {
        let place = format!("{key}.{name}");
        let mut changed = as_table(sheet)?;
        changed.insert(name.clone(), value.clone());
        sheet = changed.try_into().map_err(|why: toml::de::Error| {
            document.blame(&[&place], wording::reworded(why.message(), &["like"]))
        })?;
        let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
        within(&place, number, 0.0..=greatest(name), "", document)?;
    }
    *table = as_table(sheet)?;
    Ok(sheet)
}

fn greatest(figure: &str) -> f64 {
    if figure == "voltage" { 100.0 } else { 10_000.0 }
}

/// Of [`HardwareTables`].
pub(crate) fn schema(generator: &mut SchemaGenerator) -> Schema {
    let mut figures = DataSheet::json_schema(generator).to_value()["properties"].take();
    for (name, figure) in figures.as_object_mut().into_iter().flatten() {
        if figure["type"] == "number" {
            figure["maximum"] = greatest(name).into();
        }
    }
    let presets = DataSheet::presets().map(|(name, _)| name);
    figures["like"] = serde_json::json!({
        "description": "The preset that gives the figures which this table leaves out.",
        "enum": presets,
        "default": presets[0],
    });
    json_schema!({
        "type": "object",
        "additionalProperties": {
            "type": "object",
            "properties": figures,
            "additionalProperties": false,
        },
    })
}
