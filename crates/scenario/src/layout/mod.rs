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
use rustc_hash::FxHashMap;

pub(crate) use self::table::numbers::parse as parse_number;
use crate::error::line_number;
use crate::names::Identity;
use crate::traits::{Column, Traits};
use crate::wording::{grouped, quoted};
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
    /// What the columns say of single motes, and the file and line that say it.
    pub(crate) traits: Vec<(u32, Traits, String)>,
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
            json::read(input)?.finish()
        } else if ns2::recognises(input) {
            ns2::read(input)
        } else {
            table::read(input)?.finish()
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
    /// Those that are not blank, trimmed.
    fn lines(self) -> impl Iterator<Item = &'a str> {
        self.text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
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
    /// By entry, with its file and line.
    traits: FxHashMap<usize, (Traits, String)>,
    /// How far lines have been counted, and how many there were.
    counted: (usize, usize),
}

impl<'a> Roster<'a> {
    fn new(input: Input<'a>) -> Self {
        Self {
            input,
            entries: Vec::new(),
            warnings: Vec::new(),
            traits: FxHashMap::default(),
            counted: (0, 1),
        }
    }

    fn add(&mut self, entry: Entry) -> Result<(), Error> {
        let error = if self.entries.len() == limits::MOTES as usize {
            Error::new(format!("the layout has more than {} motes", grouped(limits::MOTES)))
                .remedy("use a part of it")
        } else if !is_in_range(entry.position) {
            out_of_range()
        } else if entry.id.as_ref().is_some_and(|id| id.contains(char::REPLACEMENT_CHARACTER)) {
            Error::new("this id is not valid UTF-8").remedy("save the file as UTF-8")
        } else {
            self.entries.push(entry);
            return Ok(());
        };
        Err(self.input.blame(entry.span, error))
    }

    /// Takes in the `cells` that give traits to the mote that is added next, which stands at `span`.
    fn describe<S: AsRef<str>>(
        &mut self,
        span: &Range<usize>,
        cells: impl Iterator<Item = (Column, S, Range<usize>)>,
    ) -> Result<(), Error> {
        let mut traits = None;
        for (column, cell, span) in cells {
            traits
                .get_or_insert_with(Traits::default)
                .set(column, cell.as_ref())
                .map_err(|error| self.input.blame(span, error))?;
        }
        if let Some(traits) = traits {
            let (from, line) =
                Some(self.counted).filter(|counted| counted.0 <= span.start).unwrap_or((0, 1));
            self.counted =
                (span.start, line + line_number(&self.input.text[from..], span.start - from) - 1);
            self.traits.insert(
                self.entries.len(),
                (traits, format!("{}:{}", self.input.name, self.counted.1)),
            );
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
        let numbered = || (0..).zip(&order);
        Ok(Layout {
            ids: order.iter().map(|&at| std::mem::take(&mut ids[at])).collect(),
            positions: order.iter().map(|&at| self.entries[at].position).collect(),
            sinks: numbered()
                .filter(|(_, at)| self.entries[**at].is_sink)
                .map(|(n, _)| n)
                .collect(),
            first: numbered().find(|(_, at)| **at == 0).map_or(0, |(mote, _)| mote),
            warnings: self.warnings,
            extra: Extra::Nothing,
            traits: numbered()
                .filter_map(|(mote, at)| {
                    self.traits.remove(at).map(|(traits, place)| (mote, traits, place))
                })
                .collect(),
        })
    }

    /// The entries' indexes in id order, if no id is used twice.
    fn order(&self, ids: &[String]) -> Result<Vec<usize>, Error> {
        let identities: Vec<_> = ids.iter().map(|id| Identity::of(id)).collect();
        let mut seen = FxHashMap::default();
        seen.reserve(ids.len());
        for (at, identity) in identities.iter().enumerate() {
            if let Some(earlier) = seen.insert(identity, at) {
                let line = self.input.line(&self.entries[earlier].span);
                let error = Error::new(format!("duplicate id {}", quoted(&ids[at]))).remedy(format!(
                    "line {line} has it too; give each mote its own or, if this column holds no \
                     ids, say so in a header such as `x,y,z`"
                ));
                return Err(self.input.blame(self.entries[at].span.clone(), error));
            }
        }
        let mut order: Vec<_> = (0..ids.len()).collect();
        if identities.iter().all(|identity| identity.is_number()) {
            order.sort_unstable_by_key(|&at| identities[at]);
        }
        Ok(order)
    }
}

fn is_in_range(Point { x, y, z }: Point) -> bool {
    [x, y, z].iter().all(|at| at.abs() <= limits::COORDINATE)
}

fn out_of_range() -> Error {
    Error::new("this position is out of range")
        .remedy(format!("keep within {} m of the origin", grouped(limits::COORDINATE)))
}

/// Puts numbers in rising order, and then names, for formats whose order of lines means nothing.
fn sort_by_id<T>(items: &mut [T], id: impl Fn(&T) -> &str) {
    items.sort_by(|one, other| Identity::of(id(one)).cmp(&Identity::of(id(other))));
}
