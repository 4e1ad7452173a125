//! The genetic algorithm. A chromosome is a set of distinct genes: features, or a rule's conditions.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use motewatch_base::Stream;

const CROSSOVER_RATE: f64 = 0.5;
const MUTATION_RATE: f64 = 0.8;

pub(super) trait Problem {
    type Gene: Copy + Ord;

    /// How many genes a chromosome may have.
    fn sizes(&self) -> RangeInclusive<usize>;

    /// A gene to join `others`, if there is one worth trying.
    fn suggest(&self, others: &[Self::Gene], random: &mut Stream) -> Option<Self::Gene>;

    fn fitness(&self, genes: &[Self::Gene]) -> f64;
}

#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub population: usize,
    pub generations: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Individual<Gene> {
    /// Sorted.
    pub genes: Vec<Gene>,
    pub fitness: f64,
}

/// The last generation, fittest first; empty if no chromosome of an allowed size was found.
///
/// Parents compete with their children, and no chromosome is born twice, so the best is never
/// lost and the population cannot collapse into copies of it.
pub(super) fn evolve<P: Problem>(
    problem: &P,
    effort: Effort,
    founder: Option<&[P::Gene]>,
    random: &mut Stream,
) -> Vec<Individual<P::Gene>> {
    let mut born = BTreeSet::new();
    let mut population = Vec::new();
    let mut children: Vec<_> = founder.map(<[_]>::to_vec).into_iter().collect();
    for _ in 0..=effort.generations {
        children.extend((0..effort.population).map(|_| breed(problem, &population, random)));
        for mut genes in children.drain(..) {
            genes.sort_unstable();
            genes.dedup();
            if problem.sizes().contains(&genes.len()) && born.insert(genes.clone()) {
                population.push(Individual { fitness: problem.fitness(&genes), genes });
            }
        }
        population.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
        population.truncate(effort.population);
    }
    population
}

pub(super) fn index_below(bound: usize, random: &mut Stream) -> usize {
    random.below(bound as u64) as usize
}

fn breed<P: Problem>(
    problem: &P,
    parents: &[Individual<P::Gene>],
    random: &mut Stream,
) -> Vec<P::Gene> {
    let (fewest, most) = problem.sizes().into_inner();
    if parents.is_empty() {
        let mut genes = Vec::new();
        for _ in 0..fewest + index_below(most - fewest + 1, random) {
            let Some(gene) = problem.suggest(&genes, random) else { break };
            genes.push(gene);
        }
        return genes;
    }
    let mut genes = tournament(parents, random).to_vec();
    let crossed = random.chance(CROSSOVER_RATE);
    if crossed {
        genes = cross(&genes, tournament(parents, random), random);
    }
    random.shuffle(&mut genes);
    genes.truncate(most);
    if !crossed || random.chance(MUTATION_RATE) {
        // Drops, adds or replaces a gene or two.
        let dropped = index_below(3, random).min(genes.len());
        genes.truncate(genes.len() - dropped);
        let added = if dropped == 0 { 1 } else { index_below(dropped + 2, random) };
        for _ in 0..added.min(most - genes.len()) {
            genes.extend(problem.suggest(&genes, random));
        }
    }
    genes
}

/// The fitter of two, from a population that is sorted.
fn tournament<'a, Gene>(parents: &'a [Individual<Gene>], random: &mut Stream) -> &'a [Gene] {
    &parents[index_below(parents.len(), random).min(index_below(parents.len(), random))].genes
}

/// Keeps the genes that both parents have, and each of the others by the toss of a coin.
fn cross<Gene: Copy + Ord>(mother: &[Gene], father: &[Gene], random: &mut Stream) -> Vec<Gene> {
    let pool = mother.iter().chain(father.iter().filter(|gene| !mother.contains(gene)));
    pool.filter(|gene| mother.contains(gene) && father.contains(gene) || random.chance(0.5))
        .copied()
        .collect()
}
