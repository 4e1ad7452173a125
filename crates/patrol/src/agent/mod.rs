//! The agent: detection knowledge that travels, with the evidence and verdicts gathered on the way.

mod host;
mod shipment;

use motewatch_base::Address;
use serde::{Deserialize, Serialize};

pub(crate) use self::host::Host;
pub(crate) use self::shipment::{Assembly, FEW_FRAGMENTS, fragments, ship, ship_surely};

/// What a mote can spare.
const MAX_BYTES: usize = 2048;
/// Left free for the state that a detector keeps with the agent's host.
const STATE_BYTES: usize = 128;
/// For its id, its last host and the lengths of its lists.
const HEADING_BYTES: usize = 32;
/// The most knowledge that leaves an agent room for the rest.
pub(crate) const KNOWLEDGE_BYTES: usize = MAX_BYTES - STATE_BYTES - HEADING_BYTES;
const MAX_SUSPECTS: usize = 16;
/// A lower score is not worth a second opinion.
const SUSPICIOUS: f32 = 0.3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Agent {
    pub(crate) id: u32,
    /// The patrol that it was last with; none if it comes from the base.
    pub(crate) last_host: Option<Address>,
    pub(crate) knowledge: Vec<u8>,
    /// Oldest first.
    evidence: Vec<Suspicion>,
    /// Oldest first.
    pub(crate) isolated: Vec<Address>,
}

/// A score, short of a verdict, that one monitor's observations gave.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Suspicion {
    subject: Address,
    monitor: Address,
    score: f32,
}

impl Agent {
    pub(crate) const fn new(id: u32, knowledge: Vec<u8>) -> Self {
        Self { id, last_host: None, knowledge, evidence: Vec::new(), isolated: Vec::new() }
    }

    /// Weighs a score against the evidence: two monitors' suspicions add up, as odds. A score that
    /// finds nothing amiss clears the subject.
    pub(crate) fn corroborate(&mut self, monitor: Address, subject: Address, score: f32) -> f32 {
        if score < SUSPICIOUS {
            self.evidence.retain(|it| (it.subject, it.monitor) != (subject, monitor));
            return score;
        }
        let earlier =
            self.evidence.iter().find(|it| it.subject == subject && it.monitor != monitor);
        if let Some(earlier) = earlier {
            let odds = |score: f32| score / (1.0 - score);
            return 1.0 - 1.0 / (1.0 + odds(score) + odds(earlier.score));
        }
        self.evidence.retain(|it| it.subject != subject);
        if self.evidence.len() == MAX_SUSPECTS {
            self.evidence.remove(0);
        }
        self.evidence.push(Suspicion { subject, monitor, score });
        score
    }

    /// Its bytes, after it has forgotten as many old suspicions, and then verdicts, as it must to fit a mote.
    pub(crate) fn pack(&mut self) -> Vec<u8> {
        loop {
            let bytes = postcard::to_allocvec(self).expect("an agent is plain data");
            let is_bare = self.evidence.is_empty() && self.isolated.is_empty();
            if bytes.len() + STATE_BYTES <= MAX_BYTES || is_bare {
                return bytes;
            } else if self.evidence.is_empty() {
                self.isolated.drain(..self.isolated.len().div_ceil(8));
            } else {
                self.evidence.remove(0);
            }
        }
    }

    fn unpack(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_monitor_confirms_a_suspicion_but_the_same_one_does_not() {
        let (mut agent, subject) = (Agent::new(0, Vec::new()), Address(9));
        assert_eq!(agent.corroborate(Address(1), subject, 0.4), 0.4);
        assert_eq!(agent.corroborate(Address(1), subject, 0.4), 0.4);
        let mut arrived = Agent::unpack(&agent.pack()).unwrap();
        assert!(arrived.corroborate(Address(2), subject, 0.4) > 0.5);
        assert_eq!(arrived.corroborate(Address(3), subject, 0.1), 0.1);
    }

    #[test]
    fn suspicions_give_way_to_the_largest_knowledge() {
        let mut agent = Agent::new(0, vec![0; KNOWLEDGE_BYTES]);
        for subject in 20_000..20_016 {
            agent.corroborate(Address(1), Address(subject), 0.4);
        }
        assert!(agent.pack().len() + STATE_BYTES <= MAX_BYTES);
    }

    #[test]
    fn an_agent_keeps_its_newest_verdicts_within_2_kb() {
        let mut agent = Agent::new(0, vec![0; 500]);
        agent.isolated = (20_000..22_000).map(Address).collect();
        assert!(agent.pack().len() <= MAX_BYTES);
        assert_eq!(agent.isolated.last(), Some(&Address(21_999)));
    }
}
