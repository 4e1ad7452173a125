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
    pub(crate) incidents: Vec<Incident>,
    forgeries: FxHashSet<(RadioId, Address)>,
    /// Whether the verdict on each subject is true.
    verdicts: FxHashMap<Subject, bool>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub(crate) gauged: Gauged,
    pub(crate) region: u8,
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
            What::Ids(IdsEvent::Verdict(subject)) => self.verdict(at, radio, subject, court),
            What::Ids(IdsEvent::AgentLanded { from, .. }) => {
                let from = from.and_then(|address| court.mote_of(address));
                if let Some(from) = from {
                    self.entries[from.index()].agent = None;
                }
                self.entries[radio.index()].agent =
                    Some(from.map_or(Provenance::Base, Provenance::Patrol));
            }
            What::Ids(IdsEvent::Scored { ref rows, .. }) => self.scored(radio, rows, court),
            _ => {}
        }
    }

    fn verdict(&mut self, at: Time, by: RadioId, subject: Subject, court: &Court) {
        let subject = match subject {
            Subject::Link(a, b) => Subject::Link(a.min(b), a.max(b)),
            address @ Subject::Address(_) => address,
        };
        let guilty = court.guilty(subject);
        if self.verdicts.insert(subject, !guilty.is_empty()) != Some(!guilty.is_empty()) {
            self.incidents.push(Incident::Verdict { at, by, subject, guilty });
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
