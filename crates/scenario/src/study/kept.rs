//! A copy of a study that depends on no file outside its folder.

use std::collections::BTreeMap;
use std::path::Path;

use super::file::written;
use super::{Axis, FILE_KEYS, Study, toml_string};
use crate::document::syntax_error;
use crate::{Error, Source, limits, text};

pub const KEPT_STUDY: &str = "study.toml";
pub const KEPT_INPUTS: &str = "inputs";
pub const KEPT_SCENARIO: &str = "inputs/scenario.toml";

/// Keeping a kept study gives the same bytes again.
#[derive(Clone, Debug)]
pub struct Kept {
    /// The same study, reading the copies.
    pub study: Study,
    /// Contents by path within the folder: the study, the scenario and the files that they name.
    pub files: BTreeMap<String, Vec<u8>>,
    /// A hash of the keys that are set and varied.
    pub settings_hash: String,
    /// A hash of the scenario and of every file that is read.
    pub inputs_hash: String,
}

impl Study {
    /// The study as it is to be kept in `folder`. Nothing is written.
    pub fn keep(&self, source: &Source, folder: &Path) -> Result<Kept, Error> {
        let mut files = BTreeMap::new();
        let scenario = copy_scenario(source, &mut files)?;
        let mut study = Self { scenario: folder.join(KEPT_SCENARIO), ..self.clone() };
        let mut copies = String::new();
        let axes = self.fixed.iter().chain(&self.axes).filter(|axis| axis.names_files());
        for value in axes.flat_map(|axis| &axis.values) {
            let path = format!("{KEPT_INPUTS}/{}", copy(&self.files[value], &mut files)?);
            copies += &format!("{} = {}\n", toml_string(value), toml_string(&path));
            study.files.insert(value.clone(), folder.join(path));
        }

        let settings = section("vary", &lines(&self.axes, |list| format!("[{list}]")))
            + &section("set", &lines(&self.fixed, |value| value));
        let text = format!(
            "scenario = \"{KEPT_SCENARIO}\"\nseeds = {}\nfirst_seed = {}\n{settings}{}",
            self.seed_count(),
            self.seeds.start,
            section("copies", &copies)
        );
        let settings_hash = hash(settings.as_bytes());
        // The copies' paths hold their hashes.
        let inputs_hash = hash(format!("{scenario}{copies}").as_bytes());
        files.insert(KEPT_SCENARIO.into(), scenario.into_bytes());
        files.insert(KEPT_STUDY.into(), text.into_bytes());
        Ok(Kept { study, files, settings_hash, inputs_hash })
    }
}

/// The scenario's text, with the files that it names replaced by copies. Defaults stay unwritten,
/// as some follow from keys that the study varies.
fn copy_scenario(source: &Source, files: &mut BTreeMap<String, Vec<u8>>) -> Result<String, Error> {
    let (name, text) = source.read()?;
    let mut root: toml::Value =
        toml::from_str(&text).map_err(|error| syntax_error(&error, &name, &text))?;
    for key in FILE_KEYS {
        let value = key.split('.').try_fold(&mut root, |table, part| table.get_mut(part));
        if let Some(toml::Value::String(named)) = value {
            let path = source.folder().unwrap_or(Path::new("")).join(&named);
            // A file that every point overrides need not exist.
            if path.is_file() {
                *named = copy(&path, files)?;
            }
        }
    }
    toml::to_string(&root).map_err(|error| Error::new(error.to_string()).in_file(&name))
}

/// Adds a file to `files`, and gives its path from the kept scenario.
fn copy(path: &Path, files: &mut BTreeMap<String, Vec<u8>>) -> Result<String, Error> {
    let bytes = text::read_bytes(path, limits::LAYOUT_MEGABYTES)
        .map_err(|why| Error::new(format!("cannot read `{}`: {why}", path.display())))?;
    let copy = format!("{}/{}", hash(&bytes), path.file_name().unwrap_or_default().display());
    files.insert(format!("{KEPT_INPUTS}/{copy}"), bytes);
    Ok(copy)
}

fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].to_owned()
}

fn lines(axes: &[Axis], enclose: fn(String) -> String) -> String {
    let line = |axis: &Axis| {
        let values: Vec<_> = axis.values.iter().map(|value| written(value)).collect();
        format!("{} = {}\n", toml_string(&axis.key), enclose(values.join(", ")))
    };
    axes.iter().map(line).collect()
}

fn section(name: &str, lines: &str) -> String {
    if lines.is_empty() { String::new() } else { format!("\n[{name}]\n{lines}") }
}
