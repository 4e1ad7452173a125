//! Who is whose neighbour, and how many hops each mote is from a sink.

use motewatch_base::Point;
use motewatch_radio::Space;

use crate::crowding::Crowding;
use crate::limits;

/// The depth of a mote that reaches no sink.
pub(crate) const UNREACHED: u32 = u32::MAX;

/// Symmetric links, with every mote's neighbours in one array.
pub(crate) struct Graph {
    /// Where each mote's neighbours start and end.
    spans: Vec<[u32; 2]>,
    neighbours: Vec<u32>,
}

/// A breadth-first search from the sinks.
pub(crate) struct Reach {
    /// Each mote's hops from the nearest sink.
    pub(crate) depths: Vec<u32>,
    /// The motes that reach a sink, by rising depth, from the sinks themselves.
    pub(crate) order: Vec<u32>,
}

impl Graph {
    /// `add_neighbours` appends those of one mote.
    pub(crate) fn new(
        motes: usize,
        add_neighbours: impl FnMut(u32, &mut Vec<u32>),
    ) -> Result<Self, Crowding> {
        Self::in_order(0..motes as u32, add_neighbours)
    }

    /// As [`Self::new`], but asks about the motes strip by strip, so that searches of a large field
    /// find their part of its index in the cache.
    pub(crate) fn by_place(
        positions: &[Point],
        range: f64,
        add_neighbours: impl FnMut(u32, &mut Vec<u32>),
    ) -> Result<Self, Crowding> {
        let cell = |at: &Point| [at.y, at.x].map(|metres| (metres / (8.0 * range)) as i32);
        let mut order: Vec<_> = positions.iter().map(cell).zip(0..).collect();
        order.sort_unstable();
        Self::in_order(order.into_iter().map(|(_, mote)| mote), add_neighbours)
    }

    fn in_order(
        motes: impl ExactSizeIterator<Item = u32>,
        mut add_neighbours: impl FnMut(u32, &mut Vec<u32>),
    ) -> Result<Self, Crowding> {
        let (mut spans, mut neighbours) = (vec![[0; 2]; motes.len()], Vec::new());
        for mote in motes {
            let start = neighbours.len();
            add_neighbours(mote, &mut neighbours);
            if neighbours.len() - start > limits::NEIGHBOURS {
                return Err(Crowding::Neighbours);
            }
            if neighbours.len() as u64 > 2 * limits::LINKS {
                return Err(Crowding::Links);
            }
            spans[mote as usize] = [start as u32, neighbours.len() as u32];
        }
        Ok(Self { spans, neighbours })
    }

    pub(crate) fn within_range(
        space: &Space,
        positions: &[Point],
        range: f64,
    ) -> Result<Self, Crowding> {
        Self::by_place(positions, range, |mote, neighbours| {
            let near = space.within(positions[mote as usize], range).map(|(other, _)| other);
            neighbours.extend(near.filter(|other| *other != mote));
        })
    }

    /// In no particular order.
    pub(crate) fn neighbours(&self, mote: u32) -> &[u32] {
        let [start, end] = self.spans[mote as usize];
        &self.neighbours[start as usize..end as usize]
    }

    pub(crate) fn links(&self) -> usize {
        self.neighbours.len() / 2
    }

    pub(crate) fn reach(&self, sinks: &[u32]) -> Reach {
        let mut depths = vec![UNREACHED; self.spans.len()];
        let mut order = sinks.to_vec();
        for &sink in sinks {
            depths[sink as usize] = 0;
        }
        let mut visited = 0;
        while let Some(&mote) = order.get(visited) {
            visited += 1;
            for &neighbour in self.neighbours(mote) {
                if depths[neighbour as usize] == UNREACHED {
                    depths[neighbour as usize] = depths[mote as usize] + 1;
                    order.push(neighbour);
                }
            }
        }
        Reach { depths, order }
    }

    /// The neighbours of `mote` that are one hop nearer to a sink.
    pub(crate) fn parents(&self, mote: u32, reach: &Reach) -> impl Iterator<Item = u32> {
        let depth = reach.depths[mote as usize];
        let neighbours = self.neighbours(mote).iter().copied();
        neighbours.filter(move |&other| reach.depths[other as usize] < depth)
    }
}
