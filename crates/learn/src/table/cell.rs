//! What one cell's text stands for.

use std::cmp::Ordering;

/// Spreadsheets write it in Swedish, Norwegian and Finnish.
const MINUS_SIGN: char = '\u{2212}';
const MISSING: [&str; 8] = ["", "?", "-", "na", "nan", "n/a", "#n/a", "null"];

pub(super) fn is_missing(text: &str) -> bool {
    MISSING.into_iter().any(|word| text.eq_ignore_ascii_case(word))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell<'a> {
    Number(f32),
    Word(&'a str),
    Missing,
}

impl<'a> Cell<'a> {
    pub(super) fn parse(text: &'a str, notation: Notation) -> Self {
        if let &[digit @ b'0'..=b'9'] = text.as_bytes() {
            return Self::Number(f32::from(digit - b'0'));
        }
        let is = |word: &str| text.eq_ignore_ascii_case(word);
        match notation.read(text) {
            Some(number) => Self::number(number),
            None if text.trim().len() < text.len() => Self::parse(text.trim(), notation),
            None if text.starts_with(MINUS_SIGN) => {
                let ascii = text.replacen(MINUS_SIGN, "-", 1);
                notation.read(&ascii).map_or(Self::Word(text), Self::number)
            }
            None if is_missing(text) => Self::Missing,
            None if is("true") => Self::Number(1.0),
            None if is("false") => Self::Number(0.0),
            None => Self::Word(text),
        }
    }

    pub(super) fn number(number: f32) -> Self {
        // Adding zero turns -0 into 0.
        if number.is_finite() { Self::Number(number + 0.0) } else { Self::Missing }
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }

    pub(super) fn is_word(self) -> bool {
        matches!(self, Self::Word(_))
    }
}

/// How a file writes numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Notation {
    /// `1234.5` only: nothing in the file says what `1,234` would mean.
    Plain,
    /// Also `1,234.5`.
    Point,
    /// `1234,5` or `1.234,5`.
    Comma,
}

impl Notation {
    /// Goes by the cells that are numbers in only one notation.
    pub(super) fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let (mut points, mut commas) = (0, 0);
        for text in cells.map(|text| text.trim().trim_start_matches(MINUS_SIGN)) {
            let (point, comma) = (Self::Point.read(text), Self::Comma.read(text));
            points += usize::from(point.is_some() && comma.is_none());
            commas += usize::from(comma.is_some() && point.is_none());
        }
        match commas.cmp(&points) {
            Ordering::Greater => Self::Comma,
            Ordering::Less => Self::Point,
            Ordering::Equal => Self::Plain,
        }
    }

    fn read(self, text: &str) -> Option<f32> {
        let (decimal, thousands) = match self {
            Self::Plain => return text.parse().ok(),
            Self::Point => match text.parse() {
                Ok(number) => return Some(number),
                Err(_) => ('.', ','),
            },
            Self::Comma if text.bytes().all(|it| it.is_ascii_digit()) => return text.parse().ok(),
            Self::Comma => (',', '.'),
        };
        if !text.starts_with(|it: char| it.is_ascii_digit() || matches!(it, '-' | '+' | ',')) {
            return text.parse().ok().filter(|number: &f32| !number.is_finite());
        }
        let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
        let groups: Vec<_> = whole.split([thousands, ' ', '\u{a0}', '\u{202f}']).collect();
        let lead = groups[0].trim_start_matches(['-', '+']);
        let is_grouped = (1..=3).contains(&lead.len())
            && !lead.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        if groups.len() > 1 && !is_grouped {
            return None;
        }
        let point = if fraction.is_empty() { "" } else { "." };
        format!("{}{point}{fraction}", groups.concat()).parse().ok()
    }
}
