//! What a mote does with each kind of AODV message (RFC 3561, 6.5 to 6.11).

use motewatch_base::{Address, AodvMessage, Content, Packet, RouteReply, RouteRequest, Span, Time};

use super::Aodv;
use super::table::{Entry, is_newer, newest};
use crate::routing::Way;

/// The first copy of a request sets the route, and it tends to come over the longest and worst link.
/// So one heard with less than the first margin waits, and one with less than the second is ignored.
const GOOD_MARGIN: i16 = 3;
const LEAST_MARGIN: i16 = 0;

impl Aodv {
    pub(super) fn hear_request(
        &mut self,
        now: Time,
        packet: &Packet,
        request: &RouteRequest,
        margin: i16,
    ) {
        if margin >= GOOD_MARGIN {
            self.handle_request(now, packet);
        } else if margin >= LEAST_MARGIN && !self.has_seen(request) {
            self.faint.push_back((now + self.timing.node_traversal * 3 / 2, packet.clone()));
        }
    }

    pub(super) fn handle_request(&mut self, now: Time, packet: &Packet) {
        let Content::Aodv(AodvMessage::Request(mut request)) = packet.content else { return };
        while self.seen.front().is_some_and(|(until, ..)| *until <= now) {
            self.seen.pop_front();
        }
        if request.originator == self.address {
            return;
        }
        let (sender, path_discovery) = (packet.origin, self.net_traversal() * 2);

        request.hop_count = request.hop_count.saturating_add(1);
        let back = Entry::new(
            sender,
            request.hop_count,
            Some(request.originator_sequence),
            now + path_discovery,
        );
        // The first copy has won a race of random delays. A later one may have come a shorter way.
        self.learn(now, request.originator, back);
        if self.has_seen(&request) {
            return;
        }
        self.seen.push_back((now + path_discovery, request.originator, request.id));
        let known = self.table.last_sequence(request.destination);
        if let Some(reply) = self.answer(now, sender, &request) {
            self.queue(now, Way::Neighbour(sender), u8::MAX, AodvMessage::Reply(reply));
        } else if packet.hop_limit > 1 {
            request.destination_sequence = newest(request.destination_sequence, known);
            self.broadcast(now, packet.hop_limit - 1, AodvMessage::Request(request));
        }
    }

    pub(super) fn handle_reply(&mut self, now: Time, sender: Address, reply: &RouteReply) {
        if self.owns(reply.destination) {
            return;
        }
        let reply = RouteReply { hop_count: reply.hop_count.saturating_add(1), ..*reply };
        self.learn(now, reply.destination, route_of(now, sender, &reply));
        let back = self.table.next_hop(now, reply.originator);
        // A reply that is no news to this mote may still be the only one that its originator gets.
        if let Some((back, entry)) = back.zip(self.table.valid(now, reply.destination))
            && entry.next_hop != back
            && !entry.sequence.is_some_and(|known| is_newer(known, reply.destination_sequence))
        {
            entry.has_precursor = true;
            let reply = RouteReply { hop_count: entry.hops, ..reply };
            self.queue(now, Way::Neighbour(back), u8::MAX, AodvMessage::Reply(reply));
        }
    }

    pub(super) fn handle_hello(
        &mut self,
        now: Time,
        sender: Address,
        hello: &RouteReply,
        margin: i16,
    ) {
        if margin >= GOOD_MARGIN {
            self.neighbours.greeted(now, sender);
            self.learn(now, sender, route_of(now, sender, &RouteReply { hop_count: 1, ..*hello }));
        }
    }

    pub(super) fn handle_error(&mut self, now: Time, sender: Address, lost: &[(Address, u32)]) {
        let invalidate = |&(destination, sequence): &(Address, u32)| {
            let entry =
                self.table.valid(now, destination).filter(|entry| entry.next_hop == sender)?;
            (entry.valid_until, entry.sequence) = (now, newest(entry.sequence, Some(sequence)));
            entry.has_precursor.then_some((destination, sequence))
        };
        let onward: Vec<_> = lost.iter().filter_map(invalidate).collect();
        self.report_unreachable(now, &onward);
    }

    /// The reply of the destination, or of a mote whose route to it is fresh enough (6.6).
    fn answer(&mut self, now: Time, sender: Address, request: &RouteRequest) -> Option<RouteReply> {
        let RouteRequest { destination, originator, destination_sequence: wanted, .. } = *request;
        let (hop_count, destination_sequence, lifetime) = if self.owns(destination) {
            let own = if destination == Address::ROOT {
                &mut self.root_sequence
            } else {
                &mut self.sequence
            };
            *own = newest(Some(*own), wanted)?;
            (0, *own, self.timing.active_route_timeout * 2)
        } else {
            let entry = self
                .table
                .valid(now, destination)
                .filter(|it| !request.destination_only && it.next_hop != sender)?;
            let sequence = entry
                .sequence
                .filter(|&known| !wanted.is_some_and(|wanted| is_newer(wanted, known)))?;
            entry.has_precursor = true;
            (entry.hops, sequence, entry.valid_until - now)
        };
        Some(RouteReply {
            hop_count,
            destination,
            destination_sequence,
            originator,
            lifetime_ms: RouteReply::millis(lifetime),
        })
    }

    fn learn(&mut self, now: Time, destination: Address, route: Entry) {
        if self.table.offer(now, destination, route) {
            self.discoveries.remove(&destination);
        }
    }

    fn owns(&self, address: Address) -> bool {
        address == self.address || (self.is_sink && address == Address::ROOT)
    }

    fn has_seen(&self, request: &RouteRequest) -> bool {
        let same = |&(_, originator, id): &(Time, Address, u32)| {
            (originator, id) == (request.originator, request.id)
        };
        self.seen.iter().rev().any(same)
    }
}

fn route_of(now: Time, sender: Address, reply: &RouteReply) -> Entry {
    let valid_until = now + Span::millis(reply.lifetime_ms.into());
    Entry::new(sender, reply.hop_count, Some(reply.destination_sequence), valid_until)
}
