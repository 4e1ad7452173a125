//! Backward feature elimination: drop the weakest features and train again, until that does harm.

use super::machine::{Machine, Problem};
use super::scaling::Scaler;
use crate::Progress;

/// Shared among the classes, so that a rare class keeps the features that it needs.
const TRIAL_ROWS: usize = 12_000;
const TRIAL_VECTORS: usize = 500;
/// With fewer rows held out than this, harm would go unnoticed.
const MIN_HELD_OUT: usize = 100;

/// The features that are left when not even the weakest one can go.
pub(super) fn converge(
    problem: &Problem,
    scaler: Scaler,
    shuffled: &[usize],
    progress: Progress,
) -> Scaler {
    let trials = Trials::new(problem, shuffled);
    if trials.held_out.len() < MIN_HELD_OUT {
        return scaler;
    }
    let errors = |machine: &Machine| problem.errors(&trials.held_out, |row| machine.predict(row));
    let at_first = scaler.scales().len();
    let mut machine = trials.train(scaler);
    let (mut fewest_errors, mut ranking) = (errors(&machine), strongest_first(&machine));
    let mut step = at_first.div_ceil(4);
    while step > 0 && ranking.len() > 1 {
        progress("eliminating features", 1.0 - ranking.len() as f64 / at_first as f64);
        step = step.min(ranking.len() / 2);
        let smaller = trials.train(machine.kernel.scaler.keeping(&ranking[..ranking.len() - step]));
        let its_errors = errors(&smaller);
        // Half a standard error, taken from the best so far so that small harms cannot add up.
        if its_errors <= fewest_errors + 0.5 * libm::sqrt(fewest_errors) {
            fewest_errors = fewest_errors.min(its_errors);
            ranking = strongest_first(&smaller);
            machine = smaller;
        } else {
            step /= 2;
        }
    }
    machine.kernel.scaler
}

/// `scaler`, and then ever fewer of its features, down to one.
pub(super) fn ladder(problem: &Problem, scaler: Scaler, shuffled: &[usize]) -> Vec<Scaler> {
    let trials = Trials::new(problem, shuffled);
    let smaller = |scaler: &Scaler| {
        let kept = scaler.scales().len() * 3 / 4;
        (kept > 0).then(|| scaler.keeping(&strongest_first(&trials.train(scaler.clone()))[..kept]))
    };
    std::iter::successors(Some(scaler), smaller).collect()
}

/// Quick trainings on a sample.
struct Trials<'a> {
    problem: Problem<'a>,
    fitted: Vec<usize>,
    held_out: Vec<usize>,
}

impl<'a> Trials<'a> {
    fn new(problem: &Problem<'a>, shuffled: &[usize]) -> Self {
        let classes = problem.weights.len();
        let (mut taken, mut fitted, mut held_out) = (vec![0; classes], Vec::new(), Vec::new());
        for &row in shuffled {
            let taken = &mut taken[usize::from(problem.samples.labels[row])];
            if *taken < TRIAL_ROWS / classes {
                if *taken % 2 == 0 { &mut fitted } else { &mut held_out }.push(row);
                *taken += 1;
            }
        }
        let max_vectors = problem.max_vectors.min(TRIAL_VECTORS);
        Self {
            problem: Problem { max_vectors, is_final: false, ..problem.clone() },
            fitted,
            held_out,
        }
    }

    fn train(&self, scaler: Scaler) -> Machine {
        self.problem.solve(scaler, &self.fitted, &|_| {}).0
    }
}

/// The positions of the machine's scales, by how fast its weight vectors' squared lengths change
/// as each feature is shrunk. Every pair of classes has the same say.
fn strongest_first(machine: &Machine) -> Vec<usize> {
    let (kernel, scales) = (&machine.kernel, machine.kernel.scaler.scales());
    let (mut strengths, mut distances) = (vec![0.0; scales.len()], vec![0.0; scales.len()]);
    for pair in &machine.pairs {
        let mut slopes = vec![0.0f64; scales.len()];
        for (index, &(one, weight)) in pair.terms.iter().enumerate() {
            for &(other, other_weight) in &pair.terms[..index] {
                let values = kernel.centres[one].iter().zip(&kernel.centres[other]);
                for ((distance, scale), (&a, &b)) in distances.iter_mut().zip(scales).zip(values) {
                    *distance = scale.form.squared_distance(a, b);
                }
                let likeness = libm::expf(-kernel.gamma * distances.iter().sum::<f32>());
                let pull = f64::from(weight) * f64::from(other_weight) * f64::from(likeness);
                for (slope, &distance) in slopes.iter_mut().zip(&distances) {
                    *slope += pull * f64::from(distance);
                }
            }
        }
        let total = slopes.iter().map(|slope| slope.abs()).sum::<f64>().max(f64::MIN_POSITIVE);
        strengths.iter_mut().zip(slopes).for_each(|(it, slope)| *it += slope.abs() / total);
    }
    let mut positions: Vec<_> = (0..scales.len()).collect();
    positions.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
    positions
}
