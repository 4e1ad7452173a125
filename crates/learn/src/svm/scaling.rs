//! Brings numbers to between 0 and 1, and gives each symbol a dimension of its own.

use serde::{Deserialize, Serialize};

use crate::arithmetic::logarithm;
use crate::{FeatureKind, Samples};

/// Means and variances are taken over this many rows, and ranges over all.
const MOMENT_ROWS: usize = 5_000;
/// A scaled symbol that is missing, or was not seen in training.
pub(super) const NO_SYMBOL: f32 = -1.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Scale {
    pub(super) feature: usize,
    pub(super) form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Form {
    /// `low` and `high` are logarithms, and `fill` is the scaled value of a missing number.
    Number {
        low: f32,
        high: f32,
        fill: f32,
    },
    Symbol {
        count: u16,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Scaler(Vec<Scale>);

impl Scaler {
    pub(super) fn new(scales: Vec<Scale>) -> Self {
        Self(scales)
    }

    /// A scaler for the features that vary, and the mean squared distance between scaled rows.
    pub(super) fn fit(samples: &Samples, shuffled: &[usize]) -> Option<(Self, f32)> {
        let mut ranges = vec![(f32::INFINITY, f32::NEG_INFINITY); samples.features.len()];
        for row in samples.values.chunks_exact(ranges.len().max(1)) {
            for ((low, high), &value) in ranges.iter_mut().zip(row) {
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
        let some_rows = &shuffled[..shuffled.len().min(MOMENT_ROWS)];
        let (mut scales, mut spread) = (Vec::new(), 0.0);
        for (feature, (low, high)) in ranges.into_iter().enumerate() {
            let (low, high) = (logarithm(low), logarithm(high));
            if low >= high {
                continue;
            }
            let values = some_rows.iter().map(|&row| samples.row(row)[feature]);
            let values: Vec<_> = values.filter(|value| !value.is_nan()).collect();
            let each = 1.0 / values.len().max(1) as f32;
            let form = match &samples.features[feature].kind {
                FeatureKind::Numeric => {
                    let scaled = values.iter().map(|&it| (logarithm(it) - low) / (high - low));
                    let fill = scaled.clone().sum::<f32>() * each;
                    spread += 2.0 * each * scaled.map(|it| (it - fill) * (it - fill)).sum::<f32>();
                    Form::Number { low, high, fill }
                }
                FeatureKind::Symbolic(symbols) => {
                    let mut shares = vec![0.0f32; symbols.len()];
                    values.iter().for_each(|&symbol| shares[symbol as usize] += each);
                    spread += 2.0 * shares.iter().map(|it| it * (1.0 - it)).sum::<f32>();
                    Form::Symbol { count: symbols.len() as u16 }
                }
            };
            scales.push(Scale { feature, form });
        }
        (!scales.is_empty()).then_some((Self(scales), spread.max(1e-3)))
    }

    pub(super) fn scales(&self) -> &[Scale] {
        &self.0
    }

    pub(super) fn features(&self) -> Vec<usize> {
        self.0.iter().map(|scale| scale.feature).collect()
    }

    /// A row of `width` values that scales to `scaled`.
    pub(super) fn unscale(&self, scaled: &[f32], width: usize) -> Vec<f32> {
        let mut row = vec![f32::NAN; width];
        for (scale, &value) in self.0.iter().zip(scaled) {
            row[scale.feature] = match scale.form {
                Form::Number { low, high, .. } => {
                    let logarithm = low + value * (high - low);
                    libm::expm1f(logarithm.abs()).copysign(logarithm)
                }
                Form::Symbol { .. } => value,
            };
        }
        row
    }

    /// Only the scales at `positions`.
    pub(super) fn keeping(&self, positions: &[usize]) -> Self {
        let mut scales: Vec<_> = positions.iter().map(|&position| self.0[position]).collect();
        scales.sort_by_key(|scale| scale.feature);
        Self(scales)
    }

    /// One value for each scale: a number from 0 to 1, or a symbol's index.
    pub(super) fn scale(&self, row: &[f32]) -> impl Iterator<Item = f32> {
        self.0.iter().map(|scale| {
            let value = row.get(scale.feature).copied().unwrap_or(f32::NAN);
            match scale.form {
                Form::Number { fill, .. } if value.is_nan() => fill,
                Form::Number { low, high, .. } => {
                    ((logarithm(value) - low) / (high - low)).clamp(0.0, 1.0)
                }
                Form::Symbol { .. } if value.is_nan() => NO_SYMBOL,
                Form::Symbol { .. } => value,
            }
        })
    }

    /// The scales on which a scaled row is not zero, by their positions.
    pub(super) fn inputs(
        &self,
        scaled: impl Iterator<Item = f32>,
    ) -> impl Iterator<Item = (usize, Input)> {
        let inputs = self.0.iter().zip(scaled).map(|(scale, value)| scale.form.input(value));
        inputs.enumerate().filter_map(|(position, input)| Some((position, input?)))
    }

    /// The dimensions in which a row is not zero once it is scaled, and its values there.
    pub(super) fn spread(&self, row: &[f32]) -> impl Iterator<Item = (usize, f32)> {
        let mut next = 0;
        self.0.iter().zip(self.scale(row)).filter_map(move |(scale, value)| {
            let first = next;
            next += scale.form.dimensions();
            scale.form.input(value).map(|input| match input {
                Input::Number(number) => (first, number),
                Input::Symbol(symbol) => (first + symbol as usize, 1.0),
            })
        })
    }
}

/// A scaled value that is not zero in every dimension.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Number(f32),
    /// Stands for 1 in the symbol's own dimension.
    Symbol(f32),
}

impl Input {
    pub(super) fn squared_length(self) -> f32 {
        match self {
            Self::Number(number) => number * number,
            Self::Symbol(_) => 1.0,
        }
    }
}

impl Form {
    pub(super) fn input(self, scaled: f32) -> Option<Input> {
        match self {
            Self::Number { .. } => (scaled != 0.0).then_some(Input::Number(scaled)),
            Self::Symbol { count } => (0.0..f32::from(count))
                .contains(&scaled)
                .then(|| Input::Symbol((scaled as u16).into())),
        }
    }

    fn dimensions(self) -> usize {
        match self {
            Self::Number { .. } => 1,
            Self::Symbol { count } => count.into(),
        }
    }

    pub(super) fn squared_distance(self, one: f32, other: f32) -> f32 {
        match self {
            Self::Number { .. } => (one - other) * (one - other),
            Self::Symbol { .. } => 2.0 * f32::from(one != other),
        }
    }
}
