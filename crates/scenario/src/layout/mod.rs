//! Files of positions. Each format lists its motes in a [`Roster`], which makes the [`Layout`].

mod cooja;
mod degrees;
mod json;
mod k7;
mod ns2;
mod roles;
mod table;

use std::ops::Range;

use motewatch_base::{Point, Positive, Share};
use motewatch_radio::{LinkTrace, Motion};

pub(crate) use self::table::numbers::{may_be_thousands, parse as parse_number};
use crate::error::line_number;
use crate::names::Identity;
use crate::traits::{Column, Described, Traits};
use crate::wording::{clipped, grouped, quoted};
use crate::{Error, limits};

/// At least one mote, in id order: by number if all ids are numbers, otherwise as in the file.
#[derive(Debug)]
pub(crate) struct Layout {
    pub(crate) ids: Vec<String>,
    pub(crate) positions: Vec<Point>,
    /// The motes that the file calls sinks.
    pub(crate) sinks: Vec<u32>,
    /// The mote that comes first in the file.
    pub(crate) first: u32,
    pub(crate) warnings: Vec<String>,
    pub(crate) extra: Extra,
    pub(crate) described: Described,
}

/// What a file gives besides its motes.
#[derive(Debug)]
pub(crate) enum Extra {
    Nothing,
    Disk(Disk),
    /// One for each mote.
    Motions(Vec<Motion>),
    Trace(LinkTrace),
}

/// The settings of Cooja's unit disk graph medium, UDGM.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Disk {
    pub(crate) range: Positive,
    /// It may be shorter than the range, and then has no effect.
    pub(crate) interference_range: f64,
    pub(crate) success_tx: Share,
    pub(crate) success_rx: Share,
}

impl Layout {
    /// `name` is the file's, for messages: the content alone tells the format. `channel` picks one
    /// from a link trace.
    pub(crate) fn read(name: &str, text: &str, channel: Option<u32>) -> Result<Self, Error> {
        let input = Input { name, text };
        if cooja::recognises(text) {
            cooja::read(input)
        } else if let Some(titles) = k7::find_titles(input) {
            k7::read(input, titles, channel)
        } else if json::recognises(input) {
            json::read(input)
        } else if ns2::recognises(input) {
            ns2::read(input)
        } else {
            table::read(input)
        }
    }
}

/// The file that is being read.
#[derive(Clone, Copy)]
struct Input<'a> {
    name: &'a str,
    text: &'a str,
}

impl<'a> Input<'a> {
    /// The part that has to show the format.
    fn head(self) -> Self {
        Self { text: clipped(self.text, limits::PREAMBLE_BYTES), ..self }
    }

    /// Those that are not blank, trimmed.
    fn lines(self) -> impl Iterator<Item = &'a str> {
        let lines = self.text.split('\n').flat_map(|line| line.split('\r'));
        lines.map(str::trim).filter(|line| !line.is_empty())
    }

    /// Where `part`, a slice of the text, stands in it.
    fn span_of(self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    fn blame(self, span: Range<usize>, error: Error) -> Error {
        error.in_text(self.name, self.text, span)
    }

    fn line(self, span: &Range<usize>) -> usize {
        line_number(self.text, span.start)
    }
}

/// One mote as a file describes it.
struct Entry {
    /// If the file has none, motes count from 0.
    id: Option<String>,
    position: Point,
    is_sink: bool,
    /// Where in the file it stands.
    span: Range<usize>,
}

/// Collects motes in the file's order, and makes the checks that every format needs.
struct Roster<'a> {
    input: Input<'a>,
    entries: Vec<Entry>,
    warnings: Vec<String>,
    /// Until the roster is finished, its motes are numbered as the entries are.
    described: Described,
    /// How far lines have been counted, and how many there were.
    counted: (usize, usize),
}

impl<'a> Roster<'a> {
    fn new(input: Input<'a>) -> Self {
        Self {
            input,
            entries: Vec::new(),
            warnings: Vec::new(),
            described: Described { file: input.name.into(), motes: Vec::new() },
            counted: (0, 1),
        }
    }

    fn add(&mut self, entry: Entry) -> Result<(), Error> {
        let id = entry.id.as_deref().unwrap_or_default();
        let error = if self.entries.len() == limits::MOTES as usize {
            too_many_motes()
        } else if !is_in_range(entry.position) {
            out_of_range()
        } else if id.len() > limits::ID_BYTES {
            Error::new(format!("this id is longer than {} bytes", limits::ID_BYTES))
                .remedy("shorten it")
        } else if id.contains(char::REPLACEMENT_CHARACTER) {
            Error::new("this id is not valid UTF-8").remedy("save the file as UTF-8")
        } else {
            self.entries.push(entry);
            return Ok(());
        };
        Err(self.input.blame(entry.span, error))
    }

    /// Takes in the `cells` that give traits to the mote that is added next, which stands at `span`.
    /// Each comes with a way to find its own place.
    fn describe(
        &mut self,
        span: &Range<usize>,
        cells: impl Iterator<Item = (Column, impl AsRef<str>, impl FnOnce() -> Range<usize>)>,
    ) -> Result<(), Error> {
        let mut traits = None;
        for (column, cell, span) in cells {
            traits
                .get_or_insert_with(Traits::default)
                .set(column, cell.as_ref())
                .map_err(|error| self.input.blame(span(), error))?;
        }
        if let Some(traits) = traits {
            let (from, line) = if self.counted.0 <= span.start { self.counted } else { (0, 1) };
            let line = line + line_number(&self.input.text[from..], span.start - from) - 1;
            self.counted = (span.start, line);
            self.described.motes.push((self.entries.len() as u32, traits, line));
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Layout, Error> {
        if self.entries.is_empty() {
            let error = Error::new("the layout has no motes")
                .remedy("give each a line with its id, x and y");
            return Err(error.in_file(self.input.name));
        }
        let id = |(index, entry): (usize, &mut Entry)| {
            entry.id.take().unwrap_or_else(|| index.to_string())
        };
        let mut ids: Vec<_> = self.entries.iter_mut().enumerate().map(id).collect();
        let order = self.order(&ids)?;
        let mut numbers = vec![0; order.len()];
        for (number, &at) in (0..).zip(&order) {
            numbers[at] = number;
        }
        for (mote, ..) in &mut self.described.motes {
            *mote = numbers[*mote as usize];
        }
        let sinks = order.iter().filter(|&&at| self.entries[at].is_sink);
        Ok(Layout {
            ids: order.iter().map(|&at| std::mem::take(&mut ids[at])).collect(),
            positions: order.iter().map(|&at| self.entries[at].position).collect(),
            sinks: sinks.map(|&at| numbers[at]).collect(),
            first: numbers[0],
            warnings: self.warnings,
            extra: Extra::Nothing,
            described: self.described,
        })
    }

    /// The entries' indexes in id order, if no id is used twice.
    fn order(&self, ids: &[String]) -> Result<Vec<usize>, Error> {
        let sorted = by_id(ids.iter().map(String::as_str));
        let twins = sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        if let Some((later, earlier)) = twins.map(|pair| (pair[1].1, pair[0].1)).min() {
            let line = self.input.line(&self.entries[earlier].span);
            let error = Error::new(format!("duplicate id {}", quoted(&ids[later]))).remedy(format!(
                "line {line} has it too; give each mote its own or, if this column holds no ids, \
                 say so in a header such as `x,y,z`"
            ));
            return Err(self.input.blame(self.entries[later].span.clone(), error));
        }
        Ok(if sorted.iter().all(|(identity, _)| identity.is_number()) {
            sorted.iter().map(|&(_, at)| at).collect()
        } else {
            (0..ids.len()).collect()
        })
    }

    fn warn(&mut self, span: &Range<usize>, warning: &str) {
        self.warnings.push(format!("{}:{}: {warning}", self.input.name, self.input.line(span)));
    }
}

pub(crate) fn is_in_range(Point { x, y, z }: Point) -> bool {
    [x, y, z].iter().all(|at| at.abs() <= limits::COORDINATE)
}

fn out_of_range() -> Error {
    Error::new("this position is out of range")
        .remedy(format!("keep within {} m of the origin", grouped(limits::COORDINATE)))
}

fn too_many_motes() -> Error {
    Error::new(format!("the layout has more than {} motes", grouped(limits::MOTES)))
        .remedy("use a part of it")
}

/// The `ids` with their indexes: numbers in rising order, and then names.
fn by_id<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<(Identity<'a>, usize)> {
    let mut sorted: Vec<_> = ids.map(Identity::of).zip(0..).collect();
    sorted.sort_unstable();
    sorted
}

/// `words` are parted by spaces.
fn is_among(words: &str, word: &str) -> bool {
    let mut known = words.as_bytes().split(|byte| *byte == b' ');
    known.any(|known| known.eq_ignore_ascii_case(word.as_bytes()))
}
