//! Refits a compact SVM to rows from the field, and drops the centres that it can do without.

use super::{Compact, Weights, likeliest_attack};
use crate::arithmetic::{cholesky, dot, solve};
use crate::svm::kernel::Kernel;

/// How far into the normal side a false alarm is asked to move, in margins.
const CLEARANCE: f32 = 0.25;
/// How far pruning may move an output on any row, in margins.
const TOLERANCE: f64 = 0.15;
const RIDGE: f64 = 1e-7;

/// Least squares: the outputs are to keep to `targets` on the rows of `design`.
struct Fit {
    /// Each row's 1 for the bias, then its likeness to each centre.
    design: Vec<Vec<f64>>,
    gram: Vec<Vec<f64>>,
    /// For each output, the design's columns times the targets.
    pulls: Vec<Vec<f64>>,
}

impl Compact {
    /// The model, drawn towards calling the `cleared` rows normal, and then pruned. It is held to
    /// its old answers on the `other` rows, on its centres and midway between each two: those stand
    /// for the training rows, so that it does not forget attacks which the field has not shown.
    pub fn refined(&self, cleared: &[Vec<f32>], other: &[Vec<f32>]) -> Self {
        let fit = Fit::new(self, cleared, other);
        let mut kept: Vec<_> = (0..=self.centre_count()).collect();
        let mut weights = fit.weights(&kept);
        let unpruned = fit.values(&kept, &weights);
        while let Some((_, fewer, refitted)) = (1..kept.len())
            .map(|dropped| {
                let fewer = [&kept[..dropped], &kept[dropped + 1..]].concat();
                let refitted = fit.weights(&fewer);
                let shifts = fit.values(&fewer, &refitted).into_iter().zip(&unpruned);
                (shifts.fold(0.0, |most, (new, old)| (new - old).abs().max(most)), fewer, refitted)
            })
            .filter(|(shift, ..)| *shift <= TOLERANCE)
            .min_by(|a, b| a.0.total_cmp(&b.0))
        {
            (kept, weights) = (fewer, refitted);
        }
        let Kernel { scaler, gamma, centres, .. } = &self.kernel;
        let centres = kept[1..].iter().map(|column| centres[column - 1].clone()).collect();
        Self {
            kernel: Kernel::new(scaler.clone(), *gamma, centres),
            outputs: weights.iter().map(|it| Weights::quantise(it)).collect(),
        }
    }
}

impl Fit {
    fn new(model: &Compact, cleared: &[Vec<f32>], other: &[Vec<f32>]) -> Self {
        let (kernel, centres) = (&model.kernel, &model.kernel.centres);
        let midpoints = centres.iter().enumerate().flat_map(|(index, one)| {
            centres[..=index].iter().map(|other| {
                kernel.likeness_of_scaled(one.iter().zip(other).map(|(a, &b)| a.midpoint(b)))
            })
        });
        let rows = cleared.iter().chain(other).map(|row| kernel.likeness(row));
        let (mut design, mut targets) = (Vec::<Vec<f64>>::new(), Vec::new());
        for (index, likeness) in rows.chain(midpoints).enumerate() {
            let mut values = model.values(&likeness);
            let (_, lead) = likeliest_attack(&values);
            if index < cleared.len() && lead > 0.0 {
                // Two classes have no output for the normal one.
                let attacks = usize::from(values.len() > 1);
                values[attacks..].iter_mut().for_each(|it| *it -= lead + CLEARANCE);
                values[..attacks].iter_mut().for_each(|it| *it += lead + CLEARANCE);
            }
            design.push([1.0].into_iter().chain(likeness).map(f64::from).collect());
            targets.push(values);
        }
        let columns = || 0..=centres.len();
        let sum = |column: usize, factor: &dyn Fn(usize) -> f64| -> f64 {
            design.iter().enumerate().map(|(row, it)| it[column] * factor(row)).sum()
        };
        let gram = columns().map(|a| (0..=a).map(|b| sum(a, &|row| design[row][b])).collect());
        let pulls = (0..model.outputs.len()).map(|output| {
            columns().map(|it| sum(it, &|row| targets[row][output].into())).collect()
        });
        Self { gram: gram.collect(), pulls: pulls.collect(), design }
    }

    /// Each output's best weights for the `kept` columns, which are in order.
    fn weights(&self, kept: &[usize]) -> Vec<Vec<f64>> {
        let of = |line: &[f64], columns: &[usize]| columns.iter().map(|&it| line[it]).collect();
        let triangle = (0..kept.len()).map(|at| of(&self.gram[kept[at]], &kept[..=at])).collect();
        let factor = cholesky(triangle, RIDGE);
        self.pulls.iter().map(|pull| solve(&factor, of(pull, kept))).collect()
    }

    /// Every output on every row.
    fn values(&self, kept: &[usize], weights: &[Vec<f64>]) -> Vec<f64> {
        let mut values = Vec::new();
        for output in weights {
            let mut spread = vec![0.0; self.gram.len()];
            kept.iter().zip(output).for_each(|(&column, &weight)| spread[column] = weight);
            values.extend(self.design.iter().map(|row| dot(row, &spread)));
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use motewatch_base::Seed;

    use crate::portable::tests::overlapping;
    use crate::svm::{Options, Svm, train};

    #[test]
    fn false_alarms_are_unlearned_and_centres_dropped_but_attacks_are_not_forgotten() {
        let samples = overlapping();
        let options = Options { max_bytes: Some(200), eliminate: false, ..Options::default() };
        let Svm::Compact(model) = train(&samples, &options, Seed(1), &|_, _| {}).unwrap().svm
        else {
            panic!()
        };
        let rows = || samples.values.chunks(3).map(<[f32]>::to_vec);
        let scoring = |range: std::ops::Range<f32>| -> Vec<_> {
            rows().filter(|row| range.contains(&model.predict(row).score)).collect()
        };
        let (narrow, plain) = (scoring(0.5..0.65), scoring(0.85..1.1));
        let refined = model.refined(&[&narrow[..]; 10].concat(), &[]);
        let flagged =
            |rows: &[Vec<f32>]| rows.iter().filter(|it| refined.predict(it).class == 1).count();
        assert!(narrow.len() >= 10 && flagged(&narrow) * 2 < narrow.len());
        assert!(plain.len() >= 100 && flagged(&plain) == plain.len());
        assert!(refined.centre_count() < model.centre_count());
    }
}
