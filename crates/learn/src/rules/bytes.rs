//! A rule base's bytes. Each condition holds its own set, with edges in half precision.

use half::f16;
use serde::{Deserialize, Serialize};

use super::base::{Condition, Inference, Rule, RuleBase, Term};
use super::sets::{Edge, Set};

#[derive(Serialize, Deserialize)]
struct Packed {
    inference: Inference,
    rules: Vec<PackedRule>,
}

#[derive(Serialize, Deserialize)]
struct PackedRule {
    class: u16,
    weight: f32,
    /// Each with its feature.
    conditions: Vec<(usize, Test<Test<()>>)>,
}

/// It does not hold itself, so no bytes can nest it deeply enough to overflow the stack.
#[derive(Serialize, Deserialize)]
enum Test<Negated> {
    Any,
    From(PackedEdge),
    UpTo(PackedEdge),
    Between(PackedEdge, PackedEdge),
    Symbol(usize),
    Missing,
    Not(Negated),
}

type PackedEdge = [[u8; 2]; 2];

impl RuleBase {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let condition = |&Condition { feature, negated, term }: &Condition| {
            (feature, if negated { Test::Not(self.test(term)) } else { self.test(term) })
        };
        let rule = |Rule { conditions, class, weight }: &Rule| PackedRule {
            class: *class,
            weight: *weight,
            conditions: conditions.iter().map(condition).collect(),
        };
        let rules = self.rules.iter().map(rule).collect();
        postcard::to_allocvec(&Packed { inference: self.inference.clone(), rules })
            .expect("rules are plain data")
    }

    fn test<Negated>(&self, term: Term) -> Test<Negated> {
        match term {
            Term::Symbol(symbol) => Test::Symbol(symbol),
            Term::Missing => Test::Missing,
            Term::Set(set) => {
                match [self.sets[set].rise, self.sets[set].fall].map(|it| it.map(pack)) {
                    [None, None] => Test::Any,
                    [Some(rise), None] => Test::From(rise),
                    [None, Some(fall)] => Test::UpTo(fall),
                    [Some(rise), Some(fall)] => Test::Between(rise, fall),
                }
            }
        }
    }

    /// Its sets have no names.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let Packed { inference, rules } = postcard::from_bytes(bytes).ok()?;
        if let Inference::Vote { starts } = &inference
            && (starts.is_empty() || rules.iter().any(|it| usize::from(it.class) >= starts.len()))
        {
            return None;
        }
        let mut sets = Vec::new();
        let mut condition = |(feature, test)| {
            let (negated, term) = match term(test, feature, &mut sets) {
                Ok(term) => (false, term),
                Err(negated) => (true, term(negated, feature, &mut sets).ok()?),
            };
            Some(Condition { feature, negated, term })
        };
        let rule = |PackedRule { class, weight, conditions }| {
            let conditions = conditions.into_iter().map(&mut condition).collect::<Option<_>>()?;
            Some(Rule { conditions, class, weight })
        };
        let rules = rules.into_iter().map(rule).collect::<Option<_>>()?;
        Some(Self { inference, sets, rules })
    }

    pub(crate) fn renumbered(mut self, number: &dyn Fn(usize) -> usize) -> Self {
        let of_sets = self.sets.iter_mut().map(|set| &mut set.feature);
        let conditions = self.rules.iter_mut().flat_map(|rule| &mut rule.conditions);
        of_sets.chain(conditions.map(|it| &mut it.feature)).for_each(|it| *it = number(*it));
        self
    }

    pub(crate) fn condition_count(&self) -> usize {
        self.rules.iter().map(|rule| rule.conditions.len()).sum()
    }
}

/// Adds its set, if it has one, to `sets`. A negation gives what it negates.
fn term<Negated>(
    test: Test<Negated>,
    feature: usize,
    sets: &mut Vec<Set>,
) -> Result<Term, Negated> {
    let mut set = |rise: Option<_>, fall: Option<_>| {
        let (rise, fall) = (rise.map(unpack), fall.map(unpack));
        sets.push(Set { feature, name: String::new(), rise, fall });
        Term::Set(sets.len() - 1)
    };
    Ok(match test {
        Test::Any => set(None, None),
        Test::From(rise) => set(Some(rise), None),
        Test::UpTo(fall) => set(None, Some(fall)),
        Test::Between(rise, fall) => set(Some(rise), Some(fall)),
        Test::Symbol(symbol) => Term::Symbol(symbol),
        Test::Missing => Term::Missing,
        Test::Not(negated) => return Err(negated),
    })
}

fn pack(edge: Edge) -> PackedEdge {
    [edge.start, edge.end].map(|it| f16::from_f32(it).clamp(f16::MIN, f16::MAX).to_le_bytes())
}

fn unpack(edge: PackedEdge) -> Edge {
    let [start, end] = edge.map(|bytes| f16::from_le_bytes(bytes).to_f32());
    Edge { start, end }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_negated_once_at_most() {
        let rules = vec![PackedRule {
            class: 0,
            weight: 1.0,
            conditions: vec![(0, Test::Not(Test::Missing))],
        }];
        let inference = Inference::Vote { starts: vec![Default::default()] };
        let bytes = postcard::to_allocvec(&Packed { inference, rules }).unwrap();
        let [head @ .., not, missing] = &bytes[..] else { panic!("{bytes:?}") };
        let negated =
            |times| RuleBase::from_bytes(&[head, &vec![*not; times], &[*missing]].concat());
        assert_eq!(
            [0, 1, 2, 1_000_000].map(|times| negated(times).is_some()),
            [true, true, false, false]
        );
    }
}
