//! An XML file as a tree. Entities are left as they are written, and nothing that it names is opened.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::layout::Input;
use crate::wording::{clipped, grouped};
use crate::{Error, limits};

#[derive(Default)]
pub(super) struct Element<'a> {
    /// A slice of the file, which also gives the element's place.
    pub(super) name: &'a str,
    /// Its own text, without that of its children.
    pub(super) text: Cow<'a, str>,
    /// Attributes too, as Cooja writes a value either way.
    pub(super) children: Vec<Element<'a>>,
}

impl<'a> Element<'a> {
    /// A nameless element that holds the root.
    pub(super) fn document(input: Input<'a>) -> Result<Self, Error> {
        let mut reader = Reader::from_str(input.text);
        reader.config_mut().expand_empty_elements = true;
        let at = |offset: u64, error| input.blame(offset as usize..offset as usize + 1, error);
        let mut current = Self { name: &input.text[..0], ..Self::default() };
        let (mut parents, mut room) = (Vec::new(), limits::ELEMENTS);
        loop {
            let start = reader.buffer_position();
            match reader.read_event().map_err(|why| at(reader.error_position(), malformed(why)))? {
                Event::Eof => break,
                Event::Start(_) if parents.len() == limits::NESTING => {
                    let message = format!("this XML is nested over {} deep", limits::NESTING);
                    return Err(at(start, Error::new(message)));
                }
                Event::Start(tag) => {
                    let child = Self::opened_by(&tag, input, &mut room);
                    let child = child.map_err(|error| at(start, error))?;
                    parents.push(std::mem::replace(&mut current, child));
                }
                Event::End(_) => {
                    current.children.shrink_to_fit();
                    let child = std::mem::replace(&mut current, parents.pop().unwrap_or_default());
                    current.children.push(child);
                }
                Event::Text(text) if !text.trim().is_empty() => current.text += text.into_inner(),
                Event::CData(text) => current.text += text.into_inner(),
                Event::GeneralRef(name) => current.text.to_mut().extend(["&", &name, ";"]),
                _ => {}
            }
        }
        if !parents.is_empty() {
            let error =
                Error::new("this element is never closed").remedy("the file may be cut short");
            return Err(input.blame(current.span(input), error));
        }
        Ok(current)
    }

    /// It and each of its attributes take one of the `room` that is left.
    fn opened_by(tag: &BytesStart, input: Input<'a>, room: &mut usize) -> Result<Self, Error> {
        // The reader lends slices of the file for no longer than it lends the tag.
        let kept = |part: &str| &input.text[input.span_of(part)];
        let mut leaf = |name: &str, text: &'a str| {
            *room = room.checked_sub(1).ok_or_else(|| {
                let limit = grouped(limits::ELEMENTS);
                Error::new(format!("this XML has more than {limit} elements and attributes"))
                    .remedy("give the positions as a table")
            })?;
            Ok(Self { name: kept(name), text: text.into(), children: Vec::new() })
        };
        let mut element = leaf(tag.name().0, "")?;
        // The check for repeated names would take quadratic time.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(malformed)?;
            element.children.push(leaf(attribute.key.0, kept(&attribute.value))?);
        }
        Ok(element)
    }

    pub(super) fn span(&self, input: Input) -> Range<usize> {
        input.span_of(self.name)
    }

    pub(super) fn all(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(super) fn child(&self, name: &str) -> Option<&Self> {
        self.all(name).next()
    }

    /// The Java class that its text names, without the package, which has changed over the years.
    pub(super) fn class(&self) -> &str {
        self.text.trim().rsplit('.').next().unwrap_or_default()
    }
}

fn malformed(why: impl std::fmt::Display) -> Error {
    Error::new(format!("this is not valid XML: {}", clipped(&why.to_string(), 200)))
}
