//! The hook for the intrusion detection system. It is handed only what a mote could know.

use motewatch_base::{Address, Frame, Rssi, Time, Watch};
use serde::{Deserialize, Serialize};

use crate::ids::{Letter, Role, Subject};
use crate::routing::Way;

/// The part of the IDS that runs on one mote.
pub trait Guard: Send {
    /// A frame that the radio decoded, whoever it was for.
    fn hear(&mut self, at: Time, frame: &Frame, rssi: Rssi);

    /// An ACK, overheard while monitoring.
    fn hear_ack(&mut self, at: Time, sequence: u8, rssi: Rssi);

    /// One of this mote's own frames was acknowledged.
    fn hear_own(&mut self, at: Time, frame: &Frame);

    /// A letter from `sender`, who can be answered by way of `back`.
    fn handle_letter(&mut self, cx: &mut GuardContext, sender: Address, back: Way, letter: Letter);

    /// Does whatever is due, and returns when something next will be.
    fn handle_timers(&mut self, cx: &mut GuardContext) -> Time;

    /// The mote or the run has come to its end: gives what the guard has yet to put on record.
    fn wind_up(&mut self) -> Vec<IdsEvent>;
}

#[derive(Debug)]
pub struct GuardContext {
    pub now: Time,
    /// The next hop towards a sink.
    pub parent: Option<Address>,
    pub requests: Vec<Request>,
}

impl GuardContext {
    pub fn note(&mut self, event: IdsEvent) {
        self.requests.push(Request::Note(event));
    }
}

#[derive(Debug)]
pub enum Request {
    Send(Way, Letter),
    /// Neither route through this neighbour nor accept its frames.
    Shun(Address),
    Watch(Watch),
    Compute {
        cycles: u64,
    },
    Note(IdsEvent),
}

/// What the IDS puts on record, to be scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum IdsEvent {
    Appointed(Role),
    /// This mote has entered `Subject` in its isolation table.
    Verdict(Subject),
    /// An agent was resumed here, having come from another patrol or, with none, from the base.
    AgentLanded {
        from: Option<Address>,
        bytes: u32,
    },
    AgentLost,
    /// An agent, with the state that its detector keeps at this monitor, has come to this size.
    AgentGrew {
        bytes: u32,
    },
    /// This monitor's decisions on the subjects of one window.
    Scored {
        window: u64,
        rows: Vec<ScoredRow>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoredRow {
    pub subject: Address,
    pub frames: u32,
    /// From 0, innocent, to 1; none if no agent came to judge it.
    pub score: Option<f32>,
    pub flagged: bool,
    /// Only if the run writes a data set.
    pub features: Option<Vec<f32>>,
}
