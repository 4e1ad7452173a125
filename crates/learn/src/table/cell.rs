//! What one cell's text stands for.

const MISSING: [&str; 7] = ["", "?", "-", "na", "n/a", "#n/a", "null"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell<'a> {
    Number(f32),
    Word(&'a str),
    Missing,
}

impl<'a> Cell<'a> {
    pub(super) fn parse(text: &'a str, decimal_comma: bool) -> Self {
        let number = match text.as_bytes() {
            &[digit @ b'0'..=b'9'] => return Self::Number(f32::from(digit - b'0')),
            bytes if decimal_comma && bytes.contains(&b',') => text.replace(',', ".").parse(),
            _ => text.parse::<f32>(),
        };
        let is = |word: &str| text.eq_ignore_ascii_case(word);
        match number {
            // Adding zero turns -0 into 0.
            Ok(number) if number.is_finite() => Self::Number(number + 0.0),
            Ok(_) => Self::Missing,
            Err(_) if text.trim().len() < text.len() => Self::parse(text.trim(), decimal_comma),
            Err(_) if MISSING.into_iter().any(is) => Self::Missing,
            Err(_) if is("true") => Self::Number(1.0),
            Err(_) if is("false") => Self::Number(0.0),
            Err(_) => Self::Word(text),
        }
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }

    pub(super) fn is_word(self) -> bool {
        matches!(self, Self::Word(_))
    }
}

/// Whether some of `cells` can only have a decimal comma, and none has a decimal point.
pub(super) fn use_decimal_comma<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let mut found = false;
    for text in cells.map(str::trim).filter(|text| Cell::parse(text, true).is_number()) {
        if text.contains('.') {
            return false;
        }
        // `1,234` may be a thousand and more.
        found |= text.split_once(',').is_some_and(|(whole, part)| whole == "0" || part.len() != 3);
    }
    found
}
