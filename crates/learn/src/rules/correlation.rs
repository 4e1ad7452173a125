//! The neutrosophic paper's rules: the correlation coefficient as fitness, evolved class by class.

use std::ops::RangeInclusive;

use motewatch_base::Stream;

use super::genetic::{self, Effort, Problem, index_below};
use super::grid::{Draft, Grid, Levels, Literal, at_most};
use super::search::MAX_CONDITIONS;
use super::sets::Triple;
use super::{EVOLVING, first_greatest, wording};
use crate::{Progress, Samples};

const EFFORT: Effort = Effort { population: 40, generations: 25 };
/// How many rows of the class, and how many of the others, a rule is judged on.
const ROWS_A_SIDE: usize = 256;
/// A class is given up after this many rules in a row are turned down.
const ATTEMPTS: u32 = 8;
/// A rule must be right this many times as often as it is wrong, as no later rule can undo it.
const MIN_ODDS: usize = 3;

/// The default class, which is the largest, and rules that cover the others.
pub(super) fn cover(
    grid: &Grid,
    samples: &Samples,
    max_rules: usize,
    random: &mut Stream,
    progress: Progress,
) -> (u16, Vec<Draft>) {
    let labels = &samples.labels;
    let mut uncovered = samples.class_sizes();
    let otherwise = first_greatest(uncovered.iter().copied());
    uncovered[otherwise] = 0.0;
    let mut covered = vec![false; labels.len()];
    let mut failures = vec![0; uncovered.len()];
    // For each class, rows that its failed rules took in wrongly. The next attempt is shown them.
    let mut traps = vec![Vec::new(); uncovered.len()];
    let mut drafts = Vec::new();
    while drafts.len() < max_rules && !grid.scales.is_empty() {
        progress(EVOLVING, drafts.len() as f64 / max_rules as f64);
        let index = first_greatest(uncovered.iter().copied());
        if uncovered[index] == 0.0 {
            break;
        }
        let class = index as u16;
        let rows_where = |test: &dyn Fn(usize) -> bool| {
            (0..labels.len()).filter(|&row| test(row)).collect::<Vec<_>>()
        };
        let wanted = |row: usize| labels[row] == class && !covered[row];
        let own = at_most(ROWS_A_SIDE, rows_where(&wanted), random);
        let mut others = at_most(ROWS_A_SIDE, rows_where(&|row| labels[row] != class), random);
        others.extend(&traps[index]);
        let problem = Correlation::new(grid, samples, &own, &others, failures[index]);
        let Some(best) = genetic::evolve(&problem, EFFORT, None, random).into_iter().next() else {
            break;
        };

        let coverage = grid.coverage(&best.genes);
        let right = rows_where(&|row| coverage[row] && wanted(row));
        let wrong = rows_where(&|row| coverage[row] && labels[row] != class);
        if right.len() > MIN_ODDS * wrong.len() {
            right.iter().for_each(|&row| covered[row] = true);
            uncovered[index] -= right.len() as f64;
            failures[index] = 0;
            drafts.push(Draft { literals: best.genes, class, weight: 1.0 });
        } else {
            traps[index] = at_most(ROWS_A_SIDE, wrong, random);
            failures[index] += 1;
            if failures[index] == ATTEMPTS {
                uncovered[index] = 0.0;
            }
        }
    }
    (otherwise as u16, drafts)
}

struct Correlation {
    /// For each column and named level, the triple of each row: the class's own, then the others.
    triples: Vec<Vec<Vec<Triple>>>,
    own: usize,
    /// The weight of one of the others' rows, if one of the class's own has 1.
    other_weight: f64,
}

impl Correlation {
    fn new(grid: &Grid, samples: &Samples, own: &[usize], others: &[usize], failures: u32) -> Self {
        let triples = grid.scales.iter().map(|scale| {
            let values = || own.iter().chain(others).map(|&row| samples.row(row)[scale.feature]);
            let of_level = |level| match &scale.levels {
                Levels::Ordered(edges) => {
                    let set = wording::set(scale.feature, edges, level, level);
                    values().map(|v| Triple::of((!v.is_nan()).then(|| set.membership(v)))).collect()
                }
                Levels::Symbols(_) => {
                    values().map(|v| Triple::of(Some(f32::from(scale.level(v) == level)))).collect()
                }
            };
            (0..scale.spare()).map(of_level).collect()
        });
        // The two sides weigh the same at first; each failure makes false alarms dearer.
        let other_weight =
            own.len() as f64 / others.len().max(1) as f64 * f64::from(3u32.pow(failures));
        Self { triples: triples.collect(), own: own.len(), other_weight }
    }
}

impl Problem for Correlation {
    type Gene = Literal;

    fn sizes(&self) -> RangeInclusive<usize> {
        1..=MAX_CONDITIONS
    }

    fn suggest(&self, others: &[Literal], random: &mut Stream) -> Option<Literal> {
        let column = index_below(self.triples.len(), random);
        // A set that one of the class's own rows is in, since most others would cover nothing.
        let row = index_below(self.own, random);
        let level =
            first_greatest(self.triples[column].iter().map(|rows| rows[row].truth.into())) as u8;
        let free = others.iter().all(|other| other.column != column);
        free.then_some(Literal { column, negated: false, low: level, high: level })
    }

    fn fitness(&self, literals: &[Literal]) -> f64 {
        let mut rule = vec![Triple::TRUE; self.triples[0][0].len()];
        for literal in literals {
            for (all, &one) in
                rule.iter_mut().zip(&self.triples[literal.column][usize::from(literal.low)])
            {
                *all = all.and(one);
            }
        }
        let (own, others) = rule.split_at(self.own);
        // Of rules that are otherwise equal, the shorter wins.
        coefficient(own, others, self.other_weight) - 1e-6 * literals.len() as f64
    }
}

/// C(S, Y) / √(C(S, S) C(Y, Y)), where the class Y is (1, 0, 0) on its own rows and (0, 0, 1) on others.
fn coefficient(own: &[Triple], others: &[Triple], other_weight: f64) -> f64 {
    let sum = |of_own: fn(&Triple) -> f32, of_others: fn(&Triple) -> f32| {
        f64::from(own.iter().map(of_own).sum::<f32>())
            + other_weight * f64::from(others.iter().map(of_others).sum::<f32>())
    };
    let square =
        |t: &Triple| t.truth * t.truth + t.indeterminacy * t.indeterminacy + t.falsity * t.falsity;
    sum(|t| t.truth, |t| t.falsity) / libm::sqrt(sum(square, square) * sum(|_| 1.0, |_| 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_coefficient_matches_sums_done_by_hand() {
        let (yes, no) = (Triple::TRUE, Triple::of(Some(0.0)));
        assert_eq!(coefficient(&[yes], &[no], 1.0), 1.0);
        assert_eq!(coefficient(&[no], &[yes], 1.0), 0.0);
        let vague = Triple { truth: 0.5, indeterminacy: 0.5, falsity: 0.0 };
        assert!((coefficient(&[vague], &[no], 1.0) - 1.5 / libm::sqrt(1.5 * 2.0)).abs() < 1e-12);
    }
}
