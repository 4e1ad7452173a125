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
        let mut cells = Cells::default();
        for Example { monitor, window, row, attacker } in examples {
            cells.row.clear();
            cells.push(&roster.seed.0);
            cells.push(&Time::after(roster.window * (window + 1)).as_secs());
            cells.push(&ids[&roster.motes[monitor.index()].address]);
            cells.push(ids.get(&row.subject).map_or(&row.subject, |id| id));
            cells.push(row.score.as_ref().map_or(&"", |score| score));
            row.features.iter().flatten().for_each(|&value| cells.push_feature(value));
            cells.push(&attacker.map_or(NORMAL, |index| &roster.attackers[index].kind));
            card.count(&cells.row);
            table.push(&cells.row)?;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<(W, Card)> {
        Ok((self.table.finish()?, self.card))
    }
}

#[derive(Default)]
struct Cells {
    row: StringRecord,
    text: String,
}

impl Cells {
    fn push(&mut self, value: &dyn Display) {
        self.text.clear();
        write!(self.text, "{value}").expect("a string has room");
        self.row.push_field(&self.text);
    }

    /// Most features are small counts, which read the same as integers and take far less time.
    fn push_feature(&mut self, value: f32) {
        let whole = value as i16;
        if f32::from(whole).to_bits() == value.to_bits() {
            self.row.push_field(itoa::Buffer::new().format(whole));
        } else {
            self.push(&value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_is_spelt_as_any_other_number_is() {
        let mut cells = Cells::default();
        for value in [0.0, -0.0, -1.0, 0.5, 32_767.0, 40_000.0, -32_768.5] {
            cells.push_feature(value);
        }
        assert_eq!(cells.row, vec!["0", "-0", "-1", "0.5", "32767", "40000", "-32768.5"]);
    }
}
