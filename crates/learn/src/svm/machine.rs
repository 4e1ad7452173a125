//! Several classes: a boundary between each two, and a vote.

use std::collections::BTreeMap;

use super::kernel::Kernel;
use super::pair::{self, Pair};
use super::scaling::Scaler;
use super::{Sampled, prediction};
use crate::{NORMAL, Prediction, Samples};

/// An SVM with all its support vectors.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(super) kernel: Kernel,
    /// Their terms name the kernel's centres.
    pub(super) pairs: Vec<Pair>,
    pub(super) classes: usize,
}

impl Machine {
    pub fn predict(&self, row: &[f32]) -> Prediction {
        let likeness = self.kernel.likeness(row);
        let (mut votes, mut lead) = (vec![0; self.classes], f32::NEG_INFINITY);
        for Pair { classes, bias, terms } in &self.pairs {
            let sum: f32 = terms.iter().map(|&(centre, weight)| weight * likeness[centre]).sum();
            let decision = sum + bias;
            votes[usize::from(classes[usize::from(decision <= 0.0)])] += 1;
            if classes[0] == NORMAL {
                lead = lead.max(-decision);
            }
        }
        // The earliest class wins a tie.
        let class = (0..self.classes).rev().max_by_key(|&class| votes[class]).unwrap_or_default();
        prediction(class as u16, lead)
    }
}

#[derive(Clone)]
pub(super) struct Problem<'a> {
    pub(super) samples: &'a Samples,
    pub(super) gamma: f32,
    pub(super) cost: f64,
    /// One for each class.
    pub(super) weights: Vec<f64>,
    pub(super) max_vectors: usize,
    /// False for a trial, which may be rougher.
    pub(super) is_final: bool,
}

impl Problem<'_> {
    /// Trains on `shuffled`, which has rows of every class.
    pub(super) fn solve(
        &self,
        scaler: Scaler,
        shuffled: &[usize],
        progress: &dyn Fn(f64),
    ) -> (Machine, Vec<Sampled>) {
        let count = self.weights.len() as u16;
        let all: Vec<_> = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b])).collect();
        let (mut pairs, mut sampled) = (Vec::new(), Vec::new());
        for (done, &classes) in all.iter().enumerate() {
            let belongs = |row: &usize| classes.contains(&self.samples.labels[*row]);
            let rows: Vec<_> = shuffled.iter().copied().filter(belongs).collect();
            let progress = |share| progress((done as f64 + share) / all.len() as f64);
            let (pair, rows_used) = pair::solve(self, &scaler, classes, &rows, &progress);
            if rows_used < rows.len() {
                sampled.push(Sampled { classes, rows_used, rows: rows.len() });
            }
            pairs.push(pair);
        }
        let (mut centres, mut places) = (Vec::new(), BTreeMap::new());
        for (vector, _) in pairs.iter_mut().flat_map(|pair| &mut pair.terms) {
            let centre: Vec<_> = scaler.scale(self.samples.row(*vector)).collect();
            let bits: Vec<_> = centre.iter().map(|value| value.to_bits()).collect();
            *vector = *places.entry(bits).or_insert_with(|| {
                centres.push(centre);
                centres.len() - 1
            });
        }
        let kernel = Kernel::new(scaler, self.gamma, centres);
        (Machine { kernel, pairs, classes: count.into() }, sampled)
    }

    /// The weighted count of `rows` that `predict` gets wrong.
    pub(super) fn errors(&self, rows: &[usize], predict: impl Fn(&[f32]) -> Prediction) -> f64 {
        let Self { samples, weights, .. } = self;
        let wrong = |&&row: &&usize| predict(samples.row(row)).class != samples.labels[row];
        rows.iter().filter(wrong).map(|&row| weights[usize::from(samples.labels[row])]).sum()
    }
}
