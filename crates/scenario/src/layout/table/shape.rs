//! Works out from a table's first lines how it is separated, where it starts and what it holds.

use super::columns::{Axis, Columns, Header, Unit};
use super::numbers::{is_number, parse};
use super::rows::{Row, Rows, Separator, without_comment_mark};
use crate::layout::Input;
use crate::names::Identity;
use crate::wording::grouped;
use crate::{Error, limits};

/// How many rows, besides comments, are examined.
const HEAD_ROWS: usize = 40;
pub(super) const ADD_A_HEADER: &str = "name the columns in a header line, such as `id,x,y,z,role`";

pub(super) struct Shape {
    pub(super) separator: Separator,
    pub(super) columns: Columns,
    /// The offset in the text before which there are no motes.
    pub(super) start: usize,
    pub(super) has_header: bool,
}

/// The first rows, as one separator would split them.
struct Head {
    separator: Separator,
    rows: Vec<Row>,
}

impl Shape {
    /// `None` if the file has nothing but comments.
    pub(super) fn of(input: Input) -> Result<Option<Self>, Error> {
        let opening = input.head();
        let text = opening.text;
        let separators = Separator::ALL.into_iter().filter(|separator| separator.occurs_in(text));
        let heads: Vec<_> = separators.map(|separator| Head::read(opening, separator)).collect();

        if text.len() < input.text.len() && heads.iter().all(|head| head.content().next().is_none())
        {
            let limit = grouped(limits::PREAMBLE_BYTES);
            let error = Error::new(format!("there are no motes in the first {limit} bytes"));
            return Err(error.remedy("shorten the comments").in_file(input.name));
        }
        // A header that the next row belies is still better than none: the error will say more.
        for must_fit in [true, false] {
            for head in &heads {
                if let Some((at, header)) = head.find_header(must_fit) {
                    return head.shape_below(at, header, input).map(Some);
                }
            }
        }
        // A title can look like a row, so the separator that explains the most rows wins.
        let motes = |head: &&Head| head.content().filter(|row| numbers_in(row) >= 2).count();
        match heads.iter().rev().max_by_key(motes).filter(|head| motes(head) > 0) {
            Some(head) => head.shape_without_header(input).map(Some),
            None => {
                Head::read(opening, Separator::Blanks).content().next().map_or(Ok(None), |row| {
                    let error = Error::new("this is not a table of positions").remedy(
                        "save it as text, with a line for each mote that has its id, x and y",
                    );
                    Err(input.blame(row.span.clone(), error))
                })
            }
        }
    }
}

impl Head {
    fn read(input: Input, separator: Separator) -> Self {
        let (mut reader, mut row) = (Rows::new(input, 0, separator), Row::default());
        let (mut rows, mut wanted) = (Vec::new(), HEAD_ROWS);
        while wanted > 0 && reader.read_unchecked(&mut row) {
            wanted -= usize::from(!row.is_comment);
            rows.push(row.clone());
        }
        Self { separator, rows }
    }

    fn content(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| !row.is_comment)
    }

    fn find_header(&self, must_fit: bool) -> Option<(usize, Header)> {
        let first_content = self.rows.iter().position(|row| !row.is_comment).unwrap_or(0);
        self.rows.iter().enumerate().find_map(|(at, row)| {
            // NumPy and gnuplot put the header in a comment, which must then be above the rows.
            if numbers_in(row) >= 2 || row.is_comment && at >= first_content {
                return None;
            }
            let below = match row.is_comment {
                true => self.rows.get(first_content),
                false => self.rows[at + 1..].iter().find(|row| !row.is_comment),
            };
            let header = Header::new(&self.titles(row, below))?;
            let width = below.map_or(0, Row::len);
            // A sentence can mention x and y too.
            let may_be_prose = row.is_comment || self.separator == Separator::Blanks;
            let is_believable = !may_be_prose
                || header.width() == width
                || header.has_only_known_titles() && (header.width() > width || !row.is_comment);
            let fits = below.is_some_and(|row| header.fits(row));
            (is_believable && (fits || !must_fit && !row.is_comment)).then_some((at, header))
        })
    }

    fn titles(&self, row: &Row, below: Option<&Row>) -> Vec<String> {
        let mut titles: Vec<String> = Vec::new();
        for cell in row.cells() {
            match titles.last_mut() {
                // Blanks part a unit from its title, as in `x (m)`.
                Some(title)
                    if self.separator == Separator::Blanks && cell.starts_with(['(', '[']) =>
                {
                    title.push_str(cell);
                }
                _ => titles.push(cell.into()),
            }
        }
        if titles.first().is_some_and(|first| without_comment_mark(first) == Some("")) {
            // The mark stands apart, or is itself the title of the motes' numbers.
            if below.is_some_and(|row| row.len() == titles.len()) {
                titles[0] = "number".into();
            } else {
                titles.remove(0);
            }
        }
        titles
    }

    fn shape_below(&self, at: usize, mut header: Header, input: Input) -> Result<Shape, Error> {
        if let Some(row) = self.rows[..at].iter().find(|row| !row.is_comment && header.fits(row)) {
            let error = Error::new("this row looks like a mote, but stands above the header")
                .remedy("move it below, or make it a comment with `#`");
            return Err(input.blame(row.span.clone(), error));
        }
        let units = self.rows.get(at + 1).filter(|row| header.adopt_units(row));
        let span = units.unwrap_or(&self.rows[at]).span.clone();
        let columns = header.columns().map_err(|error| input.blame(span.clone(), error))?;
        Ok(Shape { separator: self.separator, columns, start: span.end, has_header: true })
    }

    fn shape_without_header(&self, input: Input) -> Result<Shape, Error> {
        let unclear = |row: &Row| {
            let error = Error::new("cannot tell which columns hold the id, x and y");
            input.blame(row.span.clone(), error.remedy(ADD_A_HEADER))
        };
        let rows: Vec<_> = self.content().collect();
        let title_rows = rows.iter().take_while(|row| numbers_in(row) < 2).count();
        let (titles, motes) = rows.split_at(title_rows);
        let first = motes[0];
        // Neither a faulty first mote nor a header in unknown words may pass for a title.
        let is_title = |row: &Row| match row.len() == first.len() {
            true if self.separator != Separator::Blanks => false,
            true if !is_number(first.cell(0)) => !row.cells().any(is_number),
            _ => !is_number(row.cell(0)),
        };
        if let Some(row) = titles.iter().find(|row| !is_title(row)) {
            return Err(unclear(row));
        }
        let is_named = !is_number(first.cell(0));
        let (has_id, axes) = match (is_named, numbers_in(first)) {
            (true, axes @ (2 | 3)) => (true, axes),
            (false, 2) => (false, 2),
            (false, 3) => match starts_with_ids(motes).ok_or_else(|| unclear(first))? {
                true => (true, 2),
                false => (false, 3),
            },
            (false, 4) if Identity::of(first.cell(0)).is_number() => (true, 3),
            _ => return Err(unclear(first)),
        };
        let (x, role) = (usize::from(has_id), usize::from(has_id) + axes);
        let columns = Columns {
            traits: Vec::new(),
            id: has_id.then_some(0),
            axes: (x..role).map(|column| Axis { column, unit: Unit::METRE }).collect(),
            role: Some(role),
            width: role + 1,
            in_degrees: false,
        };
        Ok(Shape { separator: self.separator, columns, start: first.span.start, has_header: false })
    }
}

/// How many numbers a row starts with, after a name if it has one.
fn numbers_in(row: &Row) -> usize {
    let name = usize::from(!is_number(row.cell(0)));
    row.cells().skip(name).take_while(|cell| is_number(cell)).count()
}

/// Whether three numbers to a row are id, x and y and not x, y and z; `None` if they may be either.
fn starts_with_ids(rows: &[&Row]) -> Option<bool> {
    let firsts = || rows.iter().map(|row| row.cell(0)).filter(|cell| is_number(cell));
    let integers = firsts().filter(|cell| cell.parse::<u64>().is_ok()).count();
    let has_fractions = firsts().filter_map(parse).any(|value| value.fract() != 0.0);
    if integers == firsts().count() {
        Some(true)
    } else {
        (has_fractions && 2 * integers <= firsts().count()).then_some(false)
    }
}
