//! What an agent of the papers' detectors carries, and how it judges with that.
//!
//! A screen scores every row. A verdict is never withdrawn, so it takes more than a flag: the same
//! subject must be charged in several windows running.

use motewatch_base::Address;
use motewatch_learn::{Portable, Prediction};
use serde::{Deserialize, Serialize};

use super::CYCLES_PER_OPERATION;
use super::charge::Charge;
use crate::detector::{Blame, Finding, Observation};
use crate::features::Features;

/// The screen's score from which the experts are asked.
pub(super) const REFERRAL: f32 = 0.25;
const EXPERT_CERTAINTY: f32 = 0.7;
const STRIKES: u8 = 3;
/// So that the state fits what an agent leaves free for it.
const MOST_SUSPECTS: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Knowledge {
    pub(super) screen: Machine,
    /// Each knows one attack, and is asked about the rows that the screen has doubts of.
    pub(super) experts: Vec<Machine>,
    /// The score from which a model brings a charge.
    certainty: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Machine {
    pub(super) model: Portable,
    /// For each class after the normal one. A screen that leaves charges to experts has none.
    pub(super) charges: Vec<Charge>,
}

/// Each subject that is under suspicion, with the windows running in which it was charged.
#[derive(Default, Serialize, Deserialize)]
struct Strikes(Vec<(Address, u8)>);

impl Knowledge {
    pub(super) const fn alone(screen: Machine, certainty: f32) -> Self {
        Self { screen, experts: Vec::new(), certainty }
    }

    pub(super) fn with_experts(screen: Machine, experts: Vec<Machine>) -> Self {
        Self {
            screen: Machine { charges: Vec::new(), ..screen },
            experts,
            certainty: EXPERT_CERTAINTY,
        }
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("knowledge is plain data")
    }

    pub(super) fn judge(&self, seen: &Observation, state: &mut Vec<u8>) -> Vec<Finding> {
        let mut strikes: Strikes = postcard::from_bytes(state).unwrap_or_default();
        let finding = |(&subject, row): (&Address, &Features)| {
            let values = row.values();
            let screened = self.screen.model.predict(&values);
            let experts = self.experts.iter().filter(|_| screened.score >= REFERRAL);
            let charged = [(&self.screen, screened)]
                .into_iter()
                .chain(experts.map(|expert| (expert, expert.model.predict(&values))))
                .find_map(|(machine, it)| Some((machine, it, self.charge(machine, it)?)));
            let finding = Finding::new(charged.map_or(0.0, |it| it.1.score).max(screened.score));
            match (strikes.count(subject, charged.is_some()), charged) {
                (STRIKES.., Some((machine, Prediction { score, .. }, charge))) => {
                    let (model, (attack, conduct)) = (machine.name(), charge.in_words(row));
                    finding.blaming(charge.blame(row)).because(format!(
                        "{model} saw {attack} in {STRIKES} windows running, with a score of \
                         {score:.2}: it {conduct}."
                    ))
                }
                _ => finding.blaming(Blame::Nobody),
            }
        };
        let findings = seen.subjects.iter().zip(seen.rows).map(finding).collect();
        *state = postcard::to_allocvec(&strikes).expect("strikes are plain data");
        findings
    }

    pub(super) fn charge(&self, machine: &Machine, prediction: Prediction) -> Option<Charge> {
        let attack = usize::from(prediction.class).checked_sub(1)?;
        machine.charges.get(attack).copied().filter(|_| prediction.score >= self.certainty)
    }
}

impl Machine {
    pub(super) fn cycles(&self) -> u64 {
        self.model.operations() as u64 * CYCLES_PER_OPERATION
    }

    const fn name(&self) -> &'static str {
        match self.model {
            Portable::Svm(_) => "An SVM",
            Portable::Rules(_) => "The rules",
            Portable::Pca(_) => "The principal components",
        }
    }
}

impl Strikes {
    /// Returns the subject's strikes, this window's included. A verdict starts the count again.
    fn count(&mut self, subject: Address, is_charged: bool) -> u8 {
        let earlier = self.0.iter().position(|&(it, _)| it == subject).map(|at| self.0.remove(at));
        let strikes = if is_charged { earlier.map_or(1, |(_, count)| count + 1) } else { 0 };
        if (1..STRIKES).contains(&strikes) && self.0.len() == MOST_SUSPECTS {
            // The newest gives way. If the oldest did, a crowd would keep each other from a verdict.
            self.0.pop();
        }
        self.0.extend((1..STRIKES).contains(&strikes).then_some((subject, strikes)));
        strikes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clean_window_wipes_the_strikes() {
        let mut strikes = Strikes::default();
        let counts = [true, true, false, true, true, true].map(|it| strikes.count(Address(1), it));
        assert_eq!(counts, [1, 2, 0, 1, 2, 3]);
    }

    #[test]
    fn a_crowd_of_suspects_fits_the_state_and_is_convicted_in_turn() {
        let (mut strikes, mut free) = (Strikes::default(), (0..50).collect::<Vec<u32>>());
        for _ in 0..12 {
            free.retain(|&it| strikes.count(Address(u32::MAX - it), true) < STRIKES);
            assert!(postcard::to_allocvec(&strikes).unwrap().len() <= 128);
        }
        assert!(free.is_empty(), "{free:?}");
    }
}
