//! A forecast of the routes, from which attackers choose where to be.

use motewatch_base::{RadioId, Seed};
use motewatch_mote::Protocol;
use motewatch_radio::{Propagation, RadioSettings, Space};

use crate::crowding::Crowding;
use crate::field::Field;
use crate::graph::{Graph, Reach};

/// Traffic is counted in motes' worth, without the relay's own.
pub(crate) struct Routes {
    pub(crate) depths: Vec<u32>,
    /// What each mote relays if every mote spreads its traffic over its shortest-path parents.
    pub(crate) likely_traffic: Vec<f64>,
    /// The part of that which comes from motes with no other such parent.
    pub(crate) sure_traffic: Vec<f64>,
}

impl Routes {
    pub(crate) fn forecast(
        field: &Field,
        protocol: Protocol,
        radio: &RadioSettings,
        seed: Seed,
    ) -> Result<Self, Crowding> {
        if protocol == Protocol::Static {
            return Ok(Self::along(&field.reach, |mote| field.static_parent(mote)));
        }
        if field.trace.is_some() {
            return Ok(Self::along(&field.reach, |mote| field.graph.parents(mote, &field.reach)));
        }
        // Shadowing makes and breaks links, and a routing protocol uses those that it finds.
        let propagation = Propagation::new(radio, seed);
        let space = Space::new(field.positions.iter().copied());
        let graph = Graph::by_place(&field.positions, radio.range.get(), |mote, neighbours| {
            let (start, at) = (neighbours.len(), field.positions[mote as usize]);
            let links = propagation.reliable_links(&space, RadioId(mote), at);
            neighbours.extend(links.map(|other| other.0));
            // The sums below must not depend on the order in which the index finds motes.
            neighbours[start..].sort_unstable();
        })?;
        let reach = graph.reach(&field.sinks);
        Ok(Self::along(&reach, |mote| graph.parents(mote, &reach)))
    }

    fn along<P: IntoIterator<Item = u32>>(reach: &Reach, parents_of: impl Fn(u32) -> P) -> Self {
        let mut likely_traffic = vec![0.0; reach.depths.len()];
        let mut sure_traffic = likely_traffic.clone();
        let mut parents = Vec::new();
        for &mote in reach.order.iter().rev() {
            parents.clear();
            parents.extend(parents_of(mote));
            let sent = 1.0 + likely_traffic[mote as usize];
            for &parent in &parents {
                likely_traffic[parent as usize] += sent / parents.len() as f64;
            }
            if let [only] = parents[..] {
                sure_traffic[only as usize] += sent;
            }
        }
        Self { depths: reach.depths.clone(), likely_traffic, sure_traffic }
    }
}
