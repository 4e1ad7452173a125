//! Turns rules over levels into rules over named sets.

use super::base::{Condition, Inference, Rule, RuleBase, Term};
use super::grid::{Draft, Levels, Literal, Scale};
use super::sets::{Edge, Set};
use super::tally::rounded;

pub(super) fn rule_base(inference: Inference, drafts: &[Draft], scales: &[Scale]) -> RuleBase {
    let merged: Vec<Vec<Literal>> = drafts.iter().map(|draft| merge(&draft.literals)).collect();
    let mut literals = merged.concat();
    literals.sort_unstable();
    let mut sets = Vec::new();
    // Once in sorted order, so that each feature's sets stand together from low to high.
    for literal in literals {
        condition(literal, &scales[literal.column], &mut sets);
    }
    let rules = drafts.iter().zip(merged).map(|(draft, literals)| Rule {
        conditions: literals
            .into_iter()
            .map(|l| condition(l, &scales[l.column], &mut sets))
            .collect(),
        class: draft.class,
        weight: draft.weight,
    });
    let rules = distinct(rules, matches!(inference, Inference::Vote { .. }));
    RuleBase { inference, rules, sets }
}

/// Says each rule once, with the votes of all its copies.
fn distinct(rules: impl Iterator<Item = Rule>, are_votes: bool) -> Vec<Rule> {
    let mut kept: Vec<Rule> = Vec::new();
    for rule in rules {
        match kept.iter_mut().find(|it| it.class == rule.class && it.conditions == rule.conditions)
        {
            Some(twin) if are_votes => twin.weight = rounded(f64::from(twin.weight + rule.weight)),
            Some(_) => {}
            None => kept.push(rule),
        }
    }
    kept
}

/// The set that spans the levels from `low` to `high`.
pub(super) fn set(feature: usize, edges: &[Edge], low: u8, high: u8) -> Set {
    let rise = low.checked_sub(1).map(|below| edges[usize::from(below)]);
    let fall = edges.get(usize::from(high)).copied();
    let name = match (rise, fall) {
        (None, None) => "known".into(),
        (None, _) if edges.len() <= 2 && low == high => "low".into(),
        (_, None) if edges.len() <= 2 && low == high => "high".into(),
        _ if edges.len() <= 2 && low == high => "medium".into(),
        (None, Some(fall)) => format!("{}-or-less", fall.start),
        (Some(rise), None) => format!("{}-or-more", rise.end),
        (Some(rise), Some(fall)) if low == high && rise.end == fall.start => {
            format!("about-{}", rise.end)
        }
        (Some(rise), Some(fall)) => format!("{}-to-{}", rise.end, fall.start),
    };
    Set { feature, name, rise, fall }
}

/// Makes one range of those that overlap on a column. The literals are sorted.
fn merge(literals: &[Literal]) -> Vec<Literal> {
    let mut merged = literals.to_vec();
    merged.dedup_by(|next, kept| {
        let overlap =
            next.column == kept.column && !next.negated && !kept.negated && next.low <= kept.high;
        if overlap {
            (kept.low, kept.high) = (next.low, next.high.min(kept.high));
        }
        overlap
    });
    merged
}

fn condition(literal: Literal, scale: &Scale, sets: &mut Vec<Set>) -> Condition {
    let Literal { low, high, .. } = literal;
    let (feature, last) = (scale.feature, scale.spare() - 1);
    let mut named = |set: Set| {
        Term::Set(sets.iter().position(|known| *known == set).unwrap_or_else(|| {
            sets.push(set);
            sets.len() - 1
        }))
    };
    let (negated, term) = match &scale.levels {
        Levels::Symbols(symbols) => (literal.negated, Term::Symbol(symbols[usize::from(low)])),
        Levels::Ordered(_) if low > last => (false, Term::Missing),
        Levels::Ordered(_) if (low, high) == (0, last) => (true, Term::Missing),
        // Two of three sets read best as the denial of the third.
        Levels::Ordered(edges) if last == 2 && low != high => {
            let third = if low == 0 { 2 } else { 0 };
            (true, named(set(feature, edges, third, third)))
        }
        Levels::Ordered(edges) => (false, named(set(feature, edges, low, high))),
    };
    Condition { feature, negated, term }
}
