//! Follows readings from frame to frame, as monitors and witnesses both must.

use motewatch_base::{Address, Content, Frame, Packet, Route};

/// A reading's origin and number.
pub(crate) type ReadingKey = (Address, u16);

pub(crate) const fn reading_key(packet: &Packet) -> Option<ReadingKey> {
    match packet.content {
        Content::Reading { number, .. } => Some((packet.origin, number)),
        _ => None,
    }
}

/// The reading in `frame`, if it is not the sender's own.
pub(crate) fn forwarded(frame: &Frame) -> Option<ReadingKey> {
    reading_key(&frame.packet).filter(|_| frame.packet.origin != frame.source)
}

/// The reading, if `relay` must pass it on. A packet goes no farther than its destination, nor than
/// its second rank error, nor than a mote that merges readings.
pub(crate) fn forwardable(relay: Address, packet: &Packet) -> Option<ReadingKey> {
    let may_end = matches!(packet.route, Route::Up { rank_error: true, .. } | Route::Neighbour)
        || packet.route == Route::To(relay);
    reading_key(packet).filter(|_| !may_end)
}

/// How many frames went unheard between the one numbered `previous` and `frame`, which is no retry.
pub(crate) const fn missed_since(previous: u8, frame: &Frame) -> u8 {
    frame.sequence.wrapping_sub(previous) - 1
}
