//! `nodes.csv`: a row per mote.

use std::io;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NodeRow {
    pub id: String,
    pub x: f64,
    pub y: f64,
    pub role: &'static str,
    pub attack: Option<String>,
    pub generated: u64,
    pub delivered: u64,
    pub spent_j: f64,
    pub died_s: Option<f64>,
    pub accused_s: Option<f64>,
    pub z: f64,
    pub address: String,
    pub ids_j: f64,
    pub data_frames: u64,
    pub acks: u64,
    pub duty_cycle: f64,
    pub power_mw: f64,
    pub projected_days: Option<f64>,
}

pub fn write_nodes(rows: &[NodeRow], out: impl io::Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    for row in rows {
        table.serialize(row)?;
    }
    table.flush()
}

/// Keeps a user's text from being run as a formula by a spreadsheet.
pub fn as_text(text: &str) -> String {
    let is_formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_stay_text_in_a_spreadsheet() {
        let cells = ["=1+1", "@home", "-3", "14-15-92"].map(as_text);
        assert_eq!(cells, ["'=1+1", "'@home", "-3", "14-15-92"]);
    }
}
