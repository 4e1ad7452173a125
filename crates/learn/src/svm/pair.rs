//! The boundary between two classes.
//!
//! Only rows inside the margin shape it, and they are few. So LIBSVM solves for a small working set,
//! which then takes in the rows of an ever larger sample that fall inside the margin. When no other
//! row does, that is the solution for all rows.

use std::collections::BTreeMap;

use libsvm_rs::solver::{Solver, SolverVariant};
use serde::{Deserialize, Serialize};

use super::gram::Gram;
use super::kernel::Kernel;
use super::machine::Problem;
use super::scaling::Scaler;

const FIRST_SAMPLE: usize = 300;
const GROWTH: usize = 3;
/// LIBSVM's default.
const TOLERANCE: f64 = 1e-3;
/// A row is inside the margin below this, which leaves out copies of rows that are on it.
const MARGIN: f32 = 0.995;
/// The last rounds look only at rows within this of the margin.
const REACH: f32 = 0.5;
const MAX_LAST_ROUNDS: usize = 10;
/// The sample stops growing at this many kernel evaluations for each support vector allowed.
const GROWING_EFFORT: usize = 20_000;
/// After those, all rows are looked at again until none is inside the margin, or until that would
/// take more kernel evaluations than this.
const CHECKING_EFFORT: usize = 12_000_000;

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
    let pair = Pair { classes, bias: 0.0, terms: Vec::new() };
    let mut set = WorkingSet { problem, scaler, alphas: BTreeMap::new(), pair };
    let mut used = shuffled.len().min(FIRST_SAMPLE);
    let first_of = |class| shuffled.iter().find(|&&row| problem.samples.labels[row] == class);
    set.take_in(shuffled[..used].iter().chain(classes.into_iter().filter_map(first_of)).copied());
    let mut near = Vec::new();
    while used < shuffled.len() {
        // Support vectors grow at most in step with the rows.
        let affordable = used.min(GROWING_EFFORT).saturating_mul(problem.max_vectors)
            / set.pair.terms.len().max(1);
        let next = shuffled.len().min(GROWTH * used).min(affordable);
        if next < shuffled.len() && next < used + used / 2 {
            break;
        }
        used = next;
        near = set.improve(&shuffled[..used]);
        progress(used as f64 / shuffled.len() as f64);
    }
    for _ in 0..MAX_LAST_ROUNDS {
        near = set.improve(&near);
    }
    let (mut effort, mut size) = (0, 0);
    while problem.is_final && set.alphas.len() > size {
        size = set.alphas.len();
        effort += used * set.pair.terms.len();
        if effort > CHECKING_EFFORT {
            break;
        }
        set.improve(&shuffled[..used]);
    }
    (set.pair, used)
}

struct WorkingSet<'a> {
    problem: &'a Problem<'a>,
    scaler: &'a Scaler,
    /// Each row's multiplier. No row ever leaves, or the boundary would swing back and forth.
    alphas: BTreeMap<usize, f64>,
    pair: Pair,
}

impl WorkingSet<'_> {
    /// Takes in the worst of `rows` that are inside the margin. Returns the others that were within
    /// [`REACH`] of it, if the boundary has moved.
    fn improve(&mut self, rows: &[usize]) -> Vec<usize> {
        let Pair { bias, terms, .. } = &self.pair;
        let kernel = self.kernel(terms.iter().map(|term| term.0));
        let mut near = Vec::new();
        for &row in rows {
            let likeness = kernel.likeness(self.problem.samples.row(row));
            let sum: f32 = likeness.iter().zip(terms).map(|(it, term)| it * term.1).sum();
            let margin = (sum + bias) * f32::from(self.side(row));
            if margin < 1.0 + REACH && !self.alphas.contains_key(&row) {
                near.push((margin, row));
            }
        }
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let inside = near.partition_point(|&(margin, _)| margin < MARGIN);
        if inside == 0 {
            return Vec::new();
        }
        let mut worst_first = near.into_iter().map(|(_, row)| row);
        self.take_in(worst_first.by_ref().take(inside.min(2 * self.problem.max_vectors)));
        worst_first.collect()
    }

    /// Solves again with more rows, starting from the last solution.
    fn take_in(&mut self, rows: impl Iterator<Item = usize>) {
        self.alphas.extend(rows.map(|row| (row, 0.0)));
        let rows: Vec<_> = self.alphas.keys().copied().collect();
        let sides: Vec<_> = rows.iter().map(|&row| self.side(row)).collect();
        let mut alphas: Vec<_> = self.alphas.values().copied().collect();
        let Problem { cost, weights, .. } = self.problem;
        let [first_cost, second_cost] = self.pair.classes.map(|it| cost * weights[usize::from(it)]);
        libsvm_rs::set_quiet(true);
        let solution = Solver::solve(
            SolverVariant::Standard,
            rows.len(),
            Box::new(Gram::new(self.kernel(rows.iter().copied()), &sides)),
            &vec![-1.0; rows.len()],
            &sides,
            &mut alphas,
            first_cost,
            second_cost,
            TOLERANCE,
            true,
        );
        self.alphas = rows.into_iter().zip(alphas).collect();
        let vectors = self.alphas.iter().zip(sides).filter(|((_, alpha), _)| **alpha > 0.0);
        self.pair.terms =
            vectors.map(|((&row, &alpha), side)| (row, f32::from(side) * alpha as f32)).collect();
        self.pair.bias = -solution.rho as f32;
    }

    fn kernel(&self, rows: impl Iterator<Item = usize>) -> Kernel {
        let centres = rows.map(|row| self.scaler.scale(self.problem.samples.row(row)).collect());
        Kernel::new(self.scaler.clone(), self.problem.gamma, centres.collect())
    }

    fn side(&self, row: usize) -> i8 {
        if self.problem.samples.labels[row] == self.pair.classes[0] { 1 } else { -1 }
    }
}
