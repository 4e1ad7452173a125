//! The figures by which a user can tell that the field is the one they meant.

use serde::Serialize;

use crate::field::{Field, corners};
use crate::traced;

/// What `check --json` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Survey {
    /// Sinks included.
    pub nodes: usize,
    pub sinks: usize,
    /// Unordered pairs of motes no farther apart than the range, or with a traced link either way.
    pub links: usize,
    /// Motes with a path of such links to a sink, sinks included.
    pub reachable: usize,
    /// A link trace has none.
    pub bounds: Option<Bounds>,
}

/// The least and greatest coordinates, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bounds {
    pub x: [f64; 2],
    pub y: [f64; 2],
}

impl Survey {
    pub(crate) fn of(field: &Field) -> Self {
        let [low, high] = corners(&field.positions);
        let (x, y) = ([low.x, high.x], [low.y, high.y]);
        Self {
            nodes: field.len(),
            sinks: field.sinks.len(),
            links: field.trace.as_deref().map_or(field.graph.links(), traced::linked_pairs),
            reachable: field.reach.order.len(),
            bounds: field.trace.is_none().then_some(Bounds { x, y }),
        }
    }
}
