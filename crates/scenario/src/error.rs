//! What is wrong with the input, where, and what to try.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::wording::clipped;

/// Bad input. It displays as a compiler's message does, over several lines and from `error: ` on.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    place: Option<Box<Place>>,
    remedy: Option<String>,
}

#[derive(Clone, Debug)]
enum Place {
    File(String),
    Line { file: String, number: usize, excerpt: String, span: Range<usize> },
    Argument(String),
}

/// How much of a long line is kept on either side of the fault, in bytes.
const MARGIN: usize = 400;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None, remedy: None }
    }

    pub(crate) fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        self.at(Place::File(file.into()))
    }

    pub(crate) fn in_override(self, assignment: &str) -> Self {
        self.at(Place::Argument(format!("--set {assignment}")))
    }

    pub(crate) fn in_argument(self, argument: &str) -> Self {
        self.at(Place::Argument(argument.into()))
    }

    pub(crate) fn is_in_override(&self, assignment: &str) -> bool {
        let Some(Place::Argument(argument)) = self.place.as_deref() else { return false };
        argument.strip_prefix("--set ") == Some(assignment)
    }

    /// Says under which circumstances the input is wrong.
    pub(crate) fn when(self, circumstances: &str) -> Self {
        Self { message: format!("{} (with {circumstances})", self.message), ..self }
    }

    /// Points at the bytes `span` of `text`, as far as they lie on one line.
    pub(crate) fn in_text(self, file: &str, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let from = text.floor_char_boundary(start.saturating_sub(MARGIN));
        let from = text[from..start].rfind(['\n', '\r']).map_or(from, |end| from + end + 1);
        let rest = clipped(&text[start..], 2 * MARGIN);
        let to = start + rest.find(['\n', '\r']).unwrap_or(rest.len());
        let end = text.floor_char_boundary(span.end.clamp(start, to).min(start + MARGIN));
        self.at(Place::Line {
            file: file.into(),
            number: line_number(text, start),
            excerpt: text[from..to].into(),
            span: start - from..end - from,
        })
    }

    fn at(self, place: Place) -> Self {
        Self { place: Some(Box::new(place)), ..self }
    }
}

/// The line, from 1, of the byte at `offset`. Lines end in LF, CRLF or CR.
pub(crate) fn line_number(text: &str, offset: usize) -> usize {
    let before = clipped(text, offset).as_bytes();
    let pairs = before.iter().zip(before.get(1..).unwrap_or_default());
    let ends = before.iter().filter(|byte| matches!(byte, b'\n' | b'\r')).count();
    1 + ends - pairs.filter(|&(&one, &next)| (one == b'\r') & (next == b'\n')).count()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        group = match self.place.as_deref() {
            None => group,
            Some(Place::File(name) | Place::Argument(name)) => group.element(Origin::path(name)),
            Some(Place::Line { file, number, excerpt, span }) => group.element(
                Snippet::source(excerpt)
                    .path(file)
                    .line_start(*number)
                    .annotation(AnnotationKind::Primary.span(span.clone())),
            ),
        };
        let group = group.elements(self.remedy.iter().map(|remedy| Level::HELP.message(remedy)));
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Error {}
