//! What several attacks have in common: the frames that they forge and the packets that they drop.

use motewatch_base::{
    Address, AodvMessage, Content, Frame, Packet, Rank, Route, RouteReply, RplMessage, Share, Span,
    Stream,
};
use motewatch_mote::ids::Letter;
use motewatch_mote::{Advert, AttackContext};

/// What a forged AODV route claims that it is good for.
pub(crate) const LIFETIME: Span = Span::secs(60);

/// The broadcast by which a mote makes itself known: under RPL, with the rank that `claim` makes of
/// the true one. Static routing has none.
pub(crate) fn greeting(
    source: Address,
    advert: Advert,
    claim: impl FnOnce(Rank) -> Rank,
) -> Option<Frame> {
    let content = match advert {
        Advert::Static => return None,
        Advert::Rpl { rank, version, pace } => {
            Content::Rpl(RplMessage::Dio { rank: claim(rank), version, pace })
        }
        Advert::Aodv { sequence } => {
            Content::Aodv(AodvMessage::Reply(RouteReply::hello(source, sequence, LIFETIME)))
        }
    };
    Some(frame(source, Address::BROADCAST, content))
}

/// A frame for one hop.
pub(crate) fn frame(source: Address, destination: Address, content: Content) -> Frame {
    let route =
        if destination == Address::BROADCAST { Route::AllNeighbours } else { Route::Neighbour };
    Frame { source, destination, sequence: 0, packet: Packet::new(source, route, content) }
}

/// A frame on its way to a sink, if the attacker has a route there.
pub(crate) fn upward(cx: &AttackContext, source: Address, content: Content) -> Option<Frame> {
    let packet = Packet::new(source, cx.advert.route_to(Address::ROOT), content);
    Some(Frame { source, destination: cx.parent?, sequence: 0, packet })
}

pub(crate) fn letter_in(frame: &Frame) -> Option<Letter> {
    if let Content::Ids(bytes) = &frame.packet.content { Letter::parse(bytes) } else { None }
}

/// Whether to drop `packet`, given the shares of readings and of the IDS's letters to drop.
pub(crate) fn is_doomed(
    packet: &Packet,
    readings: Share,
    letters: Share,
    random: &mut Stream,
) -> bool {
    match packet.content {
        Content::Reading { .. } => random.chance(readings.get()),
        Content::Ids(_) if !packet.route.is_one_hop() => random.chance(letters.get()),
        _ => false,
    }
}
