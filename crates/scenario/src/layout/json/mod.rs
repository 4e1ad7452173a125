//! Positions in JSON. Keys mean what the titles of a table do.

mod search;
mod value;

use motewatch_base::Point;
use rustc_hash::FxHashMap;

use self::search::Record;
use self::value::Value;
use super::table::columns::{Columns, Header};
use super::table::rows::without_comment_mark;
use super::{Entry, Input, Roster};
use crate::Error;
use crate::names::without_zero_fraction;
use crate::wording::quoted;

/// Looks past comments, so that they are refused as faults in JSON and not as faults in a table.
pub(super) fn recognises(input: Input) -> bool {
    let text = input.lines().find(|line| without_comment_mark(line).is_none()).unwrap_or_default();
    // A table's first title may be in brackets too, as in `[id],x,y`.
    let opens_a_list = |rest: &str| !rest.trim_start().starts_with(char::is_alphabetic);
    text.starts_with('{') || text.strip_prefix('[').is_some_and(opens_a_list)
}

pub(super) fn read(input: Input<'_>) -> Result<Roster<'_>, Error> {
    let in_file = |error: Error| error.in_file(input.name);
    let values = Value::all_in(input.text).map_err(|why| syntax_error(input, &why))?;
    let records = match values[..] {
        [value] => search::records(value).map_err(in_file)?,
        _ => values.into_iter().map(Record::listed).collect(),
    };
    // Motes may differ in their keys, so the titles are those of them all.
    let (mut titles, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut numbered = |(title, cell): (String, _)| {
        let column = *numbers.entry(title.to_lowercase()).or_insert(titles.len());
        titles.extend((column == titles.len()).then_some(title));
        (column, cell)
    };
    let rows: Vec<Vec<_>> = records
        .iter()
        .map(|record| search::cells(record.value).into_iter().map(&mut numbered).collect())
        .collect();
    let header = Header::new(&titles).ok_or_else(|| {
        Error::new("this JSON holds no positions").remedy(
            r#"list the motes as in `[{"id": 1, "x": 0, "y": 0}]`, or with `lat` and `lon`"#,
        )
    });
    let columns = header.and_then(|header| header.columns()).map_err(in_file)?;

    let mut roster = Roster::new(input);
    for (record, cells) in records.iter().zip(&rows) {
        add(&mut roster, record, cells, &columns)?;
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
    Ok(roster)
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
    if let (None, [first, _, _]) = (&record.key, &record.value.items()[..])
        && first.0.parse::<u64>().is_ok()
    {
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
    let id = match record.is_sink {
        true => own_id().or(record.key.clone()),
        false => record.key.clone().or_else(own_id),
    };
    let mut is_sink = record.is_sink;
    if let Some(role) = columns.role.and_then(cell) {
        is_sink |= roster.is_sink(&role.scalar().unwrap_or_default(), || input.span_of(role.0))?;
    }
    let cells = columns.traits.iter().filter_map(|&(at, column)| {
        Some((column, cell(at)?.scalar()?, input.span_of(cell(at)?.0)))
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
