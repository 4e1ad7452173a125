//! How like each of a set of centres a row is: exp(-γ × squared distance).

use std::f32::consts::LOG2_E;

use super::scaling::{Form, Input, NO_SYMBOL, Scale, Scaler};

/// Centres are worked on this many at a time, which keeps their sums in vector registers.
const BLOCK: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Kernel {
    pub(super) scaler: Scaler,
    pub(super) gamma: f32,
    /// Scaled rows.
    pub(super) centres: Vec<Vec<f32>>,
    /// Block by block: the centres' numbers or symbols on each scale, then their squared lengths.
    /// A row then costs nothing on the scales where it is zero, which are often most.
    blocks: Vec<[f32; BLOCK]>,
}

impl Kernel {
    pub(super) fn new(scaler: Scaler, gamma: f32, centres: Vec<Vec<f32>>) -> Self {
        let width = scaler.scales().len();
        let zero = |scale: &Scale| match scale.form {
            Form::Number { .. } => [0.0; BLOCK],
            Form::Symbol { .. } => [NO_SYMBOL; BLOCK],
        };
        let empty: Vec<_> = scaler.scales().iter().map(zero).chain([[0.0; BLOCK]]).collect();
        let mut blocks = empty.repeat(centres.len().div_ceil(BLOCK));
        for (index, centre) in centres.iter().enumerate() {
            let block = &mut blocks[index / BLOCK * (width + 1)..];
            for (position, input) in scaler.inputs(centre.iter().copied()) {
                let (Input::Number(value) | Input::Symbol(value)) = input;
                block[position][index % BLOCK] = value;
                block[width][index % BLOCK] += input.squared_length();
            }
        }
        Self { scaler, gamma, centres, blocks }
    }

    /// The likeness of an unscaled row to each centre.
    pub(super) fn likeness(&self, row: &[f32]) -> Vec<f32> {
        self.likeness_of_scaled(self.scaler.scale(row))
    }

    pub(super) fn likeness_of_scaled(&self, scaled: impl Iterator<Item = f32>) -> Vec<f32> {
        let (width, rate) = (self.scaler.scales().len(), -self.gamma * LOG2_E);
        let mut inputs = Vec::with_capacity(width);
        inputs.extend(self.scaler.inputs(scaled));
        let length: f32 = inputs.iter().map(|(_, input)| input.squared_length()).sum();
        let mut likeness = Vec::with_capacity(self.centres.len() + BLOCK);
        for block in self.blocks.chunks_exact(width + 1) {
            let mut products = [0.0; BLOCK];
            for &(position, input) in &inputs {
                let lanes = products.iter_mut().zip(&block[position]);
                match input {
                    Input::Number(value) => lanes.for_each(|(sum, own)| *sum += value * own),
                    Input::Symbol(it) => lanes.for_each(|(sum, &own)| *sum += f32::from(own == it)),
                }
            }
            for (product, own) in products.iter_mut().zip(&block[width]) {
                *product = rate * (length + own - 2.0 * *product);
            }
            likeness.extend_from_slice(&products);
        }
        likeness.truncate(self.centres.len());
        likeness.iter_mut().for_each(|exponent| *exponent = libm::exp2f(*exponent));
        likeness
    }
}
