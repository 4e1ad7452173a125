//! The genetic-fuzzy learner: a few features, three sets on each, and Mamdani rules.

use std::collections::BTreeMap;

use motewatch_base::Stream;

use super::base::{Inference, RuleBase};
use super::grid::{Draft, Grid, Levels, Scale, at_most};
use super::reduction::{self, Relevance};
use super::search::{Arena, Stake};
use super::sets::Edge;
use super::{EVOLVING, Options, PLACING, SELECTING, first_greatest, wording};
use crate::{Progress, Samples};

/// How many rows the features and their sets are chosen on.
const ROWS: usize = 30_000;
/// The edges between this many map units are the places where a set may end.
const UNITS: usize = 96;
const MAX_SYMBOLS: usize = 8;
/// Subsets are compared on more edges than they will keep, since where the two that matter lie
/// depends on the other features.
const SCOUTING_EDGES: usize = 3;
/// Between low, medium and high.
const EDGES: usize = 2;
/// How many of the fittest subsets have their sets tuned before one is chosen.
const FINALISTS: usize = 12;
const TUNING_SWEEPS: usize = 3;
/// How much dearer it is to take in a cell of another class than to leave out one of the rule's
/// own: a later rule can mend only the second.
const TRESPASS: f64 = 20.0;

pub(super) fn train(
    samples: &Samples,
    options: &Options,
    random: &mut Stream,
    progress: Progress,
) -> RuleBase {
    progress(PLACING, 0.0);
    let scales = Scale::learn_all(samples, UNITS, MAX_SYMBOLS, random);
    let rows = at_most(ROWS, (0..samples.labels.len()).collect(), random);
    let grid = Grid::new(&scales, samples, rows.iter().copied());
    progress(SELECTING, 0.0);
    let chosen = if options.paper {
        let subsets = reduction::evolve(
            scales.len(),
            &reduction::mean_correlation(&grid, samples, &rows),
            random,
        );
        subsets[0].iter().map(|&column| evenly_spaced(&scales[column], samples)).collect()
    } else {
        most_relevant(&grid, &Relevance::new(samples, &rows), random)
    };
    progress(EVOLVING, 0.0);
    let otherwise = first_greatest(samples.class_sizes());
    let drafts = cover(&chosen, samples, otherwise, options.max_rules, random);
    wording::rule_base(Inference::Centroid { otherwise: otherwise as u16 }, &drafts, &chosen)
}

/// Triangles that peak at 0, a half and 1 after min-max scaling.
fn evenly_spaced(scale: &Scale, samples: &Samples) -> Scale {
    if let Levels::Symbols(_) = scale.levels {
        return scale.clone();
    }
    let values = (0..samples.labels.len())
        .map(|row| samples.row(row)[scale.feature])
        .filter(|v| v.is_finite());
    let (least, most) =
        values.fold((f32::MAX, f32::MIN), |(least, most), v| (least.min(v), most.max(v)));
    if least >= most {
        return scale.clone();
    }
    let mut peaks = vec![least, least.midpoint(most), most];
    peaks.dedup();
    let edges = peaks.windows(2).map(|pair| Edge { start: pair[0], end: pair[1] });
    Scale { feature: scale.feature, levels: Levels::Ordered(edges.collect()) }
}

fn most_relevant(grid: &Grid, relevance: &Relevance, random: &mut Stream) -> Vec<Scale> {
    let scouts: Vec<Cut> = (0..grid.scales.len())
        .map(|column| {
            let mut alone = [Cut::new(grid, column, Vec::new())];
            for _ in 0..SCOUTING_EDGES {
                add_best_edge(&mut alone, 0, grid, relevance);
            }
            let [cut] = alone;
            cut
        })
        .collect();
    let fitness =
        |columns: &[usize]| relevance.of(columns.iter().map(|&column| &scouts[column].levels[..]));
    let subsets = reduction::evolve(scouts.len(), &fitness, random);
    let finalists: Vec<Vec<Cut>> = subsets
        .iter()
        .take(FINALISTS)
        .map(|columns| {
            tune(columns.iter().map(|&column| scouts[column].clone()).collect(), grid, relevance)
        })
        .collect();
    let best = first_greatest(finalists.iter().map(|cuts| joint_relevance(cuts, relevance)));
    finalists[best].iter().map(|cut| cut.scale(grid)).collect()
}

/// A column that keeps only some of its edges. One of symbols has none to lose.
#[derive(Clone)]
struct Cut {
    column: usize,
    /// Indices in the full scale's edges.
    kept: Vec<usize>,
    levels: Vec<u8>,
}

impl Cut {
    fn new(grid: &Grid, column: usize, kept: Vec<usize>) -> Self {
        let scale = &grid.scales[column];
        let coarse: Vec<u8> = (0..=scale.spare())
            .map(|level| match scale.levels {
                Levels::Symbols(_) => level,
                Levels::Ordered(_) if level == scale.spare() => kept.len() as u8 + 1,
                Levels::Ordered(_) => {
                    kept.iter().filter(|&&edge| edge < level.into()).count() as u8
                }
            })
            .collect();
        let levels = grid.columns[column].iter().map(|&level| coarse[usize::from(level)]).collect();
        Self { column, kept, levels }
    }

    fn scale(&self, grid: &Grid) -> Scale {
        let mut scale = grid.scales[self.column].clone();
        if let Levels::Ordered(edges) = &mut scale.levels {
            *edges = (0..edges.len())
                .filter(|edge| self.kept.contains(edge))
                .map(|edge| edges[edge])
                .collect();
        }
        scale
    }
}

fn joint_relevance(cuts: &[Cut], relevance: &Relevance) -> f64 {
    relevance.of(cuts.iter().map(|cut| &cut.levels[..]))
}

/// Places each column's two edges anew in turn, given the other columns'.
fn tune(mut cuts: Vec<Cut>, grid: &Grid, relevance: &Relevance) -> Vec<Cut> {
    for _ in 0..TUNING_SWEEPS {
        for index in 0..cuts.len() {
            let Cut { column, kept, .. } = &cuts[index];
            // Keeping the newer of two edges lets the older one move.
            let kept = if kept.len() == EDGES { kept[1..].to_vec() } else { Vec::new() };
            let wanted = EDGES - kept.len();
            cuts[index] = Cut::new(grid, *column, kept);
            for _ in 0..wanted {
                add_best_edge(&mut cuts, index, grid, relevance);
            }
        }
    }
    cuts
}

fn add_best_edge(cuts: &mut [Cut], index: usize, grid: &Grid, relevance: &Relevance) {
    let Cut { column, kept, .. } = cuts[index].clone();
    let Levels::Ordered(edges) = &grid.scales[column].levels else { return };
    let with = |edge: usize| Cut::new(grid, column, [&kept[..], &[edge]].concat());
    let free: Vec<usize> = (0..edges.len()).filter(|edge| !kept.contains(edge)).collect();
    let best = first_greatest(free.iter().map(|&edge| {
        cuts[index] = with(edge);
        joint_relevance(cuts, relevance)
    }));
    if let Some(&edge) = free.get(best) {
        cuts[index] = with(edge);
    }
}

/// Gives each combination of sets the class that most of its rows have, and evolves rules until
/// the combinations that are not the default's are covered.
fn cover(
    scales: &[Scale],
    samples: &Samples,
    otherwise: usize,
    max_rules: usize,
    random: &mut Stream,
) -> Vec<Draft> {
    let classes = samples.classes.len();
    let grid = Grid::new(scales, samples, 0..samples.labels.len());
    let mut cells = BTreeMap::new();
    for (row, &label) in samples.labels.iter().enumerate() {
        let key = grid.columns.iter().fold(0u32, |key, column| key << 8 | u32::from(column[row]));
        cells.entry(key).or_insert_with(|| (row, vec![0.0; classes])).1[usize::from(label)] += 1.0;
    }
    let (examples, counts): (Vec<usize>, Vec<Vec<f64>>) = cells.into_values().unzip();
    let majorities: Vec<usize> =
        counts.iter().map(|rows| first_greatest(rows.iter().copied())).collect();
    let grid = grid.select(&examples);
    let arena = Arena::new(grid.clone());
    let mut covered = vec![false; examples.len()];

    let mut next_rule = |class: usize, covered: &[bool]| {
        let stake = |(cell, rows): (usize, &Vec<f64>)| {
            let residual = match majorities[cell] {
                majority if majority != class => TRESPASS * (rows[class] - rows[majority]),
                _ if covered[cell] => 0.0,
                _ => rows[class] - rows[otherwise],
            };
            Stake { residual: residual as f32, weight: 0.0 }
        };
        let stakes: Vec<_> = counts.iter().enumerate().map(stake).collect();
        // The heaviest cell on its own is a sound rule, which evolution can widen.
        let heaviest = first_greatest(stakes.iter().map(|stake| stake.residual.into()));
        if stakes[heaviest].residual <= 0.0 {
            return None;
        }
        arena.evolve(&stakes, Some(&grid.describe(heaviest)), random)
    };
    let mut offers: Vec<_> = (0..classes).map(|class| next_rule(class, &covered)).collect();
    let mut drafts = Vec::new();
    while drafts.len() < max_rules {
        let class = first_greatest(
            offers.iter().map(|offer| offer.as_ref().map_or(0.0, |rule| rule.fitness)),
        );
        let Some(best) = offers[class].take() else { break };
        for (cell, inside) in grid.coverage(&best.genes).into_iter().enumerate() {
            covered[cell] |= inside && majorities[cell] == class;
        }
        drafts.push(Draft { literals: best.genes, class: class as u16, weight: 1.0 });
        offers[class] = next_rule(class, &covered);
    }
    drafts
}
