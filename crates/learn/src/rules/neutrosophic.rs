//! The neutrosophic learner: maps, fuzzy-rough selection, then evolved rules.

use motewatch_base::Stream;

use super::base::{Inference, RuleBase};
use super::grid::{Grid, Scale};
use super::{Options, PLACING, SELECTING, correlation, rough, voting, wording};
use crate::{Progress, Samples};

/// As many as the paper kept.
const MAX_FEATURES: usize = 25;
const MAX_SYMBOLS: usize = 128;
/// The paper's conditions name one set each, so its sets must be wide.
const PAPER_UNITS: usize = 3;

pub(super) fn train(
    samples: &Samples,
    options: &Options,
    random: &mut Stream,
    progress: Progress,
) -> RuleBase {
    progress(PLACING, 0.0);
    let units = if options.paper { PAPER_UNITS } else { 64 };
    let scales = Scale::learn_all(samples, units, MAX_SYMBOLS, random);
    progress(SELECTING, 0.0);
    let scales = rough::select(scales, samples, MAX_FEATURES, options.paper, random);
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
