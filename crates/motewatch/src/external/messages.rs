//! What is said to a detector's program, and what it may reply.

use motewatch_base::{AodvMessage, Content, RplMessage};
use motewatch_patrol::{Blame, Features, Finding, HeardFrame, Observation};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Over four minutes of a TelosB's CPU, and far from overflowing a sum.
const MOST_CYCLES: u64 = 1_000_000_000;

#[derive(Serialize)]
pub(super) struct Greeting {
    features: Vec<&'static str>,
}

impl Default for Greeting {
    fn default() -> Self {
        Self { features: Features::COLUMNS.iter().map(|feature| feature.name).collect() }
    }
}

#[derive(Debug, Deserialize)]
pub(super) struct Profile {
    pub(super) bytes: usize,
    pub(super) cycles_per_row: u64,
    #[serde(default)]
    pub(super) frames: bool,
}

impl Profile {
    pub(super) fn check(&self, room: usize) -> Result<(), String> {
        if self.bytes > room {
            Err(format!("has {} bytes, and an agent of 2 kB has room for {room}", self.bytes))
        } else if self.cycles_per_row > MOST_CYCLES {
            Err(format!("asks for more than {MOST_CYCLES} cycles a row"))
        } else {
            Ok(())
        }
    }
}

#[derive(Serialize)]
pub(super) struct Request {
    rows: Vec<Vec<f32>>,
    state: Value,
    subjects: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frames: Option<Vec<FrameRecord>>,
}

#[derive(Serialize)]
struct FrameRecord {
    time_s: f64,
    margin: i16,
    source: u32,
    /// None for a broadcast.
    destination: Option<u32>,
    sequence: u8,
    origin: u32,
    kind: &'static str,
    rank: Option<u16>,
    /// From the MAC header to the FCS.
    hex: String,
}

impl Request {
    pub(super) fn new(seen: &Observation, state: &[u8], with_frames: bool) -> Self {
        Self {
            rows: seen.rows.iter().map(Features::values).collect(),
            state: serde_json::from_slice(state).unwrap_or_default(),
            subjects: seen.subjects.iter().map(|address| address.0).collect(),
            frames: with_frames.then(|| seen.frames.iter().map(FrameRecord::from).collect()),
        }
    }
}

impl From<&HeardFrame> for FrameRecord {
    fn from(HeardFrame { at, frame, margin }: &HeardFrame) -> Self {
        let packet = &frame.packet;
        Self {
            time_s: at.as_secs(),
            margin: *margin,
            source: frame.source.0,
            destination: (!frame.is_broadcast()).then_some(frame.destination.0),
            sequence: frame.sequence,
            origin: packet.origin.0,
            kind: match packet.content {
                Content::Reading { .. } => "reading",
                Content::Rpl(RplMessage::Dis) => "dis",
                Content::Rpl(RplMessage::Dio { .. }) => "dio",
                Content::Rpl(RplMessage::Dao { .. }) => "dao",
                Content::Rpl(RplMessage::DaoAck { .. }) => "dao-ack",
                Content::Aodv(AodvMessage::Request(_)) => "rreq",
                Content::Aodv(AodvMessage::Reply(_)) => "rrep",
                Content::Aodv(AodvMessage::Error(_)) => "rerr",
                Content::Ids(_) => "ids",
            },
            rank: packet.claimed_rank().map(|rank| rank.0),
            hex: frame.encode().iter().map(|byte| format!("{byte:02x}")).collect(),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Scores {
    scores: Vec<f64>,
    #[serde(default)]
    state: Value,
    /// The rows in which the link is to blame, and not the subject.
    #[serde(default)]
    links: Vec<usize>,
}

impl Scores {
    /// The scores go unclamped to the patrol, which checks their number and range for any detector.
    pub(super) fn into_findings(self, state: &mut Vec<u8>) -> Result<Vec<Finding>, String> {
        let rows = self.scores.len();
        let finding = |score: f64| Finding { score: score as f32, ..Finding::new(0.0) };
        let mut findings: Vec<_> = self.scores.into_iter().map(finding).collect();
        for row in self.links {
            let Some(finding) = findings.get_mut(row) else {
                return Err(format!(
                    "blames the link of row {row}, but scores {rows}, counted from 0"
                ));
            };
            finding.blame = Blame::Link;
        }
        *state = if self.state.is_null() { Vec::new() } else { self.state.to_string().into() };
        Ok(findings)
    }
}
