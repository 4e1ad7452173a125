//! The MAC header and the FCS (IEEE 802.15.4-2006, 7.2).

use crc::{CRC_16_KERMIT, Crc};

use super::{Sink, lowpan};
use crate::{Address, Frame};

const PAN_ID: u16 = 0xabcd;
/// The high half of every extended address. It is marked as locally administered.
const EXTENDED_PREFIX: u64 = 0x024d_5700 << 32;

const DATA: u16 = 1;
const ACK: u16 = 2;
const ACK_REQUEST: u16 = 1 << 5;
const PAN_ID_COMPRESSION: u16 = 1 << 6;
const VERSION_2006: u16 = 1 << 12;

static FCS: Crc<u16> = Crc::<u16>::new(&CRC_16_KERMIT);

#[inline(always)]
pub(crate) fn emit_frame(frame: &Frame, out: &mut impl Sink) {
    let mode = |address: Address| if address.is_short() { 2 } else { 3 };
    let control = DATA
        | if frame.is_broadcast() { 0 } else { ACK_REQUEST }
        | PAN_ID_COMPRESSION
        | mode(frame.destination) << 10
        | VERSION_2006
        | mode(frame.source) << 14;
    out.put(&control.to_le_bytes());
    out.put(&[frame.sequence]);
    out.put(&PAN_ID.to_le_bytes());
    emit_address(frame.destination, out);
    emit_address(frame.source, out);
    lowpan::emit_packet(&frame.packet, frame.source, frame.destination, out);
    emit_fcs(out);
}

pub(crate) fn emit_ack(sequence: u8, out: &mut impl Sink) {
    out.put(&ACK.to_le_bytes());
    out.put(&[sequence]);
    emit_fcs(out);
}

/// The number that stands for `address` in a MAC header.
#[inline(always)]
pub(super) fn link_address(address: Address) -> u64 {
    u64::from(address.0) | if address.is_short() { 0 } else { EXTENDED_PREFIX }
}

#[inline(always)]
fn emit_address(address: Address, out: &mut impl Sink) {
    out.put(&link_address(address).to_le_bytes()[..address.bytes()]);
}

#[inline(always)]
fn emit_fcs(out: &mut impl Sink) {
    out.put_checksum(|frame| FCS.checksum(frame).to_le_bytes());
}
