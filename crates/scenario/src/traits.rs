//! What sets single motes apart from the rest: `[[motes]]` blocks, and a layout's columns.

use motewatch_base::{Bounded, Positive, Span};
use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::de::value::Error as ValueError;
use serde::{Deserialize, Serialize};

use crate::layout::{may_be_thousands, parse_number};
use crate::names::Name;
use crate::wording::quoted;
use crate::{Error, limits};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["nodes"]))]
pub(crate) struct Traits {
    /// The ids of a block's motes.
    #[schemars(length(min = 1))]
    pub(crate) nodes: Vec<Name>,
    /// In joules.
    #[schemars(range(min = *limits::BATTERY.start(), max = *limits::BATTERY.end()))]
    pub(crate) battery: Option<Positive>,
    /// It never runs flat and never sleeps.
    pub(crate) mains: Option<bool>,
    /// A preset, or the name of a `[hardware.NAME]` table.
    pub(crate) hardware: Option<String>,
    /// The mean time between its readings.
    pub(crate) interval: Option<Span>,
    /// A reading's size in bytes.
    pub(crate) payload: Option<Bounded<4, 116>>,
    /// It takes no readings, and only relays.
    pub(crate) silent: Option<bool>,
    /// It must be a patrol, or must not.
    pub(crate) patrol: Option<bool>,
}

/// What a layout's columns say of single motes.
#[derive(Debug, Default)]
pub(crate) struct Described {
    pub(crate) file: String,
    /// Each with the line that says it.
    pub(crate) motes: Vec<(u32, Traits, usize)>,
}

/// A column of a layout that gives a trait.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Column {
    Battery,
    Mains,
    Hardware,
    Interval,
    /// Its cells are plain numbers.
    IntervalSeconds,
    Payload,
    Silent,
    Patrol,
}

impl Column {
    /// `name` is a title in lower case, without spaces, punctuation or its `unit`.
    pub(crate) fn titled(name: &str, unit: Option<&str>) -> Result<Option<Self>, Error> {
        Ok(Some(match (name, unit) {
            ("battery" | "batteryj" | "batteryjoules", None | Some("j" | "joules")) => {
                Self::Battery
            }
            ("battery" | "batterymah" | "batterywh", _) => {
                return Err(Error::new("a `battery` column is in joules").remedy(
                    "convert it (mAh times volts times 3.6) and call it `battery (J)`, or rename \
                     it to have it ignored",
                ));
            }
            ("mains" | "mainspower" | "mainspowered", _) => Self::Mains,
            ("hardware", _) => Self::Hardware,
            ("interval", Some("s" | "sec" | "seconds")) | ("intervals", None) => {
                Self::IntervalSeconds
            }
            ("interval", _) => Self::Interval,
            ("payload" | "payloadbytes", _) => Self::Payload,
            ("silent", _) => Self::Silent,
            ("patrol" | "ispatrol", _) => Self::Patrol,
            _ => return Ok(None),
        }))
    }
}

impl Traits {
    /// Takes in a cell. An empty one leaves the scenario's setting; the error has no place yet.
    pub(crate) fn set(&mut self, column: Column, cell: &str) -> Result<(), Error> {
        let cell = cell.trim();
        let expected = |what: &str| {
            Error::new(format!("expected {what}, not {}", quoted(cell)))
                .remedy("correct it, or leave the cell empty")
        };
        let flag = || match cell.to_lowercase().as_str() {
            "true" | "yes" | "y" | "1" | "1.0" | "x" => Ok(Some(true)),
            "false" | "no" | "n" | "0" | "0.0" => Ok(Some(false)),
            _ => Err(expected("yes or no")),
        };
        let span = |text: &str| {
            Span::deserialize(IntoDeserializer::<ValueError>::into_deserializer(text)).ok()
        };
        let number = parse_number(cell).filter(|_| !may_be_thousands(cell));
        match column {
            _ if cell.is_empty() || cell == "null" => {}
            Column::Battery if cell.eq_ignore_ascii_case("mains") => self.mains = Some(true),
            Column::Battery => {
                let joules = number.and_then(|it| it.try_into().ok());
                self.battery =
                    Some(joules.ok_or_else(|| {
                        expected("joules with no thousands separator, or `mains`")
                    })?);
            }
            Column::Mains => self.mains = flag()?.max(self.mains),
            Column::Silent => self.silent = flag()?,
            Column::Patrol => self.patrol = flag()?,
            Column::Hardware => self.hardware = Some(cell.into()),
            Column::Interval => {
                self.interval =
                    Some(span(cell).ok_or_else(|| expected("a time with a unit, such as 30s"))?)
            }
            Column::IntervalSeconds => {
                let seconds = match number {
                    Some(seconds) => span(&format!("{seconds}s")),
                    None => span(cell),
                };
                self.interval =
                    Some(seconds.ok_or_else(|| expected("seconds with no thousands separator"))?);
            }
            Column::Payload => {
                let bytes = number
                    .filter(|it| it.fract() == 0.0)
                    .and_then(|it| (it as i64).try_into().ok());
                self.payload = Some(bytes.ok_or_else(|| expected("from 4 to 116 bytes"))?);
            }
        }
        Ok(())
    }
}
