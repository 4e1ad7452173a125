//! The patrol system.
//!
//! Motes register with the base station, which forms clusters and appoints heads and patrols.
//! Patrols observe their neighbours but cannot judge them: that takes an agent, which carries a
//! [`Detector`]'s knowledge from patrol to patrol over the air.

mod agent;
mod base;
mod census;
mod detector;
mod features;
mod fusion;
mod hello_rate;
mod inquiry;
mod isolation;
mod learned;
mod mail;
mod member;
mod monitor;
mod office;
mod onlooker;
mod ontology;
mod post;
mod readings;
mod rounds;
mod settings;
mod system;
mod warrants;
mod witness;

pub use detector::{
    Blame, Built, DETECTOR_FAILED, Detector, DetectorKind, Finding, HeardFrame, Judge, Observation,
};
pub use features::{Feature, Features};
pub use learned::Library;
pub use onlooker::onlookers;
pub use settings::{IdsSettings, Monitors, NO_DETECTOR, Overhearing, Part};
pub use system::System;

/// The detectors that come with Motewatch.
pub fn built_in() -> Vec<DetectorKind> {
    vec![
        DetectorKind { name: fusion::NAME, build: |model| fusion::Fusion.without(model) },
        DetectorKind { name: "pids", build: learned::pids },
        DetectorKind { name: "owids", build: learned::owids },
        DetectorKind { name: "gbf", build: learned::gbf },
        DetectorKind { name: "pca", build: learned::pca },
        DetectorKind { name: "neutrosophic", build: learned::neutrosophic },
    ]
}

#[cfg(test)]
const fn second(count: u64) -> motewatch_base::Time {
    motewatch_base::Time::after(motewatch_base::Span::secs(count))
}
