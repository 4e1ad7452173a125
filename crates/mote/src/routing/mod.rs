//! What the stack asks of a routing protocol.

mod fixed;
mod rpl;

use std::sync::Arc;

use motewatch_base::{Address, Content, Frame, Packet, Rank, Route, Rssi, Time};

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

/// What a mote's routing protocol has to say about its way to a sink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advert {
    /// Static routing tells nobody anything.
    Static,
    Rpl {
        rank: Rank,
        version: u8,
    },
}

impl Advert {
    /// The network header of a packet that this mote sends towards a sink.
    pub const fn upward_route(self) -> Route {
        match self {
            Self::Static => Route::Bare,
            Self::Rpl { rank, .. } => Route::Up { sender_rank: rank, rank_error: false },
        }
    }
}

/// What a router makes of a packet on its way to a sink.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Passage {
    Clear,
    Duplicate,
    Looping,
}

pub(crate) trait Router: Send {
    /// The next hop towards a sink.
    fn parent(&self) -> Option<Address>;

    fn advert(&self) -> Advert;

    /// At the base: the sink to start from, then each hop as far as `mote`.
    fn path_down(&self, mote: Address) -> Option<Vec<Address>>;

    /// Stops routing through an isolated neighbour.
    fn shun(&mut self, now: Time, neighbour: Address);

    /// Checks a packet that a neighbour sent up. An attacker has no use for `checking_ranks`.
    fn admit(&mut self, _now: Time, _frame: &mut Frame, _checking_ranks: bool) -> Passage {
        Passage::Clear
    }

    /// A control packet for this mote. `rssi` is absent if it came by wire.
    fn handle_control(&mut self, _now: Time, _packet: &Packet, _rssi: Option<Rssi>) {}

    /// The MAC sent a frame `transmissions` times, and it was acknowledged or never was.
    fn handle_link_result(&mut self, _now: Time, _to: Address, _transmissions: u8, _acked: bool) {}

    /// The next control packet that is due.
    fn poll_transmit(&mut self, _now: Time) -> Option<(Way, Content)> {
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
) -> Option<Vec<Address>> {
    // No source route longer than this fits a frame; the limit also ends a loop of stale parents.
    const LONGEST: usize = 56;
    let mut path: Vec<_> =
        std::iter::successors(Some(mote), |&hop| parent_of(hop).filter(|_| !is_sink(hop)))
            .take(LONGEST)
            .collect();
    path.reverse();
    is_sink(path[0]).then_some(path)
}
