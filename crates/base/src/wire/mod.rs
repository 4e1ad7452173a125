//! The bytes of a frame. There is one emitter, and a frame's length is that emitter run over a
//! [`Count`], so airtime and captures cannot disagree.

mod aodv;
mod ipv6;
mod lowpan;
mod mac;
mod rpl;
#[cfg(test)]
mod tests;
mod transport;

pub(crate) use mac::{emit_ack, emit_frame};

/// Where an emitter's bytes go.
pub(crate) trait Sink {
    fn put(&mut self, bytes: &[u8]);

    /// Puts `length` bytes: the start of `head()`, then zeros.
    fn put_fitted(&mut self, length: usize, head: impl FnOnce() -> Vec<u8>);

    /// Puts a checksum. `compute` is handed all that has been put so far.
    fn put_checksum(&mut self, compute: impl FnOnce(&[u8]) -> [u8; 2]);
}

impl Sink for Vec<u8> {
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }

    fn put_fitted(&mut self, length: usize, head: impl FnOnce() -> Vec<u8>) {
        self.extend(head().into_iter().chain(std::iter::repeat(0)).take(length));
    }

    fn put_checksum(&mut self, compute: impl FnOnce(&[u8]) -> [u8; 2]) {
        self.extend(compute(self));
    }
}

/// Keeps only the length. It reads no byte and calls no closure, so an emitter that is inlined
/// over it leaves nothing but additions.
pub(crate) struct Count(usize);

impl Count {
    #[inline(always)]
    pub(crate) fn of(emit: impl FnOnce(&mut Self)) -> usize {
        let mut count = Self(0);
        emit(&mut count);
        count.0
    }
}

impl Sink for Count {
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }

    #[inline(always)]
    fn put_fitted(&mut self, length: usize, _: impl FnOnce() -> Vec<u8>) {
        self.0 += length;
    }

    #[inline(always)]
    fn put_checksum(&mut self, _: impl FnOnce(&[u8]) -> [u8; 2]) {
        self.0 += 2;
    }
}
