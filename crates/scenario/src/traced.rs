//! Who is whose neighbour at the start of a link trace.

use std::collections::BTreeMap;

use motewatch_radio::LinkTrace;

use crate::crowding::Crowding;
use crate::graph::Graph;

/// The share of frames that must arrive, each way, for routes to use a link freely.
const GOOD: f32 = 0.5;

/// How many unordered pairs have a link in either direction.
pub(crate) fn linked_pairs(trace: &LinkTrace) -> usize {
    pairs(trace).len()
}

/// The good links, and the best of the other two-way links where nothing else joins two parts of
/// the network. With every faint link in it, the fewest hops would be routes that hardly work.
pub(crate) fn graph(trace: &LinkTrace) -> Result<Graph, Crowding> {
    let worse_way = pairs(trace).into_iter().map(|(pair, [there, back])| (pair, there.min(back)));
    let mut links: Vec<_> = worse_way.filter(|(_, pdr)| *pdr > 0.0).collect();
    links.sort_by(|one, other| other.1.total_cmp(&one.1));
    let mut parts = Parts((0..trace.0.len() as u32).collect());
    let mut neighbours = vec![Vec::new(); trace.0.len()];
    for ([one, other], pdr) in links {
        if parts.join(one, other) || pdr >= GOOD {
            neighbours[one as usize].push(other);
            neighbours[other as usize].push(one);
        }
    }
    Graph::new(neighbours.len(), |mote, all| all.extend(&neighbours[mote as usize]))
}

/// Each linked pair's delivery ratios: from the lower id, and to it.
fn pairs(trace: &LinkTrace) -> BTreeMap<[u32; 2], [f32; 2]> {
    let mut pairs = BTreeMap::<_, [f32; 2]>::new();
    for (from, links) in (0u32..).zip(&trace.0) {
        for link in links {
            if let Some(first) = link.samples.first().filter(|first| first.pdr > 0.0) {
                let to = link.to.0;
                pairs.entry([from.min(to), from.max(to)]).or_default()[usize::from(from > to)] =
                    first.pdr;
            }
        }
    }
    pairs
}

/// Disjoint sets of motes, each mote pointing towards its set's leader.
struct Parts(Vec<u32>);

impl Parts {
    /// Whether the two were apart until now.
    fn join(&mut self, one: u32, other: u32) -> bool {
        let (one, other) = (self.leader(one), self.leader(other));
        self.0[one as usize] = other;
        one != other
    }

    fn leader(&mut self, mut mote: u32) -> u32 {
        while self.0[mote as usize] != mote {
            let grandparent = self.0[self.0[mote as usize] as usize];
            self.0[mote as usize] = grandparent;
            mote = grandparent;
        }
        mote
    }
}
