//! The hook for the intrusion detection system. It is handed only what a mote could know.

use motewatch_base::{Address, Content, Frame, Packet, Rank, Rssi, SendError, Time, Watch};
use serde::{Deserialize, Serialize};

use crate::ids::{Letter, Role, Subject};
use crate::rounds::{Funnel, Slice, Vitals};
use crate::routing::Way;

/// The part of the IDS that runs on one mote.
///
/// The methods that return a `bool` say with it whether the guard's timers are now due.
pub trait Guard: Send {
    /// A frame that the radio decoded, whoever it was for.
    fn hear(&mut self, at: Time, frame: &Frame, rssi: Rssi) -> bool;

    /// Whether routes may be learned from this neighbour, which has just been heard.
    fn trusts_link(&self, neighbour: Address) -> bool;

    /// An ACK, overheard while monitoring.
    fn hear_ack(&mut self, at: Time, sequence: u8, rssi: Rssi);

    /// The MAC is done with one of this mote's unicasts or DIOs.
    fn hear_own(&mut self, at: Time, frame: &Frame, result: Result<(), SendError>) -> bool;

    /// The mote is about to hand a reading to `next_hop`.
    fn hand_over(&mut self, now: Time, next_hop: Address, packet: &Packet) -> bool;

    /// A letter from `sender`, who can be answered by way of `back`.
    fn handle_letter(&mut self, cx: &mut GuardContext, sender: Address, back: Way, letter: Letter);

    /// The answer to [`Request::Vitals`].
    fn take_vitals(&mut self, vitals: Vitals);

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
    Readmit(Address),
    /// Drop the routes through this neighbour, until it offers them again.
    Forget(Address),
    /// Send a packet by way of a neighbour of the guard's choosing.
    Hand {
        first: FirstHop,
        destination: Address,
        content: Content,
    },
    /// Tell this neighbour the mote's rank.
    Advertise(Address),
    /// As a monitor.
    Watch(Watch),
    /// Start or stop overhearing, for the sake of the mote's own links.
    Eavesdrop(bool),
    Compute {
        cycles: u64,
    },
    /// Read the battery's gauge.
    Vitals,
    Funnel(Funnel),
    Note(IdsEvent),
}

#[derive(Clone, Copy, Debug)]
pub struct FirstHop {
    pub neighbour: Address,
    /// The last that it claimed. A packet from a better rank would look like a loop to it.
    pub rank: Option<Rank>,
}

/// What the IDS puts on record, to be scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum IdsEvent {
    Appointed(Role),
    /// The base has put each of these motes in the cluster of the head beside it.
    Clustered(Vec<(Address, Address)>),
    /// This mote has entered `Subject` in its isolation table.
    Verdict(Subject),
    /// Why, from whoever made the verdict.
    Ruling {
        subject: Subject,
        evidence: String,
    },
    /// A verdict has expired in this mote's table.
    Lifted(Subject),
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
    /// The base has built the ontology anew: a slice for each cluster.
    Ontology(Vec<Slice>),
    /// The base has refined its knowledge between two rounds.
    Refined {
        /// Of the largest agent's knowledge, for the places as they now are.
        bytes: u32,
        has_converged: bool,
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
