//! An XML file as a tree. Entities are left as they are written, and nothing that it names is opened.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::Error;
use crate::layout::Input;

/// Deeper elements are checked but not kept. A mote's coordinates are at depth 6.
const DEEPEST: usize = 8;

#[derive(Default)]
pub(super) struct Element {
    pub(super) name: String,
    /// Its own text, without that of its children.
    pub(super) text: String,
    /// Attributes too, as Cooja writes a value either way.
    pub(super) children: Vec<Element>,
    /// Of its opening tag.
    pub(super) span: Range<usize>,
}

impl Element {
    /// A nameless element that holds the root.
    pub(super) fn document(input: Input) -> Result<Self, Error> {
        let mut reader = Reader::from_str(input.text);
        reader.config_mut().expand_empty_elements = true;
        let malformed = |at: u64, why: String| {
            let error = Error::new(format!("this is not valid XML: {why}"));
            input.blame(at as usize..at as usize + 1, error)
        };
        let (mut current, mut parents, mut skipped) = (Self::default(), Vec::new(), 0usize);
        loop {
            let start = reader.buffer_position();
            let event = reader.read_event();
            match event.map_err(|why| malformed(reader.error_position(), why.to_string()))? {
                Event::Eof => break,
                Event::Start(_) if parents.len() == DEEPEST => skipped += 1,
                Event::End(_) if skipped > 0 => skipped -= 1,
                _ if skipped > 0 => {}
                Event::Start(tag) => {
                    let span = start as usize..reader.buffer_position() as usize;
                    let child = Self::opened_by(&tag, span).map_err(|why| malformed(start, why))?;
                    parents.push(std::mem::replace(&mut current, child));
                }
                Event::End(_) => {
                    let child = std::mem::replace(&mut current, parents.pop().unwrap_or_default());
                    current.children.push(child);
                }
                Event::Text(text) => current.text.push_str(&text),
                Event::CData(text) => current.text.push_str(&text),
                Event::GeneralRef(name) => current.text.extend(["&", &name, ";"]),
                _ => {}
            }
        }
        if !parents.is_empty() {
            let error =
                Error::new("this element is never closed").remedy("the file may be cut short");
            return Err(input.blame(current.span, error));
        }
        Ok(current)
    }

    fn opened_by(tag: &BytesStart, span: Range<usize>) -> Result<Self, String> {
        let mut children = Vec::new();
        // The check for repeated names would take quadratic time.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|why| why.to_string())?;
            let (name, text) = (attribute.key.0.into(), attribute.value.into());
            children.push(Self { name, text, children: Vec::new(), span: span.clone() });
        }
        Ok(Self { name: tag.name().0.into(), text: String::new(), children, span })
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
