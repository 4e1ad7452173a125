//! Finds the motes in a JSON file, and lays each out as a row with titles.

use super::value::Value;
use crate::Error;
use crate::layout::roles::names_a_sink;
use crate::layout::table::columns::Header;
use crate::layout::table::numbers::parse;
use crate::wording::quoted;

/// How many objects may be wrapped round the motes.
const WRAPPERS: usize = 4;
/// The keys whose content counts as the mote's own.
const INNER_KEYS: &str =
    "position pos location loc coordinates coords xy xyz gps geometry properties";
/// The keys that hold the motes, where others hold points too.
const LIST_KEYS: &str = "nodes motes sensors devices positions features";

/// A value that describes one mote.
pub(super) struct Record<'a> {
    pub(super) value: Value<'a>,
    /// Its key in an object that maps ids to places.
    pub(super) key: Option<String>,
    /// Whether it stands under a key such as `sinks`.
    pub(super) is_sink: bool,
}

impl<'a> Record<'a> {
    pub(super) fn listed(value: Value<'a>) -> Self {
        Self { value, key: None, is_sink: false }
    }
}

/// Empty if `value` holds no motes.
pub(super) fn records(value: Value<'_>) -> Result<Vec<Record<'_>>, Error> {
    search(value, WRAPPERS)
}

fn search(value: Value<'_>, wrappers: usize) -> Result<Vec<Record<'_>>, Error> {
    let items = value.items();
    if items.iter().any(|item| is_place(*item)) {
        return Ok(items.into_iter().map(Record::listed).collect());
    }
    let members = value.members();
    let (mut lists, mut sinks, mut has_places) = (Vec::new(), Vec::new(), false);
    for (key, member) in &members {
        let holds_sinks =
            key.len() > 1 && (names_a_sink(key) || names_a_sink(key.trim_end_matches('s')));
        if is_place(*member) {
            has_places = true;
            sinks.extend(holds_sinks.then(|| Record {
                value: *member,
                key: Some(key.clone()),
                is_sink: true,
            }));
        } else if wrappers > 0 {
            let found = search(*member, wrappers - 1)?;
            if holds_sinks {
                sinks.extend(found.into_iter().map(|record| Record { is_sink: true, ..record }));
            } else if !found.is_empty() {
                lists.push((key, found));
            }
        }
    }
    if lists.iter().any(|(key, _)| is_among(LIST_KEYS, key)) {
        lists.retain(|(key, _)| is_among(LIST_KEYS, key));
    }
    if let [(one, _), (other, _), ..] = lists[..] {
        let message = format!("both {} and {} may hold the motes", quoted(one), quoted(other));
        return Err(Error::new(message).remedy("keep them in one list, named `nodes`"));
    }
    if let Some((_, motes)) = lists.pop() {
        sinks.extend(motes);
        return Ok(sinks);
    }
    // A title or a version may stand beside the motes.
    let places = members.into_iter().filter(|(_, member)| has_places && member.scalar().is_none());
    Ok(places.map(|(key, value)| Record { value, key: Some(key), is_sink: false }).collect())
}

fn is_place(value: Value) -> bool {
    let cells = cells(value).into_iter().filter(|(_, cell)| cell.scalar().is_some());
    Header::new(&cells.map(|(title, _)| title).collect::<Vec<_>>()).is_some()
}

/// A mote's values and their titles, with those of an inner `position` or the like among them.
pub(super) fn cells(mote: Value<'_>) -> Vec<(String, Value<'_>)> {
    let mut cells = coordinates(mote, ["x", "y", "z"]);
    for (key, member) in mote.members() {
        if !is_among(INNER_KEYS, &key) {
            cells.push((key, member));
            continue;
        }
        cells.extend(coordinates(member, ["x", "y", "z"]));
        for (key, inner) in member.members() {
            match key.as_str() {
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

fn coordinates<'a>(list: Value<'a>, titles: [&str; 3]) -> Vec<(String, Value<'a>)> {
    let items = list.items();
    let is_number = |item: &Value| item.scalar().is_some_and(|text| parse(&text).is_some());
    if !matches!(items.len(), 2 | 3) || !items.iter().all(is_number) {
        return Vec::new();
    }
    titles.map(String::from).into_iter().zip(items).collect()
}

fn is_among(keys: &str, key: &str) -> bool {
    keys.split(' ').any(|known| known.eq_ignore_ascii_case(key))
}
