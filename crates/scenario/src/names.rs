//! How layouts and scenarios name motes.

use std::cell::OnceCell;
use std::fmt;

use motewatch_base::RadioId;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Error;
use crate::document::Document;
use crate::wording::{self, quoted};

/// A mote's id in a scenario file, where it may be a number or a string.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(extend("type" = ["integer", "string"]))]
pub(crate) struct Name(pub(crate) String);

/// What two spellings of the same id have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Identity<'a> {
    Number(i64),
    Eui64(u64),
    Word(&'a str),
}

impl<'a> Identity<'a> {
    pub(crate) fn of(id: &'a str) -> Self {
        let number = without_zero_fraction(id).parse().map(Self::Number);
        number.ok().or_else(|| eui64(id)).unwrap_or(Self::Word(id))
    }

    pub(crate) fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }
}

/// Spreadsheets and data frames write the id 7 as 7.0.
pub(crate) fn without_zero_fraction(id: &str) -> &str {
    let whole = id.trim_end_matches('0').strip_suffix('.');
    whole.filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(id)
}

fn eui64(id: &str) -> Option<Identity<'static>> {
    let digits = id.replace([':', '-', '.'], "");
    let value = u64::from_str_radix(&digits, 16).ok()?;
    (digits.len() == 16).then_some(Identity::Eui64(value))
}

/// Finds motes by their ids.
pub(crate) struct Directory<'a> {
    ids: &'a [String],
    /// Most scenarios name no mote, and should not pay for it.
    index: OnceCell<FxHashMap<Identity<'a>, RadioId>>,
}

impl<'a> Directory<'a> {
    pub(crate) fn new(ids: &'a [String]) -> Self {
        Self { ids, index: OnceCell::new() }
    }

    /// The motes that the list at `key` names.
    pub(crate) fn find(
        &self,
        names: &[Name],
        key: &str,
        document: &Document,
    ) -> Result<Vec<RadioId>, Error> {
        let find = |(at, Name(name)): (usize, &Name)| {
            let index = self.index.get_or_init(|| {
                self.ids.iter().map(|id| Identity::of(id)).zip((0..).map(RadioId)).collect()
            });
            let found = index.get(&Identity::of(name)).copied();
            found.ok_or_else(|| document.blame(&[format!("{key}.{at}")], self.no_such_mote(name)))
        };
        names.iter().enumerate().map(find).collect()
    }

    /// As [`Self::find`], for a list that must not name a mote twice.
    pub(crate) fn find_distinct(
        &self,
        names: &[Name],
        key: &str,
        document: &Document,
    ) -> Result<Vec<RadioId>, Error> {
        let motes = self.find(names, key, document)?;
        let mut seen = FxHashSet::default();
        let Some(at) = motes.iter().position(|mote| !seen.insert(*mote)) else { return Ok(motes) };
        let error = Error::new(format!("mote {} is listed twice", quoted(&names[at].0)))
            .remedy("remove one of the two");
        Err(document.blame(&[format!("{key}.{at}")], error))
    }

    fn no_such_mote(&self, name: &str) -> Error {
        /// Enough for any layout that was named by hand.
        const MOST_COMPARED: usize = 10_000;
        let error = Error::new(format!("the field has no mote {}", quoted(name)));
        let ids: Vec<_> = self.ids.iter().take(MOST_COMPARED).map(String::as_str).collect();
        match (wording::nearest(name, &ids), self.ids) {
            (Some((id, 0.5..)), _) if !Identity::of(id).is_number() => {
                error.remedy(format!("did you mean {}?", quoted(id)))
            }
            (_, [first, .., last]) => {
                error.remedy(format!("its ids run from {} to {}", quoted(first), quoted(last)))
            }
            _ => error,
        }
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Identity::of(&self.0) {
            Identity::Number(number) => serializer.serialize_i64(number),
            _ => serializer.serialize_str(&self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameVisitor)
    }
}

struct NameVisitor;

impl de::Visitor<'_> for NameVisitor {
    type Value = Name;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mote's id: a whole number, or a name in quotes")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Name, E> {
        Ok(Name(number.to_string()))
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Name, E> {
        Ok(Name(name.trim().into()))
    }
}
