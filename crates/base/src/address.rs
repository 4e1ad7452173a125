//! The identities that frames claim.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Purpose, Seed, mix};

/// An IEEE 802.15.4 address, which may be forged. Values below 2^16 are short addresses; the rest
/// are the low half of an extended one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address(pub u32);

impl Address {
    pub const BROADCAST: Self = Self(0xffff);

    /// Stands for every sink: RPL's DODAG id, and the destination that AODV asks for to find one.
    pub const ROOT: Self = Self(0);

    #[inline]
    pub const fn is_short(self) -> bool {
        self.0 <= 0xffff
    }

    /// Its length in a MAC header, and in a compressed IPv6 header.
    #[inline]
    pub const fn bytes(self) -> usize {
        if self.is_short() { 2 } else { 8 }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#06x}", self.0)
    }
}

/// Deals out distinct addresses in a seeded order. An address says nothing about its owner's id or
/// place, and the forged ones, which follow the motes' in the book, look like the rest.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AddressBook {
    key: u64,
    short: bool,
}

impl AddressBook {
    /// 0x0000 is left to the network's root; 0xfffe and 0xffff are reserved by the standard.
    const SHORT_ADDRESSES: u32 = 0xfffd;

    /// A book with room for `count` addresses: short ones if they suffice.
    pub fn new(seed: Seed, count: usize) -> Self {
        Self { key: seed.key(Purpose::Addresses), short: count <= Self::SHORT_ADDRESSES as usize }
    }

    pub fn address(&self, index: u32) -> Address {
        if !self.short {
            return Address(1 << 30 | self.shuffle(index, 15));
        }
        // Walking the permutation's cycle keeps it one-to-one on the smaller range.
        let mut value = self.shuffle(index, 8);
        while value >= Self::SHORT_ADDRESSES {
            value = self.shuffle(value, 8);
        }
        Address(value + 1)
    }

    /// A Feistel permutation of the numbers of `2 * half_bits` bits.
    fn shuffle(&self, value: u32, half_bits: u32) -> u32 {
        let mask = (1 << half_bits) - 1;
        let (mut left, mut right) = (value >> half_bits, value & mask);
        for round in 0..4 {
            let scrambled = mix(self.key.wrapping_add(round), right.into()) as u32;
            (left, right) = (right, left ^ (scrambled & mask));
        }
        left << half_bits | right
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn dealt(count: u32) -> BTreeSet<Address> {
        let book = AddressBook::new(Seed(7), count as usize);
        (0..count).map(|index| book.address(index)).collect()
    }

    #[test]
    fn short_addresses_last_for_65533_motes_and_avoid_the_reserved_ones() {
        assert_eq!(dealt(65_533), (1..=0xfffd).map(Address).collect());
    }

    #[test]
    fn one_mote_more_makes_all_addresses_extended() {
        let addresses = dealt(65_534);
        assert_eq!(addresses.len(), 65_534);
        assert!(addresses.iter().all(|address| address.bytes() == 8));
    }
}
