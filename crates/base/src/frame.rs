//! IEEE 802.15.4 data frames.

use serde::{Deserialize, Serialize};

use crate::{Address, Packet};

/// aMaxPHYPacketSize.
pub const MAX_FRAME_BYTES: usize = 127;
/// Frame control, sequence number and FCS.
pub const ACK_BYTES: usize = 5;
/// Frame control, sequence number, one PAN id and FCS.
const FIXED_BYTES: usize = 7;

/// A data frame, as a radio that decoded it sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub source: Address,
    pub destination: Address,
    pub sequence: u8,
    pub packet: Packet,
}

impl Frame {
    pub fn is_broadcast(&self) -> bool {
        self.destination == Address::BROADCAST
    }

    /// The length from the MAC header to the FCS.
    #[inline]
    pub fn bytes(&self) -> usize {
        FIXED_BYTES + self.source.bytes() + self.destination.bytes() + self.packet.bytes()
    }

    /// How many more bytes `packet` could carry between motes with addresses as long as its
    /// origin's; `None` if it is too long already.
    pub fn room_beside(packet: &Packet) -> Option<usize> {
        MAX_FRAME_BYTES.checked_sub(FIXED_BYTES + 2 * packet.origin.bytes() + packet.bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Content, Rank, Route, RplMessage};

    fn bytes(address: Address, route: Route, content: Content) -> usize {
        let packet = Packet::new(address, route, content);
        Frame { source: address, destination: address, sequence: 0, packet }.bytes()
    }

    #[test]
    fn frames_have_the_lengths_that_the_standards_give() {
        let (short, extended) = (Address(9), Address(1 << 30));
        let reading = Content::Reading { number: 0, bytes: 32 };
        let up = Route::Up { sender_rank: Rank::ROOT, rank_error: false };
        let dio = Content::Rpl(RplMessage::Dio { rank: Rank::ROOT, version: 0 });
        assert_eq!(bytes(short, Route::Bare, reading.clone()), 43);
        assert_eq!(bytes(extended, Route::Bare, reading.clone()), 55);
        assert_eq!(bytes(short, up, reading), 62);
        assert_eq!(bytes(short, Route::AllNeighbours, dio.clone()), 91);
        assert_eq!(bytes(short, Route::Neighbour, dio), 90);
        assert_eq!(bytes(short, Route::AllNeighbours, Content::Rpl(RplMessage::Dis)), 21);
    }
}
