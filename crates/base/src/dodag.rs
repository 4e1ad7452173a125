//! RPL's parameters, which motes run by and every DIO announces (RFC 6550, 6.7.6). Among sleeping
//! radios, both stretch the times by the network's pace.

use crate::Rank;

/// DIOIntervalMin: Trickle's shortest interval is 2 to this power, in milliseconds.
pub const INTERVAL_MIN: u8 = 11;
/// DIOIntervalDoublings.
pub const INTERVAL_DOUBLINGS: u8 = 9;
/// DIORedundancyConstant.
pub const REDUNDANCY: u8 = 10;
/// DAGMaxRankIncrease, which ends a count to infinity.
pub const MAX_RANK_INCREASE: u16 = 8 * Rank::HOP;
/// How long the root remembers a mote's parent.
pub const LIFETIME_MINUTES: u8 = 120;
