//! What every learner is given, and what every model answers.

use serde::{Deserialize, Serialize};

/// The class of rows that are no attack.
pub const NORMAL: u16 = 0;

/// Labelled rows, unscaled.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    pub features: Vec<Feature>,
    /// Row by row. NaN is a missing value, or a symbol that the training rows did not have.
    pub values: Vec<f32>,
    /// The normal class first.
    pub classes: Vec<String>,
    /// Each row's index in `classes`.
    pub labels: Vec<u16>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub kind: FeatureKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FeatureKind {
    Numeric,
    /// A value is an index in this list.
    Symbolic(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    pub class: u16,
    /// How much like an attack the row is, from 0 to 1.
    pub score: f32,
    /// How unsure the model is, from 0 to 1, if it can tell.
    pub indeterminacy: Option<f32>,
}

/// Is told the stage that training is in, and what share of it is done.
pub type Progress<'a> = &'a (dyn Fn(&str, f64) + Sync);

impl Samples {
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.features.len()..][..self.features.len()]
    }

    /// How many rows each class has.
    pub(crate) fn class_sizes(&self) -> Vec<f64> {
        let mut sizes = vec![0.0; self.classes.len()];
        self.labels.iter().for_each(|&label| sizes[usize::from(label)] += 1.0);
        sizes
    }
}
