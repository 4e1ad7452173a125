//! The base station's map: the registered motes, and the links that they have reported.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::{Index, IndexMut};

use motewatch_base::Address;
use motewatch_mote::ids::Neighbour;
use rustc_hash::FxHashMap;

/// A mote's place in the map.
pub(super) type Place = usize;

/// The margin from which a link loses next to nothing.
pub(super) const GOOD_MARGIN: i8 = 2;
/// What a hop adds to a route's cost: over a good link, a fair one, and one below the sensitivity.
pub(super) const GOOD_HOP: u32 = 2;
const FAIR_HOP: u32 = 3;
const FAINT_HOP: u32 = 8;

#[derive(Debug, Default)]
pub(super) struct Map {
    sites: Vec<Site>,
    places: FxHashMap<Address, Place>,
    pub(super) registered: usize,
}

#[derive(Debug)]
pub(super) struct Site {
    pub(super) address: Address,
    /// Until it registers, it is only another mote's parent.
    pub(super) is_registered: bool,
    pub(super) is_sink: bool,
    pub(super) is_isolated: bool,
    /// It has not answered the base, which takes it for dead until it is heard from.
    pub(super) is_silent: bool,
    pub(super) parent: Option<Place>,
    /// The links that both ends have reported, or that carried a registration, with their margins.
    pub(super) links: Vec<(Place, i8)>,
    reported: Vec<Neighbour>,
    pub(super) letters_sent: u32,
}

impl Site {
    pub(super) const fn is_usable(&self) -> bool {
        self.is_registered && !self.is_isolated && !self.is_silent
    }

    /// Whether it may be in a cluster, and hold an office there.
    pub(super) const fn can_serve(&self) -> bool {
        self.is_usable() && !self.is_sink
    }
}

impl Map {
    /// Returns whether the mote is new. One that `is_late` was not there when its neighbours made their
    /// lists, so its own word has to do.
    pub(super) fn register(
        &mut self,
        address: Address,
        is_sink: bool,
        parent: Option<Address>,
        reported: Vec<Neighbour>,
        is_late: bool,
    ) -> bool {
        let place = self.intern(address);
        if self[place].is_registered {
            return false;
        }
        self.registered += 1;
        for neighbour in &reported {
            let Some(other) = self.place_of(neighbour.address) else { continue };
            let back = self[other].reported.iter().find(|it| it.address == address);
            if let Some(back) = back.or(is_late.then_some(neighbour)) {
                self.link(place, other, back.margin.min(neighbour.margin));
            }
        }
        let parent = parent.map(|parent| {
            let margin = reported.iter().find(|it| it.address == parent).map_or(0, |it| it.margin);
            let parent = self.intern(parent);
            self.link(place, parent, margin);
            parent
        });
        let site = &mut self[place];
        (site.is_registered, site.is_sink, site.parent, site.reported) =
            (true, is_sink, parent, reported);
        true
    }

    pub(super) fn place_of(&self, address: Address) -> Option<Place> {
        self.places.get(&address).copied().filter(|&place| self[place].is_registered)
    }

    pub(super) fn places(&self) -> std::ops::Range<Place> {
        0..self.sites.len()
    }

    /// The usable motes that `place` has a link of at least `margin` to.
    pub(super) fn neighbours(&self, place: Place, margin: i8) -> impl Iterator<Item = Place> {
        let links = self[place].links.iter();
        links.filter(move |link| link.1 >= margin && self[link.0].is_usable()).map(|link| link.0)
    }

    /// The motes in order of how easy they are to reach from `start`, by way of none that is isolated.
    pub(super) fn routes_from(&self, start: Place) -> Search<'_> {
        self.search(start, |site, margin| match margin {
            _ if !site.is_usable() => None,
            GOOD_MARGIN.. => Some(GOOD_HOP),
            0.. => Some(FAIR_HOP),
            _ => Some(FAINT_HOP),
        })
    }

    /// The motes in order of their hops from `start`.
    pub(super) fn hops_from(&self, start: Place) -> Search<'_> {
        self.search(start, |_, _| Some(1))
    }

    /// The motes within `hops` of `start`, the nearest first, with their hops from it.
    pub(super) fn around(&self, start: Place, hops: u32) -> impl Iterator<Item = (Place, u32)> {
        self.hops_from(start).take_while(move |&(_, distance)| distance <= hops)
    }

    /// Each place's hops to the nearest sink: the table of the patrol paper's Algorithm 1.
    pub(super) fn depths(&self) -> Vec<u8> {
        let mut depths = vec![u8::MAX; self.sites.len()];
        let sinks = self.places().filter(|&it| self[it].is_sink);
        let mut frontier: VecDeque<_> = sinks.map(|sink| (sink, 0)).collect();
        while let Some((place, depth)) = frontier.pop_front() {
            if depth < depths[place] {
                depths[place] = depth;
                frontier.extend(self[place].links.iter().map(|link| (link.0, depth + 1)));
            }
        }
        depths
    }

    fn search(&self, start: Place, cost: fn(&Site, i8) -> Option<u32>) -> Search<'_> {
        Search {
            map: self,
            cost,
            frontier: [Reverse((0, start))].into(),
            best: [(start, (0, start))].into_iter().collect(),
        }
    }

    fn link(&mut self, a: Place, b: Place, margin: i8) {
        if a != b && self[a].links.iter().all(|link| link.0 != b) {
            self[a].links.push((b, margin));
            self[b].links.push((a, margin));
        }
    }

    fn intern(&mut self, address: Address) -> Place {
        *self.places.entry(address).or_insert_with(|| {
            self.sites.push(Site {
                address,
                is_registered: false,
                is_sink: false,
                is_isolated: false,
                is_silent: false,
                parent: None,
                links: Vec::new(),
                reported: Vec::new(),
                letters_sent: 0,
            });
            self.sites.len() - 1
        })
    }
}

impl Index<Place> for Map {
    type Output = Site;

    fn index(&self, place: Place) -> &Site {
        &self.sites[place]
    }
}

impl IndexMut<Place> for Map {
    fn index_mut(&mut self, place: Place) -> &mut Site {
        &mut self.sites[place]
    }
}

/// Dijkstra's search, one mote and its cost at a time, so that it goes no farther than it is needed.
pub(super) struct Search<'a> {
    map: &'a Map,
    cost: fn(&Site, i8) -> Option<u32>,
    frontier: BinaryHeap<Reverse<(u32, Place)>>,
    /// The least cost so far, and the hop before.
    best: FxHashMap<Place, (u32, Place)>,
}

impl Search<'_> {
    /// The addresses from `place`, which the search has reached, back to its start.
    pub(super) fn way_back(&self, place: Place) -> Vec<Address> {
        let before = |&hop: &Place| Some(self.best[&hop].1).filter(|&before| before != hop);
        std::iter::successors(Some(place), before).map(|hop| self.map[hop].address).collect()
    }
}

impl Iterator for Search<'_> {
    type Item = (Place, u32);

    fn next(&mut self) -> Option<(Place, u32)> {
        let (cost, place) = std::iter::from_fn(|| self.frontier.pop())
            .map(|Reverse(entry)| entry)
            .find(|(cost, place)| self.best[place].0 == *cost)?;
        for &(next, margin) in &self.map[place].links {
            let Some(step) = (self.cost)(&self.map[next], margin) else { continue };
            let best = self.best.entry(next).or_insert((u32::MAX, place));
            if cost + step < best.0 {
                *best = (cost + step, place);
                self.frontier.push(Reverse((cost + step, next)));
            }
        }
        Some((place, cost))
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// A square of motes, each of which hears the eight around it. Mote 0 is the sink.
    pub(in crate::base) fn grid(side: i32) -> Map {
        let mut map = Map::default();
        let address = |(x, y): (i32, i32)| Address((y * side + x) as u32);
        for here in (0..side * side).map(|index| (index % side, index / side)) {
            let around = (0..9).map(|index| (here.0 + index % 3 - 1, here.1 + index / 3 - 1));
            let around =
                around.filter(|&(x, y)| (x, y) != here && x.min(y) >= 0 && x.max(y) < side);
            let neighbours =
                around.map(|it| Neighbour { address: address(it), margin: 9 }).collect();
            map.register(address(here), here == (0, 0), None, neighbours, false);
        }
        map
    }

    #[test]
    fn a_link_that_only_one_end_reports_is_not_on_the_map() {
        let mut map = grid(2);
        map.register(
            Address(9),
            false,
            None,
            vec![Neighbour { address: Address(0), margin: 20 }],
            false,
        );
        assert_eq!(map.hops_from(0).count(), 4);
    }

    #[test]
    fn routes_go_round_isolated_motes() {
        let mut map = grid(3);
        map[4].is_isolated = true;
        let mut search = map.routes_from(0);
        assert_eq!(search.find(|&(place, _)| place == 8), Some((8, 6)));
        assert!(!search.way_back(8).contains(&Address(4)));
        assert_eq!(map.hops_from(0).last(), Some((8, 2)));
    }
}
