//! IEEE 802.15.4 data frames.

use serde::{Deserialize, Serialize};

use crate::wire::{self, Count};
use crate::{Address, Packet};

/// aMaxPHYPacketSize.
pub const MAX_FRAME_BYTES: usize = 127;
/// Frame control, sequence number and FCS.
pub const ACK_BYTES: usize = 5;

/// A data frame, as a radio that decoded it sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub source: Address,
    pub destination: Address,
    pub sequence: u8,
    pub packet: Packet,
}

impl Frame {
    #[inline]
    pub fn is_broadcast(&self) -> bool {
        self.destination == Address::BROADCAST
    }

    /// Whether it could be on the air.
    pub fn is_sound(&self) -> bool {
        self.packet.route.is_sound() && self.bytes() <= MAX_FRAME_BYTES
    }

    /// The length from the MAC header to the FCS.
    #[inline]
    pub fn bytes(&self) -> usize {
        Count::of(|count| wire::emit_frame(self, count))
    }

    /// Its bytes on the air, from the MAC header to the FCS.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(MAX_FRAME_BYTES);
        wire::emit_frame(self, &mut bytes);
        bytes
    }

    /// How many more bytes `packet` could carry between motes with addresses as long as its
    /// origin's; `None` if it is too long already.
    pub fn room_beside(packet: &Packet) -> Option<usize> {
        let (source, destination) = (packet.origin, packet.origin);
        let frame = Self { source, destination, sequence: 0, packet: packet.clone() };
        MAX_FRAME_BYTES.checked_sub(frame.bytes())
    }
}

/// The bytes of the ACK to the frame with this sequence number.
pub fn encode_ack(sequence: u8) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(ACK_BYTES);
    wire::emit_ack(sequence, &mut bytes);
    bytes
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
        let dio = Content::Rpl(RplMessage::Dio { rank: Rank::ROOT, version: 0, pace: 1 });
        assert_eq!(bytes(short, Route::Bare, reading.clone()), 43);
        assert_eq!(bytes(extended, Route::Bare, reading.clone()), 55);
        assert_eq!(bytes(short, up, reading), 62);
        assert_eq!(bytes(short, Route::AllNeighbours, dio.clone()), 91);
        assert_eq!(bytes(short, Route::Neighbour, dio), 90);
        assert_eq!(bytes(short, Route::AllNeighbours, Content::Rpl(RplMessage::Dis)), 21);
    }
}
