//! Features cut into levels, so that the search for rules deals in bytes and bits.

use std::cmp::Reverse;

use motewatch_base::Stream;

use super::sets::Edge;
use super::sofm;
use crate::{FeatureKind, Samples};

/// How many rows of each class the maps are trained on.
const MAP_ROWS: usize = 4096;

/// How one feature's values become levels. One more level, the spare, follows the named ones.
#[derive(Clone, Debug)]
pub(super) struct Scale {
    pub feature: usize,
    pub levels: Levels,
}

#[derive(Clone, Debug)]
pub(super) enum Levels {
    /// The edges between the levels. Missing values take the spare.
    Ordered(Vec<Edge>),
    /// The commonest symbols, sorted. All others take the spare.
    Symbols(Vec<usize>),
}

/// The levels of some rows.
#[derive(Clone)]
pub(super) struct Grid<'a> {
    pub scales: &'a [Scale],
    /// For each scale, each row's level.
    pub columns: Vec<Vec<u8>>,
}

/// Holds for the rows whose level in a column is from `low` to `high`, or if negated for the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Literal {
    pub column: usize,
    pub negated: bool,
    pub low: u8,
    pub high: u8,
}

/// A rule as it is evolved, before it is put into words.
#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub literals: Vec<Literal>,
    pub class: u16,
    pub weight: f32,
}

impl Scale {
    /// A scale for each feature that varies, with at most `units` levels or `symbols` symbols.
    pub(super) fn learn_all(
        samples: &Samples,
        units: usize,
        symbols: usize,
        random: &mut Stream,
    ) -> Vec<Self> {
        let rows = balanced_rows(samples, MAP_ROWS, random);
        let scales = samples.features.iter().enumerate().filter_map(|(feature, about)| {
            let values = rows.iter().map(|&row| samples.row(row)[feature]);
            let levels = match &about.kind {
                FeatureKind::Numeric => Levels::Ordered(sofm::edges(
                    values.clone().filter(|v| v.is_finite()).collect(),
                    units,
                )),
                FeatureKind::Symbolic(names) => {
                    Levels::Symbols(commonest(values.clone(), names.len(), symbols))
                }
            };
            let scale = Self { feature, levels };
            let mut found = values.map(|value| scale.level(value));
            let first = found.next();
            found.any(|level| Some(level) != first).then_some(scale)
        });
        scales.collect()
    }

    pub(super) fn spare(&self) -> u8 {
        match &self.levels {
            Levels::Ordered(edges) => edges.len() as u8 + 1,
            Levels::Symbols(symbols) => symbols.len() as u8,
        }
    }

    pub(super) fn level(&self, value: f32) -> u8 {
        match &self.levels {
            _ if value.is_nan() => self.spare(),
            Levels::Ordered(edges) => {
                edges.partition_point(|edge| edge.middle() < value.into()) as u8
            }
            Levels::Symbols(symbols) => {
                symbols.binary_search(&(value as usize)).map_or(self.spare(), |level| level as u8)
            }
        }
    }
}

impl<'a> Grid<'a> {
    pub(super) fn new(
        scales: &'a [Scale],
        samples: &Samples,
        rows: impl Iterator<Item = usize>,
    ) -> Self {
        let mut columns = vec![Vec::new(); scales.len()];
        for row in rows.map(|row| samples.row(row)) {
            for (column, scale) in columns.iter_mut().zip(scales) {
                column.push(scale.level(row[scale.feature]));
            }
        }
        Self { scales, columns }
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let pick = |column: &Vec<u8>| rows.iter().map(|&row| column[row]).collect();
        Self { scales: self.scales, columns: self.columns.iter().map(pick).collect() }
    }

    /// Literals that hold for the rows with the same levels as this one.
    pub(super) fn describe(&self, row: usize) -> Vec<Literal> {
        let mut literals = Vec::new();
        for (column, scale) in self.scales.iter().enumerate() {
            let is = |level| Literal { column, negated: false, low: level, high: level };
            let level = self.columns[column][row];
            match scale.levels {
                // The spare has no symbol to be named by.
                Levels::Symbols(_) if level == scale.spare() => {
                    literals.extend((0..level).map(|named| Literal { negated: true, ..is(named) }));
                }
                _ => literals.push(is(level)),
            }
        }
        literals
    }

    /// For each row, whether all the literals hold.
    pub(super) fn coverage(&self, literals: &[Literal]) -> Vec<bool> {
        let mut covered = vec![true; self.columns.first().map_or(0, Vec::len)];
        for literal in literals {
            for (covered, &level) in covered.iter_mut().zip(&self.columns[literal.column]) {
                *covered &= ((literal.low <= level) & (level <= literal.high)) != literal.negated;
            }
        }
        covered
    }
}

/// At most `each` random rows of every class, so that rare classes have their say.
pub(super) fn balanced_rows(samples: &Samples, each: usize, random: &mut Stream) -> Vec<usize> {
    let mut by_class = vec![Vec::new(); samples.classes.len()];
    for (row, &label) in samples.labels.iter().enumerate() {
        by_class[usize::from(label)].push(row);
    }
    by_class.into_iter().flat_map(|rows| at_most(each, rows, random)).collect()
}

/// A random choice of `count` of the rows, in order.
pub(super) fn at_most(count: usize, mut rows: Vec<usize>, random: &mut Stream) -> Vec<usize> {
    random.shuffle(&mut rows);
    rows.truncate(count);
    rows.sort_unstable();
    rows
}

fn commonest(values: impl Iterator<Item = f32>, known: usize, most: usize) -> Vec<usize> {
    let mut counts = vec![0usize; known];
    for value in values.filter(|value| (0.0..known as f32).contains(value)) {
        counts[value as usize] += 1;
    }
    let mut symbols: Vec<_> = (0..known).filter(|&symbol| counts[symbol] > 0).collect();
    symbols.sort_by_key(|&symbol| Reverse(counts[symbol]));
    symbols.truncate(most);
    symbols.sort_unstable();
    symbols
}
