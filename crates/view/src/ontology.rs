//! A cluster's slice of the ontology, in the form that `script/cluster.js` reads.

use motewatch_mote::rounds::{Concept, Slice};
use serde::Serialize;

use crate::camera::role_number;
use crate::events::Namer;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct ListedSlice {
    concepts: Vec<Row>,
    members: usize,
    equals: Vec<(u16, u16)>,
    siblings: Vec<(u16, u16)>,
}

/// Its mote, unless the address is forged; its role, energy and hops; its patrol's place, and its
/// membership there; and its similarity.
type Row = (Option<u32>, u8, u8, u8, Option<u16>, Option<u8>, u8);

impl ListedSlice {
    pub(crate) fn new(slice: &Slice, namer: &mut Namer) -> Self {
        let Slice { concepts, members, equals, siblings } = slice.clone();
        let row = |Concept { address, role, energy, hops, patrol, similarity, .. }| {
            let (patrol, membership) = patrol.unzip();
            (namer.owner(address), role_number(role), energy, hops, patrol, membership, similarity)
        };
        Self { concepts: concepts.into_iter().map(row).collect(), members, equals, siblings }
    }

    /// About how many bytes of a page it would take.
    pub(crate) const fn size_of(slice: &Slice) -> usize {
        28 * slice.concepts.len() + 8 * (slice.equals.len() + slice.siblings.len())
    }
}
