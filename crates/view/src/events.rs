//! What happened between the stills, up to an allowance for each kind of event.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use motewatch_base::{Address, RadioId, Time};
use motewatch_mote::ids::Subject;
use motewatch_record::{Incident, Scene};
use serde::Serialize;

use crate::cast::Cast;
use crate::clipped;
use crate::ontology::ListedSlice;
use crate::stage::MOST_ATTACKERS;

const LONGEST_EVIDENCE: usize = 400;

/// Motes are given by their index in the recording, and attackers by theirs in the stage.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Event {
    Forgery {
        attacker: usize,
        name: Name,
    },
    /// It is true if anyone is `guilty`. Two names are a link.
    Verdict {
        by: Option<u32>,
        names: Vec<Name>,
        guilty: Vec<usize>,
    },
    Ruling {
        by: u32,
        names: Vec<Name>,
        evidence: String,
    },
    Lifted {
        names: Vec<Name>,
    },
    Slice(ListedSlice),
    /// The motes that a monitor hears, from now on.
    Watch {
        monitor: u32,
        subjects: Vec<u32>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Name {
    pub(crate) address: String,
    /// The one whose address it is.
    pub(crate) mote: Option<u32>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Dated {
    pub(crate) at_s: f64,
    #[serde(flatten)]
    event: Event,
}

/// Each has room of its own, so that the thousand links of one tunnel cannot hide another attacker
/// or a wrong verdict. The number is the attacker's; none is for those that are wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Allowance {
    Forgeries(usize),
    Verdicts(Option<usize>),
    Rulings(Option<usize>),
    Watches,
    /// This one is in bytes.
    Ontology,
}

impl Allowance {
    /// How many events, when so many attackers share the room.
    fn size(self, attackers: usize) -> usize {
        let share = |attacker, all: usize| {
            if attacker < MOST_ATTACKERS { all / attackers.clamp(1, MOST_ATTACKERS) } else { 0 }
        };
        match self {
            Self::Forgeries(attacker) | Self::Rulings(Some(attacker)) => {
                share(attacker, MOST_ATTACKERS)
            }
            Self::Verdicts(Some(attacker)) => share(attacker, 2 * MOST_ATTACKERS),
            Self::Verdicts(None) => 1_000,
            Self::Rulings(None) => 500,
            Self::Watches => 4_000,
            Self::Ontology => 800_000,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Log {
    pub(crate) events: Vec<Arc<Dated>>,
    /// When an allowance first ran out.
    pub(crate) full_at: Option<Time>,
    attackers: usize,
    used: BTreeMap<Allowance, usize>,
    /// The verdicts in the log that are in force. Lifting one takes no allowance.
    in_force: BTreeSet<Subject>,
}

impl Log {
    pub(crate) fn new(attackers: usize) -> Self {
        let (events, used, in_force) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
        Self { events, full_at: None, attackers, used, in_force }
    }

    /// Whether there is room for an event, which is then taken.
    pub(crate) fn admits(&mut self, at: Time, allowance: Allowance) -> bool {
        self.admits_much(at, allowance, 1)
    }

    pub(crate) fn admits_much(&mut self, at: Time, allowance: Allowance, amount: usize) -> bool {
        let used = self.used.entry(allowance).or_default();
        *used += amount;
        let has_room = *used <= allowance.size(self.attackers);
        if !has_room {
            self.full_at.get_or_insert(at);
        }
        has_room
    }

    pub(crate) fn push(&mut self, at: Time, event: Event) {
        self.events.push(Arc::new(Dated { at_s: at.as_secs(), event }));
    }

    pub(crate) fn add_incident(&mut self, incident: &Incident, mut namer: Namer) {
        match *incident {
            Incident::Forgery { at, attacker, address } => {
                if self.admits(at, Allowance::Forgeries(attacker)) {
                    self.push(at, Event::Forgery { attacker, name: namer.name(address) });
                }
            }
            Incident::Verdict { at, by, subject, ref guilty } => {
                if self.admits(at, Allowance::Verdicts(guilty.first().copied())) {
                    let (by, names) = (Some(namer.mote(by)), namer.names(subject));
                    self.push(at, Event::Verdict { by, names, guilty: guilty.clone() });
                    self.in_force.insert(subject);
                }
            }
            Incident::Ruling { at, by, subject, guilty, ref evidence } => {
                if self.admits(at, Allowance::Rulings(guilty)) {
                    let (by, names) = (namer.mote(by), namer.names(subject));
                    let evidence = clipped(evidence, LONGEST_EVIDENCE);
                    self.push(at, Event::Ruling { by, names, evidence });
                }
            }
            Incident::Lifted { at, subject } => {
                if self.in_force.remove(&subject) {
                    self.push(at, Event::Lifted { names: namer.names(subject) });
                }
            }
        }
    }
}

/// Finds the motes behind addresses, and adds them to the cast.
pub(crate) struct Namer<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) cast: &'a mut Cast,
}

impl Namer<'_> {
    fn mote(&mut self, mote: RadioId) -> u32 {
        self.cast.enlist(mote, self.scene.roster)
    }

    pub(crate) fn owner(&mut self, address: Address) -> Option<u32> {
        self.scene.mote_of(address).map(|mote| self.mote(mote))
    }

    fn name(&mut self, address: Address) -> Name {
        Name { address: address.to_string(), mote: self.owner(address) }
    }

    fn names(&mut self, subject: Subject) -> Vec<Name> {
        match subject {
            Subject::Address(address) => vec![self.name(address)],
            Subject::Link(a, b) => vec![self.name(a), self.name(b)],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_verdicts_on_one_attacker_leaves_room_for_the_rest() {
        let mut log = Log::new(10);
        let mut admitted =
            |allowance| (0..5000).filter(|_| log.admits(Time::ZERO, allowance)).count();
        let counts = [Some(0), Some(9), None].map(|it| admitted(Allowance::Verdicts(it)));
        assert_eq!((counts, log.full_at), ([300, 300, 1000], Some(Time::ZERO)));
    }
}
