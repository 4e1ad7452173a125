//! The votes that a set of rules casts on the training rows, and the weights that fit them best.
//!
//! Rows that the same rules cover get the same votes, so they are kept as one group. Fitting then
//! costs by the group, and groups are usually far fewer than rows.

use super::grid::Draft;

const SWEEPS: usize = 12;
/// A fit stops sweeping after this many visits to groups, which keeps noisy tables quick.
const VISITS: usize = 1_000_000;
/// Newton's method overshoots where the votes are far wrong.
const MAX_STEP: f64 = 1.5;
/// The penalty on a squared weight. It spreads the votes over many rules.
const RIDGE: f64 = 0.3;
/// The starting votes are left almost free, but must stay finite for a class without rows.
const START_RIDGE: f64 = 0.01;
const CONDITION_LOSS: f64 = 0.05;

#[derive(Clone)]
pub(super) struct Tally<'a> {
    labels: &'a [u16],
    group_of_row: Vec<u32>,
    groups: Groups,
    starts: Vec<f64>,
    voters: Vec<Voter>,
}

#[derive(Clone)]
struct Groups {
    rows: Vec<f64>,
    /// By class, then group.
    class_rows: Vec<Vec<f64>>,
    /// The exponential of the votes, by class, then group.
    odds: Vec<Vec<f64>>,
    total_odds: Vec<f64>,
}

#[derive(Clone)]
struct Voter {
    draft: Draft,
    weight: f64,
    groups: Vec<usize>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(labels: &'a [u16], class_sizes: &[f64]) -> Self {
        let rows = labels.len() as f64;
        let odds: Vec<f64> = class_sizes.iter().map(|size| (size + 0.1) / rows).collect();
        let groups = Groups {
            rows: vec![rows],
            class_rows: class_sizes.iter().map(|&size| vec![size]).collect(),
            odds: odds.iter().map(|&odds| vec![odds]).collect(),
            total_odds: vec![odds.iter().sum()],
        };
        let starts = odds.into_iter().map(libm::log).collect();
        Self { labels, group_of_row: vec![0; labels.len()], groups, starts, voters: Vec::new() }
    }

    pub(super) fn rule_count(&self) -> usize {
        self.voters.len()
    }

    /// The chance that the votes give a row of being in a class.
    pub(super) fn chance(&self, row: usize, class: u16) -> f64 {
        self.groups.chance(self.group_of_row[row] as usize, class.into())
    }

    /// For each class, the chance that the votes withhold from its own rows, summed.
    pub(super) fn shortfalls(&self) -> Vec<f64> {
        (0..self.starts.len())
            .map(|class| self.groups.sum_over_rows(class, |chance| 1.0 - chance))
            .collect()
    }

    /// The log loss, plus the penalties on large weights and on conditions.
    pub(super) fn loss(&self) -> f64 {
        let of_classes = self.starts.iter().enumerate().map(|(class, start)| {
            START_RIDGE * start * start / 2.0 - self.groups.sum_over_rows(class, libm::log)
        });
        let of_rules = self.voters.iter().map(|Voter { draft, weight, .. }| {
            RIDGE * weight * weight / 2.0 + CONDITION_LOSS * draft.literals.len() as f64
        });
        of_classes.chain(of_rules).sum()
    }

    pub(super) fn add(&mut self, draft: Draft, coverage: &[bool]) {
        let covered = || (0..coverage.len()).filter(|&row| coverage[row]);
        let mut covered_rows = vec![0.0; self.groups.rows.len()];
        for row in covered() {
            covered_rows[self.group_of_row[row] as usize] += 1.0;
        }
        // The covered rows of a group that is only partly covered move to a new one.
        let mut moves_to: Vec<usize> = (0..covered_rows.len()).collect();
        let mut groups = Vec::new();
        for (old, &rows) in covered_rows.iter().enumerate().filter(|(_, rows)| **rows > 0.0) {
            if rows < self.groups.rows[old] {
                moves_to[old] = self.groups.split(old, rows);
            }
            groups.push(moves_to[old]);
        }
        for row in covered() {
            let old = self.group_of_row[row] as usize;
            let class_rows = &mut self.groups.class_rows[usize::from(self.labels[row])];
            class_rows[old] -= 1.0;
            class_rows[moves_to[old]] += 1.0;
            self.group_of_row[row] = moves_to[old] as u32;
        }
        for Voter { groups, .. } in &mut self.voters {
            let split: Vec<_> = groups
                .iter()
                .map(|&old| moves_to[old])
                .filter(|&new| new >= moves_to.len())
                .collect();
            groups.extend(split);
        }
        self.voters.push(Voter { draft, weight: 0.0, groups });
        self.fit();
    }

    /// Takes out a rule. Later ones move up.
    pub(super) fn retire(&mut self, rule: usize) -> Draft {
        let Voter { draft, weight, groups } = self.voters.remove(rule);
        self.groups.shift(groups.into_iter(), draft.class.into(), -weight);
        self.groups.recount_totals();
        self.fit();
        draft
    }

    /// The starting votes and the rules, by class and heaviest first, to two decimal places.
    pub(super) fn finish(mut self) -> (Vec<f32>, Vec<Draft>) {
        for _ in 0..SWEEPS {
            self.fit();
        }

        let lowest = self.starts.iter().copied().fold(f64::INFINITY, f64::min);
        let mut drafts: Vec<_> = self
            .voters
            .into_iter()
            .map(|voter| Draft { weight: rounded(voter.weight), ..voter.draft })
            .collect();
        drafts.retain(|draft| draft.weight > 0.0);
        drafts.sort_by(|a, b| a.class.cmp(&b.class).then(b.weight.total_cmp(&a.weight)));
        (self.starts.iter().map(|start| rounded(start - lowest)).collect(), drafts)
    }

    /// Lowers the loss, one weight at a time.
    fn fit(&mut self) {
        let all = 0..self.groups.rows.len();
        let visits = self.voters.iter().map(|voter| voter.groups.len()).sum::<usize>()
            + all.len() * self.starts.len();
        for _ in 0..(VISITS / visits).clamp(1, SWEEPS) {
            for voter in self.voters.iter_mut().rev() {
                let (groups, class) = (voter.groups.iter().copied(), voter.draft.class.into());
                let step = self
                    .groups
                    .newton_step(groups.clone(), class, voter.weight, RIDGE)
                    .max(-voter.weight);
                self.groups.shift(groups, class, step);
                voter.weight += step;
            }
            for (class, start) in self.starts.iter_mut().enumerate() {
                let step = self.groups.newton_step(all.clone(), class, *start, START_RIDGE);
                self.groups.shift(all.clone(), class, step);
                *start += step;
            }
            self.groups.recount_totals();
        }
    }
}

impl Groups {
    fn chance(&self, group: usize, class: usize) -> f64 {
        (self.odds[class][group] / self.total_odds[group]).min(1.0)
    }

    /// Sums a function of the chance that each of a class's rows has of being in it.
    fn sum_over_rows(&self, class: usize, of_chance: impl Fn(f64) -> f64) -> f64 {
        let present = self.class_rows[class].iter().enumerate().filter(|(_, rows)| **rows > 0.0);
        present.map(|(group, rows)| rows * of_chance(self.chance(group, class))).sum()
    }

    /// A new group with the votes of `old` and some of its rows, whose classes are still to move.
    fn split(&mut self, old: usize, rows: f64) -> usize {
        self.rows[old] -= rows;
        self.rows.push(rows);
        self.class_rows.iter_mut().for_each(|rows| rows.push(0.0));
        self.odds.iter_mut().for_each(|odds| odds.push(odds[old]));
        self.total_odds.push(self.total_odds[old]);
        self.rows.len() - 1
    }

    fn newton_step(
        &self,
        groups: impl Iterator<Item = usize>,
        class: usize,
        weight: f64,
        ridge: f64,
    ) -> f64 {
        let (mut slope, mut curvature) = (-ridge * weight, ridge);
        for group in groups {
            let chance = self.chance(group, class);
            slope += self.class_rows[class][group] - self.rows[group] * chance;
            curvature += self.rows[group] * chance * (1.0 - chance);
        }
        (slope / curvature).clamp(-MAX_STEP, MAX_STEP)
    }

    fn shift(&mut self, groups: impl Iterator<Item = usize>, class: usize, votes: f64) {
        let (factor, odds) = (libm::exp(votes), &mut self.odds[class]);
        for group in groups {
            self.total_odds[group] += odds[group] * (factor - 1.0);
            odds[group] *= factor;
        }
    }

    /// Clears the rounding errors that shifting leaves in the totals.
    fn recount_totals(&mut self) {
        self.total_odds.fill(0.0);
        for odds in &self.odds {
            self.total_odds.iter_mut().zip(odds).for_each(|(total, odds)| *total += odds);
        }
    }
}

/// To the two decimals that a rule prints with.
pub(super) fn rounded(votes: f64) -> f32 {
    (libm::round(votes * 100.0) / 100.0) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fitted_chances_approach_the_shares_of_the_classes() {
        // 900 of the first thousand rows are attacks, and 100 of the second.
        let labels: Vec<u16> =
            (0..2000).map(|row| u16::from((row % 10 == 0) != (row < 1000))).collect();
        let first: Vec<bool> = (0..2000).map(|row| row < 1000).collect();
        let mut tally = Tally::new(&labels, &[1000.0, 1000.0]);
        tally.add(Draft { literals: Vec::new(), class: 1, weight: 0.0 }, &first);
        assert!(
            (tally.chance(0, 1) - 0.9).abs() < 0.01 && (tally.chance(1999, 1) - 0.1).abs() < 0.01
        );
        tally.retire(0);
        assert!((tally.chance(0, 1) - 0.5).abs() < 0.01);
    }
}
