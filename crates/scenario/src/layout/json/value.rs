//! JSON values as slices of the file, so that each knows its line and objects keep their order.
//! Lists and objects are walked and never held, so a huge one costs no memory.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Deserializer;
use serde_json::value::RawValue;

/// The text of a value that is known to be well formed.
#[derive(Clone, Copy)]
pub(super) struct Value<'a>(pub(super) &'a str);

impl<'a> Value<'a> {
    /// The values of a file: one, or one to a line.
    pub(super) fn all_in(text: &'a str) -> impl Iterator<Item = serde_json::Result<Self>> {
        let values = Deserializer::from_str(text).into_iter::<&RawValue>();
        values.map(|raw| raw.map(|raw| Self(raw.get())))
    }

    /// Empty unless this is an array.
    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        self.parts('[')
    }

    /// Empty unless this is an object.
    pub(super) fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let mut parts = self.parts('{');
        std::iter::from_fn(move || {
            Some((parts.next()?.scalar().unwrap_or_default(), parts.next()?))
        })
    }

    /// A string's content, or a number or Boolean as it is written. `None` if it is null or blank.
    pub(super) fn scalar(self) -> Option<Cow<'a, str>> {
        let text: Cow<str> = match self.0.strip_prefix('"') {
            Some(rest) if !rest.contains('\\') => rest.strip_suffix('"')?.trim().into(),
            Some(_) => serde_json::from_str::<String>(self.0).ok()?.trim().to_owned().into(),
            None if self.0.starts_with(['{', '[', 'n']) => return None,
            None => self.0.into(),
        };
        Some(text).filter(|text| !text.is_empty())
    }

    /// The values between this one's brackets, keys included.
    fn parts(self, opening: char) -> impl Iterator<Item = Self> {
        let mut rest = self.0.strip_prefix(opening).unwrap_or_default();
        std::iter::from_fn(move || {
            rest = rest.trim_start_matches([',', ':', ' ', '\t', '\n', '\r']);
            if rest.len() <= "]".len() {
                return None;
            }
            let part = <&RawValue>::deserialize(&mut Deserializer::from_str(rest)).ok()?.get();
            rest = &rest[part.len()..];
            Some(Self(part))
        })
    }
}
