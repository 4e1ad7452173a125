//! What a patrol's window shows: a rule for each attack, of which the most alarmed one speaks.

use serde::{Deserialize, Serialize};

use crate::base::DENIALS;
use crate::census::is_distant;
use crate::detector::{Blame, Finding};
use crate::features::Features;

/// The level at which each rule gives a score of one half.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Limits {
    unregistered: f32,
    dropped: f32,
    unanswered: f32,
    rank_offences: f32,
    hello_rate: f32,
}

pub(super) const LIMITS: Limits = Limits {
    unregistered: DENIALS as f32,
    // Honest relays lose a reading or two while their routes are repaired.
    dropped: 4.0,
    // Collisions do not hide this many frames running from a monitor that hears the relay well.
    unanswered: 12.0,
    // An honest mote learns of its parent's new rank within seconds.
    rank_offences: 4.0,
    // Trickle, however often it is reset, sends at most one DIO in two seconds.
    hello_rate: 0.9,
};

impl Limits {
    pub(super) fn judge(&self, row: &Features) -> Finding {
        // The greeting of a faint mote is easily missed.
        let unknown = if row.greeted || row.margin < 1.0 {
            0.0
        } else {
            f32::from(row.unregistered) / self.unregistered
        };
        let flooding = row.hello_rate / self.hello_rate;
        // Through a tunnel, an honest mote seems to drop what the tunnel drops; and a faint one can
        // go unheard until its sequence number has gone all the way round.
        let is_relay = row.map_hops.is_some_and(|hops| hops <= 2)
            && !row.sink
            && !row.stranger
            && row.margin >= 0.0;
        let misrouting = if is_relay {
            let silence =
                if row.margin >= 3.0 { f32::from(row.unanswered) / self.unanswered } else { 0.0 };
            (f32::from(row.dropped) / self.dropped)
                .max(silence)
                .max(f32::from(row.rank_offences) / self.rank_offences)
        } else {
            0.0
        };
        let alarm = unknown.max(flooding).max(misrouting);
        match row.map_hops {
            Some(hops) if alarm < 1.0 && row.stranger && is_distant(hops, row.margin) => {
                Finding::new(score(f32::from(hops) / 1.5)).blaming(Blame::Link)
            }
            _ => Finding::new(score(alarm)),
        }
    }
}

/// Takes the square of a level, as a share of its limit, for the odds of guilt.
fn score(alarm: f32) -> f32 {
    alarm * alarm / (1.0 + alarm * alarm)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn neighbour() -> Features {
        Features { frames: 3, margin: 8.0, greeted: true, map_hops: Some(1), ..Features::default() }
    }

    fn verdict(row: Features) -> Option<Blame> {
        let finding = LIMITS.judge(&row);
        (finding.score >= 0.5).then_some(finding.blame)
    }

    #[test]
    fn each_rule_fires_alone() {
        let newcomer = Features { stranger: true, greeted: false, ..neighbour() };
        for (row, blame) in [
            (Features { unregistered: 3, map_hops: None, ..newcomer }, Blame::Subject),
            (Features { watched: 4, dropped: 4, ..neighbour() }, Blame::Subject),
            (Features { unanswered: 12, ..neighbour() }, Blame::Subject),
            (Features { rank_offences: 4, ..neighbour() }, Blame::Subject),
            (Features { hello_rate: 1.5, map_hops: Some(4), ..newcomer }, Blame::Subject),
            (Features { map_hops: Some(4), ..newcomer }, Blame::Link),
        ] {
            assert_eq!(verdict(row), Some(blame), "{row:?}");
        }
    }

    #[test]
    fn honest_oddities_are_let_be() {
        for row in [
            Features { watched: 16, dropped: 16, sink: true, ..neighbour() },
            Features { hello_rate: 0.55, dropped: 2, rank_offences: 1, ..neighbour() },
            Features { unregistered: 9, map_hops: None, ..neighbour() },
            Features { stranger: true, margin: -1.0, map_hops: Some(3), ..neighbour() },
        ] {
            assert_eq!(verdict(row), None, "{row:?}");
        }
    }
}
