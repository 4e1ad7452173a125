//! The kernel matrix of a working set, for LIBSVM's solver. The library's own is several times
//! slower, and calls the platform's `exp`, which would make models differ between platforms.

use std::collections::VecDeque;

use libsvm_rs::qmatrix::QMatrix;

use super::kernel::Kernel;

const CACHE_BYTES: usize = 128 << 20;

pub(super) struct Gram<'a> {
    /// The working set's rows are its centres.
    kernel: Kernel,
    sides: &'a [i8],
    diagonal: Vec<f64>,
    /// Which row the solver has at each place: it reorders them as it goes.
    order: Vec<usize>,
    /// Empty until asked for.
    columns: Vec<Vec<f32>>,
    oldest_first: VecDeque<usize>,
    reordered: Vec<f32>,
}

impl<'a> Gram<'a> {
    pub(super) fn new(kernel: Kernel, sides: &'a [i8]) -> Self {
        Self {
            kernel,
            sides,
            diagonal: vec![1.0; sides.len()],
            order: (0..sides.len()).collect(),
            columns: vec![Vec::new(); sides.len()],
            oldest_first: VecDeque::new(),
            reordered: Vec::new(),
        }
    }

    fn compute(&mut self, row: usize) {
        if self.oldest_first.len() * self.sides.len() * size_of::<f32>() > CACHE_BYTES
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.columns[oldest] = Vec::new();
        }
        let mut column = self.kernel.likeness_of_scaled(self.kernel.centres[row].iter().copied());
        let own = f32::from(self.sides[row]);
        column.iter_mut().zip(self.sides).for_each(|(it, &side)| *it *= own * f32::from(side));
        self.columns[row] = column;
        self.oldest_first.push_back(row);
    }
}

impl QMatrix for Gram<'_> {
    fn get_q(&mut self, place: usize, length: usize) -> &[f32] {
        let row = self.order[place];
        if self.columns[row].is_empty() {
            self.compute(row);
        }
        let column = &self.columns[row][..];
        self.reordered.clear();
        self.reordered.extend(self.order[..length].iter().map(|&other| column[other]));
        &self.reordered
    }

    fn get_qd(&self) -> &[f64] {
        &self.diagonal
    }

    fn swap_index(&mut self, one: usize, other: usize) {
        self.order.swap(one, other);
    }
}
