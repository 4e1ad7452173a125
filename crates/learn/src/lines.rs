//! The lines of a model file: a keyword, then its value in JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Room for a boundary with half a million support vectors.
const MAX_LINE_MEGABYTES: usize = 16;

/// What is wrong with a model file, and on which line, from 1.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Fault {
    pub line: usize,
    pub message: String,
}

impl Fault {
    pub(crate) fn new(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }

    pub(crate) fn misfit(line: usize) -> Self {
        Self::new(line, "this does not fit the lines before it")
    }
}

/// Each line is an enum's variant with one value.
pub(crate) fn write(lines: impl IntoIterator<Item = impl Serialize>) -> String {
    let spell = |line| {
        let json = serde_json::to_string(&line).expect("lines have no maps to fail on");
        json["{\"".len()..json.len() - "}".len()].replacen("\":", " ", 1) + "\n"
    };
    lines.into_iter().map(spell).collect()
}

/// The lines that are neither blank nor comments, with their numbers.
pub(crate) fn read<T: DeserializeOwned>(
    text: &str,
) -> impl Iterator<Item = Result<(usize, T), Fault>> {
    let lines = (1..).zip(text.lines().map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(|(number, line)| {
        if line.len() > MAX_LINE_MEGABYTES * 1_000_000 {
            return Err(Fault::new(number, format!("the limit is {MAX_LINE_MEGABYTES} MB a line")));
        }
        let (keyword, value) = line.split_once([' ', '\t']).unwrap_or((line, "null"));
        let parsed = serde_json::from_str(&format!("{{\"{keyword}\":{value}}}"));
        parsed.map(|line| (number, line)).map_err(|error| {
            let message = error.to_string();
            Fault::new(number, message.rsplit_once(" at line").map_or(&*message, |parts| parts.0))
        })
    })
}
