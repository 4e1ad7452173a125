//! Finds the motes in a JSON file, and lays each out as a row with titles.

use std::borrow::Cow;

use super::value::Value;
use crate::layout::roles::names_a_sink;
use crate::layout::table::columns::Header;
use crate::layout::table::numbers::parse;
use crate::layout::{is_among, too_many_motes};
use crate::wording::quoted;
use crate::{Error, limits};

/// How many objects may be wrapped round the motes.
const WRAPPERS: usize = 4;
/// The keys whose content counts as the mote's own.
const INNER_KEYS: &str =
    "position pos location loc coordinates coords xy xyz gps geometry properties";
/// The keys that hold the motes, where others hold points too.
const LIST_KEYS: &str = "nodes motes sensors devices positions features";
/// Enough to show that a list has too many motes.
pub(super) const MOST_LISTED: usize = limits::MOTES as usize + 1;

#[derive(Default)]
pub(super) struct Found<'a> {
    pub(super) motes: Vec<Record<'a>>,
    /// Those that stand beside the motes, as in `"sinks": [1, 7]`.
    pub(super) sink_ids: Vec<Value<'a>>,
}

/// A value that describes one mote.
pub(super) struct Record<'a> {
    pub(super) value: Value<'a>,
    /// Its key in an object that maps ids to places.
    pub(super) key: Option<Cow<'a, str>>,
    /// Whether it stands under a key such as `sinks`.
    pub(super) is_sink: bool,
}

/// A value of a mote's, and its title.
pub(super) type Cell<'a> = (Cow<'a, str>, Value<'a>);

impl<'a> Found<'a> {
    /// Empty if `value` holds no motes.
    pub(super) fn within(value: Value<'a>) -> Result<Self, Error> {
        Self::search(value, WRAPPERS)
    }

    pub(super) fn listed(values: impl Iterator<Item = Value<'a>>) -> Self {
        let motes = values.map(|value| Record { value, key: None, is_sink: false });
        Self { motes: motes.take(MOST_LISTED).collect(), sink_ids: Vec::new() }
    }

    fn search(value: Value<'a>, wrappers: usize) -> Result<Self, Error> {
        // A list of numbers or words holds no motes, however long it is.
        let items = value.items().take_while(|item| item.scalar().is_none());
        if items.take(MOST_LISTED).any(is_place) {
            return Ok(Self::listed(value.items()));
        }
        let (mut named_lists, mut other_lists) = (Vec::new(), Vec::new());
        let (mut sinks, mut sink_ids) = (Vec::new(), Vec::new());
        let (mut keyed, mut has_places) = (Vec::new(), false);
        for (key, member) in value.members() {
            if keyed.len().max(sinks.len()).max(sink_ids.len()) >= MOST_LISTED {
                return Err(too_many_motes());
            }
            let is_id = |value: &Value| value.scalar().is_some();
            // A longer list under `sink` is that mote's place.
            let lists_sinks = is_among("sinks sink_id sink_ids", &key)
                || (is_among("sink", &key) && member.items().nth(1).is_none());
            if lists_sinks && member.items().next().is_some_and(|it| is_id(&it)) {
                sink_ids.extend(member.items().take(MOST_LISTED));
                continue;
            }
            if is_id(&member) {
                // Or else a title or a version, which may stand beside the motes.
                sink_ids.extend(is_among("sink sink_id sink_ids", &key).then_some(member));
                continue;
            }
            let record = |is_sink| Record { value: member, key: Some(key.clone()), is_sink };
            keyed.push(record(false));
            let holds_sinks =
                key.len() > 1 && (names_a_sink(&key) || names_a_sink(key.trim_end_matches('s')));
            if is_place(member) {
                has_places = true;
                sinks.extend(holds_sinks.then(|| record(true)));
            } else if wrappers > 0 {
                let found = Self::search(member, wrappers - 1)?;
                let lists =
                    if is_among(LIST_KEYS, &key) { &mut named_lists } else { &mut other_lists };
                if holds_sinks {
                    sinks.extend(found.motes.into_iter().map(|it| Record { is_sink: true, ..it }));
                } else if !found.motes.is_empty() && lists.len() < 2 {
                    lists.push((key, found));
                }
            }
        }
        let mut lists = if named_lists.is_empty() { other_lists } else { named_lists };
        if let [(one, _), (other, _)] = &lists[..] {
            let message = format!("both {} and {} may hold the motes", quoted(one), quoted(other));
            return Err(Error::new(message).remedy("keep them in one list, named `nodes`"));
        }
        Ok(match lists.pop() {
            Some((_, found)) => {
                sinks.extend(found.motes);
                sink_ids.extend(found.sink_ids);
                Self { motes: sinks, sink_ids }
            }
            None if has_places => Self { motes: keyed, sink_ids },
            None => Self::default(),
        })
    }
}

fn is_place(value: Value) -> bool {
    let cells = cells(value).into_iter().filter(|(_, cell)| cell.scalar().is_some());
    let titles: Vec<_> = cells.map(|(title, _)| title).collect();
    titles.len() >= 2 && Header::names_a_place(&titles)
}

/// A mote's values, with those of an inner `position` or the like among them. It stops when there
/// are too many.
pub(super) fn cells(mote: Value<'_>) -> Vec<Cell<'_>> {
    let mut cells = coordinates(mote, ["x", "y", "z"]);
    for (key, member) in mote.members() {
        if cells.len() > limits::KEYS {
            return cells;
        }
        if !is_among(INNER_KEYS, &key) {
            cells.push((key, member));
            continue;
        }
        cells.extend(coordinates(member, ["x", "y", "z"]));
        for (key, inner) in member.members().take(limits::KEYS + 1) {
            match &*key {
                // GeoJSON puts the longitude first.
                "coordinates" => cells.extend(coordinates(inner, ["lon", "lat", "alt"])),
                _ => cells.push((key, inner)),
            }
        }
    }
    // The types of GeoJSON are not roles.
    cells.retain(|(title, cell)| title != "type" || !matches!(cell.0, "\"Feature\"" | "\"Point\""));
    cells
}

fn coordinates<'a>(list: Value<'a>, titles: [&'static str; 3]) -> Vec<Cell<'a>> {
    let items: Vec<_> = list.items().take(titles.len() + 1).collect();
    let is_number = |item: &Value| item.scalar().is_some_and(|text| parse(&text).is_some());
    if !matches!(items.len(), 2 | 3) || !items.iter().all(is_number) {
        return Vec::new();
    }
    titles.map(Cow::from).into_iter().zip(items).collect()
}
