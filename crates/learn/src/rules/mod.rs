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

use std::collections::BTreeSet;

use motewatch_base::{Purpose, Seed};
use serde::{Deserialize, Serialize};

pub use base::RuleBase;
pub use parse::ParseError;

use crate::{Progress, Samples};

/// More than this, and the label column is likelier an identifier.
const MAX_CLASSES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("there are no rows to learn from")]
    NoRows,
    #[error("the rows do not match their features and classes")]
    Malformed,
    #[error("two features are named `{0}`, so a rule could not tell them apart")]
    SameName(String),
    #[error("{0} classes are more than the {MAX_CLASSES} allowed; is the label column right?")]
    TooManyClasses(usize),
}

/// Learns a rule base. The same samples, options and seed always give the same one.
pub fn train(
    method: Method,
    samples: &Samples,
    options: &Options,
    seed: Seed,
    progress: Progress,
) -> Result<RuleBase, Error> {
    check(samples)?;
    let random = &mut seed.stream(Purpose::Learning, 0);
    let base = match method {
        Method::Fuzzy => fuzzy::train(samples, options, random, progress),
        Method::Neutrosophic => neutrosophic::train(samples, options, random, progress),
    };
    progress(EVOLVING, 1.0);
    Ok(base)
}

const PLACING: &str = "placing sets";
const SELECTING: &str = "selecting features";
const EVOLVING: &str = "evolving rules";

fn check(samples: &Samples) -> Result<(), Error> {
    let Samples { features, values, classes, labels } = samples;
    if labels.is_empty() {
        return Err(Error::NoRows);
    }
    if values.len() != labels.len() * features.len()
        || labels.iter().any(|&label| usize::from(label) >= classes.len())
    {
        return Err(Error::Malformed);
    }
    if classes.len() > MAX_CLASSES {
        return Err(Error::TooManyClasses(classes.len()));
    }
    let mut names = BTreeSet::new();
    match features.iter().find(|feature| !names.insert(&feature.name)) {
        Some(repeated) => Err(Error::SameName(repeated.name.clone())),
        None => Ok(()),
    }
}

/// The index of the greatest value; of equals, the first.
fn first_greatest(values: impl IntoIterator<Item = f64>) -> usize {
    let ranked = values.into_iter().enumerate();
    ranked.min_by(|a, b| b.1.total_cmp(&a.1)).map_or(0, |(index, _)| index)
}
