//! Means, and how far they can be trusted.

use statrs::distribution::{ContinuousCDF, StudentsT};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Estimate {
    pub(super) count: usize,
    pub(super) mean: f64,
    /// Half the width of the 95% Student-t interval, which takes two samples or more.
    pub(super) margin: Option<f64>,
}

impl Estimate {
    /// Skips the samples that are `None`, and is `None` if all are.
    pub(super) fn of(samples: impl Iterator<Item = Option<f64>>) -> Option<Self> {
        let samples: Vec<_> = samples.flatten().collect();
        let (first, count) = (*samples.first()?, samples.len());
        let n = count as f64;
        // Measured from the first, so that equal samples give exactly their value.
        let mean = first + samples.iter().map(|sample| sample - first).sum::<f64>() / n;
        let squares: f64 = samples.iter().map(|sample| (sample - mean) * (sample - mean)).sum();
        let margin = StudentsT::new(0.0, 1.0, n - 1.0)
            .ok()
            .map(|student| student.inverse_cdf(0.975) * (squares / (n - 1.0) / n).sqrt());
        Some(Self { count, mean, margin })
    }

    /// Of `samples` less `baseline`, over the pairs in which both have a value.
    pub(super) fn paired(
        samples: impl Iterator<Item = Option<f64>>,
        baseline: impl Iterator<Item = Option<f64>>,
    ) -> Option<Self> {
        Self::of(samples.zip(baseline).map(|(sample, base)| Some(sample? - base?)))
    }

    pub(super) fn interval(&self) -> Option<(f64, f64)> {
        self.margin.map(|margin| (self.mean - margin, self.mean + margin))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn margins_follow_the_table_of_students_t() {
        for (count, t) in [(2, 12.7062), (10, 2.2622), (30, 2.0452), (100_000, 1.9600)] {
            // Alternating signs give a standard error of 1 / sqrt(count - 1).
            let samples = (0..count).map(|at| Some(if at % 2 == 0 { 1.0 } else { -1.0 }));
            let margin = Estimate::of(samples).unwrap().margin.unwrap();
            assert!((margin * f64::from(count - 1).sqrt() - t).abs() < 1e-4, "{count}: {margin}");
        }
    }

    #[test]
    fn gaps_are_skipped_and_one_sample_has_no_interval() {
        let estimate = Estimate::of([None, Some(3.0)].into_iter());
        assert_eq!(estimate, Some(Estimate { count: 1, mean: 3.0, margin: None }));
        assert_eq!(Estimate::of([None].into_iter()), None);
    }

    #[test]
    fn pairing_removes_what_the_seeds_share() {
        let samples = [Some(11.0), None, Some(51.0), Some(7.0)];
        let baseline = [Some(10.0), Some(99.0), Some(50.0), None];
        let estimate = Estimate::paired(samples.into_iter(), baseline.into_iter());
        assert_eq!(estimate, Some(Estimate { count: 2, mean: 1.0, margin: Some(0.0) }));
    }
}
