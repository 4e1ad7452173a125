//! Virtual time, in whole nanoseconds.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Sub};
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The least notice with which one mote can affect another: the radio's turnaround from deciding
/// to send to sending. Regions can run this far without hearing from each other.
pub const LOOKAHEAD: Span = Span::micros(192);

/// An instant, counted from the start of the run.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Time(u64);

/// A length of virtual time. Settings spell it with a unit, as in `"1.5s"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(u64);

impl Time {
    pub const ZERO: Self = Self(0);
    /// Later than any run. Adding to it leaves it so.
    pub const NEVER: Self = Self(u64::MAX);

    pub const fn after(span: Span) -> Self {
        Self(span.0)
    }

    pub const fn elapsed(self) -> Span {
        Span(self.0)
    }

    pub const fn as_nanos(self) -> u64 {
        self.0
    }

    pub fn as_secs(self) -> f64 {
        self.elapsed().as_secs()
    }

    /// How many whole `period`s have passed.
    pub const fn periods(self, period: Span) -> u64 {
        self.0 / period.0
    }
}

impl Span {
    pub const ZERO: Self = Self(0);
    /// The longest that a setting may be: 100 years, which leaves room for sums in 64 bits.
    pub const LIMIT: Self = Self::secs(100 * 31_557_600);

    pub const fn nanos(count: u64) -> Self {
        Self(count)
    }

    pub const fn micros(count: u64) -> Self {
        Self(count * 1_000)
    }

    pub const fn millis(count: u64) -> Self {
        Self(count * 1_000_000)
    }

    pub const fn secs(count: u64) -> Self {
        Self(count * 1_000_000_000)
    }

    pub const fn minutes(count: u64) -> Self {
        Self::secs(count * 60)
    }

    pub const fn as_nanos(self) -> u64 {
        self.0
    }

    pub fn as_secs(self) -> f64 {
        self.0 as f64 / 1e9
    }

    /// `+`, for constants.
    pub const fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor) as u64)
    }
}

impl Add<Span> for Time {
    type Output = Self;

    fn add(self, span: Span) -> Self {
        Self(self.0.saturating_add(span.0))
    }
}

impl AddAssign<Span> for Time {
    fn add_assign(&mut self, span: Span) {
        *self = *self + span;
    }
}

/// Stops at the start of the run.
impl Sub<Span> for Time {
    type Output = Self;

    fn sub(self, span: Span) -> Self {
        Self(self.0.saturating_sub(span.0))
    }
}

/// The time from `earlier` to `self`; zero if `earlier` is not earlier.
impl Sub for Time {
    type Output = Span;

    fn sub(self, earlier: Self) -> Span {
        Span(self.0.saturating_sub(earlier.0))
    }
}

impl Add for Span {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.plus(other)
    }
}

impl AddAssign for Span {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Stops at zero.
impl Sub for Span {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Mul<u64> for Span {
    type Output = Self;

    fn mul(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count))
    }
}

impl Div<u64> for Span {
    type Output = Self;

    fn div(self, parts: u64) -> Self {
        Self(self.0 / parts)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(Duration::from_nanos(self.0)).fmt(f)
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(SpanVisitor)
    }
}

impl JsonSchema for Span {
    fn schema_name() -> Cow<'static, str> {
        "Span".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        /// humantime's, but for `m`, whose capital is refused.
        const UNITS: &str = "nanos|millis|(n|u|m)s(ec)?|µs|s(ec(ond)?s?)?|min(ute)?s?|h|h(ou)?rs?\
                             |d(ays?)?|w|w(ee)?ks?|months?|y|y(ea)?rs?";
        // A schema's patterns have no flag to ignore case.
        let either_case = |letter: char| match letter {
            'a'..='z' => format!("[{letter}{}]", letter.to_ascii_uppercase()),
            other => other.to_string(),
        };
        let units: String = UNITS.chars().map(either_case).collect();
        let pattern = format!(r"^ *(0 *|([0-9][0-9 ]*(\.[0-9]+ *)?(m|{units}) *)+)$");
        json_schema!({ "type": "string", "pattern": pattern })
    }
}

struct SpanVisitor;

impl de::Visitor<'_> for SpanVisitor {
    type Value = Span;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a time with a unit, in quotes, such as "250ms", "10s", "5m" or "1h""#)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Span, E> {
        // humantime reads `M` as months, which nobody who types "10M" means.
        if text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M") {
            return Err(E::custom("`M` is ambiguous: write `m` for minutes, or `months`"));
        }
        let duration = humantime::parse_duration(&text.trim().to_lowercase())
            .map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))?;
        u64::try_from(duration.as_nanos())
            .map(Span)
            .ok()
            .filter(|span| *span <= Span::LIMIT)
            .ok_or_else(|| E::custom("a time can be at most 100 years"))
    }
}

#[cfg(test)]
mod tests {
    use serde::de::IntoDeserializer;
    use serde::de::value::Error;

    use super::*;

    fn parse(text: &str) -> Result<Span, Error> {
        Span::deserialize(text.into_deserializer())
    }

    #[test]
    fn spans_read_as_people_type_them_and_print_back() {
        for (text, span) in [
            ("0s", Span::ZERO),
            ("1.5s", Span::millis(1500)),
            ("192us", LOOKAHEAD),
            ("10 min", Span::minutes(10)),
            ("1H 30m", Span::minutes(90)),
            ("400days", Span::minutes(400 * 24 * 60)),
        ] {
            assert_eq!(parse(text), Ok(span), "{text}");
            assert_eq!(parse(&span.to_string()), Ok(span), "{span}");
        }
    }

    #[test]
    fn unclear_or_endless_spans_are_refused() {
        for text in ["10", "10M", "-1s", "soon", "101years"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
