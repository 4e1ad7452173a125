//! A rule base and the three ways to infer from it.

use serde::{Deserialize, Serialize};

use super::first_greatest;
use super::sets::{Set, Triple};
use crate::{NORMAL, Prediction};

/// Sets, the rules that use them, and how their conclusions combine.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleBase {
    pub(super) inference: Inference,
    pub(super) sets: Vec<Set>,
    pub(super) rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Inference {
    /// Mamdani's, on plain memberships.
    Centroid { otherwise: u16 },
    /// The truest rule decides.
    MinMax { otherwise: u16 },
    /// Rules add their weights to their classes' starting votes.
    Vote { starts: Vec<f32> },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Rule {
    pub conditions: Vec<Condition>,
    pub class: u16,
    /// 1 unless the rules vote.
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Condition {
    pub feature: usize,
    pub negated: bool,
    pub term: Term,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Term {
    /// An index in the rule base's sets.
    Set(usize),
    Symbol(usize),
    Missing,
}

impl RuleBase {
    /// Classifies a row of unscaled values. Values that a short row lacks count as missing.
    pub fn predict(&self, row: &[f32]) -> Prediction {
        match &self.inference {
            Inference::Centroid { otherwise } => self.by_centroid(row, *otherwise),
            Inference::MinMax { otherwise } => self.by_min_max(row, *otherwise),
            Inference::Vote { starts } => self.by_vote(row, starts),
        }
    }

    pub fn rule_count(&self) -> usize {
        self.rules.len()
    }

    /// The features that the rules read, in order.
    pub fn features_used(&self) -> Vec<usize> {
        let conditions = self.rules.iter().flat_map(|rule| &rule.conditions);
        let mut used: Vec<_> = conditions.map(|condition| condition.feature).collect();
        used.sort_unstable();
        used.dedup();
        used
    }

    fn by_centroid(&self, row: &[f32], otherwise: u16) -> Prediction {
        let (mut normal, mut attack, mut attack_class) = (0.0f32, 0.0f32, NORMAL);
        let mut conclude = |class, strength: f32| {
            if class == NORMAL {
                normal = normal.max(strength);
            } else if strength > attack {
                (attack, attack_class) = (strength, class);
            }
        };
        let mut strongest = 0.0f32;
        for rule in &self.rules {
            let strength =
                self.memberships(rule, row).map(|m| m.unwrap_or(0.0)).fold(1.0, f32::min);
            strongest = strongest.max(strength);
            conclude(rule.class, strength);
        }
        conclude(otherwise, 1.0 - strongest);
        // The output sets are triangles about 0 and 1 that just touch, so the centroid of the two,
        // each clipped at its strength, is the second's share of the area.
        let area = |height: f32| height * (2.0 - height);
        let score = area(attack) / (area(attack) + area(normal));
        let class = if score > 0.5 { attack_class } else { NORMAL };
        Prediction { class, score, indeterminacy: None }
    }

    fn by_min_max(&self, row: &[f32], otherwise: u16) -> Prediction {
        let fired = || self.rules.iter().map(|rule| (rule.class, self.triple(rule, row)));
        let winner = fired().filter(|(_, t)| t.truth > t.falsity).min_by(|(_, a), (_, b)| {
            (b.truth.total_cmp(&a.truth))
                .then(a.indeterminacy.total_cmp(&b.indeterminacy))
                .then(a.falsity.total_cmp(&b.falsity))
        });
        let class = winner.map_or(otherwise, |(class, _)| class);
        // A rival leaves doubt as far as it is not plainly false.
        let rivals = fired().filter(|&(other, _)| other != class);
        let rivalry = rivals.map(|(_, t)| (1.0 - (t.falsity - t.truth)).min(1.0));
        let doubt = rivalry.fold(winner.map_or(0.0, |(_, t)| t.indeterminacy), f32::max);
        let score = if class == NORMAL { doubt / 2.0 } else { 1.0 - doubt / 2.0 };
        Prediction { class, score, indeterminacy: Some(doubt) }
    }

    fn by_vote(&self, row: &[f32], starts: &[f32]) -> Prediction {
        let mut votes: Vec<f64> = starts.iter().map(|&start| start.into()).collect();
        let mut undecided = vec![0.0; votes.len()];
        for rule in &self.rules {
            let triple = self.triple(rule, row);
            let (class, weight) = (usize::from(rule.class), f64::from(rule.weight));
            votes[class] += weight * f64::from(triple.support());
            let open = (1.0 - triple.falsity - triple.support()).max(0.0);
            undecided[class] += weight * f64::from(open);
        }
        let winner = first_greatest(votes.iter().copied());
        let odds = |vote: f64| libm::exp(vote - votes[winner]);
        let total: f64 = votes.iter().map(|&vote| odds(vote)).sum();
        // Rivals get the benefit of the doubt: the votes that missing values kept from them.
        let rivals = (0..votes.len()).filter(|&class| class != winner);
        let doubt = rivals.map(|class| odds(votes[class] + undecided[class])).fold(0.0, f64::max);
        Prediction {
            class: winner as u16,
            score: (1.0 - votes.first().map_or(1.0, |&normal| odds(normal) / total)) as f32,
            indeterminacy: Some(doubt.min(1.0) as f32),
        }
    }

    fn triple(&self, rule: &Rule, row: &[f32]) -> Triple {
        let mut all = Triple::TRUE;
        for membership in self.memberships(rule, row) {
            if membership == Some(0.0) {
                // Most rules end here, and no inference reads the indeterminacy of a false rule.
                return Triple::of(membership);
            }
            all = all.and(Triple::of(membership));
        }
        all
    }

    /// How far each condition holds, or `None` where a missing number leaves it open.
    fn memberships(&self, rule: &Rule, row: &[f32]) -> impl Iterator<Item = Option<f32>> {
        rule.conditions.iter().map(|condition| {
            let value = row.get(condition.feature).copied().unwrap_or(f32::NAN);
            let membership = match condition.term {
                Term::Set(_) if value.is_nan() => return None,
                Term::Set(set) => self.sets[set].membership(value),
                Term::Symbol(symbol) => f32::from(value == symbol as f32),
                Term::Missing => f32::from(value.is_nan()),
            };
            Some(if condition.negated { 1.0 - membership } else { membership })
        })
    }
}
