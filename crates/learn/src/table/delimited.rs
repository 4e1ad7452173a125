//! Delimited text: which separator it uses, where its rows start, and whether it has a header.

use std::collections::BTreeMap;
use std::io::{Read, Take};

use csv::{Reader, ReaderBuilder, StringRecord};

use super::cell::{Cell, Notation};
use super::limits::{MAX_LINE_BYTES, line_too_long};
use super::source::{Row, Source, unreadable};

/// The earlier wins a tie, since commas and spaces also occur inside cells.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
const SAMPLE_ROWS: usize = 200;

pub(super) fn open(opening: &str, text: impl Read + 'static) -> Result<Source, String> {
    let trials = SEPARATORS.into_iter().rev().filter_map(|it| Trial::new(opening, it));
    let Trial { separator, rows, width: full_width, .. } = trials
        .max_by_key(|trial| trial.tenths_fitting)
        .ok_or("it holds no table: that takes rows with at least one feature and a label")?;
    let titles = rows.iter().take_while(|row| is_title(row, full_width)).count();
    let rows = rows.get(titles..).filter(|rows| !rows.is_empty()).ok_or("it has no rows")?;
    // A separator at the end of every line adds no column.
    let is_used = |&column: &usize| rows.iter().any(|row| !cell(row, column).is_empty());
    let width = (0..full_width).rfind(is_used).map_or(full_width, |last| last + 1);
    let notation = Notation::of(rows.iter().flatten());
    let header = has_header(rows, width, notation).then(|| rows[0].clone());
    let names =
        header.as_ref().map(|row| (0..width).map(|column| cell(row, column).into()).collect());

    let mut reader = Rows::new(text, separator);
    let mut to_skip = titles + usize::from(header.is_some());
    let next_row = Box::new(move |Row { texts: row, .. }: &mut Row| {
        while reader.next(row)? {
            let is_comment = row.len() != full_width && row[0].starts_with('#');
            if to_skip > 0 {
                to_skip -= 1;
            } else if !is_comment && header.as_ref() != Some(row) {
                if (width..row.len()).all(|column| cell(row, column).is_empty()) {
                    row.truncate(width);
                }
                return Ok(Some(reader.line));
            }
        }
        Ok(None)
    });
    Ok(Source { names, width, nominal: Vec::new(), notation, rows: 0, unit: "line", next_row })
}

/// The rows that are not blank.
struct Rows<R> {
    reader: Reader<Take<R>>,
    separator: u8,
    line: u64,
}

impl<R: Read> Rows<R> {
    fn new(text: R, separator: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator);
        Self { reader: builder.from_reader(text.take(0)), separator, line: 0 }
    }

    fn next(&mut self, row: &mut StringRecord) -> Result<bool, String> {
        loop {
            self.reader.get_mut().set_limit(MAX_LINE_BYTES);
            self.line = self.reader.position().line();
            let is_read = self.reader.read_record(row);
            if self.reader.get_ref().limit() == 0 {
                return Err(line_too_long(self.line) + ", or opens a quote that is never closed");
            }
            if !is_read.map_err(unreadable)? {
                return Ok(false);
            }
            let last_line = self.reader.position().line() - 1;
            if last_line > self.line {
                // Either empty lines came first, or a cell has line breaks.
                let breaks = row.as_slice().matches('\n').count() as u64;
                self.line = self.line.max(last_line.saturating_sub(breaks));
            }
            if self.separator == b' ' {
                *row = row.iter().filter(|cell| !cell.is_empty()).collect();
            }
            if row.iter().any(|cell| !cell.trim().is_empty()) {
                return Ok(true);
            }
        }
    }
}

/// The opening rows as one separator would cut them.
struct Trial {
    separator: u8,
    rows: Vec<StringRecord>,
    /// The commonest number of cells.
    width: usize,
    tenths_fitting: usize,
}

impl Trial {
    fn new(opening: &str, separator: u8) -> Option<Self> {
        let mut reader = Rows::new(opening.as_bytes(), separator);
        let (mut row, mut rows) = (StringRecord::new(), Vec::new());
        let mut widths = BTreeMap::<usize, usize>::new();
        while rows.len() < SAMPLE_ROWS && reader.next(&mut row).ok()? {
            *widths.entry(row.len()).or_default() += 1;
            rows.push(row.clone());
        }
        let (width, fitting) = widths.into_iter().max_by_key(|&(_, count)| count)?;
        let tenths_fitting = (10 * fitting).div_ceil(rows.len());
        (width > 1).then_some(Self { separator, rows, width, tenths_fitting })
    }
}

fn cell(row: &StringRecord, column: usize) -> &str {
    row.get(column).unwrap_or_default().trim()
}

fn is_title(row: &StringRecord, width: usize) -> bool {
    let filled = row.iter().filter(|cell| !cell.trim().is_empty()).count();
    let is_comment = row[0].starts_with('#') && row.len() != width;
    let is_sparse = filled == 1 || (2 * filled <= width && row.len() != width);
    is_comment || (is_sparse && !Cell::parse(&row[0], Notation::Plain).is_number())
}

fn has_header(rows: &[StringRecord], width: usize, notation: Notation) -> bool {
    let (first, rest) = (&rows[0], &rows[1..]);
    let parse = |row, column| Cell::parse(cell(row, column), notation);
    let count =
        |column, test: fn(Cell) -> bool| rest.iter().filter(|row| test(parse(row, column))).count();
    let numeric: Vec<_> = (0..width)
        .filter(|&it| count(it, |cell| cell.is_number()) > count(it, |cell| cell.is_word()))
        .collect();
    let recurs = |column| rest.iter().any(|row| cell(row, column) == cell(first, column));
    if numeric.is_empty() {
        return (0..width).all(|it| !parse(first, it).is_number() && !recurs(it));
    }
    // A data frame without column names is saved with its columns' numbers for a header.
    let counts_up = (0..width - 1).all(|column| cell(first, column) == column.to_string());
    let words = numeric.iter().filter(|&&column| parse(first, column).is_word()).count();
    let numbers = numeric.iter().filter(|&&column| parse(first, column).is_number()).count();
    words > numbers || (counts_up && width > 2 && !recurs(width - 1))
}
