//! The label column: its spellings, its normal class, and the classes that come of it.

use rustc_hash::FxHashMap;

use super::cell::is_missing;
use super::{MAX_CLASSES, quote, some_of};

const USUAL_NORMALS: [&str; 2] = ["normal", "benign"];

/// The labels met so far, each as it was first spelt.
#[derive(Debug, Default)]
pub(super) struct Labels {
    pub(super) names: Vec<String>,
    by_spelling: FxHashMap<String, u16>,
}

impl Labels {
    pub(super) fn starting_with(names: &[String]) -> Self {
        Self { names: names.to_vec(), ..Self::default() }
    }

    /// The index of the label in a cell, unless it is missing.
    pub(super) fn index(&mut self, cell: &str) -> Result<Option<u16>, String> {
        if let Some(&index) = self.by_spelling.get(cell) {
            return Ok(Some(index));
        }
        // Every row after the quote would be lost in this label.
        if cell.trim().contains('\n') {
            return Err("has a line break in a label: is a quote never closed?".into());
        }
        let name = tidy(cell);
        if is_missing(&name) {
            return Ok(None);
        }
        let index = self.position(&name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        });
        if self.names.len() > MAX_CLASSES {
            return Err(format!(
                "has over {MAX_CLASSES} classes, such as {}: is it the right one? Choose it with \
                 --label when training",
                some_of(&self.names[..3])
            ));
        }
        self.by_spelling.insert(cell.into(), index as u16);
        Ok(Some(index as u16))
    }

    /// The labels with the normal one first and the others sorted.
    pub(super) fn ordered(&self, normal: Option<&str>) -> Result<Vec<String>, String> {
        let mut sorted = self.names.clone();
        sorted.sort();
        let found = match normal {
            Some(normal) => self.position(&tidy(normal)),
            // With any other numbers beside it, 0 is more likely a score than a class.
            None if sorted == ["0", "1"] => self.position("0"),
            None => USUAL_NORMALS.iter().find_map(|name| self.position(name)),
        };
        let Some(normal) = found.map(|index| &self.names[index]) else {
            return Err(format!(
                "has no normal class: none of {} is {}. Name the class with --normal, or another \
                 column with --label",
                some_of(&sorted),
                quote(normal.unwrap_or(USUAL_NORMALS[0]))
            ));
        };
        if sorted.len() == 1 {
            return Err(format!("holds only {}: there is no attack to learn", quote(normal)));
        }
        sorted.sort_by_key(|name| name != normal);
        Ok(sorted)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known.eq_ignore_ascii_case(name))
    }
}

/// KDD-99 ends its labels with a dot, and data frames write the class 1 as `1.0`.
fn tidy(cell: &str) -> String {
    let name = cell.trim().trim_end_matches('.');
    let whole = name.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok());
    whole.unwrap_or(name).replace(char::is_control, " ")
}
