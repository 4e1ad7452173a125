//! The phrases that messages share, and serde's complaints in a user's words.

use crate::Error;

/// How many bytes of a user's word a message shows.
const SHOWN: usize = 60;

/// The error for a `word` that is none of the `known` ones. `what` is "key", "attack" or the like.
pub(crate) fn unknown(what: &str, word: &str, known: &[&str]) -> Error {
    let error = Error::new(format!("unknown {what} {}", quoted(word)));
    let choices = known.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    match nearest(word, known) {
        Some((name, likeness)) if likeness >= 0.5 => {
            error.remedy(format!("did you mean `{name}`?"))
        }
        Some((name, _)) => error.remedy(format!("the nearest is `{name}`; choose from {choices}")),
        None => error.remedy("remove it"),
    }
}

/// The known word that is most like `word`, and how like, from 0 to 1.
pub(crate) fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<(&'a str, f64)> {
    let word = clipped(word, SHOWN).to_lowercase();
    let likeness = |name: &str| {
        let edits = strsim::normalized_damerau_levenshtein(&word, name);
        // As in `packet_interval` for `interval`.
        let shares_a_word = word.split(['_', '-', ' ']).any(|part| part == name);
        if shares_a_word { edits.max(0.6) } else { edits }
    };
    known.iter().rev().map(|&name| (name, likeness(name))).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// Input between backticks, cut short if it is long.
pub(crate) fn quoted(input: &str) -> String {
    let shown = clipped(input, SHOWN);
    let ellipsis = if shown.len() < input.len() { "..." } else { "" };
    format!("`{}{ellipsis}`", shown.replace(char::is_control, "?"))
}

pub(crate) fn clipped(text: &str, most_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(most_bytes)]
}

/// A count with commas between its thousands.
pub(crate) fn grouped(count: impl ToString) -> String {
    let mut digits = count.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

/// The key that serde's `message` calls unknown, if that is its complaint.
pub(crate) fn unknown_key(message: &str) -> Option<&str> {
    unknown_among(message, "unknown field `").map(|(key, _)| key)
}

/// Rewords serde's `message`. `other_keys` are valid in the same table, though serde cannot know.
pub(crate) fn reworded(message: &str, other_keys: &[&str]) -> Error {
    if let Some((key, known)) = unknown_among(message, "unknown field `") {
        return unknown("key", key, &[&known, other_keys].concat());
    }
    if let Some((value, known)) = unknown_among(message, "unknown variant `") {
        return unknown("value", value, &known);
    }
    if message == "wanted string or table" {
        return Error::new("expected a word in quotes");
    }
    let Some((found, expected)) = message
        .strip_prefix("invalid type: ")
        .or_else(|| message.strip_prefix("invalid value: "))
        .and_then(|rest| rest.rsplit_once(", expected "))
    else {
        return Error::new(message.replace("missing field", "missing key"));
    };
    let expected = match expected {
        "f64" => "a number",
        "i64" => "a whole number",
        "u32" | "u64" => "a whole number of at least 0",
        "a boolean" => "`true` or `false`",
        "a sequence" => "a list in square brackets",
        "a string" => "text in quotes",
        other if other.starts_with("struct ") => "a table",
        other => other,
    };
    let found = match found {
        "map" => "a table",
        "sequence" => "a list",
        other => clipped(other, SHOWN),
    };
    Error::new(format!("unexpected value: {found}")).remedy(format!("write {expected}"))
}

fn unknown_among<'a>(message: &'a str, opening: &str) -> Option<(&'a str, Vec<&'a str>)> {
    let rest = message.strip_prefix(opening)?;
    let (word, known) = rest.rsplit_once("`, expected ").or_else(|| rest.rsplit_once("`, "))?;
    Some((word, known.split('`').skip(1).step_by(2).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_in_thousands() {
        assert_eq!(
            [0, 999, 1000, 250_000, 2_000_000].map(grouped),
            ["0", "999", "1,000", "250,000", "2,000,000"]
        );
    }
}
