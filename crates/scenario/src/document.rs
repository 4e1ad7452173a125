//! A scenario's TOML with its overrides applied, which remembers where each value came from.

use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::error::line_number;
use crate::{Error, overrides};

/// Keys are dotted, as in `attack.0.count`.
///
/// Spans past the end of the text stand for the overrides, one position each, so that serde's
/// errors lead back to either.
pub(crate) struct Document<'a> {
    name: &'a str,
    text: &'a str,
    overrides: &'a [String],
    root: Spanned<DeValue<'a>>,
}

impl<'a> Document<'a> {
    pub(crate) fn parse(
        name: &'a str,
        text: &'a str,
        overrides: &'a [String],
    ) -> Result<Self, Error> {
        let table = DeTable::parse(text).map_err(|error| syntax_error(&error, name, text))?;
        let mut root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let first = text.len() + 1;
        for (position, assignment) in (first..).zip(overrides) {
            overrides::apply(root.get_mut(), assignment, position, first)
                .map_err(|error| error.in_override(assignment))?;
        }
        Ok(Self { name, text, overrides, root })
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Spanned<DeValue<'a>>> {
        key.split_terminator('.').try_fold(&self.root, |value, part| match value.get_ref() {
            DeValue::Array(items) => items.get(part.parse::<usize>().ok()?),
            other => other.get(part),
        })
    }

    pub(crate) fn is_overridden(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| self.override_at(value.span().start).is_some())
    }

    /// The value at `key` as a `T`. `explain` turns serde's message into an error.
    pub(crate) fn read<T: DeserializeOwned>(
        &self,
        key: &str,
        explain: impl FnOnce(&str) -> Error,
    ) -> Result<Option<T>, Error> {
        let Some(value) = self.get(key) else { return Ok(None) };
        T::deserialize(ValueDeserializer::from(value.clone())).map(Some).map_err(|error| {
            self.locate(explain(error.message()), error.span().unwrap_or(value.span()))
        })
    }

    /// Points `error` at one of the `keys` that led to it: the first that was overridden, or else
    /// the first that was given.
    pub(crate) fn blame(&self, keys: &[impl AsRef<str>], error: Error) -> Error {
        let mut keys = keys.iter().map(AsRef::as_ref);
        let overridden = keys.clone().find(|key| self.is_overridden(key));
        match overridden.and_then(|key| self.get(key)).or_else(|| keys.find_map(|k| self.get(k))) {
            Some(value) => self.locate(error, value.span()),
            None => error.in_file(self.name),
        }
    }

    /// Points `error` at the name of the key `name` in `table`, not at its value.
    pub(crate) fn blame_name(&self, table: &str, name: &str, error: Error) -> Error {
        let entries = self.get(table).and_then(|table| table.get_ref().as_table());
        match entries.and_then(|entries| entries.get_key_value(name)) {
            Some((key, _)) => self.locate(error, key.span()),
            None => self.blame(&[table], error),
        }
    }

    fn locate(&self, error: Error, span: Range<usize>) -> Error {
        match self.override_at(span.start) {
            Some(assignment) => error.in_override(assignment),
            None => error.in_text(self.name, self.text, span),
        }
    }

    fn override_at(&self, position: usize) -> Option<&String> {
        self.overrides.get(position.checked_sub(self.text.len() + 1)?)
    }
}

pub(crate) fn syntax_error(error: &toml::de::Error, name: &str, text: &str) -> Error {
    let span = error.span().unwrap_or_default();
    let line = text.lines().nth(line_number(text, span.start) - 1).unwrap_or_default();
    let remedy = if error.message().contains("duplicate") {
        "give each key and table once; only blocks such as `[[attack]]` may repeat"
    } else if error.message().contains("recurs") {
        "no key takes lists or tables that are nested so deep"
    } else if line.contains(['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}']) {
        "this line has curly quotes, as a word processor makes them; type straight ones"
    } else if line.contains('\u{a0}') {
        "this line has a no-break space, as pasted text may; type an ordinary one"
    } else if line.contains('"') && line.contains('\\') {
        "write a path with forward slashes, or in 'single quotes'"
    } else {
        r#"a scenario is TOML, as in `range = 2.5`, `model = "disk"` and `duration = "10m"`"#
    };
    Error::new(error.message()).remedy(remedy).in_text(name, text, span)
}
