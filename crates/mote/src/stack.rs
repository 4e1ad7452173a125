//! One mote's software: where each packet goes next, and who is told of it.

use std::sync::Arc;

use motewatch_base::{
    Address, Content, Frame, Outgoing, Packet, Purpose, RadioId, Route, Rssi, Seed, SendError,
    Span, Tag, Time,
};
use rustc_hash::FxHashMap;

use crate::attacker::Compromise;
use crate::backlog::{Backlog, Parcel};
use crate::guard::{Guard, GuardContext, Request};
use crate::ids::Letter;
use crate::node::{Input, Loss, Node, Note, Output};
use crate::routing::{Passage, Router, Rpl, StaticRouter, StaticRoutes, Way};
use crate::settings::{Protocol, RoutingSettings, TrafficSettings};
use crate::traffic::Sensor;
use crate::transmitter::Transmitter;

/// What all the motes of a network are built from.
#[derive(Debug)]
pub struct Blueprint {
    pub seed: Seed,
    pub routing: RoutingSettings,
    pub traffic: TrafficSettings,
    pub sensitivity: Rssi,
    /// Empty unless the routing is static.
    pub static_routes: Arc<StaticRoutes>,
    pub backhaul: Arc<Backhaul>,
}

/// The wired network between the sinks.
#[derive(Debug)]
pub struct Backhaul {
    /// The sink that keeps the downward routes and runs the IDS's base station.
    pub base: Address,
    pub sinks: FxHashMap<Address, RadioId>,
}

impl Backhaul {
    const DELAY: Span = Span::millis(2);

    pub fn joins(&self, address: Address) -> bool {
        self.sinks.contains_key(&address)
    }
}

pub struct Mote {
    transmitter: Transmitter,
    router: Box<dyn Router>,
    /// Sinks take no readings; they have the backhaul instead.
    sensor: Option<Sensor>,
    backhaul: Option<Arc<Backhaul>>,
    /// Only honest motes' readings count.
    honest: bool,
    backlog: Backlog,
    shunned: Vec<Address>,
    guard: Option<Box<dyn Guard>>,
    guard_due: Time,
}

impl Mote {
    pub fn new(
        blueprint: &Blueprint,
        id: RadioId,
        address: Address,
        guard: Option<Box<dyn Guard>>,
        compromise: Option<Compromise>,
    ) -> Self {
        let Blueprint { seed, routing, traffic, backhaul, .. } = blueprint;
        let stream = |purpose| seed.stream(purpose, id.0.into());
        let is_sink = backhaul.joins(address);
        let router: Box<dyn Router> = match routing.protocol {
            Protocol::Static => Box::new(StaticRouter::new(
                address,
                blueprint.static_routes.clone(),
                backhaul.clone(),
            )),
            Protocol::Rpl | Protocol::Aodv => {
                let rpl = Rpl::sensor(blueprint.sensitivity, stream(Purpose::Routing));
                Box::new(if is_sink {
                    rpl.into_root(backhaul.clone(), routing.global_repair)
                } else {
                    rpl
                })
            }
        };
        let start = Time::after(traffic.start.unwrap_or(routing.protocol.settling_time()));
        let resends = routing.resends.unwrap_or(routing.protocol.resends());
        let confirm = routing.protocol != Protocol::Static || guard.is_some();
        let mut random = stream(Purpose::Forwarding);
        Self {
            honest: compromise.is_none(),
            transmitter: Transmitter::new(address, random.byte(), confirm, compromise),
            router,
            sensor: (!is_sink).then(|| Sensor::new(traffic, start, stream(Purpose::Traffic))),
            backhaul: is_sink.then(|| backhaul.clone()),
            backlog: Backlog::new(resends.get() as u8, random),
            shunned: Vec::new(),
            guard_due: if guard.is_some() { Time::ZERO } else { Time::NEVER },
            guard,
        }
    }

    fn receive(
        &mut self,
        now: Time,
        at: Time,
        mut frame: Frame,
        rssi: Rssi,
        tag: Option<Tag>,
        out: &mut Vec<Output>,
    ) {
        if self.shunned.contains(&frame.source) {
            return Loss::Isolation.note(tag, out);
        }
        match &mut frame.packet.route {
            Route::Neighbour | Route::AllNeighbours => {
                return self.consume(now, &frame.packet, Some(rssi), out);
            }
            Route::Along { hops, next } if usize::from(*next) + 1 >= hops.len() => {
                return self.consume(now, &frame.packet, Some(rssi), out);
            }
            Route::Along { next, .. } => *next += 1,
            Route::Bare | Route::Up { .. } | Route::To(_) => {
                match self.router.admit(now, &mut frame, !self.transmitter.is_attacking(now)) {
                    Passage::Looping => return Loss::Loop.note(tag, out),
                    Passage::Duplicate => {
                        return out.extend(tag.map(|tag| Output::Note(Note::Duplicate(tag))));
                    }
                    Passage::Clear if self.backhaul.is_some() => {
                        out.extend(tag.map(|tag| Output::Note(Note::Delivered(tag, at))));
                        return self.hand_to_base(now, frame.packet, out);
                    }
                    Passage::Clear => {}
                }
            }
        }
        let mut packet = frame.packet;
        if self.transmitter.attacker_drops(now, self.router.as_ref(), &packet) {
            out.push(Output::Note(Note::Dropped));
            return Loss::Attack.note(tag, out);
        }
        if packet.route != Route::Bare {
            packet.hop_limit = packet.hop_limit.saturating_sub(1);
            if packet.hop_limit == 0 {
                return Loss::Loop.note(tag, out);
            }
        }
        self.forward(now, Parcel::new(packet, tag), out);
    }

    /// Sends a routed packet on its next hop.
    fn forward(&mut self, now: Time, mut parcel: Parcel, out: &mut Vec<Output>) {
        let next_hop = match &mut parcel.packet.route {
            Route::Along { hops, next } => {
                Some(hops[usize::from(*next)]).filter(|hop| !self.shunned.contains(hop))
            }
            Route::Up { sender_rank, .. } => {
                if let Route::Up { sender_rank: own, .. } = self.router.advert().upward_route() {
                    *sender_rank = own;
                }
                self.router.parent()
            }
            _ => self.router.parent(),
        };
        match next_hop {
            Some(hop) => self.transmitter.send(now, self.router.as_ref(), hop, parcel, out),
            None => self.backlog.defer(now, parcel, Loss::NoRoute, out),
        }
    }

    fn originate(&mut self, now: Time, way: Way, content: Content, out: &mut Vec<Output>) {
        let origin = self.transmitter.address;
        let (destination, route) = match way {
            Way::AllNeighbours => (Address::BROADCAST, Route::AllNeighbours),
            Way::Neighbour(neighbour) => (neighbour, Route::Neighbour),
            Way::ToBase => {
                let packet = Packet::new(origin, self.router.advert().upward_route(), content);
                return match self.backhaul {
                    Some(_) => self.hand_to_base(now, packet, out),
                    None => self.forward(now, Parcel::new(packet, None), out),
                };
            }
            Way::Down(mote) => {
                if let Some(path) = self.router.path_down(mote) {
                    self.originate(now, Way::Along(path.into()), content, out);
                }
                return;
            }
            Way::Along(hops) => {
                let first = hops[0];
                let packet = Packet::new(origin, Route::Along { hops, next: 0 }, content);
                return match self.backhaul {
                    Some(_) => self.pass_to_sink(now, first, packet, out),
                    None => self.forward(now, Parcel::new(packet, None), out),
                };
            }
        };
        let parcel = Parcel::new(Packet::new(origin, route, content), None);
        self.transmitter.send(now, self.router.as_ref(), destination, parcel, out);
    }

    fn hand_to_base(&mut self, now: Time, packet: Packet, out: &mut Vec<Output>) {
        if let Some(backhaul) = self.backhaul.as_ref().filter(|_| !packet.is_reading()) {
            self.pass_to_sink(now, backhaul.base, packet, out);
        }
    }

    /// Gets a packet from this sink to `sink`, which may be this one.
    fn pass_to_sink(&mut self, now: Time, sink: Address, packet: Packet, out: &mut Vec<Output>) {
        let source = self.transmitter.address;
        if sink == source {
            self.receive_wired(now, packet, out);
        } else if let Some(&to) = self.backhaul.as_ref().and_then(|it| it.sinks.get(&sink)) {
            let frame = Frame { source, destination: sink, sequence: 0, packet };
            out.push(Output::Wire { to, delay: Backhaul::DELAY, frame, tag: None });
        }
    }

    fn receive_wired(&mut self, now: Time, mut packet: Packet, out: &mut Vec<Output>) {
        match &mut packet.route {
            // The route's first hop is this sink, which the air has no need to be told.
            Route::Along { hops, .. } if hops.len() > 1 => {
                *hops = hops[1..].into();
                self.forward(now, Parcel::new(packet, None), out);
            }
            _ => self.consume(now, &packet, None, out),
        }
    }

    /// Takes in a packet whose journey ends here.
    fn consume(&mut self, now: Time, packet: &Packet, rssi: Option<Rssi>, out: &mut Vec<Output>) {
        let Content::Ids(bytes) = &packet.content else {
            return self.router.handle_control(now, packet, rssi);
        };
        let Some(letter) = Letter::parse(bytes) else { return };
        let back = match &packet.route {
            Route::Neighbour | Route::AllNeighbours => Way::Neighbour(packet.origin),
            Route::Bare | Route::Up { .. } | Route::To(_) => Way::Down(packet.origin),
            Route::Along { hops, .. } => {
                Way::Along(hops.iter().rev().skip(1).chain([&packet.origin]).copied().collect())
            }
        };
        self.guard_due = now;
        self.run_guard(now, out, |guard, cx| guard.handle_letter(cx, packet.origin, back, letter));
    }

    fn run_guard<T>(
        &mut self,
        now: Time,
        out: &mut Vec<Output>,
        task: impl FnOnce(&mut dyn Guard, &mut GuardContext) -> T,
    ) -> Option<T> {
        let mut cx = GuardContext { now, parent: self.router.parent(), requests: Vec::new() };
        let result = task(self.guard.as_deref_mut()?, &mut cx);
        for request in cx.requests {
            match request {
                Request::Send(way, letter) => {
                    self.originate(now, way, Content::Ids(letter.emit()), out)
                }
                Request::Shun(neighbour) => {
                    self.shunned.push(neighbour);
                    self.router.shun(now, neighbour);
                }
                Request::Monitor(on) => out.push(Output::Monitor(on)),
                Request::Compute { cycles } => out.push(Output::Compute(cycles)),
                Request::Note(event) => out.push(Output::Note(Note::Ids(event))),
            }
        }
        Some(result)
    }

    fn handle_failure(
        &mut self,
        now: Time,
        outgoing: Outgoing,
        error: SendError,
        out: &mut Vec<Output>,
    ) {
        let Outgoing { frame, tag, failures, .. } = outgoing;
        let is_routed = !matches!(frame.packet.route, Route::Neighbour | Route::AllNeighbours);
        if is_routed && error != SendError::QueueFull && frame.source == self.transmitter.address {
            self.backlog.defer(
                now,
                Parcel { packet: frame.packet, tag, failures },
                error.into(),
                out,
            );
        } else {
            Loss::from(error).note(tag, out);
        }
    }

    fn take_readings(&mut self, now: Time, out: &mut Vec<Output>) -> Time {
        let origin = self.transmitter.address;
        while let Some((content, number)) = self.sensor.as_mut().and_then(|it| it.poll_reading(now))
        {
            let tag = self.honest.then_some(Tag { origin, number, born: now, hops: 0 });
            out.extend(tag.map(|tag| Output::Note(Note::Generated(tag))));
            let packet = Packet::new(origin, self.router.advert().upward_route(), content);
            self.forward(now, Parcel::new(packet, tag), out);
        }
        self.sensor.as_ref().map_or(Time::NEVER, Sensor::next_reading)
    }
}

impl Node for Mote {
    fn handle_input(&mut self, now: Time, at: Time, input: Input, out: &mut Vec<Output>) {
        if let Some(guard) = &mut self.guard {
            match &input {
                Input::Received { frame, rssi, .. } | Input::Overheard { frame, rssi } => {
                    guard.hear(at, frame, *rssi);
                }
                Input::AckOverheard { sequence } => guard.hear_ack(at, *sequence),
                Input::Sent { outgoing, result: Ok(()), .. } => guard.hear_own(at, &outgoing.frame),
                Input::Sent { .. } | Input::Wired { .. } => {}
            }
        }
        match input {
            Input::Received { frame, rssi, tag } => self.receive(now, at, frame, rssi, tag, out),
            Input::Wired { frame, .. } => self.receive_wired(now, frame.packet, out),
            Input::Sent { outgoing, transmissions, result } => {
                // A busy channel or a full queue says nothing about the link.
                if let Ok(()) | Err(SendError::NoAck) = result {
                    let to = outgoing.frame.destination;
                    self.router.handle_link_result(now, to, transmissions, result.is_ok());
                }
                if let Err(error) = result {
                    self.handle_failure(now, outgoing, error, out);
                }
            }
            Input::Overheard { .. } | Input::AckOverheard { .. } => {}
        }
    }

    fn handle_timers(&mut self, now: Time, out: &mut Vec<Output>) -> Time {
        // The guard can write to itself by way of the base, which makes it due again.
        while now >= self.guard_due {
            self.guard_due = Time::NEVER;
            let due = self.run_guard(now, out, |guard, cx| guard.handle_timers(cx));
            self.guard_due = self.guard_due.min(due.unwrap_or(Time::NEVER));
        }
        while let Some((way, content)) = self.router.poll_transmit(now) {
            self.originate(now, way, content, out);
        }
        while let Some(parcel) = self.backlog.poll_due(now) {
            self.forward(now, parcel, out);
        }
        let reading_due = self.take_readings(now, out);
        let attack_due = self.transmitter.run_attacker(now, self.router.as_ref(), out);
        reading_due
            .min(attack_due)
            .min(self.guard_due)
            .min(self.router.next_wakeup())
            .min(self.backlog.next_due())
    }

    fn power_off(&mut self, out: &mut Vec<Output>) {
        while let Some(parcel) = self.backlog.poll_due(Time::NEVER) {
            Loss::Death.note(parcel.tag, out);
        }
    }
}
