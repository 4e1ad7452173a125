//! The neutrosophic learner: maps, fuzzy-rough selection, then evolved rules.

use motewatch_base::Stream;

use super::base::{Inference, RuleBase};
use super::grid::{Grid, Scale};
use super::{Options, PLACING, SELECTING, correlation, rough, voting, wording};
use crate::{Progress, Samples};

const MAX_FEATURES: usize = 32;
const PAPER_FEATURES: usize = 25;
const UNITS: usize = 128;
const MAX_SYMBOLS: usize = 128;
/// The paper's conditions name one set each, so its sets must be wide.
const PAPER_UNITS: usize = 9;

pub(super) fn train(
    samples: &Samples,
    options: &Options,
    random: &mut Stream,
    progress: Progress,
) -> RuleBase {
    progress(PLACING, 0.0);
    let units = if options.paper { PAPER_UNITS } else { UNITS };
    let mut scales = Scale::learn_all(samples, units, MAX_SYMBOLS, random);
    progress(SELECTING, 0.0);
    if options.paper {
        scales = rough::select(&scales, samples, PAPER_FEATURES, random);
    } else if scales.len() > MAX_FEATURES {
        scales = rough::select(&scales, samples, MAX_FEATURES, random);
    }
    let grid = Grid::new(&scales, samples, 0..samples.labels.len());
    let (inference, drafts) = if options.paper {
        let (otherwise, drafts) =
            correlation::cover(&grid, samples, options.max_rules, random, progress);
        (Inference::MinMax { otherwise }, drafts)
    } else {
        let (starts, drafts) = voting::evolve(&grid, samples, options.max_rules, random, progress);
        (Inference::Vote { starts }, drafts)
    };
    wording::rule_base(inference, &drafts, &scales)
}
