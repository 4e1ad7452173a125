//! The labelled data set: a row per monitor, subject and window.

mod card;
mod columnar;
mod table;

use std::collections::BTreeMap;
use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use csv::StringRecord;
use motewatch_base::{Address, RadioId, Time};
use motewatch_mote::ScoredRow;
use rustc_hash::FxHashMap;

pub use self::card::{Card, Column};
pub use self::table::{Format, Table};
use crate::nodes::as_text;
use crate::roster::Roster;

const NORMAL: &str = "normal";

/// A monitor's row, with the truth about it.
#[derive(Debug)]
pub struct Example {
    pub(crate) monitor: RadioId,
    pub(crate) window: u64,
    pub(crate) row: ScoredRow,
    /// The attacker that makes it positive, as an index into the roster's.
    pub(crate) attacker: Option<usize>,
}

/// Streams one run's examples to a table.
pub struct Dataset<W: Write + Send> {
    table: Table<W>,
    roster: Roster,
    ids: FxHashMap<Address, String>,
    card: Card,
}

impl<W: Write + Send> Dataset<W> {
    pub fn new(out: W, format: Format, features: Vec<Column>, roster: Roster) -> io::Result<Self> {
        let card = Card { features, labels: BTreeMap::new() };

        let ids = roster.motes.iter().map(|mote| (mote.address, as_text(&mote.id))).collect();
        Ok(Self { table: Table::new(out, format, &card.header())?, roster, ids, card })
    }

    pub fn absorb(&mut self, examples: &[Example]) -> io::Result<()> {
        let Self { table, roster, ids, card } = self;
        let (mut cells, mut text) = (StringRecord::new(), String::new());
        for Example { monitor, window, row, attacker } in examples {
            cells.clear();
            let mut push = |value: &dyn Display| {
                text.clear();
                write!(text, "{value}").expect("a string has room");
                cells.push_field(&text);
            };
            push(&roster.seed.0);
            push(&Time::after(roster.window * (window + 1)).as_secs());
            push(&ids[&roster.motes[monitor.index()].address]);
            push(ids.get(&row.subject).map_or(&row.subject, |id| id));
            push(row.score.as_ref().map_or(&"", |score| score));
            row.features.iter().flatten().for_each(|value| push(value));
            push(&attacker.map_or(NORMAL, |index| &roster.attackers[index].kind));
            card.count(&cells);
            table.push(&cells)?;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<(W, Card)> {
        Ok((self.table.finish()?, self.card))
    }
}
