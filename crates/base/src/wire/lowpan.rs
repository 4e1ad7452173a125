//! The IPv6 header and its extensions, under 6LoWPAN compression (RFC 6282).

use super::ipv6::{self, Ends};
use super::{Sink, rpl, transport};
use crate::{Address, Content, Packet, Rank, Route};

/// The dispatch, with traffic class and flow label elided.
const IPHC: u8 = 0b0111_1000;
const NEXT_HEADER_COMPRESSED: u8 = 0b100;
const HOP_LIMIT_INLINE: u8 = 0;

// How an address is compressed: the source's mode goes in the high four bits of the second byte.
const FROM_MAC_HEADER: u8 = 0b0011;
const CONTEXT_AND_64_BITS: u8 = 0b0101;
const CONTEXT_AND_16_BITS: u8 = 0b0110;
const MULTICAST_IN_8_BITS: u8 = 0b1011;

const ALL_NODES: u8 = 0x01;
const ALL_RPL_NODES: u8 = 0x1a;

const HOP_BY_HOP_HEADER: u8 = 0b1110_0000;
const ROUTING_HEADER: u8 = 0b1110_0010;

/// The MAC payload of a frame from `sender` to `receiver`. Its length depends on neither.
#[inline(always)]
pub(super) fn emit_packet(
    packet: &Packet,
    sender: Address,
    receiver: Address,
    out: &mut impl Sink,
) {
    let inline_protocol = transport::inline_protocol(&packet.content);
    let local = |destination| Ends { source: ipv6::link_local(sender), destination };
    let routed = |to| Ends { source: ipv6::global(packet.origin), destination: ipv6::global(to) };
    let ends = match &packet.route {
        Route::Bare => return transport::emit_body(packet, out),
        Route::Neighbour => {
            emit_one_hop_header(packet, FROM_MAC_HEADER, inline_protocol, out);
            local(ipv6::link_local(receiver))
        }
        Route::AllNeighbours => {
            let is_rpl = matches!(packet.content, Content::Rpl(_));
            let group = if is_rpl { ALL_RPL_NODES } else { ALL_NODES };
            emit_one_hop_header(packet, MULTICAST_IN_8_BITS, inline_protocol, out);
            out.put(&[group]);
            local(ipv6::link_multicast(group))
        }
        Route::Up { sender_rank, rank_error } => {
            emit_routed_header(packet, Address::ROOT, None, out);
            emit_extension_start(HOP_BY_HOP_HEADER, inline_protocol, out);
            emit_rpl_option(*sender_rank, *rank_error, out);
            routed(Address::ROOT)
        }
        Route::To(destination) => {
            emit_routed_header(packet, *destination, inline_protocol, out);
            routed(*destination)
        }
        Route::Along { hops, .. } if hops.len() == 1 => {
            emit_routed_header(packet, hops[0], inline_protocol, out);
            routed(hops[0])
        }
        Route::Along { hops, next } => {
            emit_routed_header(packet, hops[usize::from(*next)], None, out);
            emit_extension_start(ROUTING_HEADER, inline_protocol, out);
            emit_source_route(hops, usize::from(*next), out);
            routed(hops[hops.len() - 1])
        }
    };
    transport::emit(packet, ends, out);
}

#[inline(always)]
fn emit_one_hop_header(
    packet: &Packet,
    destination_mode: u8,
    inline_protocol: Option<u8>,
    out: &mut impl Sink,
) {
    let hop_limit_mode = match packet.hop_limit {
        1 => 1,
        64 => 2,
        255 => 3,
        _ => HOP_LIMIT_INLINE,
    };
    emit_iphc(hop_limit_mode, FROM_MAC_HEADER << 4 | destination_mode, inline_protocol, out);
    if hop_limit_mode == HOP_LIMIT_INLINE {
        out.put(&[packet.hop_limit]);
    }
}

/// Elides nothing that changes from hop to hop, so a packet that fits one frame fits them all.
#[inline(always)]
fn emit_routed_header(
    packet: &Packet,
    destination: Address,
    inline_protocol: Option<u8>,
    out: &mut impl Sink,
) {
    let mode = |it: Address| if it.is_short() { CONTEXT_AND_16_BITS } else { CONTEXT_AND_64_BITS };
    emit_iphc(HOP_LIMIT_INLINE, mode(packet.origin) << 4 | mode(destination), inline_protocol, out);
    out.put(&[packet.hop_limit]);
    emit_address_tail(packet.origin, packet.origin.bytes(), out);
    emit_address_tail(destination, destination.bytes(), out);
}

#[inline(always)]
fn emit_iphc(
    hop_limit_mode: u8,
    address_modes: u8,
    inline_protocol: Option<u8>,
    out: &mut impl Sink,
) {
    let next_header = if inline_protocol.is_none() { NEXT_HEADER_COMPRESSED } else { 0 };
    out.put(&[IPHC | next_header | hop_limit_mode, address_modes]);
    out.put(inline_protocol.as_slice());
}

/// An extension header up to its length (4.2).
#[inline(always)]
fn emit_extension_start(header: u8, inline_protocol: Option<u8>, out: &mut impl Sink) {
    out.put(&[header | u8::from(inline_protocol.is_none())]);
    out.put(inline_protocol.as_slice());
}

/// RFC 6553, section 3. It carries the whole rank, as in Contiki-NG, where RFC 6550 (11.2) has DAGRank.
#[inline(always)]
fn emit_rpl_option(sender_rank: Rank, rank_error: bool, out: &mut impl Sink) {
    const RPL_OPTION: u8 = 0x63;
    const DATA_BYTES: u8 = 4;
    out.put(&[2 + DATA_BYTES, RPL_OPTION, DATA_BYTES, u8::from(rank_error) << 6, rpl::INSTANCE]);
    out.put(&sender_rank.0.to_be_bytes());
}

/// RFC 6554, section 3. Each hop swaps its own address with the next, so the header lists all but
/// `hops[next]`, which is the IPv6 destination.
#[inline(always)]
fn emit_source_route(hops: &[Address], next: usize, out: &mut impl Sink) {
    const ROUTING_TYPE: u8 = 3;
    const FIXED_BYTES: usize = 6;
    let kept = hops.iter().fold(0, |widest, hop| hop.bytes().max(widest));
    let elided = 16 - kept as u8;
    let listed = (hops.len() - 1) * kept;
    let padding = listed.next_multiple_of(8) - listed;
    let segments_left = (hops.len() - 1 - next) as u8;
    out.put(&[(FIXED_BYTES + listed + padding) as u8, ROUTING_TYPE, segments_left]);
    out.put(&[elided << 4 | elided, (padding as u8) << 4, 0, 0]);
    for &hop in hops[..next].iter().chain(&hops[next + 1..]) {
        emit_address_tail(hop, kept, out);
    }
    out.put(&[0; 8][..padding]);
}

#[inline(always)]
fn emit_address_tail(address: Address, bytes: usize, out: &mut impl Sink) {
    out.put(&ipv6::global(address)[16 - bytes..]);
}
