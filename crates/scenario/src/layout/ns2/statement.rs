//! One command that places or moves a node.

use std::borrow::Cow;

use motewatch_base::{Point, Span};

use crate::layout::{is_in_range, out_of_range};
use crate::wording::{grouped, quoted};
use crate::{Error, limits};

const AXES: [&str; 3] = ["X_", "Y_", "Z_"];
/// More than any command that places a node has.
const MOST_WORDS: usize = 20;

pub(super) struct Statement<'a> {
    pub(super) text: &'a str,
    /// In seconds, if it is scheduled with `at`.
    pub(super) time: Option<f64>,
    pub(super) action: Action,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Set {
        axis: usize,
        value: f64,
    },
    /// `setdest`. Without a height, the node keeps its own.
    Head {
        x: f64,
        y: f64,
        z: Option<f64>,
        speed: f64,
    },
}

pub(super) fn concerns_a_place(command: &str) -> bool {
    words(command).any(|word| word == "setdest" || AXES.contains(&word))
        && words(command).next() != Some("puts")
}

impl<'a> Statement<'a> {
    /// Also gives the node's variable, without its `$`.
    pub(super) fn parse(text: &'a str) -> Result<(Cow<'a, str>, Self), Error> {
        if text.contains('[') || text.contains("($") {
            return Err(Error::new(
                "this line needs Tcl to be run, and a movement file is only read",
            )
            .remedy("write out each node and number, with no loops or expressions"));
        }
        let words: Vec<_> = words(text).take(MOST_WORDS).collect();
        let (time, command) = match &words[..] {
            [_, "at", time, command @ ..] => (Some(seconds(time)?), command),
            command => (None, command),
        };
        let verb = command.iter().position(|word| matches!(*word, "set" | "setdest"));
        let (subject, predicate) = command.split_at(verb.ok_or_else(malformed)?);
        let node = variable(subject).ok_or_else(malformed)?;
        let action = match *predicate {
            ["set", axis, value] => Action::Set {
                axis: AXES.iter().position(|name| *name == axis).ok_or_else(malformed)?,
                value: coordinate(value)?,
            },
            ["setdest", x, y, ref height @ .., pace] if height.len() <= 1 => Action::Head {
                x: coordinate(x)?,
                y: coordinate(y)?,
                z: height.first().map(|z| coordinate(z)).transpose()?,
                speed: speed(pace)?,
            },
            _ => return Err(malformed()),
        };
        Ok((node, Self { text, time, action }))
    }
}

/// Spaces may part it into `words`, as in `$node_( 1 )`.
fn variable<'a>(words: &[&'a str]) -> Option<Cow<'a, str>> {
    let (first, rest) = words.split_first()?;
    let mut name = Cow::from(first.strip_prefix('$')?);
    rest.iter().for_each(|word| name.to_mut().push_str(word));
    Some(name).filter(|name| !name.is_empty() && !name.contains('$'))
}

fn words(command: &str) -> impl Iterator<Item = &str> {
    let is_gap = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '{' | '}' | '\\');
    command.split(is_gap).filter(|word| !word.is_empty())
}

fn malformed() -> Error {
    Error::new("cannot read this line of a movement file")
        .remedy("write `$node_(0) set X_ 12.5`, or `$ns_ at TIME \"$node_(0) setdest X Y SPEED\"`")
}

fn number(word: &str) -> Result<f64, Error> {
    word.parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| {
        Error::new(format!("expected a number, not {}", quoted(word)))
            .remedy("write it out, as in `1234.5`")
    })
}

fn coordinate(word: &str) -> Result<f64, Error> {
    let x = number(word)?;
    is_in_range(Point { x, ..Point::default() }).then_some(x).ok_or_else(out_of_range)
}

fn seconds(word: &str) -> Result<f64, Error> {
    up_to(Span::LIMIT.as_secs(), word, "time", "s")
}

fn speed(word: &str) -> Result<f64, Error> {
    up_to(limits::SPEED, word, "speed", "m/s")
}

fn up_to(most: f64, word: &str, what: &str, unit: &str) -> Result<f64, Error> {
    Some(number(word)?).filter(|value| (0.0..=most).contains(value)).ok_or_else(|| {
        Error::new(format!("the {what} {} is out of range", quoted(word)))
            .remedy(format!("keep it from 0 to {} {unit}", grouped(most)))
    })
}
