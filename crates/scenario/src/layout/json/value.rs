//! JSON values as slices of the file, so that each knows its line and objects keep their order.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserializer};
use serde_json::value::RawValue;

/// The text of a value that is known to be well formed.
#[derive(Clone, Copy)]
pub(super) struct Value<'a>(pub(super) &'a str);

impl<'a> Value<'a> {
    /// The values of a file: one, or one to a line.
    pub(super) fn all_in(text: &'a str) -> serde_json::Result<Vec<Self>> {
        let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
        values.map(|raw| raw.map(|raw| Self(raw.get()))).collect()
    }

    /// Empty unless this is an array.
    pub(super) fn items(self) -> Vec<Self> {
        let items = self.0.starts_with('[').then(|| serde_json::from_str::<Vec<&RawValue>>(self.0));
        items.into_iter().flatten().flatten().map(|raw| Self(raw.get())).collect()
    }

    /// Empty unless this is an object.
    pub(super) fn members(self) -> Vec<(String, Self)> {
        let read = || serde_json::Deserializer::from_str(self.0).deserialize_map(Members).ok();
        self.0.starts_with('{').then(read).flatten().unwrap_or_default()
    }

    /// A string's content, or a number or Boolean as it is written. `None` if it is null or blank.
    pub(super) fn scalar(self) -> Option<Cow<'a, str>> {
        if self.0.starts_with('"') {
            let text: String = serde_json::from_str(self.0).ok()?;
            return Some(text.trim())
                .filter(|text| !text.is_empty())
                .map(|text| text.to_owned().into());
        }
        (!self.0.starts_with(['{', '[', 'n'])).then_some(self.0.into())
    }
}

struct Members;

impl<'a> de::Visitor<'a> for Members {
    type Value = Vec<(String, Value<'a>)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: de::MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, raw)) = map.next_entry::<String, &RawValue>()? {
            members.push((key, Value(raw.get())));
        }
        Ok(members)
    }
}
