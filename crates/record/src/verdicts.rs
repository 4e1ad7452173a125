//! `verdicts.csv`: a row per verdict, with its evidence.

use std::io;

use motewatch_base::{Address, RadioId, Time};
use motewatch_mote::ids::Subject;
use serde::Serialize;

use crate::detection::Court;
use crate::nodes::as_text;
use crate::roster::Roster;

const COLUMNS: [&str; 6] = ["time_s", "by", "subject", "other_end", "attack", "evidence"];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VerdictRow {
    time_s: f64,
    by: String,
    subject: String,
    /// If it names a link.
    other_end: Option<String>,
    /// The kind of attacker that makes it true, if any does.
    attack: Option<String>,
    evidence: String,
}

impl VerdictRow {
    pub(crate) fn new(
        (at, by): (Time, RadioId),
        subject: Subject,
        evidence: &str,
        roster: &Roster,
        court: &Court,
    ) -> Self {
        let id = |mote: RadioId| as_text(&roster.motes[mote.index()].id);
        let name = |address: Address| court.mote_of(address).map_or(address.to_string(), id);
        let (named, other_end) = match subject {
            Subject::Address(address) => (address, None),
            Subject::Link(own, other) => (other, Some(own)),
        };
        Self {
            time_s: at.as_secs(),
            by: id(by),
            subject: name(named),
            other_end: other_end.map(name),
            attack: court.guilty(subject).first().map(|&it| roster.attackers[it].kind.clone()),
            evidence: as_text(evidence),
        }
    }
}

/// Motes know each other by address, and users know them by id.
pub(crate) fn with_ids<'a>(evidence: &str, id_of: impl Fn(Address) -> Option<&'a str>) -> String {
    let words = evidence.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric());
    let named = words.map(|word| {
        let stem = word.trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric());
        let address = stem.strip_prefix("0x").and_then(|hex| u32::from_str_radix(hex, 16).ok());
        [address.and_then(|it| id_of(Address(it))).unwrap_or(stem), &word[stem.len()..]].concat()
    });
    named.collect()
}

pub fn write_verdicts(rows: &[VerdictRow], out: impl io::Write) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    table.write_record(COLUMNS)?;
    rows.iter().try_for_each(|row| table.serialize(row))?;
    table.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_become_ids_unless_no_mote_has_them() {
        let id_of = |address| (address == Address(0x1d35)).then_some("oak");
        assert_eq!(with_ids("Mote 0x1d35, of 0x0007: 0x1d35", id_of), "Mote oak, of 0x0007: oak");
    }
}
