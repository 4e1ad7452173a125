//! The votes that a set of rules casts on the training rows, and the weights that fit them best.
//!
//! Rows that the same rules cover get the same votes, so they are kept as one group. Fitting then
//! costs by the group, and groups are far fewer than rows.

use super::grid::Draft;

const SWEEPS: usize = 8;
/// Newton's method overshoots where the votes are far wrong.
const MAX_STEP: f64 = 1.5;
/// The starting votes are left almost free, but must stay finite for a class without rows.
const START_RIDGE: f64 = 0.01;

pub(super) struct Tally<'a> {
    labels: &'a [u16],
    group_of_row: Vec<u32>,
    groups: Vec<Group>,
    starts: Vec<f64>,
    voters: Vec<Voter>,
}

#[derive(Clone)]
struct Group {
    rows: f64,
    rows_by_class: Vec<f64>,
    /// The exponential of each class's votes.
    odds: Vec<f64>,
}

struct Voter {
    draft: Draft,
    weight: f64,
    /// By group.
    covers: Vec<bool>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(labels: &'a [u16], class_sizes: Vec<f64>) -> Self {
        let rows = labels.len() as f64;
        let odds: Vec<f64> = class_sizes.iter().map(|size| (size + 0.1) / rows).collect();
        Self {
            labels,
            group_of_row: vec![0; labels.len()],
            starts: odds.iter().map(|&odds| libm::log(odds)).collect(),
            groups: vec![Group { rows, rows_by_class: class_sizes, odds }],
            voters: Vec::new(),
        }
    }

    pub(super) fn rule_count(&self) -> usize {
        self.voters.len()
    }

    pub(super) fn group_of(&self, row: usize) -> usize {
        self.group_of_row[row] as usize
    }

    /// For each group, how many rows each class has in it, and the chance that the votes give it.
    pub(super) fn forecasts(&self) -> impl Iterator<Item = (&[f64], Vec<f64>)> {
        self.groups.iter().map(|group| {
            let total: f64 = group.odds.iter().sum();
            (&group.rows_by_class[..], group.odds.iter().map(|odds| odds / total).collect())
        })
    }

    pub(super) fn add(&mut self, draft: Draft, coverage: &[bool]) {
        let mut covered_rows = vec![0.0; self.groups.len()];
        for (&group, _) in self.group_of_row.iter().zip(coverage).filter(|(_, covered)| **covered) {
            covered_rows[group as usize] += 1.0;
        }
        let mut covers: Vec<bool> = self
            .groups
            .iter()
            .zip(&covered_rows)
            .map(|(group, &rows)| rows == group.rows)
            .collect();
        // The covered rows of a group that is only partly covered move to a new one.
        let mut moves_to: Vec<usize> = (0..self.groups.len()).collect();
        for (old, &rows) in covered_rows.iter().enumerate() {
            if rows > 0.0 && !covers[old] {
                moves_to[old] = self.groups.len();
                self.groups[old].rows -= rows;
                let odds = self.groups[old].odds.clone();
                self.groups.push(Group { rows, rows_by_class: vec![0.0; odds.len()], odds });
                covers.push(true);
                for voter in &mut self.voters {
                    voter.covers.push(voter.covers[old]);
                }
            }
        }
        for (row, group) in
            self.group_of_row.iter_mut().enumerate().filter(|(row, _)| coverage[*row])
        {
            let (old, label) = (*group as usize, usize::from(self.labels[row]));
            self.groups[old].rows_by_class[label] -= 1.0;
            self.groups[moves_to[old]].rows_by_class[label] += 1.0;
            *group = moves_to[old] as u32;
        }
        self.voters.push(Voter { draft, weight: 0.0, covers });
        self.fit();
    }

    pub(super) fn retire_oldest(&mut self) -> Option<Draft> {
        let Voter { draft, weight, covers } =
            (!self.voters.is_empty()).then(|| self.voters.remove(0))?;
        shift(&mut self.groups, |group| covers[group], draft.class.into(), -weight);
        self.fit();
        Some(draft)
    }

    /// The starting votes and the rules, heaviest first, to two decimal places.
    pub(super) fn finish(mut self) -> (Vec<f32>, Vec<Draft>) {
        for _ in 0..SWEEPS {
            self.fit();
        }
        let rounded = |votes: f64| (libm::round(votes * 100.0) / 100.0) as f32;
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

    /// Lowers the penalised log loss, one weight at a time.
    fn fit(&mut self) {
        let ridge = 0.3;
        for _ in 0..SWEEPS {
            for voter in self.voters.iter_mut().rev() {
                let (covers, class) =
                    (|group: usize| voter.covers[group], voter.draft.class.into());
                let step = newton_step(&self.groups, covers, class, voter.weight, ridge)
                    .max(-voter.weight);
                shift(&mut self.groups, covers, class, step);
                voter.weight += step;
            }
            for (class, start) in self.starts.iter_mut().enumerate() {
                let step = newton_step(&self.groups, |_| true, class, *start, START_RIDGE);
                shift(&mut self.groups, |_| true, class, step);
                *start += step;
            }
        }
    }
}

fn newton_step(
    groups: &[Group],
    covers: impl Fn(usize) -> bool,
    class: usize,
    weight: f64,
    ridge: f64,
) -> f64 {
    let (mut slope, mut curvature) = (-ridge * weight, ridge);
    for (_, group) in groups.iter().enumerate().filter(|(index, _)| covers(*index)) {
        let chance = group.odds[class] / group.odds.iter().sum::<f64>();
        slope += group.rows_by_class[class] - group.rows * chance;
        curvature += group.rows * chance * (1.0 - chance);
    }
    (slope / curvature).clamp(-MAX_STEP, MAX_STEP)
}

fn shift(groups: &mut [Group], covers: impl Fn(usize) -> bool, class: usize, votes: f64) {
    let factor = libm::exp(votes);
    for (_, group) in groups.iter_mut().enumerate().filter(|(index, _)| covers(*index)) {
        group.odds[class] *= factor;
    }
}
