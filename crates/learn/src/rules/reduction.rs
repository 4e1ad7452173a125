//! The genetic-fuzzy paper's feature reduction: evolves a subset of two to four features.

use std::ops::RangeInclusive;

use motewatch_base::Stream;

use super::genetic::{self, Effort, Problem, index_below};
use super::grid::Grid;
use crate::Samples;

const MIN_FEATURES: usize = 2;
const MAX_FEATURES: usize = 4;
const EFFORT: Effort = Effort { population: 60, generations: 30 };

/// Subsets of `0..columns`, fittest first.
pub(super) fn evolve(
    columns: usize,
    fitness: &dyn Fn(&[usize]) -> f64,
    random: &mut Stream,
) -> Vec<Vec<usize>> {
    if columns <= MIN_FEATURES {
        return vec![(0..columns).collect()];
    }
    let population = genetic::evolve(&Subsets { columns, fitness }, EFFORT, None, random);
    population.into_iter().map(|subset| subset.genes).collect()
}

struct Subsets<'a> {
    columns: usize,
    fitness: &'a dyn Fn(&[usize]) -> f64,
}

impl Problem for Subsets<'_> {
    type Gene = usize;

    fn sizes(&self) -> RangeInclusive<usize> {
        MIN_FEATURES..=MAX_FEATURES
    }

    fn suggest(&self, others: &[usize], random: &mut Stream) -> Option<usize> {
        let free: Vec<_> = (0..self.columns).filter(|column| !others.contains(column)).collect();
        free.get(index_below(free.len(), random)).copied()
    }

    fn fitness(&self, columns: &[usize]) -> f64 {
        (self.fitness)(columns)
    }
}

/// The paper's fitness: the mean of Pearson's coefficient over the pairs of chosen features.
pub(super) fn mean_correlation(
    grid: &Grid,
    samples: &Samples,
    rows: &[usize],
) -> impl Fn(&[usize]) -> f64 + use<> {
    let standardised: Vec<Vec<f64>> = grid
        .scales
        .iter()
        .map(|scale| {
            unit_deviations(rows.iter().map(|&row| samples.row(row)[scale.feature].into()))
        })
        .collect();
    move |columns| {
        let (mut sum, mut pairs) = (0.0, 0.0);
        for (index, &first) in columns.iter().enumerate() {
            for &second in &columns[..index] {
                sum += standardised[first]
                    .iter()
                    .zip(&standardised[second])
                    .map(|(a, b)| a * b)
                    .sum::<f64>();
                pairs += 1.0;
            }
        }
        sum / pairs
    }
}

/// Deviations from the mean, as a vector of length 1. A missing value does not deviate.
fn unit_deviations(values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let known = values.clone().filter(|value| value.is_finite());
    let mean = known.clone().sum::<f64>() / known.clone().count().max(1) as f64;
    let length = libm::sqrt(known.map(|value| (value - mean) * (value - mean)).sum());
    values
        .map(|value| if value.is_finite() && length > 0.0 { (value - mean) / length } else { 0.0 })
        .collect()
}

/// Our fitness: what the columns together tell of the class. A copy of a chosen column adds nothing.
pub(super) struct Relevance {
    labels: Vec<u16>,
    /// Each class's share of the rows.
    priors: Vec<f64>,
}

impl Relevance {
    /// Enough to prefer the smaller of two subsets that tell the same.
    const COLUMN_COST: f64 = 1e-6;

    pub(super) fn new(samples: &Samples, rows: &[usize]) -> Self {
        let labels: Vec<u16> = rows.iter().map(|&row| samples.labels[row]).collect();
        let mut priors = vec![0.0; samples.classes.len()];
        for &label in &labels {
            priors[usize::from(label)] += 1.0 / labels.len() as f64;
        }
        Self { labels, priors }
    }

    /// The mean log-likelihood of each row's class, judged by the other rows with the same levels.
    /// Leaving the row itself out keeps columns with many levels from seeming to explain anything.
    pub(super) fn of<'a>(&self, columns: impl Iterator<Item = &'a [u8]>) -> f64 {
        let mut cells = vec![0u32; self.labels.len()];
        let (mut cell_count, mut cost) = (1, 0.0);
        for column in columns {
            let levels = u32::from(column.iter().copied().max().unwrap_or(0)) + 1;
            for (cell, &level) in cells.iter_mut().zip(column) {
                *cell = *cell * levels + u32::from(level);
            }
            cell_count *= levels as usize;
            cost += Self::COLUMN_COST;
        }
        let classes = self.priors.len();
        let mut counts = vec![0u32; cell_count * classes];
        for (&cell, &label) in cells.iter().zip(&self.labels) {
            counts[cell as usize * classes + usize::from(label)] += 1;
        }
        let mut sum = 0.0;
        for cell in counts.chunks(classes) {
            let rows = f64::from(cell.iter().sum::<u32>());
            for (&count, prior) in cell.iter().zip(&self.priors).filter(|(count, _)| **count > 0) {
                sum += f64::from(count) * libm::log((f64::from(count - 1) + prior) / rows);
            }
        }
        sum / self.labels.len() as f64 - cost
    }
}
