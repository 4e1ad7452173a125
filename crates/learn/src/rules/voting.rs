//! Evolves rules that vote: each new rule is fitted to what the others leave unexplained.

use motewatch_base::Stream;

use super::EVOLVING;
use super::grid::{Draft, Grid};
use super::search::{Arena, Stake};
use super::tally::Tally;
use crate::{Progress, Samples};

/// About how many rows one rule is evolved on, at most.
const ROWS: f64 = 4000.0;
/// Time grows with the square of the number of rules.
const MAX_RULES: usize = 256;
/// How many times every rule is challenged.
const REVISIONS: usize = 2;
/// How many classes offer a rule for each place.
const CONTENDERS: usize = 3;
/// Gives weight to rows that the votes get confidently wrong, which would otherwise have none.
const DAMPING: f64 = 0.1;

/// The starting votes and the rules.
pub(super) fn evolve(
    grid: &Grid,
    samples: &Samples,
    max_rules: usize,
    random: &mut Stream,
    progress: Progress,
) -> (Vec<f32>, Vec<Draft>) {
    let mut tally = Tally::new(&samples.labels, &samples.class_sizes());
    let max_rules = max_rules.min(MAX_RULES);
    let passes = (1 + REVISIONS) as f64;
    while tally.rule_count() < max_rules {
        progress(EVOLVING, tally.rule_count() as f64 / max_rules as f64 / passes);
        let Some(grown) = with_next_rule(grid, &samples.labels, &tally, None, random) else {
            break;
        };
        tally = grown;
    }
    // Early rules were chosen without the later ones, so each must defend its place.
    let rules = tally.rule_count();
    for pass in 1..=REVISIONS {
        let mut defended = 0;
        for turn in 0..rules {
            progress(EVOLVING, (pass as f64 + turn as f64 / rules as f64) / passes);
            let mut without = tally.clone();
            let retired = without.retire(defended);
            match with_next_rule(grid, &samples.labels, &without, Some(retired), random) {
                Some(revised) if revised.loss() < tally.loss() => tally = revised,
                _ => defended += 1,
            }
        }
    }
    tally.finish()
}

/// The tally with the best rule that the GA finds to add, starting from `retired` if there is one.
fn with_next_rule<'a>(
    grid: &Grid,
    labels: &[u16],
    tally: &Tally<'a>,
    retired: Option<Draft>,
    random: &mut Stream,
) -> Option<Tally<'a>> {
    let shortfalls = tally.shortfalls();
    // Rows are drawn as often as they are wrong, and weighted to make up for it.
    let rate = ROWS / shortfalls.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let (mut rows, mut multiples) = (Vec::new(), Vec::new());
    for (row, &label) in labels.iter().enumerate() {
        let chance = (rate * (1.0 - tally.chance(row, label))).min(1.0);
        if random.chance(chance) {
            rows.push(row);
            multiples.push(1.0 / chance);
        }
    }
    let arena = Arena::new(grid.select(&rows));

    let contenders = contenders(shortfalls, retired.as_ref().map(|draft| draft.class), random);
    let candidates = contenders.into_iter().filter_map(|class| {
        let stake = |(&row, &multiple): (&usize, &f64)| {
            let chance = tally.chance(row, class);
            let residual = f64::from(labels[row] == class) - chance;
            Stake {
                residual: (multiple * residual) as f32,
                weight: (multiple * (chance * (1.0 - chance) + DAMPING * residual.abs())) as f32,
            }
        };
        let stakes: Vec<_> = rows.iter().zip(&multiples).map(stake).collect();
        let founder =
            retired.as_ref().filter(|draft| draft.class == class).map(|draft| &draft.literals[..]);
        let literals = arena.evolve(&stakes, founder, random)?.genes;
        let coverage = grid.coverage(&literals);
        let mut grown = tally.clone();
        grown.add(Draft { literals, class, weight: 0.0 }, &coverage);
        Some((grown.loss(), grown))
    });
    candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, grown)| grown)
}

/// The classes that compete for the next rule: the one that held the place, and others by lot, with
/// chances in step with their shortfalls.
fn contenders(shortfalls: Vec<f64>, holder: Option<u16>, random: &mut Stream) -> Vec<u16> {
    let mut lots: Vec<(f64, u16)> = (0..)
        .zip(shortfalls)
        .map(|(class, shortfall)| {
            let wait = -libm::log(1.0 - random.unit()) / shortfall.max(f64::MIN_POSITIVE);
            (if holder == Some(class) { -1.0 } else { wait }, class)
        })
        .collect();
    lots.sort_by(|a, b| a.0.total_cmp(&b.0));
    lots.into_iter().take(CONTENDERS).map(|(_, class)| class).collect()
}
