//! A study's part of the command line.

use std::path::Path;

use super::{Axis, Origin, Study, StudyOptions};
use crate::Error;

pub(super) fn apply(options: StudyOptions, study: &mut Study) -> Result<(), Error> {
    let count = options.seeds.unwrap_or(study.seeds.end - study.seeds.start);
    let first = options.first_seed.unwrap_or(study.seeds.start);
    study.seeds = first..first.saturating_add(count);

    let is_overruled = |old: &Axis, new: &Axis| {
        old.key == new.key && matches!(old.origins[0], Origin::File { .. })
    };
    for argument in options.set {
        let new = parse("--set", argument, "KEY=VALUE", |value| vec![value])?;
        study.locate_files(&new, Path::new(""));
        study.axes.retain(|old| !is_overruled(old, &new));
        // The last one wins, as it does for a single run.
        match study.fixed.iter_mut().find(|old| old.key == new.key) {
            Some(old) => *old = new,
            None => study.fixed.push(new),
        }
    }
    for argument in options.vary {
        let new = parse("--vary", argument, "KEY=A,B,C", split_values)?;
        study.locate_files(&new, Path::new(""));
        study.fixed.retain(|old| !is_overruled(old, &new));
        match study.axes.iter_mut().find(|old| is_overruled(old, &new)) {
            Some(old) => *old = new,
            None => study.axes.push(new),
        }
    }
    Ok(())
}

fn parse(
    option: &str,
    argument: &str,
    form: &str,
    split: fn(&str) -> Vec<&str>,
) -> Result<Axis, Error> {
    let origin = Origin::Argument(format!("{option} {argument}").into());
    let (key, values) = argument.split_once('=').ok_or_else(|| {
        let remedy = "write, for example, `--set duration=20m` or `--vary ids.patrols=0.1,0.2`";
        origin.blame(Error::new(format!("expected {form}")).remedy(remedy))
    })?;
    let values: Vec<_> = split(values).into_iter().map(|value| value.trim().to_owned()).collect();
    let key = key.split('.').map(str::trim).collect::<Vec<_>>().join(".");
    Ok(Axis { key, origins: vec![origin; values.len()], values })
}

/// Splits at the commas outside brackets, braces and quotes.
fn split_values(list: &str) -> Vec<&str> {
    let (mut depth, mut quote, mut previous) = (0_usize, None, ',');
    let is_separator = |letter: char| {
        match (quote, letter) {
            (Some(open), _) if letter == open && (open, previous) != ('"', '\\') => quote = None,
            (Some(_), _) => {}
            // An apostrophe within a word opens nothing.
            (None, '"' | '\'') if ",[{= ".contains(previous) => quote = Some(letter),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = letter;
        letter == ',' && depth == 0 && quote.is_none()
    };
    list.split(is_separator).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_outer_commas_separate_values() {
        assert_eq!(split_values("[1,2],[3,[4,5]]"), ["[1,2]", "[3,[4,5]]"]);
        assert_eq!(split_values("{a=1,b='}'},c"), ["{a=1,b='}'}", "c"]);
        assert_eq!(split_values(r#""a,b",ann's.csv,c"#), [r#""a,b""#, "ann's.csv", "c"]);
    }
}
