//! Fuzzy-rough feature selection by hill climbing.

use motewatch_base::Stream;

use super::first_greatest;
use super::grid::{Grid, Levels, Scale, balanced_rows};
use crate::Samples;

/// Every pair of these rows is compared.
const ROWS: usize = 600;

/// Adds whichever feature most raises the classes' dependency on the chosen ones, until there are
/// `most` or none raises it.
pub(super) fn select(
    scales: &[Scale],
    samples: &Samples,
    most: usize,
    random: &mut Stream,
) -> Vec<Scale> {
    let classes = samples.class_sizes().iter().filter(|&&size| size > 0.0).count();
    let rows = balanced_rows(samples, ROWS / classes, random);
    let grid = Grid::new(scales, samples, rows.iter().copied());
    let labels: Vec<u16> = rows.iter().map(|&row| samples.labels[row]).collect();
    // How alike each pair of rows is on the chosen features; 0 within a class, which never counts.
    let mut alike: Vec<f32> =
        labels.iter().flat_map(|a| labels.iter().map(move |b| f32::from(a != b))).collect();

    let mut left: Vec<usize> = (0..scales.len()).collect();
    let mut chosen = Vec::new();
    let mut reached = dependency(&alike, rows.len());
    let mut trial = alike.clone();
    while chosen.len() < most && !left.is_empty() {
        let best = first_greatest(left.iter().map(|&column| {
            trial.copy_from_slice(&alike);
            narrow(&mut trial, &scales[column], &grid.columns[column]);
            dependency(&trial, rows.len())
        }));
        let column = left.remove(best);
        narrow(&mut alike, &scales[column], &grid.columns[column]);
        let raised = dependency(&alike, rows.len());
        if raised <= reached && !chosen.is_empty() {
            break;
        }
        reached = raised;
        chosen.push(column);
    }
    chosen.sort_unstable();
    chosen.into_iter().map(|column| scales[column].clone()).collect()
}

/// The mean membership of rows in their own class's lower approximation: how unlike each is to
/// the likest row of another class.
fn dependency(alike: &[f32], rows: usize) -> f64 {
    // Floats that are not negative sort as their bits do, and integers are compared many at once.
    let likest =
        |others: &[f32]| f32::from_bits(others.iter().map(|a| a.to_bits()).max().unwrap_or(0));
    alike.chunks(rows).map(|others| 1.0 - f64::from(likest(others))).sum::<f64>() / rows as f64
}

/// Joins one more feature's similarity to the relation, by the product.
fn narrow(alike: &mut [f32], scale: &Scale, levels: &[u8]) {
    let spare = scale.spare();
    let similarity = |a: u8, b: u8| match scale.levels {
        Levels::Ordered(_) if a != spare && b != spare => {
            1.0 - f32::from(a.abs_diff(b)) / f32::from(spare)
        }
        _ if a == b => 1.0,
        _ => 0.5,
    };
    let by_level: Vec<Vec<f32>> =
        (0..=spare).map(|a| levels.iter().map(|&b| similarity(a, b)).collect()).collect();
    for (others, &level) in alike.chunks_mut(levels.len()).zip(levels) {
        for (alike, similarity) in others.iter_mut().zip(&by_level[usize::from(level)]) {
            *alike *= similarity;
        }
    }
}
