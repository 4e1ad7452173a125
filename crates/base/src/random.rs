//! Seeded randomness that is the same on every platform and in every process.

use rand::rngs::Xoshiro128PlusPlus;
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::Span;

/// The root of all of a run's randomness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(pub u64);

/// What a draw is for. Each purpose has streams of its own, so that adding an attacker, say, leaves
/// the other draws alone. The numbers are part of every run's result.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    Addresses = 1,
    Field = 2,
    Placement = 3,
    Shadowing = 4,
    Frame = 5,
    Backoff = 6,
    Traffic = 7,
    Routing = 8,
    Forwarding = 9,
    Attack = 10,
    Patrol = 11,
    Motion = 12,
    Flows = 13,
    Faults = 14,
    WakePhase = 15,
    Learning = 16,
}

impl Seed {
    /// A key for draws that need no state: see [`mix`].
    pub fn key(self, purpose: Purpose) -> u64 {
        mix(mix(self.0, 0), purpose as u64)
    }

    /// The stream of one `owner`, such as a mote, for one purpose.
    pub fn stream(self, purpose: Purpose, owner: u64) -> Stream {
        let key = mix(self.key(purpose), owner);
        let state = u128::from(mix(key, 1)) << 64 | u128::from(mix(key, 2));
        Stream(Xoshiro128PlusPlus::from_seed(state.to_le_bytes()))
    }
}

/// Folds `value` into `key`, with SplitMix64's finaliser.
#[inline]
pub const fn mix(key: u64, value: u64) -> u64 {
    let mut z = key ^ value.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// Random bits as a number in [0, 1).
#[inline]
pub fn unit_interval(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1u64 << 53) as f64
}

/// A sequence of draws. The sampling is written here because `rand`'s may change between versions.
#[derive(Clone, Debug)]
pub struct Stream(Xoshiro128PlusPlus);

impl Stream {
    /// Uniform in [0, 1).
    pub fn unit(&mut self) -> f64 {
        unit_interval(self.0.next_u64())
    }

    /// Uniform in `0..bound`.
    pub fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(bound)) >> 64) as u64
    }

    /// An index into `len` items. With none it is 0, and still takes a draw.
    pub fn index(&mut self, len: usize) -> usize {
        self.below(len as u64) as usize
    }

    pub fn byte(&mut self) -> u8 {
        self.below(256) as u8
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    /// Uniform from zero up to `longest`.
    pub fn within(&mut self, longest: Span) -> Span {
        Span::nanos(self.below(longest.as_nanos()))
    }

    /// Uniform from a half to one and a half times `typical`.
    pub fn around(&mut self, typical: Span) -> Span {
        typical / 2 + self.within(typical)
    }

    pub fn exponential(&mut self, mean: Span) -> Span {
        mean.scaled(-libm::log(1.0 - self.unit()))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.index(last + 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_are_pinned() {
        let mut stream = Seed(1).stream(Purpose::Traffic, 2);
        assert_eq!([stream.below(1000), stream.below(1000), stream.below(1000)], [44, 435, 314]);
    }

    #[test]
    fn neighbouring_seeds_purposes_and_owners_share_no_stream() {
        let mut firsts = std::collections::BTreeSet::new();
        for seed in 0..50 {
            for owner in 0..50 {
                for purpose in [Purpose::Backoff, Purpose::Traffic, Purpose::Routing] {
                    assert!(firsts.insert(Seed(seed).stream(purpose, owner).below(u64::MAX)));
                }
            }
        }
    }

    #[test]
    fn exponential_gaps_have_the_asked_mean() {
        let mut stream = Seed(3).stream(Purpose::Traffic, 0);
        let total: f64 = (0..40_000).map(|_| stream.exponential(Span::secs(2)).as_secs()).sum();
        assert!((total / 40_000.0 - 2.0).abs() < 0.04);
    }
}
