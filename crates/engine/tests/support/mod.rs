//! A world of motes that only keep time.

use std::sync::Arc;

use motewatch_base::{Address, Point, RadioId, Seed, Span, Time};
use motewatch_engine::World;
use motewatch_mote::{Input, Node, Output};
use motewatch_radio::{Deployment, Identity, Radio};

struct Ticker(RadioId, fn(RadioId, Time));

impl Node for Ticker {
    fn handle_input(&mut self, _: Time, _: Time, _: Input, _: &mut Vec<Output>) {}

    fn handle_timers(&mut self, now: Time, _: &mut Vec<Output>) -> Time {
        (self.1)(self.0, now);
        now + Span::secs(1)
    }
}

/// Each mote calls `tick` every second.
pub(crate) fn ticking(motes: u16, duration: Span, tick: fn(RadioId, Time)) -> World {
    let radio = |id: u16| {
        let place = Point { x: 1e3 * f64::from(id), ..Point::default() };
        Radio::new(place, Identity::Mote(Address(id.into())))
    };
    World {
        deployment: Deployment {
            seed: Seed(1),
            radio: Default::default(),
            mac: Default::default(),
            radios: (0..motes).map(radio).collect(),
            trace: None,
        },
        outflows: vec![motewatch_engine::Outflow { sink: RadioId(0), weight: 1 }; motes.into()],
        duration,
        latency: Span::ZERO,
        backhaul: None,
        attackers: Vec::new(),
        capturing: false,
        shutter: None,
        outages: Default::default(),
        settled: Time::ZERO,
        stop_at_first_death: false,
        build_node: Arc::new(move |id, _| Box::new(Ticker(id, tick))),
    }
}
