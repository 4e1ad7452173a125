//! What a frame carries.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Address, Span};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Packet {
    pub origin: Address,
    pub hop_limit: u8,
    pub route: Route,
    pub content: Content,
}

/// The network header: how the packet finds its way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Route {
    /// Towards a sink with no network header at all, as under static routing.
    Bare,
    /// One hop, to the frame's destination.
    Neighbour,
    /// One hop, to whoever hears it.
    AllNeighbours,
    /// Towards a sink, with the RPL option of RFC 6553.
    Up { sender_rank: Rank, rank_error: bool },
    /// Hop by hop to this address, as under AODV.
    To(Address),
    /// Along `hops`, of which `next` is the frame's destination, with the header of RFC 6554.
    Along { hops: Arc<[Address]>, next: u8 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    /// A sensor reading of `bytes` bytes, which start with a mark, `number` and its origin.
    Reading {
        number: u16,
        bytes: u8,
    },
    Rpl(RplMessage),
    Aodv(AodvMessage),
    /// A message of the intrusion detection system.
    Ids(Arc<[u8]>),
}

/// The control messages of RFC 6550, section 6.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RplMessage {
    Dis,
    /// `pace`, a power of two, is how many times slower than [`crate::dodag`]'s the timers run.
    Dio {
        rank: Rank,
        version: u8,
        pace: u16,
    },
    Dao {
        parent: Address,
        sequence: u8,
    },
    DaoAck {
        sequence: u8,
    },
}

/// The messages of RFC 3561, section 5. A hello is a broadcast reply in which a mote names itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AodvMessage {
    Request(RouteRequest),
    Reply(RouteReply),
    /// Destinations that can no longer be reached, with their sequence numbers.
    Error(Arc<[(Address, u32)]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RouteRequest {
    /// The D flag: only the destination may reply.
    pub destination_only: bool,
    pub hop_count: u8,
    pub id: u32,
    pub destination: Address,
    /// With none, the U flag is set.
    pub destination_sequence: Option<u32>,
    pub originator: Address,
    pub originator_sequence: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RouteReply {
    pub hop_count: u8,
    pub destination: Address,
    pub destination_sequence: u32,
    pub originator: Address,
    pub lifetime_ms: u32,
}

impl Route {
    /// Whether the packet ends with the frame that carries it.
    pub const fn is_one_hop(&self) -> bool {
        matches!(self, Self::Neighbour | Self::AllNeighbours)
    }

    /// Whether each relay chooses the next hop by its own routes.
    pub const fn is_hop_by_hop(&self) -> bool {
        matches!(self, Self::Bare | Self::Up { .. } | Self::To(_))
    }

    /// A source route must point at one of its own hops.
    pub fn is_sound(&self) -> bool {
        !matches!(self, Self::Along { hops, next } if usize::from(*next) >= hops.len())
    }
}

impl AodvMessage {
    pub const fn hop_count(&self) -> Option<u8> {
        match self {
            Self::Request(RouteRequest { hop_count, .. })
            | Self::Reply(RouteReply { hop_count, .. }) => Some(*hop_count),
            Self::Error(_) => None,
        }
    }
}

impl RouteReply {
    /// A hello (6.9).
    pub fn hello(sender: Address, sequence: u32, lifetime: Span) -> Self {
        Self {
            hop_count: 0,
            destination: sender,
            destination_sequence: sequence,
            originator: sender,
            lifetime_ms: Self::millis(lifetime),
        }
    }

    /// A lifetime, as far as its field can hold it.
    pub fn millis(lifetime: Span) -> u32 {
        u32::try_from(lifetime.as_nanos() / 1_000_000).unwrap_or(u32::MAX)
    }
}

/// A mote's distance from the root, in 128ths of a transmission (RFC 6719).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rank(pub u16);

impl Rank {
    /// MinHopRankIncrease.
    pub const HOP: u16 = 128;
    pub const ROOT: Self = Self(Self::HOP);
    pub const INFINITE: Self = Self(u16::MAX);

    /// Infinite if it would pass that.
    pub const fn plus(self, cost: u16) -> Self {
        Self(self.0.saturating_add(cost))
    }

    /// DAGRank: the whole hops in it, by which ranks are compared (RFC 6550, 3.5.1).
    pub const fn whole_hops(self) -> u16 {
        self.0 / Self::HOP
    }
}

impl Packet {
    pub const fn new(origin: Address, route: Route, content: Content) -> Self {
        Self { origin, hop_limit: u8::MAX, route, content }
    }

    pub const fn is_for_a_sink(&self) -> bool {
        matches!(self.route, Route::Bare | Route::Up { .. } | Route::To(Address::ROOT))
    }

    pub const fn is_reading(&self) -> bool {
        matches!(self.content, Content::Reading { .. })
    }

    /// The rank that its sender claims, in a DIO or in the RPL option.
    pub const fn claimed_rank(&self) -> Option<Rank> {
        match (&self.content, &self.route) {
            (Content::Rpl(RplMessage::Dio { rank, .. }), _)
            | (_, Route::Up { sender_rank: rank, .. }) => Some(*rank),
            _ => None,
        }
    }
}
