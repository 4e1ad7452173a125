//! What is wrong with the input, where, and what to try.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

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
        matches!(self.place.as_deref(), Some(Place::Argument(at)) if *at == format!("--set {assignment}"))
    }

    /// Says under which circumstances the input is wrong.
    pub(crate) fn when(self, circumstances: &str) -> Self {
        Self { message: format!("{} (with {circumstances})", self.message), ..self }
    }

    /// Points at the bytes `span` of `text`, as far as they lie on one line.
    pub(crate) fn in_text(self, file: &str, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let line_end = text[start..].find(['\n', '\r']).map_or(text.len(), |end| start + end);
        let end = text.floor_char_boundary(span.end.clamp(start, line_end).min(start + MARGIN));
        let from = text.floor_char_boundary(start.saturating_sub(MARGIN)).max(line_start);
        let to = text.floor_char_boundary(end + MARGIN).min(line_end);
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
    let before = &text[..text.floor_char_boundary(offset)];
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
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
