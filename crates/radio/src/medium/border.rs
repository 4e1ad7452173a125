//! How far each radio is from a region's border, in time.
//!
//! A radio's depth is the number of hops from it to one whose frames cross the border. Each hop
//! takes a frame's airtime and an answer's delay, so an event deep in a region cannot show at the
//! border for some milliseconds: its lead.

use motewatch_base::{ACK_BYTES, RadioId, Span};

use super::Medium;
use crate::channel::Depths;
use crate::phy::{CCA, TURNAROUND, airtime};

/// The least time from the start of one frame to that of another which it sets off.
pub const QUICKEST_ANSWER: Span =
    Span::nanos(airtime(ACK_BYTES).as_nanos() + TURNAROUND.as_nanos());

/// Radios any deeper count as this deep. More levels would seldom lengthen a promise.
const DEEPEST: u8 = 10;
/// The MAC header with short addresses, and the FCS.
const SHORTEST_DATA_BYTES: usize = 11;

/// The depth of each radio in a region, and what follows from it.
#[derive(Debug)]
pub struct Border {
    /// A bit for each other region that may sense a frame sent here at normal power.
    pub neighbours: u64,
    /// From an input to its mote's reaction.
    pub(super) latency: Span,
    /// By seat: an index into `leads`.
    levels: Vec<u8>,
    /// First those of the unruly radios, and then by depth. They never shrink.
    leads: Vec<Leads>,
}

/// The least time to the start of a crossing frame, whatever a radio sends and however it backs off.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leads {
    /// From the start of a data frame of its own.
    pub(super) data: Span,
    /// From the start of an ACK of its own.
    pub(super) ack: Span,
    /// From when its mote wakes, or its MAC is done with a frame.
    pub(super) wake: Span,
    /// From the end of a frame that it decodes.
    pub(super) hearing: Span,
    /// As soon as it wakes, it may use a wire, or take an address and acknowledge a frame for it.
    pub(super) is_unruly: bool,
}

impl Leads {
    fn new(data: Span, ack: Span, latency: Span, is_unruly: bool) -> Self {
        let wake = if is_unruly { TURNAROUND } else { CCA + TURNAROUND + data };
        Self { data, ack, wake, hearing: (latency + wake).min(TURNAROUND + ack), is_unruly }
    }

    /// An ACK also frees the radio that awaits it, but that one's own deadline allows for this.
    fn deeper(self, latency: Span) -> Self {
        let data = airtime(SHORTEST_DATA_BYTES) + self.hearing;
        Self::new(data, airtime(ACK_BYTES) + latency + self.wake, latency, false)
    }
}

impl Border {
    /// The least time from the waking of the mote at `seat` to a crossing.
    pub fn wake_lead(&self, seat: u32) -> Span {
        self.of(seat).wake
    }

    /// The greatest of those.
    pub fn deepest_wake_lead(&self) -> Span {
        self.leads.last().map_or(Span::ZERO, |leads| leads.wake)
    }

    #[inline]
    pub(super) fn of(&self, seat: u32) -> &Leads {
        &self.leads[usize::from(self.levels[seat as usize])]
    }

    /// The least lead from the end of a frame of the radio at `seat`, at any that hears it.
    #[inline]
    pub(super) fn beyond(&self, seat: u32) -> Span {
        self.leads[usize::from(self.levels[seat as usize]).saturating_sub(1)].hearing
    }
}

impl Medium {
    /// The `unruly` radios, which are sorted, may send at any power, or by wire, so they count as on
    /// the border. Motes react to an input after `latency`.
    pub fn border(&mut self, unruly: &[RadioId], latency: Span) -> Border {
        let (Depths { hops, neighbours }, deepest) = match self.channel.depths(unruly, DEEPEST) {
            Some(depths) => (depths, DEEPEST),
            None => (Depths { hops: vec![0; self.stations.len()], neighbours: u64::MAX }, 0),
        };
        let outermost = |is_unruly| Leads::new(Span::ZERO, Span::ZERO, latency, is_unruly);
        let deeper = |leads: &Leads| Some(leads.deeper(latency));
        let inner = std::iter::successors(deeper(&outermost(true)), deeper).take(deepest.into());
        let level = |(id, hops): (RadioId, u8)| {
            if unruly.binary_search(&id).is_ok() { 0 } else { hops + 1 }
        };
        Border {
            neighbours,
            latency,
            levels: self.ids().zip(hops).map(level).collect(),
            leads: [outermost(true), outermost(false)].into_iter().chain(inner).collect(),
        }
    }
}
