//! Frames that several attacks forge.

use motewatch_base::{Address, Content, Frame, Packet, Rank, Route, RplMessage};
use motewatch_mote::Advert;

/// The best rank that anything but a sink can have.
pub(crate) const NEXT_TO_A_SINK: Rank = Rank::ROOT.plus(Rank::HOP);

/// A broadcast that offers a route of the rank that `claim` makes of the true one. Static routing
/// has no such message.
pub(crate) fn route_offer(
    source: Address,
    advert: Advert,
    claim: impl FnOnce(Rank) -> Rank,
) -> Option<Frame> {
    let Advert::Rpl { rank, version } = advert else { return None };
    Some(broadcast(source, RplMessage::Dio { rank: claim(rank), version }))
}

pub(crate) fn broadcast(source: Address, message: RplMessage) -> Frame {
    let packet = Packet::new(source, Route::AllNeighbours, Content::Rpl(message));
    Frame { source, destination: Address::BROADCAST, sequence: 0, packet }
}
