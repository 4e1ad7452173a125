//! An attacker cannot put on the air what no radio could.

mod support;

use std::sync::Arc;

use motewatch_base::{Address, Content, Frame, Outgoing, Packet, RadioId, Route, Span, Time};
use motewatch_engine::{World, run_alone};
use motewatch_mote::{Input, Node, Output};

struct Forger;

impl Node for Forger {
    fn handle_input(&mut self, _: Time, _: Time, _: Input, _: &mut Vec<Output>) {}

    fn handle_timers(&mut self, _: Time, out: &mut Vec<Output>) -> Time {
        for (bytes, reach) in [(120, 1.0), (20, f32::NAN), (20, 1.0)] {
            let packet =
                Packet::new(Address(0), Route::Bare, Content::Reading { number: 0, bytes });
            let frame =
                Frame { source: Address(0), destination: Address::BROADCAST, sequence: 0, packet };
            out.push(Output::Send(Outgoing { reach, ..Outgoing::new(frame) }));
        }
        Time::NEVER
    }
}

#[test]
fn a_frame_that_is_too_long_or_has_no_reach_is_not_sent() {
    let world = World {
        attackers: vec![RadioId(0)],
        build_node: Arc::new(|_, _| Box::new(Forger)),
        ..support::ticking(1, Span::secs(1), |_, _| {})
    };
    let report = run_alone(world, Default::default(), |_| Ok(())).unwrap();
    assert_eq!(report.radios[0].0.data_frames, 1);
}
