//! The fuzzy and neutrosophic rule learners. `docs/rule-learners.md` describes the methods.
//!
//! Training cuts each feature into levels (`grid`), evolves rules over those levels (`genetic`,
//! `search`) and then words them as conditions on fuzzy sets (`wording`). It uses one thread.

mod base;
mod bytes;
mod correlation;
mod fuzzy;
mod genetic;
mod grid;
mod neutrosophic;
mod parse;
mod print;
mod reduction;
mod rough;
mod search;
mod sets;
mod sofm;
mod tally;
#[cfg(test)]
mod tests;
mod voting;
mod wording;

use motewatch_base::{Purpose, Seed};

pub use base::RuleBase;

use crate::{Progress, Samples};

const PLACING: &str = "placing sets";
const SELECTING: &str = "selecting features";
const EVOLVING: &str = "evolving rules";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Fuzzy,
    Neutrosophic,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Follow the paper's own method, without our improvements.
    pub paper: bool,
    /// The default class and the classes' starting votes do not count. At most 256 rules vote.
    pub max_rules: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { paper: false, max_rules: 32 }
    }
}

/// Learns a rule base. The same samples, options and seed always give the same one.
pub fn train(
    method: Method,
    samples: &Samples,
    options: &Options,
    seed: Seed,
    progress: Progress,
) -> RuleBase {
    let random = &mut seed.stream(Purpose::Learning, 0);
    let base = match method {
        Method::Fuzzy => fuzzy::train(samples, options, random, progress),
        Method::Neutrosophic => neutrosophic::train(samples, options, random, progress),
    };
    progress(EVOLVING, 1.0);
    base
}

/// The index of the greatest value; of equals, the first.
fn first_greatest(values: impl IntoIterator<Item = f64>) -> usize {
    let ranked = values.into_iter().enumerate();
    ranked.min_by(|a, b| b.1.total_cmp(&a.1)).map_or(0, |(index, _)| index)
}
