//! An SVM's lines in a model file.

use serde::{Deserialize, Serialize};

use super::kernel::Kernel;
use super::pair::Pair;
use super::scaling::{Form, Scale, Scaler};
use super::{Compact, Machine, Svm};
use crate::lines::{self, Fault};
use crate::{Feature, FeatureKind};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Gamma(f32),
    Scale(Scale),
    Vector(Vec<f32>),
    Pair(Pair),
    /// The whole of a compact model.
    Bytes(Vec<u8>),
}

impl Svm {
    pub(crate) fn to_text(&self) -> String {
        match self {
            Self::Compact(compact) => lines::write([Line::Bytes(compact.to_bytes())]),
            Self::Full(Machine { kernel, pairs, .. }) => lines::write(
                [Line::Gamma(kernel.gamma)]
                    .into_iter()
                    .chain(kernel.scaler.scales().iter().copied().map(Line::Scale))
                    .chain(kernel.centres.iter().cloned().map(Line::Vector))
                    .chain(pairs.iter().cloned().map(Line::Pair)),
            ),
        }
    }

    pub(crate) fn from_text(
        text: &str,
        features: &[Feature],
        classes: usize,
    ) -> Result<Self, Fault> {
        let (mut gamma, mut scales, mut centres, mut pairs) = (None, vec![], vec![], vec![]);
        let suits =
            |scale: &Scale| match (features.get(scale.feature).map(|it| &it.kind), scale.form) {
                (Some(FeatureKind::Numeric), Form::Number { low, high, .. }) => low < high,
                (Some(FeatureKind::Symbolic(all)), Form::Symbol { count }) => {
                    all.len() == usize::from(count)
                }
                _ => false,
            };
        for entry in lines::read(text) {
            let (number, line) = entry?;
            match line {
                Line::Gamma(value) if value > 0.0 => gamma = Some(value),
                Line::Scale(scale)
                    if suits(&scale) && centres.is_empty() && scales.len() < features.len() =>
                {
                    scales.push(scale);
                }
                Line::Vector(centre) if centre.len() == scales.len() => centres.push(centre),
                Line::Pair(pair)
                    if pair.classes.iter().all(|&class| usize::from(class) < classes)
                        && pair.terms.iter().all(|term| term.0 < centres.len()) =>
                {
                    pairs.push(pair);
                }
                Line::Bytes(bytes) => {
                    let compact = Compact::from_bytes(&bytes).filter(|it| {
                        it.class_count() == classes && it.kernel.scaler.scales().iter().all(suits)
                    });
                    return compact.map(Self::Compact).ok_or_else(|| Fault::misfit(number));
                }
                _ => return Err(Fault::misfit(number)),
            }
        }
        let gamma = gamma.filter(|_| 2 * pairs.len() == classes * (classes - 1));
        let gamma =
            gamma.ok_or_else(|| Fault::new(text.lines().count(), "the SVM is not whole"))?;
        let kernel = Kernel::new(Scaler::new(scales), gamma, centres);
        Ok(Self::Full(Machine { kernel, pairs, classes }))
    }
}
