//! The figures by which a user can tell that the field is the one they meant.

use motewatch_base::Point;
use serde::Serialize;

use crate::field::Field;

/// What `check --json` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Survey {
    /// Sinks included.
    pub nodes: usize,
    pub sinks: usize,
    /// Unordered pairs of motes no farther apart than the range.
    pub links: usize,
    /// Motes with a path of such links to a sink, sinks included.
    pub reachable: usize,
    pub bounds: Bounds,
}

/// The least and greatest coordinates, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bounds {
    pub x: [f64; 2],
    pub y: [f64; 2],
}

impl Survey {
    pub(crate) fn of(field: &Field) -> Self {
        let extent = |axis: fn(&Point) -> f64| {
            let nothing = [f64::INFINITY, f64::NEG_INFINITY];
            let coordinates = field.positions.iter().map(axis);
            coordinates.fold(nothing, |[least, most], at| [least.min(at), most.max(at)])
        };
        Self {
            nodes: field.len(),
            sinks: field.sinks.len(),
            links: field.graph.links(),
            reachable: field.reach.order.len(),
            bounds: Bounds { x: extent(|at| at.x), y: extent(|at| at.y) },
        }
    }
}
