//! What a neighbour says of its routes, in frames that the mote receives anyway.

use motewatch_base::{Rank, Span, Time};
use motewatch_mote::Evidence;

/// Frames that were queued before a child heard its parent's rank have left by then.
const QUEUEING: Span = Span::secs(1);
const OFFENCES: u8 = 2;
/// After a reset, Trickle leaves at most three gaps this short between its DIOs.
const SHORT_GAP: Span = Span::secs(18);
const SHORT_GAPS: u8 = 4;

/// DIOs that keep coming though they have no news. An honest mote's neighbours can cause that too,
/// so it is only a reason for an audit.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Touting {
    last: Option<(Time, Rank)>,
    gaps: u8,
}

impl Touting {
    /// Returns whether this DIO completes a run of them.
    pub(super) fn hear(&mut self, at: Time, rank: Rank, pace: u64) -> bool {
        let last = self.last.replace((at, rank));
        let is_repeat = last.is_some_and(|(then, was)| was == rank && at < then + SHORT_GAP * pace);
        self.gaps = if is_repeat { self.gaps % SHORT_GAPS + 1 } else { 0 };
        self.gaps == SHORT_GAPS
    }
}

/// A child's rank must be a hop worse than the one that it has heard from this mote. It may have
/// missed a broadcast, so a claim counts against it only once it has acknowledged a DIO of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RankClaims {
    /// What this mote last said, in its hearing.
    said: Rank,
    /// When it acknowledged a DIO, and the best rank that it may have heard since.
    told: Option<(Time, Rank)>,
    tell_at: Time,
    offences: u8,
}

#[derive(Debug, PartialEq)]
pub(super) enum Response {
    None,
    Tell,
    /// And tell it again.
    Accuse(Evidence),
}

impl Default for RankClaims {
    fn default() -> Self {
        Self { said: Rank::ROOT, told: None, tell_at: Time::ZERO, offences: 0 }
    }
}

impl RankClaims {
    pub(super) fn broadcast(&mut self, rank: Rank) {
        self.said = rank;
        self.told = self.told.map(|(at, best)| (at, best.min(rank)));
    }

    pub(super) fn acknowledged(&mut self, at: Time, rank: Rank) {
        self.broadcast(rank);
        self.told.get_or_insert((at, rank));
    }

    pub(super) fn hear(&mut self, at: Time, claimed: Rank, pace: u64) -> Response {
        let is_low = |parent: Rank| parent != Rank::INFINITE && claimed < parent.plus(Rank::HOP);
        let proof = self.told.take_if(|(told, _)| at >= *told + QUEUEING * pace.pow(2));
        if let Some((_, parent)) = proof {
            self.offences = if is_low(parent) { self.offences.saturating_add(1) } else { 0 };
            if self.offences >= OFFENCES {
                return Response::Accuse(Evidence::LowRank {
                    claimed,
                    parent,
                    times: self.offences,
                });
            }
        }
        if self.told.is_some() || at < self.tell_at || !is_low(self.said) {
            return Response::None;
        }
        self.tell_at = at + QUEUEING * pace.pow(2);
        Response::Tell
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::second;

    #[test]
    fn trickle_is_no_touting_but_a_steady_beat_is() {
        let runs = |times: [u64; 6]| {
            let mut touting = Touting::default();
            times.into_iter().filter(|&at| touting.hear(second(at), Rank(256), 1)).count()
        };
        assert_eq!([runs([4, 8, 20, 36, 68, 132]), runs([0, 10, 25, 30, 41, 52])], [0, 1]);
    }

    #[test]
    fn a_child_that_missed_a_dio_is_told_and_not_accused() {
        let mut claims = RankClaims::default();
        claims.broadcast(Rank(512));
        assert_eq!(claims.hear(second(10), Rank(520), 1), Response::Tell);
        claims.acknowledged(second(10), Rank(512));
        assert_eq!(claims.hear(second(10), Rank(520), 1), Response::None);
        assert_eq!(claims.hear(second(20), Rank(640), 1), Response::None);
    }

    #[test]
    fn a_child_that_knows_better_twice_is_accused() {
        let mut claims = RankClaims::default();
        claims.acknowledged(second(1), Rank(512));
        assert_eq!(claims.hear(second(10), Rank(639), 1), Response::Tell);
        claims.acknowledged(second(10), Rank(512));
        let evidence = Evidence::LowRank { claimed: Rank(639), parent: Rank(512), times: 2 };
        assert_eq!(claims.hear(second(20), Rank(639), 1), Response::Accuse(evidence));
    }
}
