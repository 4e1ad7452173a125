//! The boundary between two classes.
//!
//! Only rows inside the margin shape it, and they are few. So LIBSVM is given a small sample, and
//! then again and again its support vectors plus the rows of an ever larger sample that it gets
//! wrong. Once no row is left inside the margin, that is the solution for all rows.

use libsvm_rs::train::svm_train;
use libsvm_rs::{SvmNode, SvmParameter, SvmProblem};
use serde::{Deserialize, Serialize};

use super::kernel::Kernel;
use super::machine::Problem;
use super::scaling::Scaler;

const FIRST_SAMPLE: usize = 300;
const GROWTH: usize = 3;
/// A row is inside the margin below this, which allows for the solver's tolerance.
const MARGIN: f32 = 0.99;
/// Once every row has been looked at, those beyond this margin are not looked at again.
const SAFE_MARGIN: f32 = 1.6;
const MAX_POLISHING_ROUNDS: usize = 6;

/// Decides for the first class if the weighted sum of likenesses, plus the bias, is above zero.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Pair {
    pub(super) classes: [u16; 2],
    pub(super) bias: f32,
    /// Support vectors and their weights.
    pub(super) terms: Vec<(usize, f32)>,
}

/// The boundary, whose terms name rows of the samples, and how many of `shuffled` it is fitted to.
pub(super) fn solve(
    problem: &Problem,
    scaler: &Scaler,
    classes: [u16; 2],
    shuffled: &[usize],
    progress: &dyn Fn(f64),
) -> (Pair, usize) {
    let solver = Solver { problem, scaler, classes };
    let labels = &problem.samples.labels;
    let mut used = shuffled.len().min(FIRST_SAMPLE);
    let mut working = shuffled[..used].to_vec();
    working.extend(classes.iter().flat_map(|&it| shuffled.iter().find(|&&row| labels[row] == it)));
    let mut pair = solver.solve(working);
    let mut near = shuffled[..used].to_vec();
    while used < shuffled.len() {
        // Support vectors grow at most in step with the rows.
        let affordable = used * problem.max_vectors / pair.terms.len().max(1);
        let next = shuffled.len().min(GROWTH * used).min(affordable);
        if next < shuffled.len() && next < used + used / 4 {
            break;
        }
        used = next;
        let inside;
        (inside, near) = solver.sift(&pair, &shuffled[..used]);
        pair = solver.refit(pair, inside);
        progress(used as f64 / shuffled.len() as f64);
    }
    for _ in 0..MAX_POLISHING_ROUNDS {
        let (inside, _) = solver.sift(&pair, &near);
        if inside.is_empty() {
            break;
        }
        pair = solver.refit(pair, inside);
    }
    (pair, used)
}

struct Solver<'a> {
    problem: &'a Problem<'a>,
    scaler: &'a Scaler,
    classes: [u16; 2],
}

impl Solver<'_> {
    /// Of `rows`, those inside the margin that are no support vectors yet, and those near it.
    fn sift(&self, pair: &Pair, rows: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let samples = self.problem.samples;
        let centres = pair.terms.iter().map(|it| self.scaler.scale(samples.row(it.0)).collect());
        let kernel = Kernel::new(self.scaler.clone(), self.problem.gamma, centres.collect());
        let (mut inside, mut near) = (Vec::new(), Vec::new());
        for &row in rows {
            let likeness = kernel.likeness(samples.row(row));
            let sum: f32 = likeness.iter().zip(&pair.terms).map(|(it, term)| it * term.1).sum();
            let margin = (sum + pair.bias) * self.side(row);
            if margin < MARGIN && pair.terms.binary_search_by_key(&row, |term| term.0).is_err() {
                inside.push(row);
            }
            if margin < SAFE_MARGIN {
                near.push(row);
            }
        }
        (inside, near)
    }

    fn refit(&self, pair: Pair, mut inside: Vec<usize>) -> Pair {
        if inside.is_empty() {
            return pair;
        }
        inside.truncate(self.problem.max_vectors.max(FIRST_SAMPLE));
        inside.extend(pair.terms.iter().map(|term| term.0));
        self.solve(inside)
    }

    fn solve(&self, mut rows: Vec<usize>) -> Pair {
        rows.sort_unstable();
        rows.dedup();
        let Problem { samples, gamma, cost, weights, .. } = self.problem;
        let nodes = |&row: &usize| {
            let inputs = self.scaler.spread(self.scaler.scale(samples.row(row)));
            inputs
                .map(|(at, value)| SvmNode { index: at as i32 + 1, value: value.into() })
                .collect()
        };
        let problem = SvmProblem {
            labels: rows.iter().map(|&row| self.side(row).into()).collect(),
            instances: rows.iter().map(nodes).collect(),
        };
        let [first, second] = self.classes.map(|class| weights[usize::from(class)]);
        let settings = SvmParameter {
            gamma: f64::from(*gamma),
            c: *cost,
            weight: vec![(1, first), (-1, second)],
            ..SvmParameter::default()
        };
        libsvm_rs::set_quiet(true);
        // Given the labels 1 and -1, LIBSVM puts 1 on the positive side.
        let model = svm_train(&problem, &settings);
        let vectors = model.sv_indices.iter().map(|index| rows[index - 1]);
        let weights = model.sv_coef.iter().flatten().map(|&weight| weight as f32);
        let mut terms: Vec<_> = vectors.zip(weights).collect();
        terms.sort_by_key(|term| term.0);
        Pair { classes: self.classes, bias: model.rho.first().map_or(0.0, |&it| -it as f32), terms }
    }

    fn side(&self, row: usize) -> f32 {
        if self.problem.samples.labels[row] == self.classes[0] { 1.0 } else { -1.0 }
    }
}
