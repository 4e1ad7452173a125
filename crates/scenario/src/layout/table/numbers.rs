//! Coordinates, written with a decimal point or a decimal comma.

use std::ops::Range;

use super::rows::{Row, Separator};
use crate::Error;
use crate::layout::Input;
use crate::wording::quoted;

/// Also accepts NaN and infinity, so that a row with one is seen as a row, and then refused.
pub(crate) fn parse(cell: &str) -> Option<f64> {
    cell.parse()
        .ok()
        .or_else(|| cell.replacen(',', ".", 1).replacen('\u{2212}', "-", 1).parse().ok())
}

pub(super) fn is_number(cell: &str) -> bool {
    parse(cell).is_some()
}

/// Whether `cell` has two readings a thousand times apart, as `18,720` and `18.720` have.
pub(crate) fn may_be_thousands(cell: &str) -> bool {
    cell.split_once([',', '.']).is_some_and(|(whole, rest)| {
        let whole = whole.trim_start_matches(|sign: char| !sign.is_ascii_digit());
        rest.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0')
    })
}

/// Reads coordinates, and watches for marks that may separate thousands and not decimals.
pub(super) struct Coordinates<'a> {
    input: Input<'a>,
    first_point: Option<Range<usize>>,
    first_comma: Option<Range<usize>>,
    commas_are_decimal: bool,
    points_are_decimal: bool,
}

impl<'a> Coordinates<'a> {
    pub(super) fn new(input: Input<'a>, separator: Separator) -> Self {
        // Spreadsheets separate with semicolons just where the comma is the decimal mark.
        let commas_are_decimal = separator == Separator::Semicolon;
        let points_are_decimal = !commas_are_decimal;
        Self { input, first_point: None, first_comma: None, commas_are_decimal, points_are_decimal }
    }

    pub(super) fn read(&mut self, row: &Row, column: usize, axis: &str) -> Result<f64, Error> {
        let (cell, input) = (row.cell(column), self.input);
        let span = || row.cell_span(column, input.text);
        let Some(value) = parse(cell).filter(|value| value.is_finite()) else {
            let error = match cell {
                "" => Error::new(format!("this row has no {axis}"))
                    .remedy("fill it in, or make the line a comment with `#`"),
                _ => Error::new(format!("expected a number for {axis}, not {}", quoted(cell)))
                    .remedy("write it as in `1234.5`, with no unit or thousands separator"),
            };
            return Err(input.blame(span(), error));
        };
        if cell.contains(',') {
            self.commas_are_decimal = self.commas_are_decimal || !may_be_thousands(cell);
            self.first_comma.get_or_insert_with(span);
        } else if cell.contains('.') {
            self.points_are_decimal = self.points_are_decimal || !may_be_thousands(cell);
            self.first_point.get_or_insert_with(span);
        }
        // Adding zero turns -0 into 0.
        Ok(value + 0.0)
    }

    /// Refuses the table if it does not show what its commas mean. If it does not show that for its
    /// points, gives the place of the first.
    pub(super) fn finish(self) -> Result<Option<Range<usize>>, Error> {
        let Some(comma) = self.first_comma else {
            return Ok(self.first_point.filter(|_| !self.points_are_decimal));
        };
        let message = match self.first_point {
            Some(point) => {
                format!("this number has a comma, but line {} has a point", self.input.line(&point))
            }
            None if self.commas_are_decimal => return Ok(None),
            None => "this comma may mark decimals or thousands".into(),
        };
        let error =
            Error::new(message).remedy("use decimal points throughout, and no thousands separator");
        Err(self.input.blame(comma, error))
    }
}
