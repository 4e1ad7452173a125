//! A model in the form in which it travels: a few hundred bytes, and no names.

use serde::{Deserialize, Serialize};

use crate::pca::Pca;
use crate::rules::RuleBase;
use crate::svm::{Compact, Svm};
use crate::table::some_of;
use crate::{Classifier, FeatureKind, Model, Prediction};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Vec<u8>", try_from = "Vec<u8>")]
pub enum Portable {
    Svm(Compact),
    Rules(RuleBase),
    Pca(Pca),
}

/// Why a model cannot be made portable.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Misfit {
    #[error("it was trained on other features: {0}")]
    Features(String),
    #[error("it takes {bytes} bytes, and there is room for {room}")]
    Size { bytes: usize, room: usize },
}

impl Model {
    /// The model for rows that have these numeric `columns`, among which its own features must be.
    /// An SVM that takes over `room` bytes is imitated by one that does not.
    pub fn portable(&self, columns: &[&str], room: usize) -> Result<Portable, Misfit> {
        let (mut places, mut foreign) = (Vec::new(), Vec::new());
        for feature in self.schema.features() {
            match columns.iter().position(|column| *column == feature.name) {
                Some(place) if feature.kind == FeatureKind::Numeric => places.push(place),
                _ => foreign.push(feature.name),
            }
        }
        if !foreign.is_empty() {
            return Err(Misfit::Features(some_of(&foreign)));
        }
        let number = &|feature: usize| places[feature];
        let portable = match &self.classifier {
            Classifier::Svm(Svm::Compact(svm)) if svm.to_bytes().len() < room => {
                Portable::Svm(svm.renumbered(number))
            }
            Classifier::Svm(svm) => {
                let classes = self.schema.classes().len();
                Portable::Svm(svm.imitation(classes, room - 1).renumbered(number))
            }
            Classifier::Rules(rules) => Portable::Rules(rules.clone().renumbered(number)),
            Classifier::Pca(pca) => Portable::Pca(pca.clone().renumbered(number)),
        };
        match portable.to_bytes().len() {
            bytes if bytes > room => Err(Misfit::Size { bytes, room }),
            _ => Ok(portable),
        }
    }
}

impl Portable {
    pub fn predict(&self, row: &[f32]) -> Prediction {
        match self {
            Self::Svm(svm) => svm.predict(row),
            Self::Rules(rules) => rules.predict(row),
            Self::Pca(pca) => pca.predict(row),
        }
    }

    /// The indices of the features that it reads.
    pub fn features(&self) -> Vec<usize> {
        match self {
            Self::Svm(svm) => svm.features(),
            Self::Rules(rules) => rules.features_used(),
            Self::Pca(pca) => pca.features(),
        }
    }

    /// About how many multiplications, with their additions, a prediction takes.
    pub fn operations(&self) -> usize {
        /// By table and interpolation.
        const LOG_OR_EXP: usize = 3;
        let features = self.features().len();
        match self {
            Self::Svm(svm) => {
                features * LOG_OR_EXP
                    + svm.centre_count() * (features + LOG_OR_EXP + svm.class_count() - 1)
            }
            Self::Rules(rules) => rules.condition_count() + rules.rule_count(),
            Self::Pca(pca) => features * (LOG_OR_EXP + 1 + pca.component_count()),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (kind, body) = match self {
            Self::Svm(svm) => (0, svm.to_bytes()),
            Self::Rules(rules) => (1, rules.to_bytes()),
            Self::Pca(pca) => (2, postcard::to_allocvec(pca).expect("it is plain data")),
        };
        [vec![kind], body].concat()
    }

    /// The model in `bytes`, unless they are not one.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        match bytes.split_first()? {
            (0, body) => Compact::from_bytes(body).map(Self::Svm),
            (1, body) => RuleBase::from_bytes(body).map(Self::Rules),
            (2, body) => postcard::from_bytes(body).ok().map(Self::Pca),
            _ => None,
        }
    }
}

impl From<Portable> for Vec<u8> {
    fn from(model: Portable) -> Self {
        model.to_bytes()
    }
}

impl TryFrom<Vec<u8>> for Portable {
    type Error = &'static str;

    fn try_from(bytes: Vec<u8>) -> Result<Self, Self::Error> {
        Self::from_bytes(&bytes).ok_or("these bytes are no model")
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use motewatch_base::{Purpose, Seed};
    use proptest::prelude::*;

    use super::*;
    use crate::rules::{self, Method};
    use crate::table::{Column, Role, Schema};
    use crate::{Feature, Samples, pca, svm};

    /// Rows of values from 0 to 10, which `shape` then alters. Every third is an attack.
    pub(crate) fn samples(width: usize, shape: impl Fn(&mut [f32], bool)) -> Samples {
        let mut random = Seed(5).stream(Purpose::Learning, 0);
        let feature = |index| Feature { name: format!("f{index}"), kind: FeatureKind::Numeric };
        let mut samples = Samples {
            features: (0..width).map(feature).collect(),
            classes: vec!["normal".into(), "attack".into()],
            ..Samples::default()
        };
        for is_attack in (0..900).map(|row| row % 3 == 0) {
            let mut row: Vec<_> = (0..width).map(|_| 10.0 * random.unit() as f32).collect();
            shape(&mut row, is_attack);
            samples.values.extend(row);
            samples.labels.push(is_attack.into());
        }
        samples
    }

    pub(crate) fn overlapping() -> Samples {
        samples(3, |row, is_attack| row[0] += row[2] / 4.0 + 8.0 * f32::from(is_attack))
    }

    fn models(samples: &Samples) -> Vec<Model> {
        let column = |name: &str, role| Column { name: name.into(), role };
        let features = samples.features.iter().map(|it| column(&it.name, Role::Numeric));
        let columns = features.chain([column("label", Role::Label)]).collect();
        let schema =
            Schema { columns, named: true, labels: samples.classes.clone(), binary: false };
        let rules = |method| {
            let options = rules::Options { max_rules: 6, ..Default::default() };
            Classifier::Rules(rules::train(method, samples, &options, Seed(1), &|_, _| {}))
        };
        let svm = |max_bytes| {
            let options = svm::Options { max_bytes, eliminate: false, ..Default::default() };
            Classifier::Svm(svm::train(samples, &options, Seed(1), &|_, _| {}).unwrap().svm)
        };
        let pca = Classifier::Pca(pca::train(samples).unwrap());
        [rules(Method::Fuzzy), rules(Method::Neutrosophic), svm(Some(200)), svm(None), pca]
            .map(|classifier| Model { schema: schema.clone(), classifier })
            .into()
    }

    #[test]
    fn every_kind_decides_as_before_from_its_bytes_and_on_reordered_columns() {
        let samples = overlapping();
        for model in models(&samples) {
            let bytes = model.portable(&["f2", "other", "f0", "f1"], 400).unwrap().to_bytes();
            let carried = Portable::from_bytes(&bytes).unwrap();
            let agrees = |row: &&[f32]| {
                carried.predict(&[row[2], 99.0, row[0], row[1]]).class == model.predict(row).class
            };
            assert!(bytes.len() <= 400);
            assert!(samples.values.chunks(3).filter(agrees).count() >= 882, "{}", model.to_text());
        }
    }

    #[test]
    fn foreign_features_and_want_of_room_are_refused() {
        for model in models(&overlapping()) {
            let refusal = model.portable(&["f0", "f2"], 400).unwrap_err();
            assert!(matches!(refusal, Misfit::Features(names) if names.contains("f1")));
            assert!(matches!(model.portable(&["f0", "f1", "f2"], 8), Err(Misfit::Size { .. })));
        }
    }

    #[test]
    fn damaged_bytes_are_refused_or_give_a_known_class() {
        let portable = |model: &Model| model.portable(&["f0", "f1", "f2"], 400).unwrap().to_bytes();
        let whole: Vec<_> = models(&overlapping()).iter().map(portable).collect();
        let config = ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(2000)
        };
        proptest!(config, |(kind in 0..whole.len(), at: usize, byte: u8)| {
            let mut bytes = whole[kind].clone();
            bytes[at % whole[kind].len()] = byte;
            if let Some(model) = Portable::from_bytes(&bytes) {
                prop_assert!(model.predict(&[1.0, 2.0, 3.0]).class < 256);
            }
        });
    }
}
