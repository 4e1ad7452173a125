//! Weka's attribute-relation format, with dense or sparse rows.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use csv::StringRecord;

use super::cell::Notation;
use super::limits::{MAX_LINE_BYTES, check_columns, line_too_long};
use super::quote;
use super::source::{Row, Source, unreadable};

const QUOTES: [char; 2] = ['\'', '"'];

pub(super) fn starts(opening: &str) -> bool {
    let first = opening.lines().map(str::trim).find(|line| has_content(line));
    first.is_some_and(|line| after_keyword(line, "@relation").is_some())
}

pub(super) fn open(text: impl BufRead + 'static) -> Result<Source, String> {
    let mut lines = Lines { text, line: String::new(), number: 0 };
    let (mut names, mut nominal) = (Vec::new(), Vec::new());
    // What a sparse row means by leaving a column out.
    let mut defaults = Vec::new();
    loop {
        let (number, line) = lines.next()?.ok_or("it has no `@data` line")?;
        if let Some(attribute) = after_keyword(line, "@attribute") {
            let (name, kind) = take_value(attribute, |it| it.is_whitespace() || it == '{');
            let symbols = kind.strip_prefix('{');
            nominal.extend(symbols.map(|_| names.len()));
            let first = symbols.map(|it| take_value(it, ends_sparse_value).0);
            defaults.push(first.as_deref().unwrap_or("0").to_owned());
            names.push(name.into_owned());
            check_columns(names.len())?;
        } else if after_keyword(line, "@data").is_some() {
            break;
        } else if after_keyword(line, "@relation").is_none() {
            return Err(format!(
                "line {number}: expected `@attribute` or `@data`: {}",
                quote(line)
            ));
        }
    }
    let next_row = Box::new(move |Row { texts: row, .. }: &mut Row| {
        let Some((number, line)) = lines.next()? else { return Ok(None) };
        match line.strip_prefix('{') {
            Some(pairs) => {
                fill_sparse(row, pairs, &defaults).ok_or_else(|| {
                    format!("line {number}: a sparse row is written {{COLUMN VALUE, ...}}, from 0")
                })?;
            }
            None => fill_dense(row, line),
        }
        Ok(Some(number))
    });
    let width = names.len();
    Ok(Source {
        names: Some(names),
        width,
        nominal,
        notation: Notation::Plain,
        rows: 0,
        unit: "line",
        next_row,
    })
}

/// The lines that are neither blank nor comments.
struct Lines<R> {
    text: R,
    line: String,
    number: u64,
}

impl<R: BufRead> Lines<R> {
    fn next(&mut self) -> Result<Option<(u64, &str)>, String> {
        loop {
            self.line.clear();
            self.number += 1;
            let mut text = self.text.by_ref().take(MAX_LINE_BYTES);
            let length = text.read_line(&mut self.line);
            if text.limit() == 0 {
                return Err(line_too_long(self.number));
            }
            if length.map_err(unreadable)? == 0 {
                return Ok(None);
            }
            if has_content(self.line.trim()) {
                return Ok(Some((self.number, self.line.trim())));
            }
        }
    }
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

fn fill_sparse(row: &mut StringRecord, mut pairs: &str, defaults: &[String]) -> Option<()> {
    let mut values: Vec<_> = defaults.iter().map(Cow::from).collect();
    while !pairs.trim_start().starts_with('}') {
        let (column, rest) = take_value(pairs, char::is_whitespace);
        let (value, rest) = take_value(rest, ends_sparse_value);
        *values.get_mut(column.parse::<usize>().ok()?)? = value;
        pairs = rest.strip_prefix(',').unwrap_or(rest);
    }
    row.clear();
    values.iter().for_each(|value| row.push_field(value));
    Some(())
}

/// The value that `text` starts with, quoted or bare, and what follows it.
fn take_value(text: &str, ends: impl Fn(char) -> bool) -> (Cow<'_, str>, &str) {
    let text = text.trim_start();
    let Some(quoted) = text.strip_prefix(QUOTES) else {
        let (value, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        return (value.trim_end().into(), rest.trim_start());
    };
    let (mut value, mut characters) = (String::new(), quoted.chars());
    while let Some(character) = characters.next().filter(|&it| !text.starts_with(it)) {
        value.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    (value.into(), characters.as_str().trim_start())
}
