//! IPv6 addresses, and the checksum that covers them.

use super::mac::link_address;
use crate::Address;

pub(super) type Ip = [u8; 16];

/// fd00:2ff::/64, which is 6LoWPAN's context 0. Its words add up to zero in one's complement, so
/// checksums hold even for a decoder that has not been told the context and puts zeros there.
const NETWORK_PREFIX: u64 = 0xfd00_02ff << 32;
const LINK_LOCAL_PREFIX: u64 = 0xfe80 << 48;

/// The two ends of a packet's whole journey.
#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub(super) source: Ip,
    pub(super) destination: Ip,
}

#[inline(always)]
pub(super) fn global(address: Address) -> Ip {
    unicast(NETWORK_PREFIX, address)
}

#[inline(always)]
pub(super) fn link_local(address: Address) -> Ip {
    unicast(LINK_LOCAL_PREFIX, address)
}

#[inline(always)]
pub(super) fn link_multicast(group: u8) -> Ip {
    (0xff02 << 112 | u128::from(group)).to_be_bytes()
}

/// The interface identifier is derived as in RFC 6282, 3.2.2.
#[inline(always)]
fn unicast(prefix: u64, address: Address) -> Ip {
    const SHORT_FILLER: u64 = 0x00ff_fe00_0000;
    const UNIVERSAL_LOCAL_BIT: u64 = 0x02 << 56;
    let change = if address.is_short() { SHORT_FILLER } else { UNIVERSAL_LOCAL_BIT };
    (u128::from(prefix) << 64 | u128::from(link_address(address) ^ change)).to_be_bytes()
}

impl Ends {
    /// The checksum of an upper-layer `message` whose own checksum is zero (RFC 8200, 8.1).
    pub(super) fn checksum(&self, protocol: u8, message: &[u8]) -> u16 {
        let words = [&self.source, &self.destination, message]
            .into_iter()
            .flat_map(|part| part.chunks(2))
            .map(|pair| u32::from(pair[0]) << 8 | u32::from(pair.get(1).copied().unwrap_or(0)));
        let mut sum = words.sum::<u32>() + message.len() as u32 + u32::from(protocol);
        while sum > 0xffff {
            sum = (sum >> 16) + (sum & 0xffff);
        }
        !(sum as u16)
    }
}
