//! What the stack asks of a routing protocol.

mod aodv;
mod fixed;
mod recent;
mod rpl;

use std::sync::Arc;

use motewatch_base::{Address, Content, Frame, Packet, Rank, Route, Rssi, Time};

pub(crate) use self::aodv::{Aodv, Timing};
pub(crate) use self::fixed::StaticRouter;
pub use self::fixed::StaticRoutes;
pub(crate) use self::rpl::Rpl;

/// Where to send a new packet. The base is the first sink; the others are wired to it.
#[derive(Clone, Debug, PartialEq)]
pub enum Way {
    AllNeighbours,
    Neighbour(Address),
    ToBase,
    /// From the base, by the routing protocol's downward route.
    Down(Address),
    /// Through these motes to the last. From the base, the first is the sink that sends it.
    Along(Arc<[Address]>),
}

/// What a mote's routing protocol would tell the neighbours about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advert {
    /// Static routing tells nobody anything.
    Static,
    Rpl {
        rank: Rank,
        version: u8,
        pace: u16,
    },
    Aodv {
        sequence: u32,
    },
}

impl Advert {
    /// The network header of a packet that this mote sends to `destination`. Only AODV has routes to
    /// anything but [`Address::ROOT`].
    pub const fn route_to(self, destination: Address) -> Route {
        match self {
            Self::Static => Route::Bare,
            Self::Rpl { rank, .. } => Route::Up { sender_rank: rank, rank_error: false },
            Self::Aodv { .. } => Route::To(destination),
        }
    }
}

/// A packet of the routing protocol's own.
#[derive(Debug)]
pub(crate) struct Control {
    pub(crate) way: Way,
    pub(crate) hop_limit: u8,
    pub(crate) content: Content,
}

pub(crate) enum Hop {
    Via(Address),
    /// There is none now, but there may be soon.
    Unknown,
    /// The router is looking for one. Ask again then, or once it has stopped seeking.
    Pending {
        until: Time,
    },
    Unreachable,
}

/// How the base reaches a mote.
pub(crate) enum Descent {
    /// The sink to start from, then each hop.
    Along(Vec<Address>),
    /// Hop by hop, from this sink.
    From(Address),
}

/// What a router makes of a routed packet that a neighbour has sent it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Passage {
    Clear,
    Duplicate,
    Looping,
}

pub(crate) trait Router: Send {
    /// The next hop towards a sink.
    fn parent(&self, now: Time) -> Option<Address>;

    fn advert(&self) -> Advert;

    /// Where to send a routed packet, whose header it may update. It `has_waited` if it was pending.
    fn next_hop(&mut self, now: Time, _packet: &mut Packet, _has_waited: bool) -> Hop {
        self.parent(now).map_or(Hop::Unknown, Hop::Via)
    }

    fn is_seeking(&self, _destination: Address) -> bool {
        false
    }

    fn descent(&self, mote: Address) -> Option<Descent>;

    /// At the base: a packet from `mote` has come in at `sink`.
    fn note_gateway(&mut self, _mote: Address, _sink: Address) {}

    /// Stops routing through an isolated neighbour.
    fn shun(&mut self, now: Time, neighbour: Address);

    /// Its isolation is over. A protocol that finds its own routes has only to hear from it again.
    fn readmit(&mut self, _neighbour: Address) {}

    /// Tells a neighbour this mote's rank, if the protocol has ranks.
    fn advertise_to(&mut self, _neighbour: Address) {}

    /// An attacker's router must not be misled by what the attacker's own lies have done.
    fn set_attacking(&mut self, _attacking: bool) {}

    fn admit(&mut self, _now: Time, _frame: &mut Frame) -> Passage {
        Passage::Clear
    }

    /// A control packet for this mote. `rssi` is absent if it came over the backhaul.
    fn handle_control(&mut self, _now: Time, _packet: &Packet, _rssi: Option<Rssi>) {}

    /// The MAC had `transmissions` tries at a frame, and it was acknowledged or never was.
    fn handle_link_result(&mut self, _now: Time, _frame: &Frame, _transmissions: u8, _acked: bool) {
    }

    /// The next control packet that is due.
    fn poll_transmit(&mut self, _now: Time) -> Option<Control> {
        None
    }

    fn next_wakeup(&self) -> Time {
        Time::NEVER
    }
}

/// Follows `parent_of` from `mote` to a mote for which `is_sink` holds, and returns the way back.
fn descend(
    mote: Address,
    parent_of: impl Fn(Address) -> Option<Address>,
    is_sink: impl Fn(Address) -> bool,
) -> Option<Descent> {
    // No source route longer than this fits a frame; the limit also ends a loop of stale parents.
    const LONGEST: usize = 56;
    let mut path: Vec<_> =
        std::iter::successors(Some(mote), |&hop| parent_of(hop).filter(|_| !is_sink(hop)))
            .take(LONGEST)
            .collect();
    path.reverse();
    is_sink(path[0]).then_some(Descent::Along(path))
}
