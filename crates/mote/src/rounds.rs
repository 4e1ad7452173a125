//! What the patrol paper's systems say to one another from round to round.

use motewatch_base::{Address, Span};
use serde::{Deserialize, Serialize};

use crate::ids::Role;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Dispatch {
    /// To the base, before each round.
    Status(Vitals),
    /// A piece of a cluster's briefing: from the base to its head, and from there to its patrols.
    Briefing { edition: u32, index: u8, count: u8, bytes: Vec<u8> },
    /// Entries of an isolation table: from a patrol to its head, and from there to the base.
    Table(Vec<Address>),
    /// To the base: the logarithms of the features that the knowledge reads, in one row.
    Sample(Vec<i8>),
    /// From a patrol: these neighbours are to hand it their readings.
    Gather(Vec<Address>),
}

/// What a mote knows of its own resources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vitals {
    /// Left in its battery; the greatest number on mains power.
    pub millijoules: u32,
    /// The size of its readings, which stands for what it senses; 0 if it takes none.
    pub sensing: u8,
}

/// One cluster's part of the ontology.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slice {
    /// The head, the rest of the cluster, and then the outsiders that its patrols have links to.
    pub concepts: Vec<Concept>,
    /// How many of `concepts` are in the cluster.
    pub members: usize,
    /// Pairs of places in `concepts`.
    pub equals: Vec<(u16, u16)>,
    pub siblings: Vec<(u16, u16)>,
}

impl Slice {
    /// Whether every place that it names is one of its own.
    pub fn is_sound(&self) -> bool {
        let pairs = self.equals.iter().chain(&self.siblings).flat_map(|&(one, other)| [one, other]);
        let patrols = self.concepts.iter().filter_map(|concept| Some(concept.patrol?.0));
        self.members <= self.concepts.len()
            && pairs.chain(patrols).all(|place| usize::from(place) < self.concepts.len())
    }
}

/// A mote, as the ontology has it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concept {
    pub address: Address,
    pub role: Role,
    /// As a percentage of the fullest battery.
    pub energy: u8,
    /// To the nearest sink, on the base's map.
    pub hops: u8,
    pub sensing: u8,
    /// A sensor's patrol, by its place in the slice, and its membership value there, in percent.
    pub patrol: Option<(u16, u8)>,
    /// In percent: a sensor's to its patrol's group, or a patrol's to its cluster's patrols.
    pub similarity: u8,
}

/// Where a mote sends readings on the paper's data path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Funnel {
    /// With none, by the routing protocol.
    pub next: Option<Address>,
    /// It holds readings for this long, and sends one in place of them all.
    pub merges_over: Option<Span>,
}
