//! How soon a region could next put a frame on the air that another region would sense.
//!
//! A radio's depth is the number of hops from it to one whose frames cross the border. Each hop
//! takes a frame's airtime and an answer's delay, so an event deep in a region cannot show at the
//! border for some milliseconds. The promise is the least, over the pending events, of the event's
//! time plus that lead.

use motewatch_base::{ACK_BYTES, RadioId, Span, Time};

use super::hearing::is_addressed;
use super::{Medium, OnAir};
use crate::agenda::Event;
use crate::channel::Depths;
use crate::mac::ACK_WAIT;
use crate::phy::{CCA, TURNAROUND, airtime};
use crate::transmission::Payload;

/// Radios any deeper count as this deep. More levels would seldom lengthen a promise.
const DEEPEST: u8 = 6;
/// The MAC header with short addresses, and the FCS.
const SHORTEST_DATA_BYTES: usize = 11;

/// The least time from the start of one frame to that of another which it sets off.
pub const QUICKEST_ANSWER: Span =
    Span::nanos(airtime(ACK_BYTES).as_nanos() + TURNAROUND.as_nanos());

/// The depth of each radio in a region, and what follows from it.
#[derive(Debug)]
pub struct Border {
    /// By seat.
    depths: Vec<u8>,
    /// By depth. They never shrink with it.
    leads: Vec<Leads>,
    /// A bit for each other region that may sense a frame sent here at normal power.
    pub neighbours: u64,
}

/// The least time to the start of a crossing frame, from each thing that can happen to a radio.
#[derive(Clone, Copy, Debug)]
struct Leads {
    /// The start of a data frame of its own.
    data: Span,
    /// Its mote wakes. It may send, or take an address for a frame that is just ending, and so ACK.
    wake: Span,
    /// Its MAC is done with a frame, and turns to the next or tells the mote.
    finish: Span,
    /// The end of a frame that is addressed to it, and which it acknowledges.
    unicast: Span,
    /// The end of any other that it decodes, which may wake its mote.
    hearing: Span,
}

impl Leads {
    fn new(data: Span, ack: Span, latency: Span) -> Self {
        let wake = TURNAROUND + ack.min(CCA + data);
        let hearing = latency + wake;
        let finish = hearing.min(CCA + TURNAROUND + data);
        Self { data, wake, finish, unicast: hearing.min(TURNAROUND + ack), hearing }
    }

    /// An ACK also frees the radio that awaits it, but that one's own deadline allows for this.
    fn deeper(self, latency: Span) -> Self {
        let data = airtime(SHORTEST_DATA_BYTES) + self.unicast;
        Self::new(data, airtime(ACK_BYTES) + self.hearing, latency)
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
    fn of(&self, seat: u32) -> &Leads {
        &self.leads[usize::from(self.depths[seat as usize])]
    }
}

impl Medium {
    /// The `unruly` radios may send at any power, or by wire, so they count as on the border. Motes
    /// react to an input after `latency`.
    pub fn border(&mut self, unruly: &[RadioId], latency: Span) -> Border {
        let depths = self.channel.depths(unruly, DEEPEST);
        let levels = if depths.is_some() { usize::from(DEEPEST) + 1 } else { 1 };
        let outermost = Leads::new(Span::ZERO, Span::ZERO, latency);
        let leads = std::iter::successors(Some(outermost), |it| Some(it.deeper(latency)));
        let Depths { hops, neighbours } = depths
            .unwrap_or_else(|| Depths { hops: vec![0; self.stations.len()], neighbours: u64::MAX });
        Border { depths: hops, leads: leads.take(levels).collect(), neighbours }
    }

    /// Nothing now pending in the medium makes a frame cross before this. It is at most `limit`.
    pub fn promise(&self, border: &Border, limit: Time) -> Time {
        let mut promise = limit;
        for (at, event) in self.agenda.decisions() {
            let bound = match event {
                Event::Assessed { radio } => {
                    let leads = border.of(radio);
                    at + leads.finish.min(TURNAROUND + leads.data)
                }
                Event::AckOverdue { radio }
                    if self.stations[radio as usize].mac.ack_deadline == at =>
                {
                    // The ACK may end, and free the radio, this long before the deadline.
                    let early = ACK_WAIT - TURNAROUND - airtime(ACK_BYTES);
                    Time::after(at.elapsed() + border.of(radio).finish - early)
                }
                Event::End { transmission } if at + TURNAROUND < promise => {
                    at + self.lead_from_end(
                        &self.on_air[transmission as usize],
                        border,
                        promise - at,
                    )
                }
                _ => continue,
            };
            promise = promise.min(bound);
        }
        promise
    }

    /// A lead of `enough` or more need not be exact, which spares most frames a look at who hears them.
    fn lead_from_end(&self, on_air: &OnAir, border: &Border, enough: Span) -> Span {
        let (payload, mut lead) = (&on_air.transmission.payload, Span::LIMIT);
        if let Some(sender) = on_air.sender {
            if matches!(payload, Payload::Data(_)) {
                lead = border.of(sender).finish;
            }
            let hearers = border.depths[sender as usize].checked_sub(1);
            if hearers.is_some_and(|depth| border.leads[usize::from(depth)].unicast >= enough) {
                return lead.min(enough);
            }
        }
        let acknowledged = payload.is_unicast();
        for link in on_air.links.iter() {
            let (seat, leads) = (link.index as usize, border.of(link.index));
            if leads.unicast >= lead.min(enough) {
                continue;
            }
            let receiver = &self.receivers[seat];
            let addressed = is_addressed(payload, receiver, &self.stations[seat]);
            if addressed || receiver.overhearing {
                lead =
                    lead.min(if addressed && acknowledged { leads.unicast } else { leads.hearing });
            }
        }
        lead.min(enough)
    }
}
