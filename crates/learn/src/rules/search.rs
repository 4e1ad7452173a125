//! Evolves one rule from rows that speak for or against covering them.

use std::ops::{Add, RangeInclusive, Sub};

use motewatch_base::Stream;

use super::genetic::{self, Effort, Individual, Problem, index_below};
use super::grid::{Grid, Levels, Literal};

pub(super) const MAX_CONDITIONS: usize = 8;
const EFFORT: Effort = Effort { population: 16, generations: 24 };
/// How many columns a mutation looks through for its new condition.
const COLUMNS_TRIED: usize = 4;
/// Marks down rules that rest on few rows.
const PRIOR_WEIGHT: f64 = 2.0;
/// Each condition must earn this much merit, and this share of the rule's.
const CONDITION_COST: f64 = 0.005;
const CONDITION_SHARE: f64 = 0.002;

/// What covering a row, or many, brings to a rule.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stake {
    /// Positive if the rule's class needs more support there.
    pub residual: f32,
    pub weight: f32,
}

/// Rows to evolve rules on, with a bit for each row in each level.
pub(super) struct Arena<'a> {
    grid: Grid<'a>,
    /// For each column and each `level`, the rows under that level, as `words` words.
    under: Vec<Vec<u64>>,
    words: usize,
}

struct Search<'a> {
    arena: &'a Arena<'a>,
    stakes: &'a [Stake],
}

impl Stake {
    /// The squared correlation of a rule with the residuals, up to a factor that all rules share.
    fn merit(self) -> f64 {
        let residual = f64::from(self.residual);
        residual * residual.abs() / (f64::from(self.weight).max(0.0) + PRIOR_WEIGHT)
    }
}

impl Add for Stake {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { residual: self.residual + other.residual, weight: self.weight + other.weight }
    }
}

impl Sub for Stake {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + Self { residual: -other.residual, weight: -other.weight }
    }
}

impl<'a> Arena<'a> {
    pub(super) fn new(grid: Grid<'a>) -> Self {
        let words = grid.columns.first().map_or(0, Vec::len).div_ceil(64);
        let under = grid.columns.iter().zip(grid.scales).map(|(column, scale)| {
            let mut bits = vec![0; words * (usize::from(scale.spare()) + 2)];
            for (row, &level) in column.iter().enumerate() {
                bits[(usize::from(level) + 1) * words + row / 64] |= 1 << (row % 64);
            }
            for word in words..bits.len() {
                bits[word] |= bits[word - words];
            }
            bits
        });
        Self { under: under.collect(), grid, words }
    }

    /// The best rule found, if it is worth more than its conditions cost.
    pub(super) fn evolve(
        &self,
        stakes: &[Stake],
        founder: Option<&[Literal]>,
        random: &mut Stream,
    ) -> Option<Individual<Literal>> {
        if self.words == 0 {
            return None;
        }
        let search = Search { arena: self, stakes };
        let mut best = genetic::evolve(&search, EFFORT, founder, random).into_iter().next()?;
        for index in (0..best.genes.len()).rev() {
            let mut genes = best.genes.clone();
            genes.remove(index);
            let fitness = search.fitness(&genes);
            if !genes.is_empty() && fitness >= best.fitness {
                best = Individual { genes, fitness };
            }
        }
        (best.fitness > 0.0).then_some(best)
    }

    fn for_each_covered(&self, literals: &[Literal], mut visit: impl FnMut(usize)) {
        let everyone = &self.under[0][self.under[0].len() - self.words..];
        let mut covered = everyone.to_vec();
        for literal in literals {
            let under =
                |level: usize| &self.under[literal.column][level * self.words..][..self.words];
            let bounds = under(literal.low.into()).iter().zip(under(usize::from(literal.high) + 1));
            let flip = if literal.negated { u64::MAX } else { 0 };
            for (word, (below, through)) in covered.iter_mut().zip(bounds) {
                *word &= below ^ through ^ flip;
            }
        }
        for (index, mut word) in covered.into_iter().enumerate() {
            while word != 0 {
                visit(index * 64 + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }
}

impl Search<'_> {
    /// The literal on `column` that leaves the best of the `covered` rows, and its merit.
    fn best_literal(&self, column: usize, covered: &[(usize, Stake)]) -> (f64, Literal) {
        let Grid { scales, columns } = &self.arena.grid;
        let mut by_level = [Stake::default(); 256];
        let levels = &columns[column];
        for &(row, stake) in covered {
            let sum = &mut by_level[usize::from(levels[row])];
            *sum = *sum + stake;
        }
        let spare = scales[column].spare();
        let named = &by_level[..spare.into()];
        let known = named.iter().fold(Stake::default(), |sum, &stake| sum + stake);
        let unknown = by_level[usize::from(spare)];

        let within = |low, high| Literal { column, negated: false, low, high };
        let mut best = (f64::NEG_INFINITY, within(0, 0));
        let mut last_tie = best.1;
        let mut offer = |stake: Stake, literal: Literal| {
            let merit = stake.merit();
            if merit > best.0 {
                (best, last_tie) = ((merit, literal), literal);
            } else if merit == best.0 && (literal.low == 0) == (best.1.low == 0) {
                last_tie = literal;
            }
        };
        if let Levels::Symbols(_) = scales[column].levels {
            for (level, &stake) in (0..spare).zip(named) {
                offer(stake, within(level, level));
                offer(known + unknown - stake, Literal { negated: true, ..within(level, level) });
            }
            return best;
        }
        let mut below = Stake::default();
        for (level, &stake) in (0..spare - 1).zip(named) {
            below = below + stake;
            offer(below, within(0, level));
            offer(known - below, within(level + 1, spare - 1));
        }
        // Where no row tells neighbouring bounds apart, the middle one leaves the widest margin.
        let (merit, first) = best;
        best =
            (merit, within(first.low.midpoint(last_tie.low), first.high.midpoint(last_tie.high)));
        if unknown.residual != 0.0 {
            for (stake, literal) in [(unknown, within(spare, spare)), (known, within(0, spare - 1))]
            {
                if stake.merit() > best.0 {
                    best = (stake.merit(), literal);
                }
            }
        }
        best
    }
}

impl Problem for Search<'_> {
    type Gene = Literal;

    fn sizes(&self) -> RangeInclusive<usize> {
        1..=MAX_CONDITIONS
    }

    fn suggest(&self, others: &[Literal], random: &mut Stream) -> Option<Literal> {
        let mut covered = Vec::with_capacity(self.stakes.len());
        self.arena.for_each_covered(others, |row| covered.push((row, self.stakes[row])));
        let columns = self.arena.grid.columns.len();
        (0..COLUMNS_TRIED)
            .map(|_| self.best_literal(index_below(columns, random), &covered))
            .filter(|(merit, _)| merit.is_finite())
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, literal)| literal)
    }

    fn fitness(&self, literals: &[Literal]) -> f64 {
        let mut sum = Stake::default();
        self.arena.for_each_covered(literals, |row| sum = sum + self.stakes[row]);
        let merit = sum.merit();
        merit - (CONDITION_COST + CONDITION_SHARE * merit.abs()) * literals.len() as f64
    }
}
