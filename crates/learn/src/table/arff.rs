//! Weka's attribute-relation format, with dense or sparse rows.

use std::io::BufRead;

use csv::StringRecord;

use super::cell::Notation;
use super::quote;
use super::source::{Source, unreadable};

const QUOTES: [char; 2] = ['\'', '"'];

pub(super) fn starts(opening: &str) -> bool {
    let first = opening.lines().map(str::trim).find(|line| has_content(line));
    first.is_some_and(|line| after_keyword(line, "@relation").is_some())
}

pub(super) fn open(text: impl BufRead + 'static) -> Result<Source, String> {
    let mut lines = (1..)
        .zip(text.lines())
        .filter(|(_, line)| line.as_ref().map_or(true, |line| has_content(line.trim())));
    let (mut names, mut nominal) = (Vec::new(), Vec::new());
    // What a sparse row means by leaving a column out.
    let mut defaults = Vec::new();
    loop {
        let (number, line) = lines.next().ok_or("it has no `@data` line")?;
        let line = line.map_err(unreadable)?;
        let line = line.trim();
        if let Some(attribute) = after_keyword(line, "@attribute") {
            let (name, kind) = take_value(attribute, |it| it.is_whitespace() || it == '{');
            let symbols = kind.strip_prefix('{');
            nominal.extend(symbols.map(|_| names.len()));
            defaults.push(symbols.map_or("0".into(), |it| take_value(it, ends_sparse_value).0));
            names.push(name);
        } else if after_keyword(line, "@data").is_some() {
            break;
        } else if after_keyword(line, "@relation").is_none() {
            return Err(format!(
                "line {number}: expected `@attribute` or `@data`: {}",
                quote(line)
            ));
        }
    }
    let next_row = Box::new(move |row: &mut StringRecord| {
        let Some((number, line)) = lines.next() else { return Ok(None) };
        let line = line.map_err(unreadable)?;
        match line.trim().strip_prefix('{') {
            Some(pairs) => {
                *row = sparse_row(pairs, &defaults).ok_or_else(|| {
                    format!("line {number}: a sparse row is written {{COLUMN VALUE, ...}}, from 0")
                })?;
            }
            None => fill_dense(row, &line),
        }
        Ok(Some(number))
    });
    let width = names.len();
    Ok(Source {
        names: Some(names),
        width,
        nominal,
        notation: Notation::Plain,
        unit: "line",
        next_row,
    })
}

fn has_content(line: &str) -> bool {
    !line.is_empty() && !line.starts_with('%')
}

fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then_some(rest)
}

fn ends_sparse_value(character: char) -> bool {
    matches!(character, ',' | '}')
}

fn fill_dense(row: &mut StringRecord, mut line: &str) {
    row.clear();
    loop {
        let (value, rest) = take_value(line, |it| matches!(it, ',' | '\t'));
        row.push_field(&value);
        line = rest.strip_prefix(',').unwrap_or(rest);
        // Braces at the end hold the row's weight.
        if rest.is_empty() || rest.starts_with('%') || line.trim_start().starts_with('{') {
            return;
        }
    }
}

fn sparse_row(mut pairs: &str, defaults: &[String]) -> Option<StringRecord> {
    let mut values = defaults.to_vec();
    while !pairs.trim_start().starts_with('}') {
        let (column, rest) = take_value(pairs, char::is_whitespace);
        let (value, rest) = take_value(rest, ends_sparse_value);
        *values.get_mut(column.parse::<usize>().ok()?)? = value;
        pairs = rest.strip_prefix(',').unwrap_or(rest);
    }
    Some(values.into())
}

/// The value that `text` starts with, quoted or bare, and what follows it.
fn take_value(text: &str, ends: impl Fn(char) -> bool) -> (String, &str) {
    let text = text.trim_start();
    let Some(quoted) = text.strip_prefix(QUOTES) else {
        let (value, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        return (value.trim_end().into(), rest.trim_start());
    };
    let (mut value, mut characters) = (String::new(), quoted.chars());
    while let Some(character) = characters.next().filter(|&it| !text.starts_with(it)) {
        value.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    (value, characters.as_str().trim_start())
}
