//! A study as a TOML file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Axis, Origin, Study, toml_string};
use crate::document::syntax_error;
use crate::wording::{quoted, unknown};
use crate::{Error, Source};

const KEYS: &[&str] = &["scenario", "seeds", "first_seed", "vary", "set", "copies"];

type Value<'a> = Spanned<DeValue<'a>>;

/// Fills in `study` if `source` is a study file, and leaves it alone if it is a scenario.
pub(super) fn read(
    source: &Source,
    is_built_in: fn(&Path) -> bool,
    study: &mut Study,
) -> Result<(), Error> {
    let (name, text) = source.read()?;
    let root = DeTable::parse(&text).map_err(|error| syntax_error(&error, &name, &text))?;
    let root = root.get_ref();
    if !["scenario", "vary", "set"].iter().any(|key| root.contains_key(*key)) {
        return Ok(());
    }
    let file = File { name: name.into(), text: text.as_ref().into() };
    if let Some(key) = root.keys().find(|key| !KEYS.contains(&key.get_ref().as_ref())) {
        return Err(file.origin(key.span()).blame(unknown("study key", key.get_ref(), KEYS)));
    }
    let folder = source.folder().unwrap_or(Path::new(""));

    let scenario = root.get("scenario").ok_or_else(|| {
        let error = Error::new("the study names no scenario").in_file(&file.name);
        error.remedy("begin it with `scenario = \"demo\"`, or the path of a scenario file")
    })?;
    let name = file.string(scenario)?;
    study.scenario = folder.join(name);
    if !study.scenario.is_file() {
        if !is_built_in(Path::new(name)) {
            let error = Error::new(format!("there is no file `{}`", study.scenario.display()))
                .remedy(
                    "give the path from the study file's folder, or a built-in scenario's name",
                );
            return Err(file.origin(scenario.span()).blame(error));
        }
        study.scenario = name.into();
    }

    let number = |key, least| root.get(key).map(|value| file.number(value, least)).transpose();
    let first = number("first_seed", 0)?.unwrap_or(study.seeds.start);
    study.seeds = first..first + number("seeds", 1)?.unwrap_or(0);

    for (key, value) in file.entries(root.get("set"))? {
        let axis = file.axis(key, std::slice::from_ref(value));
        study.locate_files(&axis, folder);
        study.fixed.push(axis);
    }
    for (key, list) in file.entries(root.get("vary"))? {
        let values = list.get_ref().as_array().filter(|values| !values.is_empty());
        let axis = file.axis(key, values.ok_or_else(|| file.expected(list, "a list of values"))?);
        study.locate_files(&axis, folder);
        study.axes.push(axis);
    }
    for (name, copy) in file.entries(root.get("copies"))? {
        study.files.insert(name, folder.join(file.string(copy)?));
    }
    Ok(())
}

/// Spells `value` so that reading the file gives the same text again.
pub(super) fn written(value: &str) -> String {
    match DeValue::parse(value) {
        Ok(parsed) if !parsed.get_ref().is_table() && spelled(&parsed, value) == value => {
            value.into()
        }
        _ => toml_string(value),
    }
}

/// `value` as `--set` would be given it.
fn spelled(value: &Value, text: &str) -> String {
    value.get_ref().as_str().map_or_else(|| inline(value, text), str::to_owned)
}

fn inline(value: &Value, text: &str) -> String {
    let joined = |parts: Vec<String>| parts.join(",");
    match value.get_ref() {
        DeValue::Array(items) => {
            format!("[{}]", joined(items.iter().map(|item| inline(item, text)).collect()))
        }
        DeValue::Table(table) => {
            let entries = table.iter();
            let entries =
                entries.map(|(key, it)| format!("{}={}", &text[key.span()], inline(it, text)));
            format!("{{{}}}", joined(entries.collect()))
        }
        _ => text[value.span()].into(),
    }
}

struct File {
    name: Arc<str>,
    text: Arc<str>,
}

impl File {
    fn origin(&self, span: Range<usize>) -> Origin {
        Origin::File { name: self.name.clone(), text: self.text.clone(), span }
    }

    fn expected(&self, value: &Value, what: &str) -> Error {
        let found = quoted(&inline(value, &self.text));
        let error =
            Error::new(format!("unexpected value: {found}")).remedy(format!("write {what}"));
        self.origin(value.span()).blame(error)
    }

    fn string<'a>(&self, value: &'a Value) -> Result<&'a str, Error> {
        value.get_ref().as_str().ok_or_else(|| self.expected(value, "a name in quotes"))
    }

    fn number(&self, value: &Value, least: i64) -> Result<u64, Error> {
        let integer = value.get_ref().as_integer();
        match integer.and_then(|it| i64::from_str_radix(it.as_str(), it.radix()).ok()) {
            Some(number) if number >= least => Ok(number as u64),
            _ => Err(self.expected(value, &format!("a whole number of at least {least}"))),
        }
    }

    fn axis(&self, key: String, values: &[Value]) -> Axis {
        Axis {
            key,
            values: values.iter().map(|value| spelled(value, &self.text)).collect(),
            origins: values.iter().map(|value| self.origin(value.span())).collect(),
        }
    }

    /// A section's values under their dotted keys, in the order of the file.
    fn entries<'v, 'a>(
        &self,
        section: Option<&'v Value<'a>>,
    ) -> Result<Vec<(String, &'v Value<'a>)>, Error> {
        let Some(section) = section else { return Ok(Vec::new()) };
        let table =
            section.get_ref().as_table().ok_or_else(|| self.expected(section, "a table"))?;
        let (mut tables, mut entries) = (vec![(String::new(), table)], Vec::new());
        while let Some((prefix, table)) = tables.pop() {
            for (name, value) in table {
                let key = format!("{prefix}{}", name.get_ref());
                match value.get_ref().as_table() {
                    Some(inner) => tables.push((key + ".", inner)),
                    None => entries.push((key, value)),
                }
            }
        }
        entries.sort_by_key(|(_, value)| value.span().start);
        Ok(entries)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_values_read_back_as_they_were_typed() {
        for value in ["0.10", "10m", "[1,2]", "[1, 2]", "[a,b]", "'q'", "{a=1}", "a\\b\"", "1 # 2"]
        {
            let text = written(value);
            assert_eq!(spelled(&DeValue::parse(&text).unwrap(), &text), value);
        }
    }
}
