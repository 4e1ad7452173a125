//! Splits a table into rows and cells, which know their place in the file.

use std::borrow::Cow;
use std::io::{Cursor, Read, Take};
use std::ops::Range;

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::layout::Input;
use crate::wording::grouped;
use crate::{Error, limits};

/// The last is the fence round a table that was pasted from Markdown.
const COMMENT_MARKS: [&str; 4] = ["#", "%", "//", "```"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Separator {
    Tab = b'\t',
    Semicolon = b';',
    Bar = b'|',
    Comma = b',',
    /// Any run of spaces and tabs.
    Blanks = b' ',
}

impl Separator {
    /// Those that are least likely to occur inside a cell come first.
    pub(crate) const ALL: [Self; 5] =
        [Self::Tab, Self::Semicolon, Self::Bar, Self::Comma, Self::Blanks];

    pub(crate) fn occurs_in(self, text: &str) -> bool {
        text.contains(self as u8 as char) || self == Self::Blanks && text.contains('\t')
    }
}

/// A row that is not empty. Its cells are trimmed, and the empty ones at its end are left off.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    cells: StringRecord,
    pub(crate) span: Range<usize>,
    pub(crate) is_comment: bool,
}

impl Row {
    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter()
    }

    /// Where a cell stands in the file's `text`; the whole row if it is empty or has escapes.
    pub(crate) fn cell_span(&self, column: usize, text: &str) -> Range<usize> {
        let found = self.cells().take(column + 1).try_fold(self.span.start..self.span.start, {
            |previous, cell| {
                let start = previous.end + text[previous.end..self.span.end].find(cell)?;
                Some(start..start + cell.len())
            }
        });
        found.filter(|_| !self.cell(column).is_empty()).unwrap_or(self.span.clone())
    }

    /// Refuses a row that has more cells than the header has `titles`.
    pub(crate) fn check_width(&self, titles: usize) -> Result<(), Error> {
        if self.len() <= titles {
            return Ok(());
        }
        Err(Error::new(format!("this row has {} cells, but the header has {titles}", self.len()))
            .remedy("name every column, and put quotes round a cell that holds the separator"))
    }

    /// Whether a quote that is not closed on its line has swallowed the lines after it.
    fn has_open_quote(&self, text: &str) -> bool {
        let raw = &text[self.span.clone()];
        raw.bytes().any(|byte| matches!(byte, b'\n' | b'\r'))
            && (self.is_comment || raw.matches('"').count() % 2 == 1)
    }
}

pub(in crate::layout) struct Rows<'a> {
    input: Input<'a>,
    /// Where in the text the reader began.
    start: usize,
    separator: Separator,
    reader: Reader<Take<Cursor<Cow<'a, [u8]>>>>,
    record: StringRecord,
    is_too_long: bool,
}

impl<'a> Rows<'a> {
    pub(in crate::layout) fn new(input: Input<'a>, start: usize, separator: Separator) -> Self {
        let text = &input.text[start..];
        let bytes = match separator {
            Separator::Blanks if text.contains('\t') => text.replace('\t', " ").into_bytes().into(),
            _ => Cow::Borrowed(text.as_bytes()),
        };
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator as u8).has_headers(false).flexible(true);
        let reader = builder.from_reader(Cursor::new(bytes).take(0));
        Self { input, start, separator, reader, record: StringRecord::new(), is_too_long: false }
    }

    /// Reads the next row that is no comment into `row`, whose memory is reused. False at the end.
    pub(in crate::layout) fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        while self.read_unchecked(row) {
            let error = if row.has_open_quote(self.input.text) {
                Error::new("a quote on this line is never closed").remedy("close it, or remove it")
            } else if self.is_too_long {
                Error::new(format!("this row is longer than {} bytes", grouped(limits::ROW_BYTES)))
                    .remedy("a table has a line for each row; empty lines above a row count too")
            } else if row.is_comment {
                continue;
            } else {
                return Ok(true);
            };
            return Err(self.input.blame(row.span.clone(), error));
        }
        Ok(false)
    }

    /// Also gives comments, and rows that are faulty or cut short, as any may be with the wrong
    /// separator.
    pub(super) fn read_unchecked(&mut self, row: &mut Row) -> bool {
        loop {
            let start = self.offset();
            // A record costs eight bytes a cell, so an endless one must not be read to its end.
            self.reader.get_mut().set_limit(2 * limits::ROW_BYTES as u64);
            // With flexible records of text in memory, only that cut can make the reader fail.
            let has_record = self.reader.read_record(&mut self.record).unwrap_or(false);
            self.is_too_long = self.offset() - start > limits::ROW_BYTES;
            let raw = self.input.text[start..self.offset()].trim_end();
            let content = raw.trim_start();
            row.span = start + raw.len() - content.len()..start + raw.len();
            row.is_comment = without_comment_mark(content).is_some();
            self.tidy_into(row);
            if self.is_too_long || has_record && row.len() > 0 {
                return true;
            } else if !has_record {
                return false;
            }
        }
    }

    fn offset(&self) -> usize {
        self.input.text.floor_char_boundary(self.start + self.reader.position().byte() as usize)
    }

    fn tidy_into(&self, row: &mut Row) {
        row.cells.clear();
        let mut filled = 0;
        for (column, cell) in self.record.iter().enumerate() {
            let mut cell = cell.trim();
            if self.separator == Separator::Blanks {
                if !row.is_comment && cell.starts_with('#') {
                    break;
                }
                if cell.is_empty() {
                    continue;
                }
            } else if column + 1 == self.record.len() && cell.contains('#') {
                cell = cell.split_once(" # ").map_or(cell, |(value, _)| value.trim_end());
            }
            row.cells.push_field(unquoted(cell));
            if !cell.is_empty() {
                filled = row.cells.len();
            }
        }
        row.cells.truncate(filled);
    }
}

/// What follows the mark, if `text` is a comment.
pub(crate) fn without_comment_mark(text: &str) -> Option<&str> {
    // A spreadsheet's #N/A or #REF! stands where a value should, and must not pass for a comment.
    let is_failed_formula = ["#N/A", "#REF!", "#VALUE!"].iter().any(|code| text.starts_with(code));
    COMMENT_MARKS.iter().find_map(|mark| text.strip_prefix(mark)).filter(|_| !is_failed_formula)
}

/// The reader leaves single quotes, and double ones that follow a space.
fn unquoted(cell: &str) -> &str {
    let inside = |quote| cell.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).map_or(cell, str::trim)
}
