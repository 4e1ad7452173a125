//! A compact SVM that imitates a larger one whose training rows are not to hand.

use motewatch_base::{Purpose, Seed};

use super::{Compact, bytes, growth, most_centres, output_count};
use crate::svm::Svm;
use crate::svm::machine::Problem;
use crate::{Feature, FeatureKind, Samples};

const ROWS: usize = 6_000;

impl Svm {
    /// Learns from this one's answers on its own vectors, which lie along the boundary, on rows
    /// between them, and on rows between them and the mean training row. It has two centres if not
    /// even those fit in `max_bytes`.
    pub(crate) fn imitation(&self, classes: usize, max_bytes: usize) -> Compact {
        let (kernel, mut stream) = (self.kernel(), Seed(0).stream(Purpose::Learning, 0));
        let width = self.features().into_iter().max().map_or(1, |last| last + 1);
        let mean: Vec<_> = kernel.scaler.scale(&[]).collect();
        let unnamed = Feature { name: String::new(), kind: FeatureKind::Numeric };
        let mut samples = Samples { features: vec![unnamed; width], ..Samples::default() };
        for index in 0..ROWS {
            let mut pick = || {
                let chosen = stream.below(kernel.centres.len().max(1) as u64);
                kernel.centres.get(chosen as usize).unwrap_or(&mean)
            };
            let (from, other) = (pick(), pick());
            let to = [from, other, &mean][index % 3];
            let blend = from.iter().zip(to).map(|(a, b)| a + stream.unit() as f32 * (b - a));
            let row = kernel.scaler.unscale(&blend.collect::<Vec<_>>(), width);
            samples.labels.push(self.predict(&row).class);
            samples.values.extend(row);
        }
        let problem = Problem {
            samples: &samples,
            gamma: kernel.gamma,
            cost: 1.0,
            weights: vec![1.0; classes],
            max_vectors: ROWS,
            is_final: true,
        };
        let (scaler, outputs) = (bytes::round_scaler(&kernel.scaler), output_count(classes));
        let centres = most_centres(&scaler, outputs, max_bytes).unwrap_or(2);
        let rows: Vec<_> = (0..ROWS).collect();
        growth::grow(&problem, scaler, &rows, outputs, centres, &mut stream)
    }
}
