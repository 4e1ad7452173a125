//! Tables of positions, as spreadsheets, scripts and people write them.

pub(super) mod columns;
pub(super) mod numbers;
pub(super) mod rows;
mod shape;

use motewatch_base::Point;

use self::numbers::{Coordinates, is_number};
use self::rows::{Row, Rows};
use self::shape::{ADD_A_HEADER, Shape};
use super::{Entry, Input, Layout, Roster};
use crate::Error;
use crate::names::{Identity, without_zero_fraction};

/// What spreadsheets put in the id column of a last row.
const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];

pub(super) fn read(input: Input) -> Result<Layout, Error> {
    let Some(shape) = Shape::of(input)? else { return Roster::new(input).finish() };
    let (mut rows, mut row) = (Rows::new(input, 0, shape.separator), Row::default());
    let coordinates = Coordinates::new(input, shape.separator);
    let mut table = Table { input, shape, coordinates, roster: Roster::new(input) };
    while rows.read(&mut row)? {
        if row.span.start >= table.shape.start {
            table.add(&row)?;
        }
    }
    let Table { shape, coordinates, mut roster, .. } = table;
    let doubtful_point = coordinates.finish()?;
    if shape.columns.in_degrees {
        roster.project()?;
    } else if let Some(span) = doubtful_point {
        let warning = "the points are taken for decimal marks; if they part thousands, remove them";
        roster.warn(&span, warning);
    }
    roster.finish()
}

struct Table<'a> {
    input: Input<'a>,
    shape: Shape,
    coordinates: Coordinates<'a>,
    roster: Roster<'a>,
}

impl Table<'_> {
    fn add(&mut self, row: &Row) -> Result<(), Error> {
        self.check_pattern(row)?;
        let mut position = [0.0; 3];
        for (at, (axis, name)) in self.shape.columns.named_axes().enumerate() {
            position[at] = axis.unit.to_metres(self.coordinates.read(row, axis.column, name)?);
        }
        let [x, y, z] = position;
        let id = self.shape.columns.id.map(|column| self.id(row, column)).transpose()?;
        let is_sink = self.is_sink(row)?;
        let (text, traits) = (self.input.text, self.shape.columns.traits.iter());
        let cells =
            traits.map(|&(at, column)| (column, row.cell(at), move || row.cell_span(at, text)));
        self.roster.describe(&row.span, cells)?;
        self.roster.add(Entry { id, position: Point { x, y, z }, is_sink, span: row.span.clone() })
    }

    fn id(&self, row: &Row, column: usize) -> Result<String, Error> {
        let id = row.cell(column);
        let error = if id.is_empty() {
            Error::new("this row has no id").remedy("give every mote one")
        } else if SUMMARIES.iter().any(|word| id.trim_end_matches(':').eq_ignore_ascii_case(word)) {
            Error::new("this row looks like a summary, not a mote").remedy("remove it")
        } else {
            return Ok(without_zero_fraction(id).into());
        };
        Err(self.input.blame(row.span.clone(), error))
    }

    /// Refuses a row whose cells may have slipped into other columns.
    fn check_pattern(&self, row: &Row) -> Result<(), Error> {
        let Shape { columns, has_header, .. } = &self.shape;
        let checked = if *has_header {
            row.check_width(columns.width)
        } else if row.len() > columns.width || self.strays_from_the_first(row) {
            Err(Error::new("cannot tell what the cells of this row hold").remedy(ADD_A_HEADER))
        } else {
            Ok(())
        };
        checked.map_err(|error| self.input.blame(row.span.clone(), error))
    }

    /// With no header, only the likeness of the rows shows that they were understood.
    fn strays_from_the_first(&self, row: &Row) -> bool {
        let first_id = self.roster.entries.first().and_then(|entry| entry.id.as_deref());
        self.shape.columns.role.is_some_and(|column| is_number(row.cell(column)))
            || first_id.is_some_and(|first| {
                Identity::of(first).is_number() != Identity::of(row.cell(0)).is_number()
            })
    }

    fn is_sink(&mut self, row: &Row) -> Result<bool, Error> {
        let Some(column) = self.shape.columns.role else { return Ok(false) };
        let cell = row.cell(column);
        self.roster.is_sink(cell, || row.cell_span(column, self.input.text))
    }
}
