//! ICMPv6 and compressed UDP (RFC 6282, 4.3), and what they carry.

use super::ipv6::Ends;
use super::mac::link_address;
use super::{Sink, aodv, rpl};
use crate::{Address, Content, Packet};

const UDP: u8 = 17;
const ICMPV6: u8 = 58;

/// The first of the sixteen ports that compress to four bits.
const SHORT_PORTS: u16 = 0xf0b0;
const READING_PORT: u16 = SHORT_PORTS + 1;
const IDS_PORT: u16 = SHORT_PORTS + 2;

// The first byte of a reading and of a letter. With no network header it tells the two apart, and
// says "not a LoWPAN frame" (RFC 4944, 5.1). These values also begin no ZigBee or LwMesh header,
// and keep Wireshark from guessing at a protocol over UDP.
const READING_MARK: u8 = 0x3f;
const IDS_MARK: u8 = 0x3e;

/// The number that the header before must carry for `content`, if that has no compressed form.
#[inline(always)]
pub(super) fn inline_protocol(content: &Content) -> Option<u8> {
    matches!(content, Content::Rpl(_)).then_some(ICMPV6)
}

#[inline(always)]
pub(super) fn emit(packet: &Packet, ends: Ends, out: &mut impl Sink) {
    match packet.content {
        Content::Rpl(message) => {
            let kind = [rpl::ICMP_TYPE, rpl::code(message)];
            out.put(&kind);
            out.put_checksum(|_| {
                ends.checksum(ICMPV6, &[&kind, &[0, 0], &body(packet)[..]].concat()).to_be_bytes()
            });
        }
        Content::Reading { .. } => emit_udp_header(READING_PORT, packet, ends, out),
        Content::Ids(_) => emit_udp_header(IDS_PORT, packet, ends, out),
        Content::Aodv(_) => emit_udp_header(aodv::PORT, packet, ends, out),
    }
    emit_body(packet, out);
}

/// What follows the last header.
#[inline(always)]
pub(super) fn emit_body(packet: &Packet, out: &mut impl Sink) {
    match &packet.content {
        Content::Reading { number, bytes } => {
            out.put_fitted(usize::from(*bytes), || reading_head(packet.origin, *number));
        }
        Content::Ids(letter) => {
            out.put(&[IDS_MARK]);
            out.put(letter);
        }
        Content::Rpl(message) => rpl::emit(*message, packet.origin, out),
        Content::Aodv(message) => aodv::emit(message, out),
    }
}

#[inline(always)]
fn emit_udp_header(port: u16, packet: &Packet, ends: Ends, out: &mut impl Sink) {
    const WHOLE_PORTS: u8 = 0b1111_0000;
    const FOUR_BIT_PORTS: u8 = 0b1111_0011;
    let [high, low] = port.to_be_bytes();
    if port & !0xf == SHORT_PORTS {
        out.put(&[FOUR_BIT_PORTS, low << 4 | low & 0xf]);
    } else {
        out.put(&[WHOLE_PORTS, high, low, high, low]);
    }
    out.put_checksum(|_| {
        let body = body(packet);
        let header = [port, port, 8 + body.len() as u16, 0].map(u16::to_be_bytes);
        match ends.checksum(UDP, &[header.as_flattened(), &body].concat()) {
            // Zero would mean that there is none.
            0 => [0xff; 2],
            checksum => checksum.to_be_bytes(),
        }
    });
}

fn body(packet: &Packet) -> Vec<u8> {
    let mut body = Vec::new();
    emit_body(packet, &mut body);
    body
}

fn reading_head(origin: Address, number: u16) -> Vec<u8> {
    let address = link_address(origin).to_be_bytes();
    [&[READING_MARK], &number.to_be_bytes()[..], &address[8 - origin.bytes()..]].concat()
}
