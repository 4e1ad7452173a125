//! What one region has seen since the last checkpoint.

use motewatch_base::{Act, Address, RadioId, Tag, Time};
use motewatch_mote::{IdsEvent, Note};
use motewatch_radio::{Decoded, Gauge, Payload, Relation, Transmission};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::readings::{ReadingId, Trail};

#[derive(Debug)]
pub struct Journal {
    attackers: FxHashSet<RadioId>,
    capturing: bool,
    /// By [`RadioId`], up to the last that has handed a reading on.
    relaying: Vec<Relaying>,
    batch: Batch,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Batch {
    pub(crate) trails: FxHashMap<ReadingId, Trail>,
    /// Each aggregate, with a copy that went into it.
    pub(crate) merges: Vec<(Tag, Tag)>,
    pub(crate) duplicates: u64,
    pub(crate) facts: Vec<Fact>,
    /// Empty unless the shutter was open.
    pub(crate) gauges: Vec<(RadioId, Gauged)>,
    /// Empty unless the run is captured.
    pub transmissions: Vec<Transmission>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Gauged {
    pub(crate) battery: Gauge,
    pub(crate) relaying: Relaying,
}

/// How many readings a radio has handed on, and to whom the last.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Relaying {
    pub(crate) count: u64,
    pub(crate) next_hop: Option<Address>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Fact {
    pub(crate) at: Time,
    pub(crate) radio: RadioId,
    pub(crate) what: What,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum What {
    /// A repeat is a further frame on the air, but no further act.
    SentHostile {
        act: Act,
        source: Address,
        is_repeat: bool,
    },
    /// With no frame on the air.
    Acted,
    HeardHostile {
        act: Act,
        source: Address,
        sender: RadioId,
        monitoring: bool,
    },
    Dropped {
        is_reading: bool,
    },
    /// An honest mote handed this attacker a reading.
    Entrusted,
    Ids(IdsEvent),
}

impl Journal {
    /// `attackers` are the radios that attackers control. If `capturing`, it keeps every transmission.
    pub fn new(attackers: impl IntoIterator<Item = RadioId>, capturing: bool) -> Self {
        Self {
            attackers: attackers.into_iter().collect(),
            capturing,
            relaying: Vec::new(),
            batch: Batch::default(),
        }
    }

    #[inline]
    pub fn is_attacker(&self, radio: RadioId) -> bool {
        self.attackers.contains(&radio)
    }

    #[inline]
    pub fn note(&mut self, now: Time, radio: RadioId, note: Note) {
        match note {
            Note::Generated(tag) => self.trail(tag).generate(),
            Note::Delivered(tag, at) => self.trail(tag).deliver(at - tag.born, tag.hops),
            Note::Lost(tag, cause) => self.trail(tag).lose(now, cause, radio),
            Note::Merged { part, whole } => self.batch.merges.push((whole, part)),
            Note::Duplicate(tag) => {
                self.batch.duplicates += 1;
                self.trail(tag).copies -= 1;
            }
            Note::Dropped { is_reading } => self.state(now, radio, What::Dropped { is_reading }),
            Note::Acted => self.state(now, radio, What::Acted),
            Note::Ids(event) => self.state(now, radio, What::Ids(event)),
        }
    }

    #[inline]
    pub fn committed(&mut self, now: Time, transmission: &Transmission) {
        if self.capturing {
            self.batch.transmissions.push(transmission.clone());
        }
        if let Payload::Data(outgoing) = &transmission.payload
            && let Some(act) = outgoing.act
        {
            let source = outgoing.frame.source;
            self.state(
                now,
                transmission.sender,
                What::SentHostile { act, source, is_repeat: transmission.is_repeat },
            );
        }
    }

    /// Returns the tag of the new copy, if the radio has taken a reading into its care.
    #[inline]
    pub fn decoded(
        &mut self,
        now: Time,
        radio: RadioId,
        transmission: &Transmission,
        how: Decoded,
    ) -> Option<Tag> {
        let Payload::Data(outgoing) = &transmission.payload else { return None };
        let (sender, monitoring) = (transmission.sender, how.monitoring);
        if let Some(act) = outgoing.act.filter(|act| monitoring || *act == Act::Tunnelled) {
            let source = outgoing.frame.source;
            self.state(now, radio, What::HeardHostile { act, source, sender, monitoring });
        }
        let tag = outgoing.tag?;
        match how.relation {
            Relation::Overheard => None,
            Relation::Duplicate => {
                self.batch.duplicates += 1;
                None
            }
            Relation::Addressed => {
                if self.is_attacker(radio) && !self.is_attacker(sender) {
                    self.state(now, radio, What::Entrusted);
                }
                self.trail(tag).copies += 1;
                // A tunnel passes for one hop, though a radio takes the frame in at either end.
                Some(Tag {
                    hops: tag.hops.saturating_add((outgoing.act != Some(Act::Tunnelled)).into()),
                    ..tag
                })
            }
        }
    }

    /// A sender has had its ACK, and let go of its copy.
    #[inline]
    pub fn handed_over(&mut self, sender: RadioId, next_hop: Address, tag: Tag) {
        self.trail(tag).copies -= 1;
        if self.relaying.len() <= sender.index() {
            self.relaying.resize(sender.index() + 1, Relaying::default());
        }
        let relaying = &mut self.relaying[sender.index()];
        *relaying = Relaying { count: relaying.count + 1, next_hop: Some(next_hop) };
    }

    pub fn read_gauges(&mut self, batteries: impl Iterator<Item = (RadioId, Gauge)>) {
        let relaying = |id: RadioId| self.relaying.get(id.index()).copied().unwrap_or_default();
        let gauged =
            batteries.map(|(id, battery)| (id, Gauged { battery, relaying: relaying(id) }));
        self.batch.gauges = gauged.collect();
    }

    pub fn take_batch(&mut self) -> Batch {
        let trails =
            FxHashMap::with_capacity_and_hasher(self.batch.trails.len(), Default::default());
        std::mem::replace(&mut self.batch, Batch { trails, ..Batch::default() })
    }

    #[inline]
    fn trail(&mut self, tag: Tag) -> &mut Trail {
        self.batch.trails.entry((tag.origin, tag.number, tag.born)).or_default()
    }

    fn state(&mut self, at: Time, radio: RadioId, what: What) {
        self.batch.facts.push(Fact { at, radio, what });
    }
}
