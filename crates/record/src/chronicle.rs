//! What the IDS and the attackers have been doing, kept for those who want to watch a run.

use motewatch_base::{Act, Address, RadioId, Time};
use motewatch_mote::ids::Subject;
use motewatch_mote::{IdsEvent, ScoredRow};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::detection::Court;
use crate::journal::{Fact, Gauged, What};

#[derive(Clone, Debug, PartialEq)]
pub enum Incident {
    /// An attacker, by its place in the roster, has used this address for the first time.
    Forgery { at: Time, attacker: usize, address: Address },
    /// `subject` has entered a first isolation table, or a verdict on it has come to be true.
    Verdict { at: Time, by: RadioId, subject: Subject, guilty: Vec<usize> },
    /// Why `by` has made its verdict.
    Ruling { at: Time, by: RadioId, subject: Subject, guilty: Option<usize>, evidence: String },
    /// `subject` has left the last table that it was in.
    Lifted { at: Time, subject: Subject },
}

/// Where the agent that a mote hosts has come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    Base,
    Patrol(RadioId),
}

#[derive(Debug)]
pub(crate) struct Chronicle {
    /// When the gauges were read, and whether that is news.
    pub(crate) gauged_at: Time,
    pub(crate) is_fresh: bool,
    /// By mote.
    pub(crate) entries: Vec<Entry>,
    /// Each monitor's subjects in its latest window, with the frames that it heard from them.
    pub(crate) watching: FxHashMap<RadioId, Vec<(u32, Address)>>,
    pub(crate) ontology_built_at: Time,
    pub(crate) incidents: Vec<Incident>,
    forgeries: FxHashSet<(RadioId, Address)>,
    verdicts: FxHashMap<Subject, InForce>,
}

#[derive(Debug, Default)]
struct InForce {
    is_true: Option<bool>,
    /// The motes that have it in their tables. One that is found dead no longer counts.
    holders: Vec<RadioId>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub(crate) gauged: Gauged,
    pub(crate) region: u8,
    pub(crate) head: Option<RadioId>,
    pub(crate) agent: Option<Provenance>,
    /// The highest score that it was given after this reading of the gauges.
    pub(crate) suspicion: (Time, f32),
}

impl Chronicle {
    pub(crate) fn new(motes: usize) -> Self {
        Self {
            gauged_at: Time::ZERO,
            is_fresh: false,
            entries: vec![Entry::default(); motes],
            watching: FxHashMap::default(),
            ontology_built_at: Time::ZERO,
            incidents: Vec::new(),
            forgeries: FxHashSet::default(),
            verdicts: FxHashMap::default(),
        }
    }

    pub(crate) fn read_gauges(&mut self, now: Time, region: u8, gauges: Vec<(RadioId, Gauged)>) {
        for (radio, gauged) in gauges {
            (self.gauged_at, self.is_fresh) = (now, true);
            if let Some(entry) = self.entries.get_mut(radio.index()) {
                (entry.gauged, entry.region) = (gauged, region);
            }
        }
    }

    pub(crate) fn witness(&mut self, &Fact { at, radio, ref what }: &Fact, court: &Court) {
        match *what {
            What::SentHostile { act: Act::FalseAddress, source, .. } => {
                let attacker = court.attacker_of(radio);
                if let Some(attacker) = attacker.filter(|_| self.forgeries.insert((radio, source)))
                {
                    self.incidents.push(Incident::Forgery { at, attacker, address: source });
                }
            }
            What::Ids(IdsEvent::Verdict(subject)) => {
                self.verdict(at, radio, undirected(subject), court);
            }
            What::Ids(IdsEvent::Ruling { subject, ref evidence }) => {
                let guilty = court.guilty(subject).first().copied();
                let (subject, evidence) = (undirected(subject), evidence.clone());
                self.incidents.push(Incident::Ruling { at, by: radio, subject, guilty, evidence });
            }
            What::Ids(IdsEvent::Lifted(subject)) => self.lift(at, radio, undirected(subject)),
            What::Ids(IdsEvent::AgentLanded { from, .. }) => {
                let from = from.and_then(|address| court.mote_of(address));
                if let Some(from) = from {
                    self.entries[from.index()].agent = None;
                }
                self.entries[radio.index()].agent =
                    Some(from.map_or(Provenance::Base, Provenance::Patrol));
            }
            What::Ids(IdsEvent::Clustered(ref memberships)) => {
                self.entries.iter_mut().for_each(|entry| entry.head = None);
                for &(member, head) in memberships {
                    if let Some(member) = court.mote_of(member) {
                        self.entries[member.index()].head = court.mote_of(head);
                    }
                }
            }
            What::Ids(IdsEvent::Ontology(_)) => self.ontology_built_at = at,
            What::Ids(IdsEvent::Scored { ref rows, .. }) => self.scored(radio, rows, court),
            _ => {}
        }
    }

    fn verdict(&mut self, at: Time, by: RadioId, subject: Subject, court: &Court) {
        let (guilty, verdict) = (court.guilty(subject), self.verdicts.entry(subject).or_default());
        if !verdict.holders.contains(&by) {
            verdict.holders.push(by);
        }
        let is_true = !guilty.is_empty();
        if verdict.is_true.replace(is_true) != Some(is_true) {
            self.incidents.push(Incident::Verdict { at, by, subject, guilty });
        }
    }

    fn lift(&mut self, at: Time, by: RadioId, subject: Subject) {
        let Some(InForce { holders, .. }) = self.verdicts.get_mut(&subject) else { return };
        let is_running = |mote: RadioId| self.entries[mote.index()].gauged.battery.is_running;
        holders.retain(|&holder| holder != by && is_running(holder));
        if holders.is_empty() {
            self.verdicts.remove(&subject);
            self.incidents.push(Incident::Lifted { at, subject });
        }
    }

    fn scored(&mut self, monitor: RadioId, rows: &[ScoredRow], court: &Court) {
        let watching = self.watching.entry(monitor).or_default();
        watching.clear();
        watching.extend(rows.iter().map(|row| (row.frames, row.subject)));
        for (score, mote) in rows.iter().filter_map(|it| it.score.zip(court.mote_of(it.subject))) {
            let suspicion = &mut self.entries[mote.index()].suspicion;
            if (self.gauged_at, score) > *suspicion {
                *suspicion = (self.gauged_at, score);
            }
        }
    }
}

/// A link is the same from either end.
fn undirected(subject: Subject) -> Subject {
    match subject {
        Subject::Link(a, b) => Subject::Link(a.min(b), a.max(b)),
        Subject::Address(_) => subject,
    }
}
