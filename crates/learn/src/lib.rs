//! Tables and learners. Nothing here knows of networks.

pub mod rules;
mod samples;
pub mod table;

pub use samples::{Feature, FeatureKind, NORMAL, Prediction, Progress, Samples};
