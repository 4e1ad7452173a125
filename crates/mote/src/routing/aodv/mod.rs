//! AODV (RFC 3561). All sinks answer to [`Address::ROOT`], so a route to that leads to one of them.

mod discovery;
mod messages;
mod neighbours;
mod table;

use std::collections::{BTreeMap, VecDeque};

use motewatch_base::{
    Address, AodvMessage, Content, Frame, Packet, Route, RouteReply, RouteRequest, Rssi, Span,
    Stream, Time,
};
use rustc_hash::FxHashMap;

use self::discovery::{Aim, Discovery, NET_DIAMETER};
use self::neighbours::Neighbours;
use self::table::{Entry, Table};
use super::recent::Recent;
use super::{Advert, Control, Descent, Hop, Passage, Router, Way};

/// ALLOWED_HELLO_LOSS. The RFC's 2 would break sound links on a channel that loses broadcasts.
const ALLOWED_HELLO_LOSS: u64 = 4;
/// K, by which DELETE_PERIOD exceeds the longer of the route timeout and the hello interval (10).
const DELETE_FACTOR: u64 = 5;
/// A route error with more entries is split, to fit a frame.
const ERRORS_PER_FRAME: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub(crate) node_traversal: Span,
    pub(crate) active_route_timeout: Span,
    pub(crate) hello_interval: Span,
    pub(crate) route_refresh: Span,
}

#[derive(Debug)]
pub(crate) struct Aodv {
    address: Address,
    is_sink: bool,
    timing: Timing,
    sensitivity: Rssi,
    sequence: u32,
    /// A sink's sequence number as the root.
    root_sequence: u32,
    request_id: u32,
    /// It is attacking, and so distrusts the routes that its own lies have made.
    destination_only: bool,
    table: Table,
    neighbours: Neighbours,
    recent: Recent,
    discoveries: BTreeMap<Address, Discovery>,
    /// When to look for a fresher route to each destination of this mote's readings.
    refreshes: BTreeMap<Address, Time>,
    /// The requests that have been handled, and until when to remember them.
    seen: VecDeque<(Time, Address, u32)>,
    /// Requests from faint neighbours, which wait in case a better copy comes.
    faint: VecDeque<(Time, Packet)>,
    /// In order of time.
    outbox: VecDeque<(Time, Control)>,
    /// It is on an active route until then, and so sends hellos.
    active_until: Time,
    hello_at: Time,
    last_broadcast: Time,
    /// At the base: the sink at which each mote's packets last arrived.
    gateways: FxHashMap<Address, Address>,
    random: Stream,
}

impl Aodv {
    pub(crate) fn new(
        address: Address,
        is_sink: bool,
        timing: Timing,
        sensitivity: Rssi,
        mut random: Stream,
    ) -> Self {
        Self {
            address,
            is_sink,
            timing,
            sensitivity,
            sequence: 0,
            root_sequence: 0,
            // Neighbours may still remember the ids from before a reboot.
            request_id: random.below(1 << 24) as u32,
            destination_only: false,
            table: Table::new(
                timing.active_route_timeout.max(timing.hello_interval) * DELETE_FACTOR,
            ),
            neighbours: Neighbours::default(),
            recent: Recent::new(timing.node_traversal * 75),
            discoveries: BTreeMap::new(),
            refreshes: BTreeMap::new(),
            seen: VecDeque::new(),
            faint: VecDeque::new(),
            outbox: VecDeque::new(),
            active_until: Time::ZERO,
            hello_at: Time::NEVER,
            last_broadcast: Time::ZERO,
            gateways: FxHashMap::default(),
            random,
        }
    }

    fn net_traversal(&self) -> Span {
        self.timing.node_traversal * (2 * u64::from(NET_DIAMETER))
    }

    /// Data is passing, which keeps the routes to these addresses alive (6.2).
    fn keep_alive(&mut self, now: Time, addresses: [Address; 2]) {
        self.active_until = now + self.timing.active_route_timeout;
        for address in addresses {
            if let Some(entry) = self.table.valid(now, address) {
                entry.valid_until = entry.valid_until.max(self.active_until);
            }
        }
        if self.hello_at == Time::NEVER {
            self.hello_at = now + self.random.around(self.timing.hello_interval);
        }
    }

    /// A route in steady use never times out, so it would stay as it was first found.
    fn refresh(&mut self, now: Time, destination: Address) {
        let period = self.timing.route_refresh;
        let due =
            self.refreshes.entry(destination).or_insert_with(|| now + self.random.within(period));
        if now >= *due {
            *due = now + self.random.around(period);
            let hops = self.table.last_hops(destination);
            self.discoveries
                .entry(destination)
                .or_insert_with(|| Discovery::new(now, hops, Aim::Refresh));
        }
    }

    fn queue(&mut self, at: Time, way: Way, hop_limit: u8, message: AodvMessage) {
        let control = Control { way, hop_limit, content: Content::Aodv(message) };
        self.outbox.insert(self.outbox.partition_point(|(other, _)| *other <= at), (at, control));
    }

    /// Neighbours that pass on one broadcast must not all do so at once.
    fn broadcast(&mut self, now: Time, hop_limit: u8, message: AodvMessage) {
        let at = now + self.random.within(self.timing.node_traversal);
        self.last_broadcast = at;
        self.queue(at, Way::AllNeighbours, hop_limit, message);
    }

    fn report_unreachable(&mut self, now: Time, lost: &[(Address, u32)]) {
        let per_frame =
            if self.address.is_short() { ERRORS_PER_FRAME } else { ERRORS_PER_FRAME - 1 };
        for some in lost.chunks(per_frame) {
            self.broadcast(now, 1, AodvMessage::Error(some.into()));
        }
    }

    /// Reports the routes through `neighbour`, but for the one that this mote is about to repair.
    fn break_link(&mut self, now: Time, neighbour: Address, repairing: Option<Address>) {
        let mut lost = self.table.break_link(now, neighbour);
        lost.retain(|&(destination, _)| Some(destination) != repairing);
        self.report_unreachable(now, &lost);
    }

    /// Makes the next try of each discovery that is due, and gives up those that have none left.
    fn discover(&mut self, now: Time) {
        while let Some((&destination, discovery)) =
            self.discoveries.iter_mut().find(|(_, it)| it.due <= now)
        {
            let (ttl, aim) = (discovery.next_try(now, self.timing.node_traversal), discovery.aim);
            let known = self.table.last_sequence(destination);
            let destination_sequence =
                known.map(|it| it.wrapping_add((aim == Aim::Refresh).into()));
            let Some(ttl) = ttl else {
                self.discoveries.remove(&destination);
                if aim == Aim::Repair {
                    self.report_unreachable(
                        now,
                        &[(destination, destination_sequence.unwrap_or(0))],
                    );
                }
                continue;
            };
            (self.sequence, self.request_id) =
                (self.sequence.wrapping_add(1), self.request_id.wrapping_add(1));
            let request = RouteRequest {
                destination_only: self.destination_only || aim == Aim::Refresh,
                hop_count: 0,
                id: self.request_id,
                destination,
                destination_sequence,
                originator: self.address,
                originator_sequence: self.sequence,
            };
            self.broadcast(now, ttl, AodvMessage::Request(request));
        }
    }

    /// Sends a hello, unless another broadcast has served as one, and gives up on silent next hops.
    fn greet(&mut self, now: Time) {
        let interval = self.timing.hello_interval;
        let allowance = interval * ALLOWED_HELLO_LOSS;
        for neighbour in self.neighbours.take_silent(now - allowance) {
            if self.table.uses(now, neighbour) {
                self.break_link(now, neighbour, None);
            }
        }
        self.hello_at =
            if now < self.active_until { now + self.random.around(interval) } else { Time::NEVER };
        if now < self.active_until && now >= self.last_broadcast + interval / 2 {
            let hello = RouteReply::hello(self.address, self.sequence, allowance);
            self.broadcast(now, 1, AodvMessage::Reply(hello));
        }
    }
}

impl Router for Aodv {
    fn parent(&self, now: Time) -> Option<Address> {
        self.table.next_hop(now, Address::ROOT)
    }

    fn advert(&self) -> Advert {
        Advert::Aodv { sequence: self.sequence }
    }

    fn next_hop(&mut self, now: Time, packet: &mut Packet, has_waited: bool) -> Hop {
        let Route::To(destination) = packet.route else { return Hop::Unknown };
        if let Some(next_hop) = self.table.next_hop(now, destination) {
            self.keep_alive(now, [destination, next_hop]);
            if packet.origin == self.address && packet.is_reading() {
                self.refresh(now, destination);
            }
            return Hop::Via(next_hop);
        }
        let is_repair = packet.origin != self.address && !self.is_sink && !self.destination_only;
        if !has_waited {
            let aim = if is_repair { Aim::Repair } else { Aim::Find };
            let hops = self.table.last_hops(destination);
            let discovery = self
                .discoveries
                .entry(destination)
                .or_insert_with(|| Discovery::new(now, hops, aim));
            if discovery.aim == Aim::Refresh {
                *discovery = Discovery::new(now, hops, aim);
            }
            self.discover(now);
        }
        self.discoveries
            .get(&destination)
            .map_or(Hop::Unreachable, |it| Hop::Pending { until: it.due })
    }

    fn is_seeking(&self, destination: Address) -> bool {
        self.discoveries.contains_key(&destination)
    }

    fn descent(&self, mote: Address) -> Option<Descent> {
        Some(Descent::From(self.gateways.get(&mote).copied().unwrap_or(self.address)))
    }

    fn note_gateway(&mut self, mote: Address, sink: Address) {
        self.gateways.insert(mote, sink);
    }

    fn shun(&mut self, now: Time, neighbour: Address) {
        self.break_link(now, neighbour, None);
    }

    fn set_attacking(&mut self, attacking: bool) {
        self.destination_only = attacking;
    }

    fn admit(&mut self, now: Time, frame: &mut Frame) -> Passage {
        let (Route::To(destination), packet) = (&frame.packet.route, &frame.packet) else {
            return Passage::Clear;
        };
        self.neighbours.heard(now, frame.source);
        if let Some(entry) = self.table.valid(now, *destination) {
            entry.has_precursor = true;
            if entry.next_hop == frame.source {
                self.break_link(now, frame.source, Some(*destination));
            }
        }
        // The base answers letters. Finding each way back would take a flood, so they lay their own.
        if matches!(packet.content, Content::Ids(_)) && *destination == Address::ROOT {
            let hops = (u8::MAX - packet.hop_limit).saturating_add(1);
            let valid_until = now + self.timing.active_route_timeout;
            self.table.offer(now, packet.origin, Entry::new(frame.source, hops, None, valid_until));
        }
        self.keep_alive(now, [frame.source; 2]);
        self.recent.admit(now, packet)
    }

    fn handle_control(&mut self, now: Time, packet: &Packet, rssi: Option<Rssi>) {
        let (Content::Aodv(message), Some(rssi)) = (&packet.content, rssi) else { return };
        self.neighbours.heard(now, packet.origin);
        let margin = rssi.margin_over(self.sensitivity);
        match message {
            AodvMessage::Request(request) => self.hear_request(now, packet, request, margin),
            AodvMessage::Reply(reply) if packet.route == Route::AllNeighbours => {
                self.handle_hello(now, packet.origin, reply, margin)
            }
            AodvMessage::Reply(reply) => self.handle_reply(now, packet.origin, reply),
            AodvMessage::Error(lost) => self.handle_error(now, packet.origin, lost),
        }
    }

    fn handle_link_result(&mut self, now: Time, frame: &Frame, _transmissions: u8, acked: bool) {
        if self.neighbours.sent(now, frame.destination, acked) {
            let repairing = if let Route::To(destination) = frame.packet.route {
                Some(destination)
            } else {
                None
            };
            self.break_link(now, frame.destination, repairing);
        }
    }

    fn poll_transmit(&mut self, now: Time) -> Option<Control> {
        while self.faint.front().is_some_and(|(due, _)| *due <= now) {
            if let Some((_, packet)) = self.faint.pop_front() {
                self.handle_request(now, &packet);
            }
        }
        self.discover(now);
        if now >= self.hello_at {
            self.greet(now);
        }
        self.outbox.front().filter(|(due, _)| *due <= now)?;
        self.outbox.pop_front().map(|(_, control)| control)
    }

    fn next_wakeup(&self) -> Time {
        let queued =
            self.outbox.front().map(|it| it.0).into_iter().chain(self.faint.front().map(|it| it.0));
        queued.chain(self.discoveries.values().map(|it| it.due)).fold(self.hello_at, Time::min)
    }
}
