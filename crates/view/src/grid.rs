//! Square cells that sum up a field of too many motes to draw. A mote stays in the cell where it
//! starts.

use std::collections::BTreeMap;

use motewatch_base::{Point, RadioId};
use motewatch_record::Roster;
use serde::Serialize;

use crate::cast::capacity;

const CELLS_ACROSS: f64 = 40.0;
/// With fewer in a cell, the map is mostly noise.
const FEWEST_MOTES: f64 = 16.0;

#[derive(Debug, Serialize)]
pub(crate) struct Grid {
    side: f64,
    pub(crate) cells: Vec<Cell>,
    /// By mote. Sinks are in none.
    #[serde(skip)]
    pub(crate) cell_of: Vec<Option<u32>>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Cell {
    /// Its centre.
    x: f32,
    y: f32,
    motes: u32,
    battery_j: Option<f64>,
    #[serde(skip)]
    pub(crate) first: RadioId,
}

impl Grid {
    pub(crate) fn new(roster: &Roster, places: &[Point]) -> Self {
        let extent = |axis: fn(&Point) -> f64| {
            let low = places.iter().map(axis).fold(f64::MAX, f64::min);
            (low, places.iter().map(axis).fold(low, f64::max) - low)
        };
        let ((left, width), (bottom, height)) = (extent(|it| it.x), extent(|it| it.y));
        let across = CELLS_ACROSS.min((places.len() as f64 / FEWEST_MOTES).sqrt().ceil());
        // A little over, so that the motes on the far edge start no further row.
        let side = width.max(height).max(1.0) * 1.000_001 / across;
        let (mut cells, mut indices) = (Vec::new(), BTreeMap::new());
        let mut cell_of = vec![None; places.len()];
        for (id, mote) in roster.motes.iter().enumerate().filter(|(_, mote)| !mote.is_sink) {
            let Point { x, y, .. } = places[id];
            let (column, row) = (((x - left) / side) as u32, ((y - bottom) / side) as u32);
            let index = *indices.entry((row, column)).or_insert_with(|| {
                cells.push(Cell {
                    x: (left + side * (f64::from(column) + 0.5)) as f32,
                    y: (bottom + side * (f64::from(row) + 0.5)) as f32,
                    motes: 0,
                    battery_j: Some(0.0),
                    first: RadioId(id as u32),
                });
                cells.len() - 1
            });
            let cell = &mut cells[index];
            cell.motes += 1;
            cell.battery_j = cell.battery_j.zip(capacity(mote.battery)).map(|(sum, it)| sum + it);
            cell_of[id] = Some(index as u32);
        }
        Self { side, cells, cell_of }
    }
}
