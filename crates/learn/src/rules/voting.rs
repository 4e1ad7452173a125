//! Evolves rules that vote: each new rule is fitted to what the others leave unexplained.

use motewatch_base::Stream;

use super::EVOLVING;
use super::grid::{Draft, Grid, class_sizes};
use super::search::{Arena, Stake};
use super::tally::Tally;
use crate::{Progress, Samples};

/// The starting votes and the rules.
pub(super) fn evolve(
    grid: &Grid,
    samples: &Samples,
    max_rules: usize,
    random: &mut Stream,
    progress: Progress,
) -> (Vec<f32>, Vec<Draft>) {
    let mut tally = Tally::new(&samples.labels, class_sizes(samples));
    let mut improve = |tally: &mut Tally, retired: Option<Draft>| {
        let Some(draft) = next_rule(grid, &samples.labels, tally, retired, random) else {
            return false;
        };
        let coverage = grid.coverage(&draft.literals);
        tally.add(draft, &coverage);
        true
    };
    let revisions = 1;
    let passes = (1 + revisions) as f64;
    let max_rules = max_rules.min(samples.labels.len());
    while tally.rule_count() < max_rules && improve(&mut tally, None) {
        progress(EVOLVING, tally.rule_count() as f64 / max_rules as f64 / passes);
    }
    // Early rules were chosen without the later ones, so each must win its place again.
    let turns = revisions * tally.rule_count();
    for turn in 0..turns {
        let retired = tally.retire_oldest();
        improve(&mut tally, retired);
        progress(EVOLVING, (1.0 + (passes - 1.0) * turn as f64 / turns as f64) / passes);
    }
    tally.finish()
}

fn next_rule(
    grid: &Grid,
    labels: &[u16],
    tally: &Tally,
    retired: Option<Draft>,
    random: &mut Stream,
) -> Option<Draft> {
    let forecasts: Vec<_> = tally.forecasts().collect();
    let classes = forecasts[0].1.len();
    // The chance that the votes withhold from a class's own rows.
    let shortfalls: Vec<f64> = (0..classes)
        .map(|class| {
            forecasts.iter().map(|(rows, chances)| rows[class] * (1.0 - chances[class])).sum()
        })
        .collect();

    // Rows are drawn as often as they are wrong, and weighted to make up for it.
    let rate = 3000.0 / shortfalls.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let (mut rows, mut multiples) = (Vec::new(), Vec::new());
    for (row, &label) in labels.iter().enumerate() {
        let chance = (rate * (1.0 - forecasts[tally.group_of(row)].1[usize::from(label)])).min(1.0);
        if random.chance(chance) {
            rows.push(row);
            multiples.push(1.0 / chance);
        }
    }
    let arena = Arena::new(grid.select(&rows));

    let condition_cost = 0.1;
    let contenders = contenders(shortfalls, retired.as_ref().map(|draft| draft.class), random);
    let candidates = contenders.into_iter().filter_map(|class| {
        let stake = |(&row, &multiple): (&usize, &f64)| {
            let chance = forecasts[tally.group_of(row)].1[usize::from(class)];
            let residual = f64::from(labels[row] == class) - chance;
            Stake {
                residual: (multiple * residual) as f32,
                weight: (multiple * chance * (1.0 - chance)) as f32,
            }
        };
        let stakes: Vec<_> = rows.iter().zip(&multiples).map(stake).collect();
        let founder =
            retired.as_ref().filter(|draft| draft.class == class).map(|draft| &draft.literals[..]);
        Some((class, arena.evolve(&stakes, condition_cost, founder, random)?))
    });
    let (class, best) = candidates.max_by(|a, b| a.1.fitness.total_cmp(&b.1.fitness))?;
    Some(Draft { literals: best.genes, class, weight: 0.0 })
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
    lots.into_iter().take(3).map(|(_, class)| class).collect()
}
