//! RPL's control messages (RFC 6550, section 6), for non-storing mode.

use super::{Sink, ipv6};
use crate::{Address, Rank, RplMessage, dodag};

pub(super) const ICMP_TYPE: u8 = 155;
pub(super) const INSTANCE: u8 = 0;

#[inline(always)]
pub(super) fn code(message: RplMessage) -> u8 {
    match message {
        RplMessage::Dis => 0,
        RplMessage::Dio { .. } => 1,
        RplMessage::Dao { .. } => 2,
        RplMessage::DaoAck { .. } => 3,
    }
}

#[inline(always)]
pub(super) fn emit(message: RplMessage, origin: Address, out: &mut impl Sink) {
    const GROUNDED: u8 = 0x80;
    const NON_STORING: u8 = 1 << 3;
    /// Where a lollipop counter starts (7.2). No root ever asks for fresh DAOs.
    const DTSN: u8 = 240;
    const ACK_WANTED: u8 = 0x80;
    const ACCEPTED: u8 = 0;
    match message {
        RplMessage::Dis => out.put(&[0, 0]),
        RplMessage::Dio { rank, version, pace } => {
            out.put(&[INSTANCE, version]);
            out.put(&rank.0.to_be_bytes());
            out.put(&[GROUNDED | NON_STORING, DTSN, 0, 0]);
            out.put(&ipv6::global(Address::ROOT));
            emit_configuration(pace, out);
            emit_prefix_information(origin, out);
        }
        RplMessage::Dao { parent, sequence } => {
            out.put(&[INSTANCE, ACK_WANTED, 0, sequence]);
            emit_target(origin, out);
            emit_transit_information(parent, sequence, out);
        }
        RplMessage::DaoAck { sequence } => out.put(&[INSTANCE, 0, sequence, ACCEPTED]),
    }
}

/// 6.7.6.
#[inline(always)]
fn emit_configuration(pace: u16, out: &mut impl Sink) {
    const TYPE_AND_LENGTH: [u8; 2] = [4, 14];
    /// The objective code point of RFC 6719.
    const MRHOF: u16 = 1;
    const LIFETIME_UNIT_S: u16 = 60;
    let interval_min = dodag::INTERVAL_MIN + pace.trailing_zeros() as u8;
    out.put(&TYPE_AND_LENGTH);
    out.put(&[0, dodag::INTERVAL_DOUBLINGS, interval_min, dodag::REDUNDANCY]);
    out.put(&dodag::MAX_RANK_INCREASE.to_be_bytes());
    out.put(&Rank::HOP.to_be_bytes());
    out.put(&MRHOF.to_be_bytes());
    out.put(&[0, dodag::LIFETIME_MINUTES]);
    out.put(&LIFETIME_UNIT_S.saturating_mul(pace).to_be_bytes());
}

/// 6.7.10. It gives the sender's whole address, which its children name in their DAOs.
#[inline(always)]
fn emit_prefix_information(sender: Address, out: &mut impl Sink) {
    const TYPE_AND_LENGTH: [u8; 2] = [8, 30];
    const PREFIX_BITS: u8 = 64;
    const AUTONOMOUS: u8 = 0x40;
    const ROUTER_ADDRESS: u8 = 0x20;
    const VALID_AND_PREFERRED_FOR_EVER: [u8; 8] = [0xff; 8];
    out.put(&TYPE_AND_LENGTH);
    out.put(&[PREFIX_BITS, AUTONOMOUS | ROUTER_ADDRESS]);
    out.put(&VALID_AND_PREFERRED_FOR_EVER);
    out.put(&[0; 4]);
    out.put(&ipv6::global(sender));
}

/// 6.7.7.
#[inline(always)]
fn emit_target(target: Address, out: &mut impl Sink) {
    const TYPE_AND_LENGTH: [u8; 2] = [5, 18];
    const PREFIX_BITS: u8 = 128;
    out.put(&TYPE_AND_LENGTH);
    out.put(&[0, PREFIX_BITS]);
    out.put(&ipv6::global(target));
}

/// 6.7.8.
#[inline(always)]
fn emit_transit_information(parent: Address, path_sequence: u8, out: &mut impl Sink) {
    const TYPE_AND_LENGTH: [u8; 2] = [6, 20];
    /// The one bit of Path Control that a Path Control Size of zero allows.
    const MOST_PREFERRED: u8 = 0x80;
    out.put(&TYPE_AND_LENGTH);
    out.put(&[0, MOST_PREFERRED, path_sequence, dodag::LIFETIME_MINUTES]);
    out.put(&ipv6::global(parent));
}
