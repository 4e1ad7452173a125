//! How like each of a set of centres a row is: exp(-γ × squared distance).

use std::f32::consts::LOG2_E;

use super::scaling::Scaler;

/// Centres are worked on this many at a time, which keeps their sums in vector registers.
const BLOCK: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Kernel {
    pub(super) scaler: Scaler,
    pub(super) gamma: f32,
    /// Scaled rows.
    pub(super) centres: Vec<Vec<f32>>,
    /// Block by block: the centres' values in each dimension, then their squared lengths.
    /// A row then costs nothing in the dimensions where it is zero, which are most.
    blocks: Vec<[f32; BLOCK]>,
}

impl Kernel {
    pub(super) fn new(scaler: Scaler, gamma: f32, centres: Vec<Vec<f32>>) -> Self {
        let dimensions = scaler.dimensions();
        let mut blocks = vec![[0.0; BLOCK]; centres.len().div_ceil(BLOCK) * (dimensions + 1)];
        for (index, centre) in centres.iter().enumerate() {
            let block = &mut blocks[index / BLOCK * (dimensions + 1)..];
            for (dimension, value) in scaler.spread(centre.iter().copied()) {
                block[dimension][index % BLOCK] = value;
                block[dimensions][index % BLOCK] += value * value;
            }
        }
        Self { scaler, gamma, centres, blocks }
    }

    /// The likeness of an unscaled row to each centre.
    pub(super) fn likeness(&self, row: &[f32]) -> Vec<f32> {
        self.likeness_of_scaled(self.scaler.scale(row))
    }

    pub(super) fn likeness_of_scaled(&self, scaled: impl Iterator<Item = f32>) -> Vec<f32> {
        let mut inputs = Vec::with_capacity(self.scaler.scales().len());
        inputs.extend(self.scaler.spread(scaled));
        let length: f32 = inputs.iter().map(|(_, value)| value * value).sum();
        let (dimensions, rate) = (self.scaler.dimensions(), -self.gamma * LOG2_E);
        let mut likeness = Vec::with_capacity(self.centres.len() + BLOCK);
        for block in self.blocks.chunks_exact(dimensions + 1) {
            let mut products = [0.0; BLOCK];
            for &(dimension, value) in &inputs {
                for (product, centre) in products.iter_mut().zip(&block[dimension]) {
                    *product += value * centre;
                }
            }
            for (product, own) in products.iter_mut().zip(&block[dimensions]) {
                *product = rate * (length + own - 2.0 * *product);
            }
            likeness.extend_from_slice(&products);
        }
        likeness.truncate(self.centres.len());
        likeness.iter_mut().for_each(|exponent| *exponent = libm::exp2f(*exponent));
        likeness
    }
}
