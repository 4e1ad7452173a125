//! K7 link traces: a line of JSON, and then a table of what each mote heard from each other.

mod measurements;
mod series;

use std::collections::BTreeMap;

use motewatch_base::{Point, RadioId};
use motewatch_radio::{LinkTrace, TracedLink};
use serde_json::Value;

use self::measurements::{Measurement, Measurements};
use super::{Entry, Extra, Input, Layout, Roster, by_id};
use crate::Error;

/// How far down the titles may stand, which leaves room for JSON that was printed over many lines.
const HEAD_LINES: usize = 200;
/// A little over 1%, as a receiver may count a frame twice.
const HUNDREDTH: f32 = 0.015;

/// The line that names a trace's columns, if this is a trace.
pub(super) fn find_titles(input: Input<'_>) -> Option<&str> {
    let lines = input.head().lines().take(HEAD_LINES);
    lines.filter(|line| !line.starts_with(['{', '[', '#'])).find(|line| {
        let words = || line.split(|letter: char| !letter.is_alphanumeric());
        ["src", "dst"].iter().all(|title| words().any(|word| word.eq_ignore_ascii_case(title)))
            && !line.contains(':')
    })
}

pub(super) fn read(input: Input, titles: &str, channel: Option<u32>) -> Result<Layout, Error> {
    let table_start = input.span_of(titles).start;
    // The rows say all that a replay needs, so the description may be missing.
    let description: Value = serde_json::from_str(&input.text[..table_start]).unwrap_or_default();
    let Measurements { mut rows, motes, channels } = Measurements::read(input, titles)?;
    check_ratios(&rows).map_err(|error| error.in_file(input.name))?;
    let wanted = channel_mask(channel, &channels).map_err(|error| error.in_file(input.name))?;

    let (mut roster, mut numbers) = (Roster::new(input), vec![0; motes.len()]);
    for (number, (_, as_met)) in (0..).zip(by_id(motes.iter().map(|(id, _)| id.as_str()))) {
        let (id, span) = motes[as_met].clone();
        numbers[as_met] = number;
        roster.add(Entry { id: Some(id), position: Point::default(), is_sink: false, span })?;
    }
    if let Some(count) = description["node_count"].as_u64().filter(|n| *n > numbers.len() as u64) {
        roster.warnings.push(format!(
            "{}: the header counts {count} motes, but only {} are in any link; the rest are \
             left out",
            input.name,
            numbers.len()
        ));
    }
    for row in &mut rows {
        row.link = row.link.map(|end| numbers[end as usize]);
    }
    // SmartMesh motes report acknowledged frames, and only on the links that they send over.
    let is_acknowledged = description["type"].as_str().is_some_and(|kind| kind.contains("DUST"));
    let trace = replay(rows, numbers.len(), wanted, is_acknowledged);
    Ok(Layout { extra: Extra::Trace(trace), ..roster.finish()? })
}

fn check_ratios(rows: &[Measurement]) -> Result<(), Error> {
    match rows.iter().map(|row| row.pdr).reduce(f32::max) {
        None => Err(Error::new("the trace has no links")
            .remedy("give rows with a `pdr` whose `src` and `dst` are two motes")),
        Some(best) if best <= HUNDREDTH => Err(Error::new(format!(
            "no link in this trace would work: `pdr` is never above {best}, as if it had been \
             divided by 100"
        ))
        .remedy("`pdr` is a share from 0 to 1; if that is the fault, multiply the column by 100")),
        Some(_) => Ok(()),
    }
}

fn channel_mask(channel: Option<u32>, measured: &[u32]) -> Result<u64, Error> {
    let Some(channel) = channel else { return Ok(u64::MAX) };
    measured.iter().position(|other| *other == channel).map(|bit| 1 << bit).ok_or_else(|| {
        let mut measured = measured.to_vec();
        measured.sort_unstable();
        Error::new(format!("`field.channel` is {channel}, but the trace has no rows for it"))
            .remedy(match measured[..] {
                [] => "remove the key: the trace names no channels".into(),
                _ => format!("choose from {measured:?}"),
            })
    })
}

fn replay(
    mut rows: Vec<Measurement>,
    motes: usize,
    wanted: u64,
    is_acknowledged: bool,
) -> LinkTrace {
    let start = rows.iter().map(|row| row.time).min().unwrap_or_default();
    rows.sort_by_key(|row| (row.link, row.time));
    let mut links = BTreeMap::new();
    for sent in rows.chunk_by(|one, other| one.link[0] == other.link[0]) {
        let named = sent.iter().filter_map(|row| row.channels).reduce(|all, more| all | more);
        // Rows that name no channel hold on any, so one can stand for all.
        let channels = named.map_or(1, |named| named & wanted);
        for link in sent.chunk_by(|one, other| one.link == other.link) {
            links.insert(link[0].link, series::over_channels(link, channels, start));
        }
    }
    if is_acknowledged {
        for ([from, to], samples) in links.clone() {
            links.entry([to, from]).or_insert(samples);
        }
    }
    let mut trace = vec![Vec::new(); motes];
    for ([from, to], samples) in links.into_iter().filter(|(_, samples)| !samples.is_empty()) {
        trace[from as usize].push(TracedLink { to: RadioId(to), samples });
    }
    LinkTrace(trace)
}
