//! The motes that a recording names. In a small field that is all of them.

use std::collections::{BTreeMap, BTreeSet};

use motewatch_base::{Point, RadioId};
use motewatch_radio::Energy;
use motewatch_record::Roster;
use serde::Serialize;

use crate::clipped;

/// A browser draws this many at a smooth rate.
const MOST_TRACKED: usize = 3_000;
/// In a larger field, the motes tracked around some attackers, and how many attackers those are.
const NEIGHBOURS: usize = 2_000;
const NEIGHBOURHOODS: usize = 8;
const MOST_SINKS: usize = 1_000;
const LONGEST_ID: usize = 60;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Mote {
    id: String,
    address: String,
    x: f32,
    y: f32,
    is_sink: bool,
    battery_j: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Neighbourhood {
    x: f64,
    y: f64,
    radius: f64,
}

#[derive(Debug)]
pub(crate) struct Cast {
    /// Those that have a track come first.
    pub(crate) motes: Vec<Mote>,
    pub(crate) tracked: Vec<RadioId>,
    /// Where those are, if they are not all.
    pub(crate) neighbourhoods: Vec<Neighbourhood>,
    /// By radio: where it is in `motes`, and where it starts on the map.
    indices: Vec<Option<u32>>,
    pub(crate) places: Vec<Point>,
}

impl Cast {
    pub(crate) fn new(roster: &Roster, places: Vec<Point>) -> Self {
        let all = (0..places.len() as u32).map(RadioId);
        let sinks = all.clone().filter(|mote| roster.motes[mote.index()].is_sink);
        let (tracked, neighbourhoods) = if places.len() <= MOST_TRACKED {
            (all.collect(), Vec::new())
        } else {
            neighbourhoods(&places, &sights(roster, sinks.clone()))
        };
        let indices = vec![None; places.len()];
        let mut cast =
            Self { motes: Vec::new(), tracked: tracked.clone(), neighbourhoods, indices, places };
        for mote in tracked.into_iter().chain(sinks.take(MOST_SINKS)) {
            cast.enlist(mote, roster);
        }
        cast
    }

    /// Gives the mote's index, and adds it, with no track, if it has none yet.
    pub(crate) fn enlist(&mut self, mote: RadioId, roster: &Roster) -> u32 {
        *self.indices[mote.index()].get_or_insert_with(|| {
            let (entry, place) = (&roster.motes[mote.index()], self.places[mote.index()]);
            self.motes.push(Mote {
                id: clipped(&entry.id, LONGEST_ID),
                address: entry.address.to_string(),
                x: place.x as f32,
                y: place.y as f32,
                is_sink: entry.is_sink,
                battery_j: capacity(entry.battery),
            });
            self.motes.len() as u32 - 1
        })
    }

    pub(crate) fn track_of(&self, mote: RadioId) -> Option<u32> {
        self.indices[mote.index()].filter(|&index| (index as usize) < self.tracked.len())
    }
}

/// In joules; none on mains power.
pub(crate) fn capacity(battery: Energy) -> Option<f64> {
    (battery < Energy::MAINS).then(|| battery.joules())
}

/// The motes most worth a close look: attackers of each kind in turn, or failing those the sinks.
fn sights(roster: &Roster, sinks: impl Iterator<Item = RadioId>) -> Vec<RadioId> {
    let mut seen = BTreeMap::<_, usize>::new();
    let mut attackers: Vec<_> = roster.attackers.iter().collect();
    attackers.sort_by_cached_key(|it| *seen.entry(&it.kind).and_modify(|n| *n += 1).or_default());
    let sites = attackers.into_iter().flat_map(|attacker| attacker.sites.iter().copied());
    sites.chain(sinks.take(usize::from(seen.is_empty()))).take(NEIGHBOURHOODS).collect()
}

fn neighbourhoods(places: &[Point], centres: &[RadioId]) -> (Vec<RadioId>, Vec<Neighbourhood>) {
    let (mut chosen, mut circles) = (BTreeSet::new(), Vec::new());
    for centre in centres.iter().map(|centre| places[centre.index()]) {
        let mut motes: Vec<_> =
            places.iter().map(|it| it.distance_squared(centre)).zip(0..).collect();
        let (nearest, edge, _) = motes
            .select_nth_unstable_by(NEIGHBOURS / centres.len(), |a, b| {
                a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
            });
        chosen.extend(nearest.iter().map(|&(_, mote)| RadioId(mote)));
        circles.push(Neighbourhood { x: centre.x, y: centre.y, radius: edge.0.sqrt() });
    }
    (chosen.into_iter().collect(), circles)
}
