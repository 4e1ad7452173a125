//! An SVM small enough for an agent to carry: a few centres, in bytes, with weights fitted afresh.

mod bytes;
mod growth;
mod imitation;
mod output;
mod refinement;

use motewatch_base::Stream;

use super::kernel::Kernel;
use super::machine::Problem;
use super::scaling::{Scale, Scaler};
use super::{Error, elimination, prediction};
use crate::{NORMAL, Prediction, Progress};

const MAX_CENTRES: usize = 100;
const FITTED_ROWS: usize = 12_000;

#[derive(Clone, Debug)]
pub struct Compact {
    pub(super) kernel: Kernel,
    /// Each class against the rest, or just the attack if there is only one.
    outputs: Vec<Weights>,
}

#[derive(Clone, Debug)]
struct Weights {
    step: f32,
    /// The bias, then each centre's weight, in steps.
    levels: Vec<i16>,
}

impl Compact {
    pub fn predict(&self, row: &[f32]) -> Prediction {
        let (attack, lead) = likeliest_attack(&self.values(&self.kernel.likeness(row)));
        prediction(if lead > 0.0 { attack } else { NORMAL }, lead)
    }

    pub fn centre_count(&self) -> usize {
        self.kernel.centres.len()
    }

    /// The indices of the features that it reads.
    pub fn features(&self) -> Vec<usize> {
        self.kernel.scaler.features()
    }

    pub(crate) fn renumbered(&self, number: &dyn Fn(usize) -> usize) -> Self {
        let Kernel { scaler, gamma, centres, .. } = &self.kernel;
        let scales = scaler.scales().iter().map(|it| Scale { feature: number(it.feature), ..*it });
        let kernel = Kernel::new(Scaler::new(scales.collect()), *gamma, centres.clone());
        Self { kernel, outputs: self.outputs.clone() }
    }

    /// Each output, for a row with this `likeness` to each centre.
    fn values(&self, likeness: &[f32]) -> Vec<f32> {
        let value = |weights: &Weights| {
            let terms = weights.levels.iter().zip([1.0].iter().chain(likeness));
            weights.step * terms.map(|(&level, it)| f32::from(level) * it).sum::<f32>()
        };
        self.outputs.iter().map(value).collect()
    }

    pub fn class_count(&self) -> usize {
        self.outputs.len().max(2)
    }
}

/// The attack with the highest of the outputs' `values`, and its lead over the normal class.
fn likeliest_attack(values: &[f32]) -> (u16, f32) {
    match (1..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b])) {
        Some(attack) => (attack as u16, (values[attack] - values[0]) / 2.0),
        None => (1, values[0]),
    }
}

const fn output_count(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

fn most_centres(scaler: &Scaler, outputs: usize, max_bytes: usize) -> Option<usize> {
    (2..=MAX_CENTRES).rev().find(|&centres| bytes::size(scaler, outputs, centres) <= max_bytes)
}

impl Weights {
    fn quantise(weights: &[f64]) -> Self {
        let largest = weights.iter().fold(1e-9, |largest: f64, it| largest.max(it.abs()));
        let step = largest / f64::from(i16::MAX);
        let levels = weights.iter().map(|weight| libm::round(weight / step) as i16).collect();
        Self { step: step as f32, levels }
    }
}

/// Fewer features leave room for more centres: a larger sample says which is better.
pub(super) fn fit(
    problem: &Problem,
    scaler: Scaler,
    shuffled: &[usize],
    max_bytes: usize,
    mut stream: Stream,
    progress: Progress,
) -> Result<Compact, Error> {
    let outputs = output_count(problem.weights.len());
    let fitted = &shuffled[..shuffled.len().min(FITTED_ROWS)];
    let judged = &shuffled[..shuffled.len().min(4 * FITTED_ROWS)];
    let ladder = elimination::ladder(problem, scaler, shuffled);
    let (mut best, mut needed) = (None::<(f64, Compact)>, 0);
    for (rung, scaler) in ladder.iter().enumerate() {
        progress("compacting", rung as f64 / ladder.len() as f64);
        needed = bytes::size(scaler, outputs, 2);
        let Some(centres) = most_centres(scaler, outputs, max_bytes) else { continue };
        let scaler = bytes::round_scaler(scaler);
        let compact = growth::grow(problem, scaler, fitted, outputs, centres, &mut stream);
        let errors = problem.errors(judged, |row| compact.predict(row));
        match &best {
            Some((fewest, _)) if errors > 1.2 * fewest => break,
            Some((fewest, _)) if errors > *fewest => {}
            _ => best = Some((errors, compact)),
        }
    }
    best.map(|(_, compact)| compact).ok_or(Error::BudgetTooSmall { needed })
}
