//! What a detector is given, and what it must say.

use std::sync::Arc;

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

/// What a monitor knows of one subject at the end of a window.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Features {
    /// Frames decoded under its address in this window.
    pub frames: u32,
    /// Its usual signal strength, in dB above the sensitivity.
    pub margin: f32,
    /// The peak of its routing broadcasts per second, smoothed over ten seconds.
    pub hello_rate: f32,
    /// Of the last readings that it was seen to accept, at most 16: how many there were.
    pub watched: u8,
    /// How many of those it is known not to have passed on.
    pub dropped: u8,
    /// How many readings it has accepted, over some time, since it was last heard to pass one on.
    pub unanswered: u8,
    /// In how many windows running it has claimed a rank no worse than its own next hop's.
    pub rank_offences: u8,
    /// It was not heard while the network was being set up.
    pub stranger: bool,
    /// It has been heard to greet its neighbours, as motes do when they start.
    pub greeted: bool,
    /// How many times running the base has said that it is not registered.
    pub unregistered: u8,
    /// How many hops from the monitor the base's map has it, if it is on the map.
    pub map_hops: Option<u8>,
    /// The base says that it is a sink.
    pub sink: bool,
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
