//! Tables and learners. Nothing here knows of networks.

mod samples;

pub use samples::{Feature, FeatureKind, NORMAL, Prediction, Progress, Samples};
