//! One class against the rest over given centres: an SVM with a squared hinge, by Newton's method.

use crate::arithmetic::{add_scaled, cholesky, dot, solve, solve_lower};

const RIDGE: f64 = 1e-3;
const NEWTON_STEPS: usize = 2;
const STEP_SHARES: [f64; 5] = [1.0, 0.5, 0.25, 0.1, 0.02];

pub(super) struct Output<'a> {
    /// 1 for rows of the class, and -1 for the rest.
    sides: Vec<f64>,
    row_weights: &'a [f64],
    weights: Vec<f64>,
    /// The output for each row.
    values: Vec<f64>,
    /// The Cholesky factor of the loss's curvature before the last step.
    factor: Vec<Vec<f64>>,
    /// The rows that were inside the margin then.
    factored_rows: Vec<usize>,
}

impl<'a> Output<'a> {
    pub(super) fn new(
        members: impl Iterator<Item = bool>,
        row_weights: &'a [f64],
        design: &[Vec<f64>],
    ) -> Self {
        let sides = members.map(|member| if member { 1.0 } else { -1.0 }).collect();
        let values = vec![0.0; design.len()];
        let mut output = Self {
            sides,
            row_weights,
            weights: vec![],
            values,
            factor: vec![],
            factored_rows: vec![],
        };
        output.refit(design);
        output
    }

    pub(super) fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The rows inside the margin, which alone add to the loss.
    pub(super) fn inside(&self) -> impl Iterator<Item = usize> {
        (0..self.sides.len()).filter(|&row| self.sides[row] * self.values[row] < 1.0)
    }

    /// Takes in the column that was just added to `design`.
    pub(super) fn refit(&mut self, design: &[Vec<f64>]) {
        self.weights.push(0.0);
        for _ in 0..NEWTON_STEPS {
            self.factorise(design);
            let mut pull = vec![0.0; self.weights.len()];
            for &row in &self.factored_rows {
                add_scaled(&mut pull, self.row_weights[row] * self.sides[row], &design[row]);
            }
            let target = solve(&self.factor, pull);
            let target_values: Vec<_> = design.iter().map(|row| dot(row, &target)).collect();
            let before = self.loss(&self.weights, &self.values);
            let better = STEP_SHARES
                .into_iter()
                .map(|it| (mix(&self.weights, &target, it), mix(&self.values, &target_values, it)))
                .find(|(weights, values)| self.loss(weights, values) < before);
            let Some(better) = better else { return };
            (self.weights, self.values) = better;
        }
    }

    /// Adds how much each column of `candidates` would lower the loss, with all weights refitted.
    pub(super) fn add_gains(
        &self,
        design: &[Vec<f64>],
        candidates: &[Vec<f32>],
        gains: &mut [f64],
    ) {
        for (candidate, gain) in gains.iter_mut().enumerate() {
            let (mut slope, mut curvature) = (0.0, RIDGE);
            let mut overlap = vec![0.0; self.weights.len()];
            for &row in &self.factored_rows {
                let likeness = f64::from(candidates[row][candidate]);
                let weighted = self.row_weights[row] * likeness;
                slope += weighted * (self.sides[row] - self.values[row]);
                curvature += weighted * likeness;
                add_scaled(&mut overlap, weighted, &design[row]);
            }
            let explained = solve_lower(&self.factor, overlap);
            *gain += slope * slope / (curvature - dot(&explained, &explained)).max(RIDGE);
        }
    }

    fn loss(&self, weights: &[f64], values: &[f64]) -> f64 {
        let rows = self.sides.iter().zip(values).zip(self.row_weights);
        let of_rows = rows.map(|((side, value), weight)| {
            let shortfall = (1.0 - side * value).max(0.0);
            weight * shortfall * shortfall
        });
        RIDGE * dot(weights, weights) + of_rows.sum::<f64>()
    }

    fn factorise(&mut self, design: &[Vec<f64>]) {
        let mut triangle: Vec<_> = (1..=self.weights.len()).map(|size| vec![0.0; size]).collect();
        self.factored_rows = self.inside().collect();
        for &row in &self.factored_rows {
            for (line, value) in triangle.iter_mut().zip(&design[row]) {
                add_scaled(line, self.row_weights[row] * value, &design[row]);
            }
        }
        self.factor = cholesky(triangle, RIDGE);
    }
}

fn mix(from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
    from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect()
}
