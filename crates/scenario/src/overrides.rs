//! `--set KEY=VALUE`.

use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue};

use crate::Error;
use crate::settings::{EXCLUSIVE_KEYS, LISTS};
use crate::wording::quoted;

/// More than any key has.
const MOST_KEY_PARTS: usize = 8;

/// Sets one value in `root`, with `position` for its span. What lies before `first_override` came
/// from the file, and gives way to a key that excludes it.
pub(crate) fn apply<'a>(
    root: &mut DeValue<'a>,
    assignment: &'a str,
    position: usize,
    first_override: usize,
) -> Result<(), Error> {
    let malformed = || {
        Error::new("expected KEY=VALUE")
            .remedy("write, for example, `--set field.nodes=100` or `--set attack.0.kind=sybil`")
    };
    let (key, value) = assignment.split_once('=').ok_or_else(malformed)?;
    let parts: Vec<_> = key.split('.').map(str::trim).collect();
    if parts.contains(&"") || parts.len() > MOST_KEY_PARTS {
        return Err(malformed());
    }
    let mut place = root;
    for (depth, &part) in parts.iter().enumerate() {
        if let (DeValue::Table(table), 1..) = (&mut *place, depth) {
            for rival in rivals(parts[0], part) {
                if table.get(rival).is_some_and(|value| value.span().start < first_override) {
                    table.remove(rival);
                }
            }
        }
        let empty = match (depth, part) {
            (0, list) if LISTS.contains(&list) => DeValue::Array(DeArray::new()),
            _ => DeValue::Table(DeTable::new()),
        };
        let slot = enter(place, &parts[..depth].join("."), part, marked(empty, position))?;
        if depth + 1 == parts.len() {
            *slot = marked(parse(value.trim()), position);
        }
        place = slot.get_mut();
    }
    Ok(())
}

fn rivals(table: &str, key: &str) -> impl Iterator<Item = &'static str> {
    let sides = EXCLUSIVE_KEYS.iter().filter(move |(name, ..)| *name == table);
    sides
        .flat_map(|&(_, one, other)| [(one, other), (other, one)])
        .filter(move |(own, _)| own.contains(&key))
        .flat_map(|(_, other)| other.iter().copied())
}

/// The entry `part` of `parent`, which is made `empty` if it is new.
fn enter<'p, 'a>(
    parent: &'p mut DeValue<'a>,
    parent_key: &str,
    part: &'a str,
    empty: Spanned<DeValue<'a>>,
) -> Result<&'p mut Spanned<DeValue<'a>>, Error> {
    match parent {
        DeValue::Table(table) => {
            Ok(table.entry(Spanned::new(empty.span(), part.into())).or_insert(empty))
        }
        DeValue::Array(items) => {
            let length = items.len();
            let index =
                part.parse::<usize>().ok().filter(|index| *index <= length).ok_or_else(|| {
                    Error::new(format!("`{parent_key}` has no entry {}", quoted(part))).remedy(
                        format!(
                            "its entries are numbered from 0, and `{parent_key}.{length}` adds one"
                        ),
                    )
                })?;
            if index == length {
                items.push(empty);
            }
            Ok(&mut items.as_mut()[index])
        }
        _ => Err(Error::new(format!("`{parent_key}` is a value and has no keys"))
            .remedy(format!("write `--set {parent_key}=VALUE`"))),
    }
}

/// TOML, except that bare words are strings, in lists too: a shell takes the quotes away.
fn parse(text: &str) -> DeValue<'_> {
    let scalar = |text| match DeValue::parse(text).map(Spanned::into_inner) {
        Ok(value) if !value.is_datetime() => value,
        _ => DeValue::String(text.into()),
    };
    match (scalar(text), text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))) {
        (DeValue::String(_), Some(list)) => {
            let items = list.split(',').map(|item| Spanned::new(0..0, scalar(item.trim())));
            DeValue::Array(items.collect())
        }
        (value, _) => value,
    }
}

/// `value` with every span in it moved to `position`.
fn marked(value: DeValue<'_>, position: usize) -> Spanned<DeValue<'_>> {
    let span = position..position;
    let value = match value {
        DeValue::Array(items) => {
            DeValue::Array(items.into_iter().map(|at| marked(at.into_inner(), position)).collect())
        }
        DeValue::Table(table) => {
            let entries = table.into_iter().map(|(key, value)| {
                (Spanned::new(span.clone(), key.into_inner()), marked(value.into_inner(), position))
            });
            DeValue::Table(entries.collect())
        }
        scalar => scalar,
    };
    Spanned::new(span, value)
}
