//! The patrol paper's learner: a support vector machine with a radial basis kernel.

mod compact;
mod elimination;
mod gram;
mod kernel;
mod machine;
mod pair;
mod scaling;
#[cfg(test)]
mod tests;
mod text;

use motewatch_base::{Purpose, Seed};

pub use self::compact::Compact;
pub use self::machine::Machine;
use self::machine::Problem;
use self::scaling::Scaler;
use crate::{Prediction, Progress, Samples};

/// The default γ, times the mean squared distance between two scaled rows.
const SHARPNESS: f32 = 1.0;

#[derive(Clone, Debug)]
pub struct Options {
    /// C, the price of a training row on the wrong side of its margin.
    pub cost: f64,
    /// The kernel's γ. By default it follows from the spread of the scaled rows.
    pub gamma: Option<f32>,
    /// What `cost` is multiplied by for each class; 1 for those beyond the end.
    pub class_weights: Vec<f64>,
    /// Whether to drop features for as long as held-out training rows show no harm.
    pub eliminate: bool,
    /// About the most support vectors for each two classes. It bounds the time on noisy data.
    /// The default falls as classes are added.
    pub max_vectors: Option<usize>,
    /// Makes a [`Compact`] model of at most this many bytes.
    pub max_bytes: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cost: 10.0,
            gamma: None,
            class_weights: Vec::new(),
            eliminate: true,
            max_vectors: None,
            max_bytes: None,
        }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("training takes at least two classes, and rows of each")]
    MissingClass,
    #[error("no feature varies from row to row")]
    NothingVaries,
    #[error("the cost, γ and class weights must be above 0, and at most 1e6")]
    BadSetting,
    #[error("the smallest model for these classes takes {needed} bytes")]
    BudgetTooSmall { needed: usize },
}

#[derive(Clone, Debug)]
pub enum Svm {
    Full(Machine),
    Compact(Compact),
}

#[derive(Clone, Debug)]
pub struct Trained {
    pub svm: Svm,
    /// The pairs of classes that overlap too much for `max_vectors`, and were told apart on a sample.
    pub sampled: Vec<Sampled>,
}

#[derive(Clone, Copy, Debug)]
pub struct Sampled {
    pub classes: [u16; 2],
    pub rows_used: usize,
    pub rows: usize,
}

pub fn train(
    samples: &Samples,
    options: &Options,
    seed: Seed,
    progress: Progress,
) -> Result<Trained, Error> {
    let sizes = samples.class_sizes();
    if sizes.len() < 2 || sizes.contains(&0.0) {
        return Err(Error::MissingClass);
    }
    let weights = options.class_weights.iter().copied();
    let mut settings = weights.chain([options.cost]).chain(options.gamma.map(f64::from));
    if !settings.all(|setting| setting > 0.0 && setting <= 1e6) {
        return Err(Error::BadSetting);
    }
    let mut stream = seed.stream(Purpose::Learning, 0);
    let mut rows: Vec<_> = (0..samples.labels.len()).collect();
    stream.shuffle(&mut rows);
    let (mut scaler, spread) = Scaler::fit(samples, &rows).ok_or(Error::NothingVaries)?;
    let pairs = sizes.len() * (sizes.len() - 1) / 2;
    let problem = Problem {
        samples,
        gamma: options.gamma.unwrap_or(SHARPNESS / spread),
        cost: options.cost,
        weights: (0..sizes.len())
            .map(|it| *options.class_weights.get(it).unwrap_or(&1.0))
            .collect(),
        max_vectors: options.max_vectors.unwrap_or((6_000 / (pairs + 6).isqrt()).min(2_000)),
        is_final: true,
    };
    if options.eliminate {
        scaler = elimination::converge(&problem, scaler, &rows, progress);
    }
    if let Some(max_bytes) = options.max_bytes {
        let compact = compact::fit(&problem, scaler, &rows, max_bytes, stream, progress)?;
        return Ok(Trained { svm: Svm::Compact(compact), sampled: Vec::new() });
    }
    let (machine, sampled) = problem.solve(scaler, &rows, &|done| progress("training", done));
    Ok(Trained { svm: Svm::Full(machine), sampled })
}

/// Class weights under which every class counts the same in all.
pub fn balanced_weights(samples: &Samples) -> Vec<f64> {
    let mean_size = samples.labels.len() as f64 / samples.classes.len() as f64;
    samples.class_sizes().into_iter().map(|size| mean_size / size.max(1.0)).collect()
}

impl Svm {
    pub fn predict(&self, row: &[f32]) -> Prediction {
        match self {
            Self::Full(machine) => machine.predict(row),
            Self::Compact(compact) => compact.predict(row),
        }
    }

    /// The indices of the features that it reads.
    pub fn features(&self) -> Vec<usize> {
        self.kernel().scaler.features()
    }

    pub fn vector_count(&self) -> usize {
        self.kernel().centres.len()
    }

    pub fn gamma(&self) -> f32 {
        self.kernel().gamma
    }

    /// A row as the kernel sees it: the dimensions that are not zero, and their values.
    pub fn scaled(&self, row: &[f32]) -> Vec<(usize, f32)> {
        self.kernel().scaler.spread(row).collect()
    }

    fn kernel(&self) -> &kernel::Kernel {
        match self {
            Self::Full(machine) => &machine.kernel,
            Self::Compact(compact) => &compact.kernel,
        }
    }
}

/// `lead` is how far the likeliest attack is ahead of the normal class, in margins.
fn prediction(class: u16, lead: f32) -> Prediction {
    let score = 1.0 / (1.0 + libm::expf(-2.0 * lead));
    // Votes among several classes can go against the lead.
    let score = if class == crate::NORMAL { score.min(0.5f32.next_down()) } else { score.max(0.5) };
    Prediction { class, score, indeterminacy: None }
}
