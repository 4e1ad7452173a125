//! A mote that panics fails the run, and is named.

use motewatch_base::{Address, Point, RadioId, Seed, Span, Time};
use motewatch_engine::{Error, World, run_alone};
use motewatch_mote::{Input, Node, Output};
use motewatch_radio::{Deployment, Identity, Radio};

/// Wakes every second, until the time at which it breaks.
struct Fragile(Time);

impl Node for Fragile {
    fn handle_input(&mut self, _: Time, _: Time, _: Input, _: &mut Vec<Output>) {}

    fn handle_timers(&mut self, now: Time, _: &mut Vec<Output>) -> Time {
        assert!(now < self.0, "worn out");
        now + Span::secs(1)
    }
}

#[test]
fn a_panicking_actor_fails_the_run_with_its_id() {
    let radio = |id| Radio::new(Point::default(), Identity::Mote(Address(id)));
    let radios = (0..5).map(radio).collect();
    let breaks = |id| if id == RadioId(3) { Time::after(Span::secs(25)) } else { Time::NEVER };
    let world = World {
        deployment: Deployment {
            seed: Seed(1),
            radio: Default::default(),
            mac: Default::default(),
            radios,
            trace: None,
        },
        duration: Span::minutes(1),
        latency: Span::ZERO,
        backhaul: None,
        attackers: Vec::new(),
        capturing: false,
        shutter: None,
        outages: Default::default(),
        settled: Time::ZERO,
        stop_at_first_death: false,
        build_node: std::sync::Arc::new(move |id, _| Box::new(Fragile(breaks(id)))),
    };
    let mut reached = Time::ZERO;
    let Err(Error::Panic(panic)) =
        run_alone(&world, Default::default(), |checkpoint| reached = checkpoint.now)
    else {
        panic!("the run went on");
    };
    assert_eq!((panic.radio, panic.message.as_str()), (RadioId(3), "worn out"));
    assert_eq!(reached, Time::after(Span::secs(20)));
}
