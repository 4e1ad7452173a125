//! Writes a rule base as sentences.

use super::base::{Condition, Inference, Rule, RuleBase, Term};
use super::sets::Set;
use crate::{Feature, FeatureKind};

impl RuleBase {
    /// The text that [`RuleBase::from_text`] reads, given the features and classes of training.
    pub fn to_text(&self, features: &[Feature], classes: &[String]) -> String {
        let names = Names { features, classes };
        let (method, defaults) = match &self.inference {
            Inference::Centroid { otherwise } => ("centroid", names.otherwise(*otherwise)),
            Inference::MinMax { otherwise } => ("min-max", names.otherwise(*otherwise)),
            Inference::Vote { starts } => {
                let line = |(class, start)| format!("start {} at {start}\n", names.class(class));
                ("vote", (0..).zip(starts).map(line).collect())
            }
        };
        let paragraphs = [
            format!("infer by {method}\n"),
            self.sets.iter().map(|set| names.set(set)).collect(),
            self.rules.iter().map(|rule| names.rule(rule, self)).collect(),
            defaults,
        ];
        paragraphs.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

struct Names<'a> {
    features: &'a [Feature],
    classes: &'a [String],
}

impl Names<'_> {
    fn otherwise(&self, class: u16) -> String {
        format!("otherwise {}\n", self.class(class))
    }

    fn set(&self, set: &Set) -> String {
        let rise = set.rise.map(|edge| format!("from {} fading to {}", edge.end, edge.start));
        let fall = set.fall.map(|edge| format!("up to {} fading to {}", edge.start, edge.end));
        let sides: Vec<_> = rise.into_iter().chain(fall).collect();
        format!("call {} {} {}\n", self.feature(set.feature), word(&set.name), sides.join(" and "))
    }

    fn rule(&self, rule: &Rule, base: &RuleBase) -> String {
        let conditions: Vec<_> =
            rule.conditions.iter().map(|c| self.condition(c, &base.sets)).collect();
        let weight = match base.inference {
            Inference::Vote { .. } => format!(" with weight {}", rule.weight),
            _ => String::new(),
        };
        format!("if {} then {}{weight}\n", conditions.join(" and "), self.class(rule.class))
    }

    fn condition(&self, condition: &Condition, sets: &[Set]) -> String {
        let term = match (condition.term, self.features.get(condition.feature).map(|f| &f.kind)) {
            (Term::Missing, _) => "missing".into(),
            (Term::Set(set), _) => word(&sets[set].name),
            (Term::Symbol(symbol), Some(FeatureKind::Symbolic(symbols))) => {
                known(symbols.get(symbol))
            }
            (Term::Symbol(_), _) => known(None),
        };
        let not = if condition.negated { "not " } else { "" };
        format!("{} is {not}{term}", self.feature(condition.feature))
    }

    fn feature(&self, feature: usize) -> String {
        known(self.features.get(feature).map(|feature| &feature.name))
    }

    fn class(&self, class: u16) -> String {
        known(self.classes.get(usize::from(class)))
    }
}

fn known(name: Option<&String>) -> String {
    name.map_or("?".into(), |name| word(name))
}

/// A name, in quotes if it could be misread without them.
fn word(name: &str) -> String {
    let plain = name.chars().all(|c| c.is_alphanumeric() || "_-+./".contains(c));
    if plain && !["", "not", "missing", "is", "and", "then"].contains(&name) {
        return name.into();
    }
    let escaped =
        name.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r");
    format!("\"{escaped}\"")
}
