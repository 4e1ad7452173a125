//! A mote that panics fails the run, and is named.

mod support;

use motewatch_base::{RadioId, Span, Time};
use motewatch_engine::{Error, run_alone};

#[test]
fn a_panicking_actor_fails_the_run_with_its_id() {
    let tick = |id, now: Time| assert!(id != RadioId(3) || now.as_secs() < 25.0, "worn out");
    let world = support::ticking(5, Span::minutes(1), tick);
    let mut reached = Time::ZERO;
    let Err(Error::Panic(panic)) = run_alone(world, Default::default(), |checkpoint| {
        reached = checkpoint.now;
        Ok(())
    }) else {
        panic!("the run went on");
    };
    assert_eq!((panic.radio, panic.message.as_str()), (RadioId(3), "worn out"));
    assert_eq!(reached, Time::after(Span::secs(20)));
}
