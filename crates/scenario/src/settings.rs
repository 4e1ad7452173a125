//! The keys of a scenario file, and their defaults.

use motewatch_base::{Bounded, NonNegative, Positive, Span};
use motewatch_mote::{RoutingSettings, TrafficSettings};
use motewatch_patrol::IdsSettings;
use motewatch_radio::{DataSheet, MacSettings, RadioSettings};
use serde::{Deserialize, Serialize, Serializer, ser};

use crate::attacks::AttackSettings;
use crate::document::Document;
use crate::faults::FaultSettings;
use crate::hardware::HardwareTables;
use crate::names::Name;
use crate::traits::Traits;
use crate::{Error, limits, wording};

/// The version of the file format that this program reads and writes.
const FORMAT: u32 = 1;

/// A table, and two sets of its keys that cannot be given together.
pub(crate) const EXCLUSIVE_KEYS: [(&str, &[&str], &[&str]); 6] = [
    ("field", &["layout", "sink_ids"], &["nodes", "degree", "size", "sinks"]),
    ("field", &["size"], &["degree"]),
    ("ids", &["patrol_ids"], &["patrols"]),
    ("attack", &["nodes"], &["count", "near"]),
    ("attack", &["near"], &["count"]),
    ("fault", &["nodes"], &["count"]),
];

/// The keys that are lists of blocks.
pub(crate) const LISTS: [&str; 3] = ["attack", "fault", "motes"];

pub(crate) type MoteCount<const MIN: u32> = Bounded<MIN, { limits::MOTES }>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    format: u32,
    pub(crate) seed: u64,
    pub(crate) duration: Span,
    /// Ends the run early, when the first battery goes flat.
    pub(crate) stop_at_first_death: bool,
    pub(crate) field: FieldSettings,
    pub(crate) radio: RadioSettings,
    pub(crate) mac: MacSettings,
    pub(crate) mote: MoteSettings,
    pub(crate) routing: RoutingSettings,
    pub(crate) traffic: TrafficSettings,
    #[serde(serialize_with = "one_choice_of_patrols")]
    pub(crate) ids: IdsSettings<Name>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) attack: Vec<AttackSettings>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) fault: Vec<FaultSettings>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) motes: Vec<Traits>,
    #[serde(skip_serializing_if = "HardwareTables::is_empty")]
    pub(crate) hardware: HardwareTables,
}

/// Which defaults apply depends on which keys are given, so the field fills them in as it is built.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FieldSettings {
    /// Sinks included.
    pub(crate) nodes: Option<MoteCount<2>>,
    /// The mean number of neighbours within range.
    pub(crate) degree: Option<Positive>,
    /// Width and height in metres.
    pub(crate) size: Option<Vec<Positive>>,
    pub(crate) sinks: Option<MoteCount<1>>,
    /// The path of a file of positions.
    pub(crate) layout: Option<String>,
    /// In place of the sinks that the layout names.
    pub(crate) sink_ids: Option<Vec<Name>>,
    /// Of random waypoint movement, in m/s.
    pub(crate) speed: Option<NonNegative>,
    /// The one channel of a link trace to replay, in place of the mean over all.
    pub(crate) channel: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MoteSettings {
    /// A preset, or the name of a `[hardware.NAME]` table.
    pub(crate) hardware: String,
    /// In joules.
    pub(crate) battery: Positive,
    /// From an input to the mote's reaction.
    pub(crate) latency: Span,
}

impl Settings {
    pub(crate) fn read(document: &Document) -> Result<Self, Error> {
        check_format(document)?;
        let is_single =
            |key: &&str| document.get(key).is_some_and(|blocks| !blocks.get_ref().is_array());
        if let Some(key) = LISTS.into_iter().find(is_single) {
            let error = Error::new(format!("`{key}` is a list of blocks"))
                .remedy(format!("head each with `[[{key}]]`, in double brackets"));
            return Err(document.blame(&[key], error));
        }
        let mut settings: Self = document.read("", explain)?.unwrap_or_default();
        let Self { routing, traffic, mac, .. } = &mut settings;
        routing.fill_in(traffic.interval, mac.wake_interval);

        let settled = routing.protocol.settling_time();
        traffic.start.get_or_insert(traffic.stop.map_or(settled, |stop| stop.min(settled)));
        Ok(settings)
    }

    pub(crate) fn to_toml(&self) -> Result<String, Error> {
        toml::to_string(self).map_err(|why| Error::new(format!("cannot write the scenario: {why}")))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: FORMAT,
            seed: 1,
            duration: Span::minutes(60),
            field: FieldSettings::default(),
            radio: RadioSettings::default(),
            mac: MacSettings::default(),
            mote: MoteSettings::default(),
            routing: RoutingSettings::default(),
            traffic: TrafficSettings::default(),
            ids: IdsSettings::default(),
            attack: Vec::new(),
            fault: Vec::new(),
            motes: Vec::new(),
            hardware: HardwareTables::new(),
            stop_at_first_death: false,
        }
    }
}

impl Default for MoteSettings {
    fn default() -> Self {
        // Two AA cells.
        let battery = Positive::new(18_720.0);
        Self { hardware: DataSheet::presets()[0].0.into(), battery, latency: Span::millis(1) }
    }
}

/// Comes first, as a newer file's other keys would give misleading errors.
fn check_format(document: &Document) -> Result<(), Error> {
    let format = document.read("format", |message| wording::reworded(message, &[]))?;
    let error = match format.unwrap_or(FORMAT) {
        FORMAT => return Ok(()),
        0 => Error::new("there is no format 0").remedy(format!("write `format = {FORMAT}`")),
        newer => Error::new(format!("this scenario is in format {newer}, from a newer Motewatch"))
            .remedy(format!("upgrade Motewatch; this version reads format {FORMAT}")),
    };
    Err(document.blame(&["format"], error))
}

fn explain(message: &str) -> Error {
    let error = wording::reworded(message, &[]);
    match wording::unknown_key(message).and_then(home_of) {
        Some(home) => error.remedy(home),
        None => error,
    }
}

/// Where a key belongs that is spelt right but stands in the wrong table.
fn home_of(key: &str) -> Option<String> {
    let defaults = toml::Table::try_from(Settings::default()).ok()?;
    if defaults.get(key).is_some_and(|value| !value.is_table()) {
        return Some(format!("`{key}` belongs at the top, before any table"));
    }
    let (table, _) = defaults.iter().find(|(table, _)| {
        // Keys without a default are not written out, so ask the reader.
        let probe = toml::Table::from_iter([(key.to_owned(), toml::Value::Boolean(true))]);
        let probe = toml::Table::from_iter([(table.to_string(), probe.into())]);
        let complaint = probe.try_into::<Settings>().err();
        defaults[*table].is_table()
            && complaint.is_none_or(|why| wording::unknown_key(why.message()).is_none())
    })?;
    Some(format!("`{key}` belongs in `[{table}]`, as `{table}.{key}`"))
}

fn one_choice_of_patrols<S: Serializer>(
    ids: &IdsSettings<Name>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut table = toml::Table::try_from(ids).map_err(ser::Error::custom)?;
    if ids.patrol_ids.is_some() {
        table.remove("patrols");
    }
    table.serialize(serializer)
}
