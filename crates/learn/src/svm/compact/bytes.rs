//! A compact model's bytes, little-endian:
//!
//! | Part | Fields |
//! |---|---|
//! | head | format `u8`, outputs `u16`, features `u16`, centres `u8`, γ `f32` |
//! | each feature | index `u16`, symbols `u16`; with no symbols: low `f32`, high `f32`, fill `u8` |
//! | each centre | a `u8` for each feature: 255ths, or a symbol's index (255 for any other) |
//! | each output | step `f32`, then the bias and each centre's weight as `i16` |

use super::{Compact, Weights};
use crate::svm::kernel::Kernel;
use crate::svm::scaling::{Form, NO_SYMBOL, Scale, Scaler};
use crate::table::{MAX_COLUMNS, MAX_SYMBOLS};

const FORMAT: u8 = 1;
const HEAD_BYTES: usize = 10;

impl Compact {
    pub fn to_bytes(&self) -> Vec<u8> {
        let Kernel { scaler, gamma, centres, .. } = &self.kernel;
        let mut bytes = vec![FORMAT];
        bytes.extend((self.outputs.len() as u16).to_le_bytes());
        bytes.extend((scaler.scales().len() as u16).to_le_bytes());
        bytes.push(centres.len() as u8);
        bytes.extend(gamma.to_le_bytes());
        for scale in scaler.scales() {
            bytes.extend((scale.feature as u16).to_le_bytes());
            match scale.form {
                Form::Symbol { count } => bytes.extend(count.to_le_bytes()),
                Form::Number { low, high, fill } => {
                    bytes.extend([0, 0]);
                    bytes.extend([low, high].into_iter().flat_map(f32::to_le_bytes));
                    bytes.push(encode(scale.form, fill));
                }
            }
        }
        for centre in centres {
            bytes.extend(
                scaler.scales().iter().zip(centre).map(|(it, &value)| encode(it.form, value)),
            );
        }
        for Weights { step, levels } in &self.outputs {
            bytes.extend(step.to_le_bytes());
            bytes.extend(levels.iter().flat_map(|level| level.to_le_bytes()));
        }
        bytes
    }

    /// The model in `bytes`, unless they are not a whole one.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut rest = Reader(bytes);
        let (format, outputs, features) = (rest.byte()?, rest.count()?, rest.count()?);
        let (centres, gamma) = (rest.byte()?, rest.float()?);
        if format != FORMAT || outputs == 0 || usize::from(features) > MAX_COLUMNS {
            return None;
        }
        let scales = (0..features).map(|_| rest.scale()).collect::<Option<Vec<_>>>()?;
        let mut centre = || scales.iter().map(|it| Some(decode(it.form, rest.byte()?))).collect();
        let vectors = (0..centres).map(|_| centre()).collect::<Option<_>>()?;
        let mut weights = || {
            let step = rest.float()?;
            let levels = (0..=centres).map(|_| rest.take().map(i16::from_le_bytes));
            Some(Weights { step, levels: levels.collect::<Option<_>>()? })
        };
        let outputs = (0..outputs).map(|_| weights()).collect::<Option<_>>()?;
        let kernel = Kernel::new(Scaler::new(scales), gamma, vectors);
        rest.0.is_empty().then_some(Self { kernel, outputs })
    }
}

pub(super) fn size(scaler: &Scaler, outputs: usize, centres: usize) -> usize {
    let of_scale = |scale: &Scale| match scale.form {
        Form::Number { .. } => 13 + centres,
        Form::Symbol { .. } => 4 + centres,
    };
    HEAD_BYTES + scaler.scales().iter().map(of_scale).sum::<usize>() + outputs * (6 + 2 * centres)
}

/// A scaled row as it would come back from bytes.
pub(super) fn round_centre(scaler: &Scaler, row: &[f32]) -> Vec<f32> {
    let values = scaler.scales().iter().zip(scaler.scale(row));
    values.map(|(scale, value)| decode(scale.form, encode(scale.form, value))).collect()
}

/// A scaler as it would come back from bytes.
pub(super) fn round_scaler(scaler: &Scaler) -> Scaler {
    let mut scales = scaler.scales().to_vec();
    for Scale { form, .. } in &mut scales {
        if let Form::Number { low, high, fill } = *form {
            *form = Form::Number { low, high, fill: decode(*form, encode(*form, fill)) };
        }
    }
    Scaler::new(scales)
}

fn encode(form: Form, value: f32) -> u8 {
    match form {
        Form::Number { .. } => libm::roundf(255.0 * value) as u8,
        Form::Symbol { .. } if value == NO_SYMBOL => u8::MAX,
        Form::Symbol { .. } => value as u8,
    }
}

fn decode(form: Form, byte: u8) -> f32 {
    match form {
        Form::Number { .. } => f32::from(byte) / 255.0,
        Form::Symbol { .. } if byte == u8::MAX => NO_SYMBOL,
        Form::Symbol { .. } => byte.into(),
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn scale(&mut self) -> Option<Scale> {
        let feature = self.count()?.into();
        let form = match self.count()? {
            0 => {
                let (low, high) = (self.float()?, self.float()?);
                Form::Number { low, high, fill: f32::from(self.byte()?) / 255.0 }
            }
            count if usize::from(count) <= MAX_SYMBOLS => Form::Symbol { count },
            _ => return None,
        };
        Some(Scale { feature, form })
    }

    fn byte(&mut self) -> Option<u8> {
        self.take().map(u8::from_le_bytes)
    }

    fn count(&mut self) -> Option<u16> {
        self.take().map(u16::from_le_bytes)
    }

    fn float(&mut self) -> Option<f32> {
        self.take().map(f32::from_le_bytes).filter(|number| number.is_finite())
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*taken)
    }
}
