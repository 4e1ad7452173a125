//! The whole field at one moment, as it really was.

use std::cmp::Reverse;

use motewatch_base::{Address, RadioId, Time};
use motewatch_mote::ids::Role;
use motewatch_mote::rounds::Slice;

use crate::chronicle::{Chronicle, Incident, Provenance};
use crate::detection::Court;
use crate::readings::Ledger;
use crate::roster::Roster;
use crate::summary::Traffic;

#[derive(Debug)]
pub struct Scene<'a> {
    /// Those since the last scene, in order.
    pub incidents: Vec<Incident>,
    pub roster: &'a Roster,
    /// The latest that the base has built.
    pub ontology: &'a [Slice],
    pub(crate) chronicle: &'a Chronicle,
    pub(crate) ledger: &'a Ledger,
    pub(crate) court: &'a Court,
    pub(crate) roles: &'a [Role],
}

/// What a mote has done so far. These add up over motes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Accounts {
    /// Its own readings that have met their fate, and those of them that arrived.
    pub generated: u64,
    pub delivered: u64,
    /// Anyone's readings that it has handed to a next hop.
    pub handed_on: u64,
    pub spent_j: f64,
    pub ids_j: f64,
    pub is_running: bool,
}

/// A mote's place in the network.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Situation {
    pub role: Role,
    /// The head of its cluster.
    pub head: Option<RadioId>,
    /// The mote behind the address that last took a reading from it.
    pub next_hop: Option<RadioId>,
    /// The attacker whose tunnel has carried the link to that address.
    pub tunnel: Option<usize>,
    pub agent: Option<Provenance>,
    /// The highest of the scores that it was last given.
    pub suspicion: f32,
    pub region: u8,
}

impl Scene<'_> {
    pub const fn at(&self) -> Time {
        self.chronicle.gauged_at
    }

    pub const fn ontology_built_at(&self) -> Time {
        self.chronicle.ontology_built_at
    }

    pub fn traffic(&self) -> Traffic {
        self.ledger.traffic()
    }

    pub fn mote_of(&self, address: Address) -> Option<RadioId> {
        self.court.mote_of(address)
    }

    pub fn role(&self, mote: RadioId) -> Role {
        self.roles[mote.index()]
    }

    #[inline]
    pub fn accounts(&self, mote: RadioId) -> Accounts {
        let (entry, gauged) =
            (&self.roster.motes[mote.index()], &self.chronicle.entries[mote.index()].gauged);
        let tally = self.ledger.by_origin.get(&entry.address).copied().unwrap_or_default();
        Accounts {
            generated: tally.generated,
            delivered: tally.delivered,
            handed_on: gauged.relaying.count,
            spent_j: (entry.battery - gauged.battery.left).joules(),
            ids_j: gauged.battery.ids.joules(),
            is_running: gauged.battery.is_running,
        }
    }

    #[inline]
    pub fn situation(&self, mote: RadioId) -> Situation {
        let entry = &self.chronicle.entries[mote.index()];
        let forger = |address| {
            let attacker = &self.roster.attackers[self.court.forger_of(address)?];
            attacker.sites.first().copied()
        };
        let next_hop = entry.gauged.relaying.next_hop;
        let own = self.roster.motes[mote.index()].address;
        Situation {
            tunnel: next_hop.and_then(|it| self.court.tunnels_of(own, it)?.first().copied()),
            role: self.role(mote),
            head: entry.head,
            next_hop: next_hop
                .and_then(|address| self.mote_of(address).or_else(|| forger(address))),
            agent: entry.agent,
            suspicion: entry.suspicion.1,
            region: entry.region,
        }
    }

    /// The motes that `monitor` heard in its latest window, the most heard first.
    pub fn watched_by(&self, monitor: RadioId) -> impl Iterator<Item = RadioId> {
        let mut subjects = self.chronicle.watching.get(&monitor).cloned().unwrap_or_default();
        subjects.sort_unstable_by_key(|&subject| Reverse(subject));
        subjects.into_iter().filter_map(|(_, address)| self.mote_of(address))
    }
}
