//! Candidate parents, and the choice among them: MRHOF with ETX (RFC 6719).

use motewatch_base::{Address, Rank, Span, Time};

/// An expected transmission count of one, as RFC 6551 encodes it.
const ONE: u16 = 128;
const MAX_LINK_METRIC: u16 = 4 * ONE;
const MAX_PATH_COST: Rank = Rank(32_768);
/// PARENT_SWITCH_THRESHOLD, and the smaller gain for which a mote switches at its leisure.
pub(super) const AT_ONCE: u16 = 192;
pub(super) const AT_LEISURE: u16 = 96;
/// A link that has been down for this long gets a fresh start when it is heard again.
const RECOVERY: Span = Span::secs(60);
/// The estimate is the mean of about this many frames. A shorter memory lets a few collisions near
/// the sink change every rank in the network.
const MEMORY: u8 = 48;
/// The guess counts for this many.
const GUESS_WEIGHT: u8 = 4;
/// A link is down, whatever its past, once this many frames in a row have gone unacknowledged, over
/// longer than a burst of collisions lasts.
const OUTAGE: (u8, Span) = (3, Span::millis(500));
const CAPACITY: usize = 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) address: Address,
    pub(super) rank: Rank,
    etx: u16,
    mean: f32,
    samples: u8,
    /// How many frames in a row have failed, and since when.
    failing: Option<(u8, Time)>,
    /// What the signal's strength suggests that the ETX should be.
    guess: u16,
}

impl Candidate {
    fn new(address: Address, rank: Rank, guess: u16) -> Self {
        Self {
            address,
            rank,
            etx: guess,
            mean: guess.into(),
            samples: GUESS_WEIGHT,
            failing: None,
            guess,
        }
    }

    fn measure(&mut self, now: Time, transmissions: u8, acked: bool) {
        // A frame that failed would have needed at least as many transmissions again.
        let sample = f32::from(u16::from(transmissions) * ONE) * if acked { 1.0 } else { 2.0 };
        self.samples = (self.samples + 1).min(MEMORY);
        self.mean += (sample - self.mean) / f32::from(self.samples);
        let (failures, since) = self.failing.unwrap_or((0, now));
        self.failing = (!acked).then_some((failures.saturating_add(1), since));
        let is_down = !acked && failures >= OUTAGE.0 - 1 && now >= since + OUTAGE.1;
        self.etx = if is_down { u16::MAX } else { self.mean as u16 };
    }

    /// The rank of a mote that has this parent. An ETX is never below one, MinHopRankIncrease.
    pub(super) fn path_cost(&self) -> Rank {
        self.rank.plus(self.etx)
    }

    fn is_usable(&self) -> bool {
        self.etx <= MAX_LINK_METRIC && self.path_cost() <= MAX_PATH_COST
    }
}

#[derive(Debug, Default)]
pub(super) struct Candidates(Vec<Candidate>);

impl Candidates {
    /// Notes a DIO that was heard `margin` dB above the sensitivity. A full table loses its worst
    /// entry, but never the `parent`.
    pub(super) fn hear(
        &mut self,
        now: Time,
        address: Address,
        rank: Rank,
        margin: i16,
        parent: Option<Address>,
    ) {
        let guess = match margin {
            3.. => ONE,
            1..=2 => ONE * 3 / 2,
            0 => ONE * 2,
            -1 => ONE * 3,
            _ => ONE * 4,
        };
        if let Some(known) = self.find(address) {
            (known.rank, known.guess) = (rank, guess);
            if known.etx == u16::MAX
                && known.failing.is_some_and(|(_, since)| now >= since + RECOVERY)
            {
                *known = Candidate::new(address, rank, guess);
            }
            return;
        }
        self.0.push(Candidate::new(address, rank, guess));
        if self.0.len() > CAPACITY {
            let others = self.0.iter().filter(|candidate| Some(candidate.address) != parent);
            if let Some(worst) = others.max_by_key(|candidate| candidate.path_cost()) {
                self.forget(worst.address);
            }
        }
    }

    /// Folds one frame's fate into the link's estimate, and says whether that changed it.
    pub(super) fn measure(
        &mut self,
        now: Time,
        address: Address,
        transmissions: u8,
        acked: bool,
    ) -> bool {
        let Some(link) = self.find(address) else { return false };
        let before = link.etx;
        link.measure(now, transmissions, acked);
        link.etx != before
    }

    /// Rules a neighbour out until its next DIO.
    pub(super) fn disqualify(&mut self, address: Address) {
        if let Some(candidate) = self.find(address) {
            candidate.rank = Rank::INFINITE;
        }
    }

    pub(super) fn forget(&mut self, address: Address) {
        self.0.retain(|candidate| candidate.address != address);
    }

    /// The preferred parent of a mote that now has `parent` and `rank`, and would switch for a gain
    /// of `threshold`. Deeper neighbours are left out, since they may be its own descendants.
    pub(super) fn choose(
        &self,
        parent: Option<Address>,
        rank: Rank,
        threshold: u16,
    ) -> Option<Candidate> {
        let usable = || self.0.iter().filter(|candidate| candidate.is_usable());
        let current = usable().find(|candidate| Some(candidate.address) == parent);
        let best = usable()
            .filter(|candidate| candidate.rank < rank.plus(Rank::HOP))
            .min_by_key(|candidate| candidate.path_cost());
        match (current, best) {
            (Some(current), Some(best))
                if best.path_cost().plus(threshold) <= current.path_cost() =>
            {
                Some(best)
            }
            _ => current.or(best),
        }
        .copied()
    }

    /// A neighbour that would replace `parent` but for a poor estimate, which only traffic can mend.
    pub(super) fn worth_probing(&self, parent: Address, rank: Rank) -> Option<Address> {
        self.0
            .iter()
            .filter(|candidate| candidate.address != parent && candidate.etx > candidate.guess)
            .filter(|candidate| candidate.rank.plus(candidate.guess) <= rank)
            .min_by_key(|candidate| candidate.path_cost())
            .map(|candidate| candidate.address)
    }

    fn find(&mut self, address: Address) -> Option<&mut Candidate> {
        self.0.iter_mut().find(|candidate| candidate.address == address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: Address = Address(1);
    const B: Address = Address(2);

    fn chosen(candidates: &Candidates, parent: Option<Address>, rank: u16) -> Option<Address> {
        candidates.choose(parent, Rank(rank), AT_ONCE).map(|candidate| candidate.address)
    }

    #[test]
    fn a_parent_is_kept_until_another_is_better_by_the_threshold() {
        let mut candidates = Candidates::default();
        candidates.hear(Time::ZERO, A, Rank(512), 10, None);
        candidates.hear(Time::ZERO, B, Rank(321), 10, Some(A));
        assert_eq!(chosen(&candidates, Some(A), 640), Some(A));
        candidates.hear(Time::ZERO, B, Rank(320), 10, Some(A));
        assert_eq!(chosen(&candidates, Some(A), 640), Some(B));
    }

    #[test]
    fn a_link_that_keeps_failing_is_given_up_but_not_for_a_descendant() {
        let mut candidates = Candidates::default();
        candidates.hear(Time::ZERO, A, Rank(128), 10, None);
        candidates.hear(Time::ZERO, B, Rank(384), 10, Some(A));
        for second in 0..3 {
            assert_eq!(chosen(&candidates, Some(A), 256), Some(A));
            candidates.measure(Time::after(Span::secs(second)), A, 4, false);
        }
        assert_eq!(chosen(&candidates, Some(A), 256), None);
        assert_eq!(candidates.worth_probing(B, Rank(512)), Some(A));
    }

    #[test]
    fn a_full_table_keeps_the_parent() {
        let mut candidates = Candidates::default();
        candidates.hear(Time::ZERO, A, Rank(400), 10, None);
        for other in 10..60 {
            candidates.hear(Time::ZERO, Address(other), Rank(300), 10, Some(A));
        }
        assert_eq!(candidates.0.len(), CAPACITY);
        assert_eq!(chosen(&candidates, Some(A), 528), Some(A));
    }
}
