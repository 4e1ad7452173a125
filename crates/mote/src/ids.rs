//! The messages of the intrusion detection system, each of which fits one frame.

use std::sync::Arc;

use motewatch_base::{Address, Time};
use serde::{Deserialize, Serialize};

use crate::evidence::Evidence;
use crate::rounds::Dispatch;

/// The longest that a monitor holds a window's observations for an agent, in windows.
pub const HELD_WINDOWS: u64 = 24;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    /// A number that the sender wants back in a [`Message::Receipt`].
    pub receipt: Option<u32>,
    pub message: Message,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    Receipt(u32),
    /// To neighbours, so that they can count this mote among theirs.
    Beacon,
    /// The same, from a mote that has long been there, in answer to one that has just started.
    Welcome,
    /// To the base: this mote exists, and hears these neighbours best.
    Register {
        parent: Option<Address>,
        neighbours: Vec<Neighbour>,
    },
    /// To all, from a base that started at this time, after the rest, and so knows nobody.
    RollCall(Time),
    /// From the base.
    Appoint(Role),
    /// To the base: what does its map say of these addresses?
    Query(Vec<Address>),
    Answer(Vec<(Address, Standing)>),
    /// To the base: a patrol has isolated this address.
    Report(Address),
    /// From the base to a cluster head, which keeps its cluster told of an isolation.
    Bulletin(Address),
    /// To neighbours, who pass it on while it is news.
    Notice {
        news: News,
        hops_left: u8,
    },
    /// To a mote that sends over a link which this one has cut as a tunnel. It names that mote, since
    /// an impostor may receive it too.
    Severed(Address),
    /// To the base: where should this agent go next?
    WhereTo {
        agent: u32,
        ticket: u32,
        stuck: bool,
    },
    /// From the base to the holder of `ticket`.
    Orders {
        ticket: u32,
        order: Order,
    },
    /// A piece of the agent that travels under `ticket`.
    Fragment {
        ticket: u32,
        index: u8,
        count: u8,
        bytes: Vec<u8>,
    },
    /// Back to the patrol that sent an agent.
    Landed {
        ticket: u32,
    },
    /// From the base, along a route that the mote can then use to reach it.
    WayHome,
    /// To a neighbour, to time the link.
    Hail(u8),
    Hailed {
        hail: u8,
        /// The sender's fixed route is cut, which static routing has no other way to say.
        is_stranded: bool,
    },
    /// After [`Message::Hailed`]: the time from the hail's arrival to the answer's ACK.
    Held {
        hail: u8,
        micros: u32,
        /// The sender has only just started, and the base may not know it yet.
        is_starting: bool,
    },
    /// To the base: what this mote has found on one of its own links.
    Testimony {
        subject: Address,
        evidence: Evidence,
        /// Counts the witness's findings, so that a letter sent again is not taken for another.
        number: u16,
    },
    /// From the base to a patrol, which is to test the subject for an agent to judge.
    Brief(Brief),
    /// Back to the base.
    Opinion(Opinion),
    /// From the base, and then from neighbour to neighbour while it is news.
    Warrant {
        warrant: Warrant,
        hops_left: u8,
    },
    /// From the base to a witness: its link to this address is false, as it has said.
    Caution(Address, Evidence),
    Round(Dispatch),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brief {
    pub hearing: u16,
    pub subject: Address,
    pub voices: Vec<Voice>,
}

/// What one witness, or the base, has said.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Voice {
    pub evidence: Evidence,
    /// How often it has found this since the subject was last cleared.
    pub times: u8,
}

/// An agent's view of a [`Brief`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opinion {
    pub hearing: u16,
    pub subject: Address,
    pub score: f32,
    /// The links to the subject are to blame, and it may well be honest.
    pub blames_link: bool,
    pub seen: Seen,
}

/// What came of testing a neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Seen {
    Fault(Evidence),
    Innocence,
    /// It was not tested, or the test settled nothing.
    Nothing,
}

/// The base's order to isolate an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warrant {
    pub subject: Address,
    pub until: Time,
    /// As long as a signature on a 160-bit curve.
    pub seal: [[u8; 20]; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Neighbour {
    pub address: Address,
    /// Decibels above the radio's sensitivity.
    pub margin: i8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Sensor,
    Head,
    Patrol,
}

/// What the base's map says of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    Unregistered,
    /// `hops` from the mote that asked, over the links that motes registered.
    Registered {
        sink: bool,
        hops: u8,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum News {
    Isolated(Vec<Address>),
    /// There is a tunnel nearby, so new neighbours may not be what they seem.
    Tunnel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    /// With no `hops`, by way of the base.
    Move {
        new_ticket: u32,
        hops: Vec<Address>,
    },
    Stay,
    /// This copy of the agent is stale.
    Retire,
}

/// What a verdict names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Subject {
    Address(Address),
    Link(Address, Address),
}

impl Letter {
    pub fn emit(&self) -> Arc<[u8]> {
        postcard::to_allocvec(self).expect("letters are plain data").into()
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

impl From<Message> for Letter {
    fn from(message: Message) -> Self {
        Self { receipt: None, message }
    }
}
