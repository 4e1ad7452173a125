//! What the voices in a case add up to.

use motewatch_mote::Evidence;
use motewatch_mote::ids::Voice;
use serde::{Deserialize, Serialize};

use crate::base::SLANDERS;
use crate::detector::{Blame, Finding};

/// The level of each kind of evidence at which one voice is convincing.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Weights {
    dropped: u8,
    accepted: u8,
    low_ranks: u8,
    hails: u8,
    detour_micros: u16,
    insistence: u8,
    slanders: u8,
}

pub(super) const WEIGHTS: Weights = Weights {
    dropped: 3,
    accepted: 12,
    low_ranks: 2,
    hails: 4,
    // Far less than a tunnel needs to receive one frame and send it again.
    detour_micros: 500,
    // How often a witness whom nobody can check must find the same, to be believed.
    insistence: 3,
    slanders: SLANDERS,
};

/// The odds of guilt that one convincing voice gives, and the most that any gives.
const CONVINCING: f32 = 1.5;
const MOST_ODDS: f32 = 4.0 * CONVINCING;

impl Weights {
    /// With `needs_agreement`, the score is of what remains if the weightiest witness is lying.
    pub(super) fn weigh(&self, voices: &[Voice], needs_agreement: bool) -> Finding {
        let has = |wanted: fn(Evidence) -> bool| voices.iter().any(|it| wanted(it.evidence));
        let is_unregistered = has(|it| it == Evidence::Unregistered);
        let is_distant = has(|it| matches!(it, Evidence::Distant { .. }));
        let is_tunnelled = has(|it| matches!(it, Evidence::Detour { .. }));
        let (mut conduct, mut link) = (Tally::default(), Tally::default());
        for voice in voices.iter().filter(|it| it.times > 0) {
            let odds = self.odds(voice.evidence);
            let again = odds.min(odds_of(voice.times, self.insistence));
            match voice.evidence {
                Evidence::Slander { .. } => conduct.sure += odds,
                Evidence::Mute { .. } | Evidence::Newcomer { .. } if is_unregistered => {
                    conduct.hear(odds, again);
                }
                Evidence::Detour { .. } => link.sure += odds,
                Evidence::Newcomer { .. } if is_distant => link.sure += odds,
                Evidence::Mute { .. } => link.hear(odds, again),
                // A tunnel makes an honest mote loud where it cannot hear.
                Evidence::OneWay { .. } if is_tunnelled => {}
                Evidence::Newcomer { .. } | Evidence::Unregistered | Evidence::Distant { .. } => {}
                _ => conduct.hear(odds, again),
            }
        }
        let [conduct, link] = [conduct, link].map(|it| it.odds(needs_agreement));
        let (odds, blame) =
            if conduct >= link.min(1.0) { (conduct, Blame::Subject) } else { (link, Blame::Link) };
        Finding::new(odds / (1.0 + odds)).blaming(blame)
    }

    fn odds(&self, evidence: Evidence) -> f32 {
        match evidence {
            Evidence::Drops { dropped, .. } => odds_of(dropped, self.dropped),
            Evidence::Silence { accepted, .. } => odds_of(accepted, self.accepted),
            Evidence::LowRank { times, .. } => odds_of(times, self.low_ranks),
            Evidence::FalseRoot => MOST_ODDS,
            Evidence::Flood { percent } => odds_of(percent, 100u8),
            Evidence::OneWay { hails, .. } | Evidence::Mute { hails } => odds_of(hails, self.hails),
            Evidence::Detour { micros } => odds_of(micros as f32, self.detour_micros),
            Evidence::Slander { cleared } => odds_of(cleared, self.slanders),
            Evidence::Newcomer { .. } | Evidence::Unregistered | Evidence::Distant { .. } => {
                CONVINCING
            }
        }
    }
}

fn odds_of(level: impl Into<f32>, convincing: impl Into<f32>) -> f32 {
    let ratio = level.into() / convincing.into();
    (CONVINCING * ratio * ratio).min(MOST_ODDS)
}

#[derive(Default)]
struct Tally {
    /// What nobody can have lied about, or only to their own harm.
    sure: f32,
    witnesses: f32,
    weightiest: f32,
    /// A witness that keeps finding the same, and is never disproved, seconds itself.
    insistence: f32,
}

impl Tally {
    fn hear(&mut self, odds: f32, again: f32) {
        self.witnesses += odds;
        self.weightiest = self.weightiest.max(odds);
        self.insistence = self.insistence.max(again);
    }

    fn odds(self, needs_agreement: bool) -> f32 {
        let discount = if needs_agreement { self.weightiest - self.insistence } else { 0.0 };
        self.sure + self.witnesses - discount
    }
}

#[cfg(test)]
mod tests {
    use motewatch_base::Address;

    use super::*;

    const DROPS: Evidence =
        Evidence::Drops { watched: 99, dropped: 99, destination: Address::ROOT };
    const MUTE: Evidence = Evidence::Mute { hails: 4 };

    fn verdict(said: &[(Evidence, u8)]) -> Option<Blame> {
        let voices: Vec<_> =
            said.iter().map(|&(evidence, times)| Voice { evidence, times }).collect();
        let finding = WEIGHTS.weigh(&voices, true);
        (finding.score >= 0.5).then_some(finding.blame)
    }

    #[test]
    fn one_witness_convicts_nobody_however_much_it_claims_until_it_insists() {
        assert_eq!([verdict(&[(DROPS, 1)]), verdict(&[(DROPS, 2)])], [None, None]);
        assert_eq!(verdict(&[(DROPS, 0), (DROPS, 1)]), None);
        assert_eq!(verdict(&[(DROPS, 1), (Evidence::FalseRoot, 1)]), Some(Blame::Subject));
        assert_eq!(verdict(&[(DROPS, 3)]), Some(Blame::Subject));
    }

    #[test]
    fn the_owner_of_a_replayed_or_stolen_address_is_not_blamed() {
        let (detour, loud) =
            (Evidence::Detour { micros: 4000 }, Evidence::OneWay { margin: 9, hails: 4 });
        assert_eq!(verdict(&[(detour, 1), (loud, 1), (loud, 1)]), Some(Blame::Link));
        assert_eq!(verdict(&[(MUTE, 1), (MUTE, 1)]), Some(Blame::Link));
        assert_eq!(
            verdict(&[(MUTE, 1), (MUTE, 1), (Evidence::Unregistered, 1)]),
            Some(Blame::Subject)
        );
    }
}
