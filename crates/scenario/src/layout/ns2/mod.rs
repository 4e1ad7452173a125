//! ns-2 movement files, as `setdest`, BonnMotion and SUMO write them. They are Tcl, but are not run.

mod journey;
mod statement;

use std::borrow::Cow;

use motewatch_base::Point;
use rustc_hash::FxHashMap;

use self::journey::Journey;
use self::statement::{Action, Statement, concerns_a_place};
use super::{Entry, Extra, Input, Layout, Roster, by_id, too_many_motes};
use crate::wording::{grouped, quoted};
use crate::{Error, limits};

/// A node's variable, and the statements about it in the file's order.
type Script<'a> = (Cow<'a, str>, Vec<Statement<'a>>);

pub(super) fn recognises(input: Input) -> bool {
    input.text.contains('$')
        && commands(input).any(|command| command.starts_with('$') && concerns_a_place(command))
}

pub(super) fn read(input: Input) -> Result<Layout, Error> {
    let (nodes, mut scripts): (Vec<_>, Vec<_>) = scripts(input)?.into_iter().unzip();
    // Two arrays may use the same indexes, and then only the whole names tell their nodes apart.
    let mut order = by_id(nodes.iter().map(|node| index_of(node)));
    let indexes_differ = order.windows(2).all(|pair| pair[0].0 != pair[1].0);
    if !indexes_differ {
        order = by_id(nodes.iter().map(|node| &**node));
    }

    let (mut roster, mut motions) = (Roster::new(input), Vec::new());
    for (_, at) in order {
        let (node, mut script) = (&*nodes[at], std::mem::take(&mut scripts[at]));
        let span = input.span_of(script[0].text);
        // What has no time is done before the clock starts. Ties keep the file's order, as in ns-2.
        script
            .sort_by(|one, other| one.time.unwrap_or(-1.0).total_cmp(&other.time.unwrap_or(-1.0)));
        let position = start_of(&script, node).map_err(|error| input.blame(span.clone(), error))?;
        let mut journey = Journey::new(position);
        for statement in script.iter().filter(|statement| statement.at_the_start().is_none()) {
            journey.follow(statement.time.unwrap_or(0.0), statement.action);
        }
        motions.push(journey.finish());
        let id = if indexes_differ { index_of(node) } else { node };
        roster.add(Entry { id: Some(id.into()), position, is_sink: false, span })?;
    }
    Ok(Layout { extra: Extra::Motions(motions), ..roster.finish()? })
}

fn scripts(input: Input<'_>) -> Result<Vec<Script<'_>>, Error> {
    let (mut scripts, mut numbers) = (Vec::<Script>::new(), FxHashMap::default());
    for (count, command) in commands(input).filter(|it| concerns_a_place(it)).enumerate() {
        let blame = |error| input.blame(input.span_of(command), error);
        let (node, statement) = Statement::parse(command).map_err(blame)?;
        let number = *numbers.entry(node.clone()).or_insert(scripts.len());
        if number == limits::MOTES as usize {
            return Err(blame(too_many_motes()));
        } else if count == limits::MOVES {
            let message = format!("the file has more than {} positions and moves", grouped(count));
            return Err(blame(Error::new(message).remedy("use a shorter time, or fewer nodes")));
        } else if number == scripts.len() {
            scripts.push((node, Vec::new()));
        }
        scripts[number].1.push(statement);
    }
    Ok(scripts)
}

fn commands(input: Input<'_>) -> impl Iterator<Item = &str> {
    let code = input.lines().map(|line| line.split_once('#').map_or(line, |(code, _)| code));
    code.flat_map(|line| line.split(';')).map(str::trim)
}

/// The 7 of `node_(7)` or `n7`, or else the whole name.
fn index_of(node: &str) -> &str {
    let in_brackets = node.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
    let digits = &node[node.trim_end_matches(|letter: char| letter.is_ascii_digit()).len()..];
    Some(in_brackets.unwrap_or(digits)).filter(|index| !index.is_empty()).unwrap_or(node)
}

fn start_of(script: &[Statement], node: &str) -> Result<Point, Error> {
    let mut start = [None; 3];
    for (axis, value) in script.iter().filter_map(Statement::at_the_start) {
        start[axis] = Some(value);
    }
    let fault = match start {
        [Some(x), Some(y), z] => return Ok(Point { x, y, z: z.unwrap_or(0.0) }),
        [None, None, _] => "has no position to start from",
        [None, ..] => "has no `X_`",
        _ => "has no `Y_`",
    };
    let node = quoted(&format!("${node}"));
    Err(Error::new(format!("node {node} {fault}"))
        .remedy("give it `set X_` and `set Y_` lines, or remove the lines that name it"))
}

impl Statement<'_> {
    /// The axis and the value, if this sets a part of the first position.
    fn at_the_start(&self) -> Option<(usize, f64)> {
        match self.action {
            Action::Set { axis, value } if self.time.is_none_or(|time| time == 0.0) => {
                Some((axis, value))
            }
            _ => None,
        }
    }
}
