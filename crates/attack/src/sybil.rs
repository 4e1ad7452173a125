//! A mote that poses as several: each identity offers routes, takes traffic and reports readings.

use motewatch_base::{Act, Address, Bounded, Content, Frame, Packet, Span, Time};
use motewatch_mote::{AttackContext, Attacker, Forgery};
use serde::{Deserialize, Serialize};

use crate::kind::{Attack, Equipment, Implant, Needs};
use crate::lies::route_offer;

const OFFER_PERIOD: Span = Span::secs(20);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sybil {
    identities: Bounded<1, 255>,
}

impl Default for Sybil {
    fn default() -> Self {
        Self { identities: Bounded::new(4) }
    }
}

impl Attack for Sybil {
    fn needs(&self) -> Needs {
        Needs { false_addresses: self.identities.get(), ..Needs::default() }
    }

    fn build(&self, equipment: Equipment) -> Implant {
        let Equipment { schedule, false_addresses, traffic, mut random, .. } = equipment;
        let identity = |address| Identity {
            address,
            sequence: random.byte(),
            readings: 0,
            offer_at: schedule.start + random.within(OFFER_PERIOD),
            reading_at: schedule.start + random.within(traffic.interval),
        };
        Implant::Mote(Box::new(Impostor {
            identities: false_addresses.into_iter().map(identity).collect(),
            interval: traffic.interval,
            payload: traffic.payload.get() as u8,
        }))
    }
}

struct Impostor {
    identities: Vec<Identity>,
    interval: Span,
    payload: u8,
}

/// Keeps its own counters and timers, as a real mote would.
struct Identity {
    address: Address,
    sequence: u8,
    readings: u16,
    offer_at: Time,
    reading_at: Time,
}

impl Identity {
    fn send(&mut self, cx: &mut AttackContext, frame: Option<Frame>) {
        let Some(frame) = frame else { return };
        self.sequence = self.sequence.wrapping_add(1);
        let frame = Frame { sequence: self.sequence, ..frame };
        cx.forgeries.push(Forgery { frame, act: Act::FalseAddress, reach: 1.0 });
    }
}

impl Attacker for Impostor {
    fn handle_timers(&mut self, cx: &mut AttackContext) -> Time {
        let mut next = Time::NEVER;
        for identity in &mut self.identities {
            let source = identity.address;
            if cx.now >= identity.offer_at {
                identity.offer_at = cx.now + cx.random.around(OFFER_PERIOD);
                identity.send(cx, route_offer(source, cx.advert, |rank| rank));
            }
            if cx.now >= identity.reading_at {
                identity.reading_at = cx.now + self.interval;
                identity.readings = identity.readings.wrapping_add(1);
                let reading = Content::Reading { number: identity.readings, bytes: self.payload };
                let packet = Packet::new(source, cx.advert.upward_route(), reading);
                let frame =
                    cx.parent.map(|destination| Frame { source, destination, sequence: 0, packet });
                identity.send(cx, frame);
            }
            next = next.min(identity.offer_at).min(identity.reading_at);
        }
        next
    }

    fn aliases(&self) -> Vec<Address> {
        self.identities.iter().map(|identity| identity.address).collect()
    }
}
