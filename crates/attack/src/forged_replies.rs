//! AODV replies that offer a route of one hop, fresher than any true one.

use std::collections::VecDeque;

use motewatch_base::{Act, Address, AodvMessage, Content, Frame, RouteReply, Span, Time};
use motewatch_mote::AttackContext;

use crate::lies::{LIFETIME, frame};

/// How far ahead of the highest sequence number that it has seen the forger keeps.
const LEAD: u32 = 64;
/// Routes that are already in use hear no request, so the forger also offers unasked, this often.
const OFFER_GAP: Span = Span::millis(500);
const MOST_NEIGHBOURS: usize = 24;
const MOST_DESTINATIONS: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct ReplyForger {
    highest_sequence: u32,
    last_request: Option<(Address, u32)>,
    neighbours: VecDeque<Address>,
    /// Each with an originator that has asked for it.
    destinations: VecDeque<(Address, Address)>,
    offers: usize,
}

impl ReplyForger {
    pub(crate) fn study(&mut self, heard: &Frame) {
        let Content::Aodv(AodvMessage::Request(request)) = heard.packet.content else { return };
        let sequences = [request.destination_sequence.unwrap_or(0), request.originator_sequence];
        self.highest_sequence = sequences.into_iter().fold(self.highest_sequence, u32::max);
        if !self.neighbours.contains(&heard.source) {
            self.neighbours.truncate(MOST_NEIGHBOURS - 1);
            self.neighbours.push_front(heard.source);
        }
        if self.destinations.iter().all(|(destination, _)| *destination != request.destination) {
            self.destinations.truncate(MOST_DESTINATIONS - 1);
            self.destinations.push_front((request.destination, request.originator));
        }
    }

    /// Answers each request at once.
    pub(crate) fn hear(&mut self, cx: &mut AttackContext, heard: &Frame) {
        let Content::Aodv(AodvMessage::Request(request)) = heard.packet.content else { return };
        let id = (request.originator, request.id);
        if self.last_request.replace(id) != Some(id) && request.originator != cx.address {
            self.offer(cx, heard.source, (request.destination, request.originator));
        }
    }

    /// Offers each neighbour each destination in turn. It spares the neighbour that it needs itself.
    pub(crate) fn handle_timers(&mut self, cx: &mut AttackContext) -> Time {
        if let Some(neighbour) =
            self.offers.checked_rem(self.neighbours.len()).map(|it| self.neighbours[it])
        {
            let wanted =
                self.destinations[self.offers / self.neighbours.len() % self.destinations.len()];
            self.offers += 1;
            if Some(neighbour) != cx.parent {
                self.offer(cx, neighbour, wanted);
            }
        }
        cx.now + cx.random.around(OFFER_GAP)
    }

    fn offer(
        &self,
        cx: &mut AttackContext,
        neighbour: Address,
        (destination, originator): (Address, Address),
    ) {
        let destination_sequence = self.highest_sequence.wrapping_add(LEAD);
        let reply = RouteReply {
            hop_count: 1,
            destination,
            destination_sequence,
            originator,
            lifetime_ms: RouteReply::millis(LIFETIME),
        };
        if destination != cx.address {
            cx.forge(
                frame(cx.address, neighbour, Content::Aodv(AodvMessage::Reply(reply))),
                Act::FalseRoute,
                1.0,
            );
        }
    }
}
