//! The second half of the patrol paper's Algorithm 2: the ontology, from the map and the reports.

use std::collections::BTreeMap;

use motewatch_mote::ids::Role;
use motewatch_mote::rounds::{Concept, Slice};

use super::election::Electorate;
use super::map::{GOOD_MARGIN, Map, Place};
use crate::ontology::{self, Distances};

/// What a patrol can spare for its slice. Outsiders give way first.
const MOST_CONCEPTS: usize = 50;
const RELATED_HOPS: u32 = 3;

/// The motes of one slice on the map.
struct Patch<'a> {
    map: &'a Map,
    places: &'a [Place],
    /// From each of `places` to those nearby.
    hops: Vec<BTreeMap<Place, u32>>,
}

/// Each cluster's members, the head first, and its slice.
pub(super) fn slices(
    map: &Map,
    heads: &[Option<Place>],
    roles: &[Role],
    electorate: &Electorate,
    is_monitor: &dyn Fn(Place) -> bool,
) -> Vec<(Vec<Place>, Slice)> {
    let mut clusters = BTreeMap::new();
    for place in map.places().filter(|&it| map[it].can_serve()) {
        if let Some(head) = heads[place] {
            let members = clusters.entry(head).or_insert_with(|| vec![head]);
            members.extend((place != head).then_some(place));
        }
    }
    let depths = map.depths();
    let vitals = |place: Place| electorate.vitals(map[place].address);
    let batteries = map.places().map(|it| vitals(it).millijoules).filter(|&it| it < u32::MAX);
    let fullest = u64::from(batteries.max().unwrap_or(0).max(1));
    let concept = |&place: &Place| Concept {
        address: map[place].address,
        role: roles[place],
        energy: (100 * u64::from(vitals(place).millijoules)).div_ceil(fullest).min(100) as u8,
        hops: depths[place],
        sensing: vitals(place).sensing,
        patrol: None,
        similarity: 0,
    };
    let with_slice = |members: Vec<Place>| {
        let mut places = members.clone();
        for &monitor in members.iter().filter(|&&it| is_monitor(it)) {
            for outsider in map.neighbours(monitor, GOOD_MARGIN) {
                if places.len() < MOST_CONCEPTS && !places.contains(&outsider) {
                    places.push(outsider);
                }
            }
        }
        let concepts = places.iter().map(concept).collect();
        let mut slice = Slice { concepts, members: members.len(), ..Slice::default() };
        let nearby = |&it: &Place| map.around(it, RELATED_HOPS).collect();
        let hops = places.iter().map(nearby).collect();
        ontology::relate(&mut slice, &Patch { map, places: &places, hops });
        (members, slice)
    };
    clusters.into_values().map(with_slice).collect()
}

impl Distances for Patch<'_> {
    fn hops(&self, one: usize, other: usize) -> Option<u32> {
        self.hops[one].get(&self.places[other]).copied()
    }

    fn is_good_link(&self, one: usize, other: usize) -> bool {
        self.map.neighbours(self.places[one], GOOD_MARGIN).any(|it| it == self.places[other])
    }
}
