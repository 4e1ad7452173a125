//! Tables and learners. Nothing here knows of networks.

mod arithmetic;
mod evaluation;
mod lines;
mod model;
pub mod pca;
mod portable;
pub mod rules;
mod samples;
pub mod svm;
pub mod table;

pub use evaluation::{ClassRates, Evaluation, Indeterminacy, UNSURE};
pub use lines::Fault;
pub use model::{Classifier, Model, ReadError};
pub use portable::{Misfit, Portable};
pub use samples::{Feature, FeatureKind, NORMAL, Prediction, Progress, Samples};
