//! What a detector is given, and what it must say.

use std::sync::Arc;

use crate::features::Features;

/// A way of judging neighbours. What it has learned must be in its knowledge, which agents carry.
pub trait Detector: Send + Sync {
    fn knowledge(&self) -> Vec<u8>;

    /// What judging one row costs a mote's CPU.
    fn cycles_per_row(&self) -> u64;

    /// A finding for each subject of one monitor's window.
    fn judge(&self, knowledge: &[u8], rows: &[Features]) -> Vec<Finding>;
}

/// An entry in the registry of detectors.
#[derive(Clone, Copy, Debug)]
pub struct DetectorKind {
    pub name: &'static str,
    pub build: fn() -> Arc<dyn Detector>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    /// From 0, innocent, to 1.
    pub score: f32,
    pub blame: Blame,
}

/// What to isolate if the score reaches the threshold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Subject,
    /// The link between the monitor and the subject, who may well be honest.
    Link,
}
