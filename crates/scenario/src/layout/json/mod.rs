//! Positions in JSON. Keys mean what the titles of a table do.

mod search;
mod value;

use std::borrow::Cow;
use std::collections::BTreeSet;

use motewatch_base::Point;
use rustc_hash::FxHashMap;

use self::search::{Found, MOST_LISTED, Record};
use self::value::Value;
use super::table::columns::{Columns, Header};
use super::table::rows::without_comment_mark;
use super::{Entry, Input, Layout, Roster, too_many_motes};
use crate::names::{Identity, without_zero_fraction};
use crate::wording::{grouped, quoted};
use crate::{Error, limits};

const LIST_THE_MOTES: &str =
    r#"list the motes as in `[{"id": 1, "x": 0, "y": 0}]`, or with `lat` and `lon`"#;

/// More lists than this are motes, even if two of them are named `x` and `y`.
const MOST_COLUMNS: usize = 8;

/// Looks past comments, so that they are refused as faults in JSON and not as faults in a table.
pub(super) fn recognises(input: Input) -> bool {
    let first = input.head().lines().find(|line| without_comment_mark(line).is_none());
    let text = first.unwrap_or_default();
    // A table's first title may be in brackets too, as in `[id],x,y`.
    let opens_a_list = |rest: &str| !rest.trim_start().starts_with(char::is_alphabetic);
    text.starts_with('{') || text.strip_prefix('[').is_some_and(opens_a_list)
}

pub(super) fn read(input: Input) -> Result<Layout, Error> {
    let in_file = |error: Error| error.in_file(input.name);
    let values: Result<Vec<_>, _> = Value::all_in(input.text).take(MOST_LISTED).collect();
    let values = values.map_err(|why| syntax_error(input, &why))?;
    let Found { motes, sink_ids } = match values[..] {
        [value] => Found::within(value).map_err(in_file)?,
        _ => Found::listed(values.into_iter()),
    };
    check_records(&motes).map_err(in_file)?;
    let titles = Titles::of(&motes).map_err(in_file)?;
    let header = Header::new(&titles.names)
        .ok_or_else(|| Error::new("this JSON holds no positions").remedy(LIST_THE_MOTES));
    let columns = header.and_then(|header| header.columns()).map_err(in_file)?;

    let mut roster = Roster::new(input);
    for record in motes {
        let cells = search::cells(record.value).into_iter();
        let cells: Vec<_> = cells.map(|(title, cell)| (titles.columns[&title], cell)).collect();
        add(&mut roster, &record, &cells, &columns)?;
    }
    if roster.entries.iter().any(|entry| entry.id.is_some()) {
        // A plain number could be another mote's id.
        for (index, entry) in roster.entries.iter_mut().enumerate() {
            entry.id.get_or_insert_with(|| format!("unnamed-{index}"));
        }
    }
    if columns.in_degrees {
        roster.project()?;
    }
    let mut layout = roster.finish()?;
    add_sinks(&mut layout, &sink_ids, input)?;
    Ok(layout)
}

fn check_records(motes: &[Record]) -> Result<(), Error> {
    let titles =
        || motes.iter().filter(|it| it.value.items().next().is_some()).flat_map(|it| &it.key);
    if motes.len() >= MOST_LISTED {
        Err(too_many_motes())
    } else if motes.len() <= MOST_COLUMNS && Header::names_a_place(&Vec::from_iter(titles())) {
        Err(Error::new("this JSON holds columns, not motes").remedy(LIST_THE_MOTES))
    } else {
        Ok(())
    }
}

/// Motes may differ in their keys, so the titles are those of them all.
#[derive(Default)]
struct Titles<'a> {
    names: Vec<Cow<'a, str>>,
    /// The place among the `names` of each spelling.
    columns: FxHashMap<Cow<'a, str>, usize>,
}

impl<'a> Titles<'a> {
    fn of(motes: &[Record<'a>]) -> Result<Self, Error> {
        let mut titles = Self::default();
        for record in motes {
            let cells = search::cells(record.value);
            let count = cells.len();
            cells.into_iter().for_each(|(title, _)| titles.add(title));
            if count.max(titles.columns.len()) > limits::KEYS {
                let message = format!("the motes have more than {} keys", grouped(limits::KEYS));
                return Err(Error::new(message).remedy(LIST_THE_MOTES));
            }
        }
        Ok(titles)
    }

    fn add(&mut self, title: Cow<'a, str>) {
        if !self.columns.contains_key(&title) {
            let known = self.names.iter().position(|name| name.eq_ignore_ascii_case(&title));
            self.columns.insert(title.clone(), known.unwrap_or(self.names.len()));
            self.names.extend(known.is_none().then_some(title));
        }
    }
}

fn add_sinks(layout: &mut Layout, sink_ids: &[Value], input: Input) -> Result<(), Error> {
    if sink_ids.is_empty() {
        return Ok(());
    }
    let motes: FxHashMap<_, _> = layout.ids.iter().map(|id| Identity::of(id)).zip(0..).collect();
    let mut sinks: BTreeSet<u32> = layout.sinks.iter().copied().collect();
    for value in sink_ids {
        let id = value.scalar().unwrap_or_default();
        sinks.insert(*motes.get(&Identity::of(&id)).ok_or_else(|| {
            let error = Error::new(format!("the sink {} is none of the motes", quoted(&id)));
            input.blame(input.span_of(value.0), error.remedy("give the id of one of them"))
        })?);
    }
    layout.sinks = sinks.into_iter().collect();
    Ok(())
}

fn add(
    roster: &mut Roster,
    record: &Record,
    cells: &[(usize, Value)],
    columns: &Columns,
) -> Result<(), Error> {
    let input = roster.input;
    let blame = |value: Value, error| input.blame(input.span_of(value.0), error);
    let cell = |column| cells.iter().find(|(at, _)| *at == column).map(|(_, cell)| *cell);
    let starts_whole = record.value.items().next().is_some_and(|it| it.0.parse::<u64>().is_ok());
    if starts_whole && record.key.is_none() && cells.len() == 3 {
        let error = Error::new("cannot tell whether these are id, x and y, or x, y and z")
            .remedy(r#"name them, as in `{"id": 1, "x": 0, "y": 0}`"#);
        return Err(blame(record.value, error));
    }
    let mut position = [0.0; 3];
    for (at, (axis, name)) in columns.named_axes().enumerate() {
        match cell(axis.column).filter(|cell| !matches!(cell.0, "null" | "\"\"")) {
            Some(cell) => {
                position[at] =
                    axis.unit.to_metres(number(cell, name).map_err(|error| blame(cell, error))?)
            }
            None if at == 2 => {}
            None => {
                let error = Error::new(format!("this mote has no {name}"));
                return Err(blame(record.value, error.remedy("give it one, or remove the mote")));
            }
        }
    }
    let own_id = || columns.id.and_then(cell)?.scalar().map(|id| without_zero_fraction(&id).into());
    let key = || record.key.as_deref().map(String::from);
    let id = if record.is_sink { own_id().or_else(key) } else { key().or_else(own_id) };
    let mut is_sink = record.is_sink;
    if let Some(role) = columns.role.and_then(cell) {
        is_sink |= roster.is_sink(&role.scalar().unwrap_or_default(), || input.span_of(role.0))?;
    }
    let cells = columns.traits.iter().filter_map(|&(at, column)| {
        let cell = cell(at)?;
        Some((column, cell.scalar()?, move || input.span_of(cell.0)))
    });
    roster.describe(&input.span_of(record.value.0), cells)?;
    let [x, y, z] = position;
    roster.add(Entry {
        id,
        position: Point { x, y, z },
        is_sink,
        span: input.span_of(record.value.0),
    })
}

fn number(cell: Value, axis: &str) -> Result<f64, Error> {
    let value = cell.scalar().and_then(|text| text.parse().ok());
    value.filter(|value: &f64| value.is_finite()).ok_or_else(|| {
        Error::new(format!("expected a number for {axis}, not {}", quoted(cell.0)))
            .remedy("write it as in `1234.5`, with a decimal point and no unit")
    })
}

fn syntax_error(input: Input, why: &serde_json::Error) -> Error {
    let lines_above = input.text.split_inclusive('\n').take(why.line().saturating_sub(1));
    let at = lines_above.map(str::len).sum::<usize>() + why.column().saturating_sub(1);
    let message = why.to_string();
    let fault = message.split(" at line ").next().unwrap_or_default();
    let error = Error::new(format!("this is not valid JSON: {fault}"))
        .remedy("JSON has double quotes, no comments, and no comma before a closing bracket");
    input.blame(at..at + 1, error)
}
