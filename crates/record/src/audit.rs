//! The checks on what regions report. It may have come from another host, and is trusted with no
//! index, time or sum until it has passed.

use motewatch_base::{Act, LOOKAHEAD, Time};
use motewatch_mote::IdsEvent;
use motewatch_mote::rounds::Slice;
use motewatch_radio::RadioTotals;

use crate::detection::Court;
use crate::journal::{Batch, Fact, What};
use crate::lifetime::Baseline;
use crate::roster::Roster;

/// Beyond any run, and far from what 128 bits of attojoules hold.
const MOST_JOULES: f64 = 1e19;
/// Of one radio's frames, or one batch's duplicates. The sum over a field fits 64 bits.
const MOST_COUNTED: u64 = 1 << 40;

/// What is wrong with a region's records.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a region has reported {0}")]
pub struct Unsound(pub &'static str);

pub(crate) struct Audit<'a> {
    pub(crate) roster: &'a Roster,
    pub(crate) court: &'a Court,
    pub(crate) now: Time,
}

impl Audit<'_> {
    pub(crate) fn batch(&self, batch: &Batch) -> Result<(), Unsound> {
        let Batch { duplicates, facts, gauges, transmissions, .. } = batch;
        require(*duplicates <= MOST_COUNTED, "an impossible count")?;
        facts.iter().try_for_each(|fact| self.fact(fact))?;
        let mut left = gauges.iter().map(|(_, gauged)| gauged.battery.left);
        require(left.all(|energy| energy.joules() >= -MOST_JOULES), "an impossible energy")?;
        let last_start = self.now + LOOKAHEAD;
        let are_sound = transmissions.iter().all(|it| it.is_sound() && it.start <= last_start);
        require(are_sound, "a frame that no radio could have sent")
    }

    /// `radios` is sorted.
    pub(crate) fn totals(&self, radios: &[&(RadioTotals, Baseline)]) -> Result<(), Unsound> {
        let controlled = self.roster.attackers.iter().flat_map(|attacker| &attacker.radios);
        let count =
            controlled.map(|radio| radio.index() + 1).fold(self.roster.motes.len(), usize::max);
        let ids = radios.iter().map(|(radio, _)| radio.id.index());
        require(ids.eq(0..count), "totals that do not name each radio once")?;
        let counts = radios.iter().map(|(radio, _)| radio.data_frames.max(radio.acks));
        require(counts.max() <= Some(MOST_COUNTED), "an impossible count")?;
        let energies = radios.iter().flat_map(|(RadioTotals { consumption, .. }, settled)| {
            consumption.by_state.into_iter().chain([consumption.ids, settled.spent])
        });
        let joules: f64 = energies.map(|energy| energy.joules().abs()).sum();
        require(joules <= MOST_JOULES, "an impossible energy")
    }

    fn fact(&self, Fact { at, radio, what }: &Fact) -> Result<(), Unsound> {
        require(*at <= self.now, "an event that is still to come")?;
        let attacks = |radio| {
            require(self.court.attacker_of(radio).is_some(), "a hostile act of an honest radio")
        };
        match what {
            What::SentHostile { .. } | What::Acted | What::Dropped { .. } | What::Entrusted => {
                attacks(*radio)
            }
            What::HeardHostile { act: Act::Tunnelled, sender, .. } => attacks(*sender),
            What::HeardHostile { .. } => Ok(()),
            What::Ids(event) => {
                require(
                    radio.index() < self.roster.motes.len(),
                    "a mote that the run does not have",
                )?;
                match event {
                    IdsEvent::Ontology(slices) => {
                        require(slices.iter().all(Slice::is_sound), "a broken ontology")
                    }
                    IdsEvent::Scored { window, .. } => require(
                        *window <= self.now.periods(self.roster.window),
                        "an event that is still to come",
                    ),
                    _ => Ok(()),
                }
            }
        }
    }
}

pub(crate) const fn require(holds: bool, fault: &'static str) -> Result<(), Unsound> {
    if holds { Ok(()) } else { Err(Unsound(fault)) }
}
