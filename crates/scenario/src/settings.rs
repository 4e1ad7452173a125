//! The keys of a scenario file, and their defaults.

use motewatch_base::{Bounded, NonNegative, Positive, Span};
use motewatch_mote::{RoutingSettings, TrafficSettings};
use motewatch_patrol::IdsSettings;
use motewatch_radio::{DataSheet, MacSettings, RadioSettings};
use schemars::JsonSchema;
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

pub(crate) const USUAL_MOTES: u32 = 300;
pub(crate) const USUAL_DEGREE: f64 = 12.0;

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

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// The version of this file format.
    #[schemars(range(min = FORMAT, max = FORMAT))]
    pub(crate) format: u32,
    /// The root of all randomness.
    pub(crate) seed: u64,
    /// The simulated time.
    pub(crate) duration: Span,
    /// Ends the run early, when the first battery goes flat.
    pub(crate) stop_at_first_death: bool,
    /// The motes and where they stand: generated, or read from a layout.
    pub(crate) field: FieldSettings,
    /// Who hears whom, and how well.
    pub(crate) radio: RadioSettings,
    /// IEEE 802.15.4 medium access.
    pub(crate) mac: MacSettings,
    /// What every mote is made of.
    pub(crate) mote: MoteSettings,
    /// The routing protocol and its timers.
    pub(crate) routing: RoutingSettings,
    /// The readings that motes send.
    pub(crate) traffic: TrafficSettings,
    /// The intrusion detection system.
    #[serde(serialize_with = "one_choice_of_patrols")]
    pub(crate) ids: IdsSettings<Name>,
    /// Attackers, in any number of blocks of any kinds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::ATTACK_BLOCKS))]
    pub(crate) attack: Vec<AttackSettings>,
    /// Harmless trouble, which a detector should not take for an attack.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) fault: Vec<FaultSettings>,
    /// Settings for single motes. Later blocks win.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) motes: Vec<Traits>,
    /// Your own hardware, by what differs from a preset. Currents are in mA.
    #[serde(skip_serializing_if = "HardwareTables::is_empty")]
    #[schemars(schema_with = "crate::hardware::schema")]
    pub(crate) hardware: HardwareTables,
}

/// Which defaults apply depends on which keys are given, so the field fills them in as it is built.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FieldSettings {
    /// How many motes, sinks included.
    #[schemars(extend("default" = USUAL_MOTES))]
    pub(crate) nodes: Option<MoteCount<2>>,
    /// The mean number of neighbours within range.
    #[schemars(extend("default" = USUAL_DEGREE))]
    pub(crate) degree: Option<Positive>,
    /// Width and height in metres, in place of `degree`.
    #[schemars(length(equal = 2))]
    pub(crate) size: Option<Vec<Positive>>,
    /// How many sinks, spread evenly. By default one for each 250 motes.
    pub(crate) sinks: Option<MoteCount<1>>,
    /// A table, JSON, Cooja, ns-2 or K7 file of motes, by its path from this file.
    pub(crate) layout: Option<String>,
    /// The sinks' ids, in place of those that the layout names.
    pub(crate) sink_ids: Option<Vec<Name>>,
    /// Of random waypoint movement, in m/s. By default the motes stay put.
    pub(crate) speed: Option<NonNegative>,
    /// The one channel of a link trace to replay, in place of the mean over all.
    pub(crate) channel: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MoteSettings {
    /// A preset, or the name of a `[hardware.NAME]` table.
    pub(crate) hardware: String,
    /// In joules. Sinks have mains power.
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
        Ok(document.read("", explain)?.unwrap_or_default())
    }

    /// The defaults that follow from other keys, whose ranges must have been checked.
    pub(crate) fn fill_in(&mut self) {
        let Self { routing, traffic, mac, .. } = self;
        routing.fill_in(traffic.interval, mac.wake_interval);

        let settled = routing.protocol.settling_time();
        traffic.start.get_or_insert(traffic.stop.map_or(settled, |stop| stop.min(settled)));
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
