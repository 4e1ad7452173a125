//! One mote's software: its parts, and who is told of what.

mod blueprint;
mod forwarding;
mod guarding;
mod hopper;

use std::sync::Arc;

use motewatch_base::{Address, Outgoing, Packet, Purpose, Rssi, SendError, Tag, Time, mix};

pub use self::blueprint::{Backhaul, Blueprint, Fitting};
use self::forwarding::Arrival;
use self::guarding::Ears;
use self::hopper::{Hopper, is_funnelled};
use crate::backlog::{Backlog, Parcel};
use crate::guard::Guard;
use crate::node::{Input, Loss, Node, Note, Output};
use crate::rounds::Vitals;
use crate::routing::Router;
use crate::settings::{Protocol, pace};
use crate::traffic::{Reading, Sensor};
use crate::transmitter::Transmitter;

/// What a frame that has come through a tunnel passes for: a perfect link.
const TUNNEL_RSSI: Rssi = Rssi(0);

pub struct Mote {
    transmitter: Transmitter,
    router: Box<dyn Router>,
    sensor: Sensor,
    /// Only sinks have it.
    backhaul: Option<Arc<Backhaul>>,
    /// Only honest motes' readings count.
    honest: bool,
    backlog: Backlog,
    shunned: Vec<Address>,
    guard: Option<Box<dyn Guard>>,
    guard_due: Time,
    ears: Ears,
    /// Only on the patrol paper's data path.
    hopper: Option<Box<Hopper>>,
}

impl Mote {
    pub fn new(blueprint: &Blueprint, fitting: Fitting) -> Self {
        let Blueprint { seed, routing, backhaul, .. } = blueprint;
        let Fitting { life, now, address, flows, guard, compromise } = fitting;
        let streams = (0..).map(|flow| seed.stream(Purpose::Traffic, mix(life, flow)));
        let resends = routing.resends.unwrap_or(routing.protocol.resends()).get() as u8;
        let learns_links = routing.protocol != Protocol::Static;
        let mut random = seed.stream(Purpose::Forwarding, life);
        Self {
            honest: compromise.is_none(),
            transmitter: Transmitter::new(
                address,
                random.byte(),
                learns_links,
                guard.is_some(),
                compromise,
            ),
            router: blueprint.router(now, address, seed.stream(Purpose::Routing, life)),
            sensor: Sensor::new(now, flows.iter().copied().zip(streams)),
            backhaul: backhaul.joins(address).then(|| backhaul.clone()),
            backlog: Backlog::new(resends, pace(blueprint.wake_interval), random),
            shunned: Vec::new(),
            ears: Ears::default(),
            hopper: None,
            guard_due: if guard.is_some() { now } else { Time::NEVER },
            guard,
        }
    }

    /// Routed packets get another try.
    fn handle_failure(
        &mut self,
        now: Time,
        outgoing: Outgoing,
        error: SendError,
        out: &mut Vec<Output>,
    ) {
        let Outgoing { frame, tag, failures, .. } = outgoing;
        let is_routed = !frame.packet.route.is_one_hop();
        if is_funnelled(&frame.packet) {
            self.route_instead(now, Parcel::new(frame.packet, tag), out);
        } else if is_routed
            && error != SendError::QueueFull
            && frame.source == self.transmitter.address
        {
            self.backlog.defer(
                now,
                Parcel { failures, ..Parcel::new(frame.packet, tag) },
                error.into(),
                out,
            );
        } else {
            Loss::from(error).note(tag, out);
        }
    }

    fn take_readings(&mut self, now: Time, out: &mut Vec<Output>) {
        let origin = self.transmitter.address;
        while let Some(Reading { destination, content, number }) = self.sensor.poll_reading(now) {
            let tag = self.honest.then_some(Tag { origin, number, born: now, hops: 0 });
            out.extend(tag.map(|tag| Output::Note(Note::Generated(tag))));
            let packet = Packet::new(origin, self.router.advert().route_to(destination), content);
            self.send_reading(now, Parcel::new(packet, tag), out);
        }
    }
}

impl Node for Mote {
    fn handle_input(&mut self, now: Time, at: Time, input: Input, out: &mut Vec<Output>) {
        self.show_guard(now, at, &input);
        match input {
            Input::Received { frame, rssi, tag, .. } => {
                self.receive(now, Arrival { at, frame, rssi, tag }, out)
            }
            Input::Wired { frame, .. } if self.backhaul.is_some() => {
                self.receive_wired(now, frame.source, frame.packet, out)
            }
            Input::Wired { frame, tag } => {
                self.receive(now, Arrival { at, frame, rssi: TUNNEL_RSSI, tag }, out)
            }
            Input::Sent { outgoing, transmissions, result } => {
                // A busy channel or a full queue says nothing about the link.
                if matches!(result, Ok(()) | Err(SendError::NoAck))
                    && !outgoing.frame.is_broadcast()
                {
                    self.router.handle_link_result(
                        now,
                        &outgoing.frame,
                        transmissions,
                        result.is_ok(),
                    );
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
        while let Some(control) = self.router.poll_transmit(now) {
            self.originate(now, control, out);
        }
        while let Some(parcel) = self.backlog.poll_due(now, |it| self.router.is_seeking(it)) {
            self.forward(now, parcel, out);
        }
        self.take_readings(now, out);
        let aggregate_due = self.empty_hopper(now, out);
        self.transmitter
            .run_attacker(now, self.router.as_mut(), out)
            .min(self.sensor.next_due)
            .min(aggregate_due)
            .min(self.guard_due)
            .min(self.router.next_wakeup())
            .min(self.backlog.next_due())
    }

    fn read_gauge(&mut self, joules: f64) {
        if let Some(guard) = &mut self.guard {
            guard.take_vitals(Vitals {
                millijoules: (joules * 1e3) as u32,
                sensing: self.sensor.reading_bytes(),
            });
        }
    }

    fn power_off(&mut self, out: &mut Vec<Output>) {
        self.spill_hopper(out);
        while let Some(parcel) = self.backlog.poll_due(Time::NEVER, |_| false) {
            Loss::Death.note(parcel.tag, out);
        }
        out.extend(self.wind_up().into_iter().map(Output::Note));
    }

    fn wind_up(&mut self) -> Vec<Note> {
        self.guard.iter_mut().flat_map(|guard| guard.wind_up()).map(Note::Ids).collect()
    }
}
