//! One mote, told whatever another worker or a user's own attack puts on the air. Frames are parsed
//! by no code of ours, but the letters, agents and briefings in them are.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use motewatch_base::{Frame, RadioId, Rssi, Span, Time};
use motewatch_engine::{Controls, World};
use motewatch_mote::{Input, Node, Output};
use motewatch_radio::Payload;

use super::networks::{self, PLANS};

const LONGEST_SEED: usize = 4_000;

static WORLDS: LazyLock<Vec<World>> = LazyLock::new(|| PLANS.iter().map(networks::world).collect());

/// After the network and the mote, the input is pauses in milliseconds and frames, in postcard.
pub(super) fn hear(input: &[u8]) -> Result<()> {
    let (network, input) = networks::choose(input);
    let (mote, mut input) = postcard::take_from_bytes::<u8>(input)?;
    let motes = &PLANS[network].motes;
    let id = RadioId(u32::from(mote) % motes.len() as u32);
    let mut node = (WORLDS[network].build_node)(id, Time::ZERO);
    let (mut now, mut due) = (Time::ZERO, Time::ZERO);
    while !input.is_empty() {
        let ((pause, frame), rest) = postcard::take_from_bytes::<(u16, Frame)>(input)?;
        ensure!(frame.is_sound(), "a region would not take this frame in");
        (input, now) = (rest, now + Span::millis(pause.into()));
        while due < now {
            due = wake(node.as_mut(), due, None);
        }
        let rssi = Rssi(-80);
        let heard = if frame.is_broadcast() || frame.destination == motes[id.index()].address {
            Input::Received { frame, rssi, tag: None, is_replay: false }
        } else {
            Input::Overheard { frame, rssi }
        };
        due = wake(node.as_mut(), now, Some(heard));
    }
    node.wind_up();
    Ok(())
}

/// Whatever it sends arrives at once. Returns when its timers are next due.
fn wake(node: &mut dyn Node, now: Time, input: Option<Input>) -> Time {
    let mut outputs = Vec::new();
    if let Some(input) = input {
        node.handle_input(now, now, input, &mut outputs);
    }
    let due = node.handle_timers(now, &mut outputs);
    for output in outputs {
        match output {
            Output::Send(outgoing) if outgoing.confirm => {
                let sent = Input::Sent { outgoing, transmissions: 1, result: Ok(()) };
                node.handle_input(now, now, sent, &mut Vec::new());
            }
            Output::ReadGauge => node.read_gauge(100.0),
            _ => {}
        }
    }
    due.max(now)
}

/// What was sent to each mote in an honest run, without most of the broadcasts.
pub(super) fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (plan, network) in PLANS.iter().zip(0..) {
        let run = networks::run(networks::world(plan), Controls::default()).unwrap();
        for (mote, number) in plan.motes.iter().zip(0..) {
            let (mut seed, mut last) = (vec![network, number], Time::ZERO);
            let sent = run.checkpoints.iter().flat_map(|(_, batch)| &batch.transmissions);
            for (count, transmission) in sent.enumerate() {
                let Payload::Data(outgoing) = &transmission.payload else { continue };
                let frame = &outgoing.frame;
                let is_wanted = frame.destination == mote.address
                    || (frame.is_broadcast() && frame.source != mote.address && count % 4 == 0);
                if is_wanted && seed.len() < LONGEST_SEED {
                    let pause = (transmission.start - last).as_secs() * 1e3;
                    seed.extend(postcard::to_allocvec(&(pause as u16, frame)).unwrap());
                    last = transmission.start;
                }
            }
            seeds.push(seed);
        }
    }
    seeds
}
