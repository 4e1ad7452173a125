//! Quantities that cannot hold a wrong value, so that settings need no checking after parsing.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

macro_rules! checked_real {
    ($(#[$doc:meta])* $name:ident, $valid:expr, $expected:literal $(, $bound:literal: $at:literal)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
        #[serde(try_from = "f64")]
        pub struct $name(f64);

        impl $name {
            /// For values known to be right. Panics on any other: use `try_from` for input.
            pub fn new(value: f64) -> Self {
                Self::try_from(value).unwrap_or_else(|why| panic!("{why}"))
            }

            pub const fn get(self) -> f64 {
                self.0
            }
        }

        impl TryFrom<f64> for $name {
            type Error = String;

            fn try_from(value: f64) -> Result<Self, String> {
                if value.is_finite() && $valid(value) {
                    Ok(Self(value))
                } else {
                    Err(format!("expected {}, not {value}", $expected))
                }
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "number" $(, $bound: $at)* })
            }
        }
    };
}

checked_real!(
    /// Any number but infinity and NaN.
    Finite, |_| true, "a finite number"
);
checked_real!(
    /// A finite number above zero.
    Positive, |value| value > 0.0, "a number above 0", "exclusiveMinimum": 0
);
checked_real!(
    /// A finite number, zero or above.
    NonNegative, |value| value >= 0.0, "a number of at least 0", "minimum": 0
);
checked_real!(
    /// A fraction or probability.
    Share, |value| (0.0..=1.0).contains(&value), "a share from 0 to 1 (0.2 is 20%)",
    "minimum": 0, "maximum": 1
);

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct Bounded<const MIN: u32, const MAX: u32>(u32);

impl<const MIN: u32, const MAX: u32> Bounded<MIN, MAX> {
    /// For values known to be right. Panics on any other: use `try_from` for input.
    pub const fn new(value: u32) -> Self {
        assert!(MIN <= value && value <= MAX);
        Self(value)
    }

    pub const fn get(self) -> u32 {
        self.0
    }
}

impl<const MIN: u32, const MAX: u32> TryFrom<i64> for Bounded<MIN, MAX> {
    type Error = String;

    fn try_from(value: i64) -> Result<Self, String> {
        u32::try_from(value)
            .ok()
            .filter(|value| (MIN..=MAX).contains(value))
            .map(Self)
            .ok_or_else(|| format!("expected a whole number from {MIN} to {MAX}, not {value}"))
    }
}

impl<const MIN: u32, const MAX: u32> JsonSchema for Bounded<MIN, MAX> {
    fn schema_name() -> Cow<'static, str> {
        format!("From{MIN}To{MAX}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer", "minimum": MIN, "maximum": MAX })
    }
}

/// Received signal strength in whole dBm, as a radio chip reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rssi(pub i16);

impl Rssi {
    /// Decibels above `floor`.
    pub const fn margin_over(self, floor: Self) -> i16 {
        self.0 - floor.0
    }
}

/// A position in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Point {
    pub fn distance_squared(self, other: Self) -> f64 {
        let (x, y, z) = (self.x - other.x, self.y - other.y, self.z - other.z);
        x * x + y * y + z * z
    }
}
