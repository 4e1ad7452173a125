//! What happened between the stills, up to an allowance for each kind of event.

use std::collections::BTreeSet;

use motewatch_base::{Address, Time};
use motewatch_mote::ids::Subject;
use motewatch_record::{Incident, Scene};
use serde::Serialize;

use crate::cast::Cast;
use crate::clipped;
use crate::stage::MOST_ATTACKERS;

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
    at_s: f64,
    #[serde(flatten)]
    event: Event,
}

/// Each has its own allowance, so that a flood of one kind cannot hide the others.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Allowance {
    Forgeries,
    /// The first true verdict on an attacker.
    Detections,
    TrueVerdicts,
    FalseVerdicts,
    Rulings,
    Liftings,
    Watches,
}

const ALLOWANCES: [usize; 7] = [1_500, MOST_ATTACKERS, 1_500, 1_000, 2_000, 2_500, 4_000];
const LONGEST_EVIDENCE: usize = 400;

#[derive(Debug)]
pub(crate) struct Log {
    pub(crate) events: Vec<Dated>,
    /// When an allowance first ran out.
    pub(crate) full_at: Option<Time>,
    left: [usize; ALLOWANCES.len()],
    detected: BTreeSet<usize>,
}

impl Log {
    pub(crate) const fn new() -> Self {
        Self { events: Vec::new(), full_at: None, left: ALLOWANCES, detected: BTreeSet::new() }
    }

    /// `event` is not called unless there is room, as it may add to the cast.
    pub(crate) fn add(&mut self, at: Time, allowance: Allowance, event: impl FnOnce() -> Event) {
        match self.left[allowance as usize].checked_sub(1) {
            Some(left) => {
                self.left[allowance as usize] = left;
                self.events.push(Dated { at_s: at.as_secs(), event: event() });
            }
            None => drop(self.full_at.get_or_insert(at)),
        }
    }

    pub(crate) fn add_incident(&mut self, incident: &Incident, mut namer: Namer) {
        match *incident {
            Incident::Forgery { at, attacker, address } => {
                self.add(at, Allowance::Forgeries, || Event::Forgery {
                    attacker,
                    name: namer.name(address),
                });
            }
            Incident::Verdict { at, by, subject, ref guilty } => {
                let known = self.detected.len();
                self.detected.extend(guilty);
                let allowance = match guilty[..] {
                    [] => Allowance::FalseVerdicts,
                    _ if self.detected.len() > known => Allowance::Detections,
                    _ => Allowance::TrueVerdicts,
                };
                self.add(at, allowance, || Event::Verdict {
                    by: Some(namer.cast.enlist(by, namer.scene.roster)),
                    names: namer.names(subject),
                    guilty: guilty.clone(),
                });
            }
            Incident::Ruling { at, by, subject, ref evidence } => {
                self.add(at, Allowance::Rulings, || Event::Ruling {
                    by: namer.cast.enlist(by, namer.scene.roster),
                    names: namer.names(subject),
                    evidence: clipped(evidence, LONGEST_EVIDENCE),
                });
            }
            Incident::Lifted { at, subject } => {
                self.add(at, Allowance::Liftings, || Event::Lifted { names: namer.names(subject) });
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
    fn name(&mut self, address: Address) -> Name {
        let mote =
            self.scene.mote_of(address).map(|mote| self.cast.enlist(mote, self.scene.roster));
        Name { address: address.to_string(), mote }
    }

    fn names(&mut self, subject: Subject) -> Vec<Name> {
        match subject {
            Subject::Address(address) => vec![self.name(address)],
            Subject::Link(a, b) => vec![self.name(a), self.name(b)],
        }
    }
}
