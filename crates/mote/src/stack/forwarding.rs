//! Where each packet goes next.

use motewatch_base::{Address, Content, Frame, Packet, Route, Rssi, Tag, Time};

use super::hopper::is_funnelled;
use super::{Backhaul, Mote};
use crate::backlog::Parcel;
use crate::ids::Letter;
use crate::node::{Loss, Note, Output};
use crate::routing::{Control, Descent, Hop, Passage, Way};
use crate::transmitter::note_drop;

/// A frame for this mote.
pub(super) struct Arrival {
    pub(super) at: Time,
    pub(super) frame: Frame,
    pub(super) rssi: Rssi,
    pub(super) tag: Option<Tag>,
}

impl Mote {
    #[inline]
    pub(super) fn receive(&mut self, now: Time, arrival: Arrival, out: &mut Vec<Output>) {
        let Arrival { at, mut frame, rssi, tag } = arrival;
        if self.shunned.contains(&frame.source) {
            return Loss::Isolation.note(tag, out);
        }
        self.transmitter.show_attacker(now, self.router.as_ref(), &frame);
        if is_funnelled(&frame.packet) {
            return self.take_funnelled(now, frame, tag, out);
        }
        let has_arrived = match &mut frame.packet.route {
            Route::Neighbour | Route::AllNeighbours => true,
            Route::Along { hops, next } => {
                *next = next.saturating_add(1);
                usize::from(*next) >= hops.len()
            }
            Route::Bare | Route::Up { .. } | Route::To(_) => {
                match self.router.admit(now, &mut frame) {
                    Passage::Looping => return Loss::Loop.note(tag, out),
                    Passage::Duplicate => {
                        return out.extend(tag.map(|tag| Output::Note(Note::Duplicate(tag))));
                    }
                    Passage::Clear if frame.packet.is_for_a_sink() => self.backhaul.is_some(),
                    Passage::Clear => frame.packet.route == Route::To(self.transmitter.address),
                }
            }
        };
        if has_arrived {
            out.extend(tag.map(|tag| Output::Note(Note::Delivered(tag, at))));
            // Only a letter for the base has a source route that ends at a sink.
            let is_home =
                self.backhaul.is_some() && matches!(frame.packet.route, Route::Along { .. });
            if is_home || frame.packet.is_for_a_sink() {
                self.hand_to_base(now, frame.packet, out);
            } else if frame.destination == self.transmitter.address
                || frame.packet.route.is_one_hop()
            {
                // An impostor must not obey what the base has written to the address's owner.
                self.consume(now, &frame.packet, Some(rssi), out);
            }
        } else if self.transmitter.drops(now, self.router.as_ref(), &frame) {
            note_drop(tag, out);
        } else if frame.packet.hop_limit <= 1 {
            Loss::Loop.note(tag, out);
        } else {
            frame.packet.hop_limit -= u8::from(frame.packet.route != Route::Bare);
            self.forward(now, Parcel::new(frame.packet, tag), out);
        }
    }

    /// Sends a routed packet on its next hop.
    #[inline]
    pub(super) fn forward(&mut self, now: Time, mut parcel: Parcel, out: &mut Vec<Output>) {
        let hop = match &parcel.packet.route {
            Route::Along { hops, next } => Some(hops[usize::from(*next)])
                .filter(|hop| !self.shunned.contains(hop))
                .map_or(Hop::Unreachable, Hop::Via),
            _ => self.router.next_hop(now, &mut parcel.packet, parcel.awaits_route),
        };
        match hop {
            Hop::Via(hop) => {
                if let Some(guard) = self.guard.as_mut().filter(|_| parcel.packet.is_reading())
                    && guard.hand_over(now, hop, &parcel.packet)
                {
                    self.guard_due = now;
                }
                self.transmitter.send(now, self.router.as_ref(), hop, parcel, out);
            }
            Hop::Unknown => self.backlog.defer(now, parcel, Loss::NoRoute, out),
            Hop::Pending { until } => {
                self.backlog.hold(until, Parcel { awaits_route: true, ..parcel }, out)
            }
            Hop::Unreachable => Loss::NoRoute.note(parcel.tag, out),
        }
    }

    pub(super) fn originate(&mut self, now: Time, control: Control, out: &mut Vec<Output>) {
        let Control { way, hop_limit, content } = control;
        let origin = self.transmitter.address;
        let packet = |route| Packet { origin, hop_limit, route, content };
        let along = |hops: std::sync::Arc<[Address]>| (hops[0], Route::Along { hops, next: 0 });
        let (first_sink, route) = match way {
            Way::AllNeighbours | Way::Neighbour(_) => {
                let (destination, route) = match way {
                    Way::Neighbour(neighbour) => (neighbour, Route::Neighbour),
                    _ => (Address::BROADCAST, Route::AllNeighbours),
                };
                let parcel = Parcel::new(packet(route), None);
                return self.transmitter.send(now, self.router.as_ref(), destination, parcel, out);
            }
            Way::ToBase => (
                self.backhaul.as_ref().map_or(origin, |it| it.base),
                self.router.advert().route_to(Address::ROOT),
            ),
            Way::Down(mote) => match self.router.descent(mote) {
                Some(Descent::Along(hops)) => along(hops.into()),
                Some(Descent::From(sink)) => (sink, Route::To(mote)),
                None => return,
            },
            Way::Along(hops) => along(hops),
        };
        if self.backhaul.is_some() {
            self.pass_to_sink(now, first_sink, packet(route), out);
        } else {
            self.forward(now, Parcel::new(packet(route), None), out);
        }
    }

    /// A packet has come from `sink` over the backhaul, or from this sink itself.
    pub(super) fn receive_wired(
        &mut self,
        now: Time,
        sink: Address,
        mut packet: Packet,
        out: &mut Vec<Output>,
    ) {
        if packet.is_for_a_sink() {
            self.router.note_gateway(packet.origin, sink);
        }
        match &mut packet.route {
            // The route's first hop is this sink, which the air has no need to be told.
            Route::Along { hops, next: 0 } if hops.len() > 1 => {
                *hops = hops[1..].into();
                // So that the route can be followed back, to the sink where it took to the air.
                if matches!(packet.content, Content::Ids(_)) {
                    packet.origin = self.transmitter.address;
                }
            }
            Route::To(mote) if *mote != Address::ROOT && *mote != self.transmitter.address => {}
            _ => return self.consume(now, &packet, None, out),
        }
        self.forward(now, Parcel::new(packet, None), out);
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
            self.receive_wired(now, source, packet, out);
        } else if let Some(&to) = self.backhaul.as_ref().and_then(|it| it.sinks.get(&sink)) {
            let frame = Frame { source, destination: sink, sequence: 0, packet };
            out.push(Output::Wire { to, delay: Backhaul::DELAY, frame, tag: None });
        }
    }

    /// Takes in a packet whose journey ends here.
    fn consume(&mut self, now: Time, packet: &Packet, rssi: Option<Rssi>, out: &mut Vec<Output>) {
        let Content::Ids(bytes) = &packet.content else {
            let is_doubtful = packet.route.is_one_hop()
                && self.guard.as_ref().is_some_and(|guard| !guard.trusts_link(packet.origin));
            if !is_doubtful {
                self.router.handle_control(now, packet, rssi);
            }
            return;
        };
        let Some(letter) = Letter::parse(bytes) else { return };
        let back = match &packet.route {
            Route::Neighbour | Route::AllNeighbours => Way::Neighbour(packet.origin),
            Route::Bare | Route::Up { .. } | Route::To(_) => Way::Down(packet.origin),
            Route::Along { hops, .. } => {
                // From the base, a route starts with the sink that is to send it.
                let own = usize::from(self.backhaul.is_none());
                Way::Along(hops.iter().rev().skip(own).chain([&packet.origin]).copied().collect())
            }
        };
        self.guard_due = now;
        self.run_guard(now, out, |guard, cx| guard.handle_letter(cx, packet.origin, back, letter));
    }
}
