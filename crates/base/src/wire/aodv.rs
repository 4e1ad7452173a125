//! AODV's messages (RFC 3561, section 5), with the address fields widened for IPv6 (13).

use super::{Sink, ipv6};
use crate::{Address, AodvMessage};

pub(super) const PORT: u16 = 654;

const REQUEST: u8 = 1;
const REPLY: u8 = 2;
const ERROR: u8 = 3;

#[inline(always)]
pub(super) fn emit(message: &AodvMessage, out: &mut impl Sink) {
    match message {
        AodvMessage::Request(request) => {
            let unknown_sequence = request.destination_sequence.is_none();
            let flags = u8::from(request.destination_only) << 4 | u8::from(unknown_sequence) << 3;
            out.put(&[REQUEST, flags, 0, request.hop_count]);
            out.put(&request.id.to_be_bytes());
            emit_entry(request.destination, request.destination_sequence.unwrap_or(0), out);
            emit_entry(request.originator, request.originator_sequence, out);
        }
        AodvMessage::Reply(reply) => {
            out.put(&[REPLY, 0, 0, reply.hop_count]);
            emit_entry(reply.destination, reply.destination_sequence, out);
            out.put(&ipv6::global(reply.originator));
            out.put(&reply.lifetime_ms.to_be_bytes());
        }
        AodvMessage::Error(lost) => {
            out.put(&[ERROR, 0, 0, lost.len() as u8]);
            for &(destination, sequence) in lost.iter() {
                emit_entry(destination, sequence, out);
            }
        }
    }
}

#[inline(always)]
fn emit_entry(address: Address, sequence: u32, out: &mut impl Sink) {
    out.put(&ipv6::global(address));
    out.put(&sequence.to_be_bytes());
}
