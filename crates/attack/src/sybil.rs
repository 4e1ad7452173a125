//! A mote that poses as several: each identity offers routes, takes traffic and reports readings.

use std::collections::BTreeMap;

use motewatch_base::{Act, Address, Bounded, Content, Frame, Outgoing, Span, Stream, Time};
use motewatch_mote::ids::Message;
use motewatch_mote::{AttackContext, Attacker};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kind::{Attack, Equipment, Implant, Needs};
use crate::lies::{greeting, letter_in, upward};

const GREETING_PERIOD: Span = Span::secs(20);
/// The ranges that varying power gives. At the default exponent they span 8 dB.
const REACHES: [f32; 5] = [0.7, 0.85, 1.0, 1.25, 1.5];

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sybil {
    /// How many motes it poses as, besides itself.
    identities: Bounded<1, 255>,
    /// The identities are other motes' addresses.
    stolen: bool,
    /// Each forged frame has a power of its own, to blur the signal strength that they share.
    vary_power: bool,
    /// Its identities answer the IDS's hails, as real motes do.
    answer: bool,
}

impl Default for Sybil {
    fn default() -> Self {
        Self { identities: Bounded::new(4), stolen: false, vary_power: false, answer: false }
    }
}

impl Attack for Sybil {
    fn needs(&self) -> Needs {
        let count = self.identities.get();
        let (false_addresses, stolen_addresses) = if self.stolen { (0, count) } else { (count, 0) };
        Needs { false_addresses, stolen_addresses, ..Needs::default() }
    }

    fn build(&self, equipment: Equipment) -> Implant {
        let Equipment { schedule, false_addresses, traffic, mut random, .. } = equipment;
        let identity = |address| Identity {
            address,
            sequence: random.byte(),
            readings: 0,
            greeting_at: schedule.start + random.within(GREETING_PERIOD),
            reading_at: schedule.start + random.within(traffic.interval),
        };
        Implant::Mote(Box::new(Impostor {
            identities: false_addresses.into_iter().map(identity).collect(),
            interval: traffic.interval,
            payload: traffic.payload.get() as u8,
            vary_power: self.vary_power,
            hailed: self.answer.then(BTreeMap::new),
        }))
    }
}

struct Impostor {
    identities: Vec<Identity>,
    interval: Span,
    payload: u8,
    vary_power: bool,
    /// If it answers: the address that each mote last hailed it by.
    hailed: Option<BTreeMap<Address, Address>>,
}

/// Keeps its own counters and timers, as a real mote would.
struct Identity {
    address: Address,
    sequence: u8,
    readings: u16,
    greeting_at: Time,
    reading_at: Time,
}

impl Identity {
    fn sign(&mut self, frame: &mut Frame) {
        self.sequence = self.sequence.wrapping_add(1);
        (frame.source, frame.packet.origin, frame.sequence) =
            (self.address, self.address, self.sequence);
    }
}

fn reach(vary_power: bool, random: &mut Stream) -> f32 {
    if vary_power { REACHES[random.index(REACHES.len())] } else { 1.0 }
}

impl Attacker for Impostor {
    fn handle_timers(&mut self, cx: &mut AttackContext) -> Time {
        let mut next = Time::NEVER;
        for identity in &mut self.identities {
            let mut frames = Vec::new();
            if cx.now >= identity.greeting_at {
                identity.greeting_at = cx.now + cx.random.around(GREETING_PERIOD);
                frames.extend(greeting(identity.address, cx.advert, |rank| rank));
            }
            if cx.now >= identity.reading_at {
                identity.reading_at = cx.now + self.interval;
                identity.readings = identity.readings.wrapping_add(1);
                frames.extend(upward(
                    cx,
                    identity.address,
                    Content::Reading { number: identity.readings, bytes: self.payload },
                ));
            }
            for mut frame in frames {
                identity.sign(&mut frame);
                let reach = reach(self.vary_power, cx.random);
                cx.forge(frame, Act::FalseAddress, reach);
            }
            next = next.min(identity.greeting_at).min(identity.reading_at);
        }
        next
    }

    fn hear(&mut self, _: &mut AttackContext, frame: &Frame) {
        if let Some(hailed) = &mut self.hailed
            && letter_in(frame).is_some_and(|it| matches!(it.message, Message::Hail(_)))
        {
            hailed.insert(frame.source, frame.destination);
        }
    }

    /// Passes AODV's requests and replies on under an identity, so that routes go through that.
    fn rewrite(&mut self, cx: &mut AttackContext, outgoing: &mut Outgoing) -> bool {
        let is_relayed = match &outgoing.frame.packet.content {
            Content::Aodv(message) => message.hop_count().is_some_and(|hops| hops > 0),
            _ => false,
        };
        let choice = is_relayed.then(|| cx.random.index(self.identities.len()));
        let choice = choice.or_else(|| {
            let hailed = self.hailed.as_ref()?.get(&outgoing.frame.destination)?;
            let message = letter_in(&outgoing.frame)?.message;
            let is_answer = matches!(message, Message::Hailed { .. } | Message::Held { .. });
            self.identities.iter().position(|it| is_answer && it.address == *hailed)
        });
        if let Some(identity) = choice.and_then(|index| self.identities.get_mut(index)) {
            identity.sign(&mut outgoing.frame);
            (outgoing.act, outgoing.reach) =
                (Some(Act::FalseAddress), reach(self.vary_power, cx.random));
        }
        true
    }

    fn aliases(&self) -> Vec<Address> {
        self.identities.iter().map(|identity| identity.address).collect()
    }
}
