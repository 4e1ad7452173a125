//! Chooses centres one at a time: of a few rows inside the margin, the one that helps most.

use motewatch_base::Stream;

use super::output::Output;
use super::{Compact, Weights, bytes};
use crate::svm::kernel::Kernel;
use crate::svm::machine::Problem;
use crate::svm::scaling::Scaler;

const CANDIDATES: usize = 16;

pub(super) fn grow(
    problem: &Problem,
    scaler: Scaler,
    rows: &[usize],
    outputs: usize,
    max_centres: usize,
    stream: &mut Stream,
) -> Compact {
    let (samples, classes) = (problem.samples, problem.weights.len());
    let labels = || rows.iter().map(|&row| usize::from(samples.labels[row]));
    let row_weights: Vec<_> = labels().map(|label| problem.weights[label]).collect();
    // Each row's likeness to each centre, after a 1 for the bias.
    let mut design = vec![vec![1.0]; rows.len()];
    let mut outputs: Vec<_> = (classes - outputs..classes)
        .map(|class| Output::new(labels().map(|label| label == class), &row_weights, &design))
        .collect();
    let scaled: Vec<Vec<_>> =
        rows.iter().map(|&it| scaler.scale(samples.row(it)).collect()).collect();
    let mut centres = Vec::new();
    while centres.len() < max_centres {
        let inside: Vec<_> = outputs.iter().flat_map(Output::inside).collect();
        if inside.is_empty() {
            break;
        }
        let candidates = (0..CANDIDATES).map(|_| {
            let row = rows[inside[stream.below(inside.len() as u64) as usize]];
            bytes::round_centre(&scaler, samples.row(row))
        });
        let trial = Kernel::new(scaler.clone(), problem.gamma, candidates.collect());
        let likeness: Vec<_> =
            scaled.iter().map(|row| trial.likeness_of_scaled(row.iter().copied())).collect();
        let mut gains = [0.0; CANDIDATES];
        outputs.iter().for_each(|output| output.add_gains(&design, &likeness, &mut gains));
        let best = (0..CANDIDATES).max_by(|&a, &b| gains[a].total_cmp(&gains[b])).unwrap_or(0);
        centres.push(trial.centres[best].clone());
        design.iter_mut().zip(&likeness).for_each(|(row, it)| row.push(it[best].into()));
        outputs.iter_mut().for_each(|output| output.refit(&design));
    }
    Compact {
        kernel: Kernel::new(scaler, problem.gamma, centres),
        outputs: outputs.iter().map(|output| Weights::quantise(output.weights())).collect(),
    }
}
