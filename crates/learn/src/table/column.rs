//! One feature's cells on their way to numbers.
//!
//! Whether a column is symbolic is known only after its last row. Until then a word is kept in the
//! matrix as a NaN that carries the word's index, so that a file is read once and never held as text.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::Cell;
use super::{MAX_SYMBOLS, Role, quote};

const QUIET_NAN: u32 = 0x7fc0_0000;

#[derive(Debug, Default)]
pub(super) struct Tally {
    words: Vec<String>,
    indices: FxHashMap<String, usize>,
    word_cells: usize,
    number_cells: usize,
    /// The first word that was new, and where it stood.
    first_word: Option<String>,
    has_too_many_words: bool,
}

impl Tally {
    /// Known symbols keep their place however many others turn up.
    pub(super) fn expecting(role: &Role) -> Self {
        let words = if let Role::Symbolic(symbols) = role { symbols.clone() } else { Vec::new() };
        Self { indices: words.iter().cloned().zip(0..).collect(), words, ..Self::default() }
    }

    pub(super) fn store(&mut self, cell: Cell, place: impl FnOnce() -> String) -> f32 {
        let word = match cell {
            Cell::Missing => return f32::NAN,
            Cell::Number(number) => {
                self.number_cells += 1;
                return number;
            }
            Cell::Word(word) => word,
        };
        self.word_cells += 1;
        if let Some(&index) = self.indices.get(word) {
            return boxed(index);
        }
        self.first_word.get_or_insert_with(|| format!("{} ({})", quote(word), place()));
        if self.words.len() >= MAX_SYMBOLS {
            self.has_too_many_words = true;
            return f32::NAN;
        }
        self.indices.insert(word.into(), self.words.len());
        self.words.push(word.into());
        boxed(self.words.len() - 1)
    }

    pub(super) fn is_mostly_words(&self) -> bool {
        self.word_cells > self.number_cells
    }

    pub(super) fn first_word(&self) -> Option<&str> {
        self.first_word.as_deref()
    }

    /// The end of a sentence about the words.
    pub(super) fn example(&self) -> String {
        self.first_word().map(|word| format!(", such as {word}")).unwrap_or_default()
    }

    pub(super) fn words(&self) -> &[String] {
        &self.words
    }

    pub(super) fn word_cells(&self) -> usize {
        self.word_cells
    }

    /// The column's words and numbers as symbols, in order, unless there are too many.
    pub(super) fn symbols(&self, stored: impl Iterator<Item = f32>) -> Option<Vec<String>> {
        let mut symbols: BTreeSet<_> = self.words.iter().cloned().collect();
        let mut met = FxHashSet::default();
        for number in stored.filter(|value| !value.is_nan() && met.insert(value.to_bits())) {
            symbols.insert(number.to_string());
            if symbols.len() > MAX_SYMBOLS {
                return None;
            }
        }
        (!self.has_too_many_words).then(|| symbols.into_iter().collect())
    }

    /// Turns stored values into indices in `symbols`, and counts those that are not there.
    pub(super) fn index<'a>(
        &self,
        stored: impl Iterator<Item = &'a mut f32>,
        symbols: &[String],
    ) -> usize {
        let places: FxHashMap<_, _> =
            symbols.iter().map(String::as_str).zip(0u16..=u16::MAX).collect();
        let of_words: Vec<_> = self.words.iter().map(|word| places.get(word.as_str())).collect();
        let of_numbers: FxHashMap<_, _> = (symbols.iter())
            .filter_map(|it| Some((it.parse::<f32>().ok()?.to_bits(), &places[it.as_str()])))
            .collect();
        let mut known = 0;
        for value in stored {
            let place = if value.is_nan() {
                unboxed(*value).and_then(|index| *of_words.get(index)?)
            } else {
                of_numbers.get(&value.to_bits()).copied()
            };
            known += usize::from(place.is_some());
            *value = place.map_or(f32::NAN, |&place| f32::from(place));
        }
        self.word_cells + self.number_cells - known
    }
}

fn boxed(index: usize) -> f32 {
    f32::from_bits(QUIET_NAN | (index as u32 + 1))
}

fn unboxed(value: f32) -> Option<usize> {
    ((value.to_bits() & !QUIET_NAN) as usize).checked_sub(1)
}
