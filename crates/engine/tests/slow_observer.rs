//! A coordinator that cannot keep up, as when its disk stalls, holds its workers back and loses none.

mod support;

use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use motewatch_base::{Span, Time};
use motewatch_engine::{Checkpoint, Controls, Crew, Error, Invitation, World, coordinate, serve};
use motewatch_record::Shutter;
use motewatch_transport::{Authority, IDLE_TIMEOUT};

/// With gauges every second, that is many times the records that a link holds.
const MOTES: u16 = 1_000;
const SECONDS: u64 = 10_000;

/// The second that the worker has reached.
static CLOCK: AtomicU64 = AtomicU64::new(0);
static STOP: AtomicBool = AtomicBool::new(false);

fn world((): ()) -> Result<World, String> {
    let tick = |_, now: Time| CLOCK.store(now.as_secs() as u64, Relaxed);
    let shutter = Some(Shutter { period: Span::secs(1), most: SECONDS });
    Ok(World { shutter, ..support::ticking(MOTES, Span::secs(SECONDS), tick) })
}

/// Returns the second at which the worker has come to rest.
fn await_standstill() -> u64 {
    loop {
        let before = CLOCK.load(Relaxed);
        thread::sleep(Duration::from_secs(1));
        if CLOCK.load(Relaxed) == before {
            return before;
        }
    }
}

#[test]
fn a_worker_waits_out_a_stall_and_then_goes_on() {
    let credentials = Authority::new().unwrap().issue().unwrap();
    let address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let patience = Duration::from_secs(60);
    let invitation = Invitation::new(address.to_string(), credentials.clone(), patience, None, 0);
    let worker = thread::spawn(|| serve(invitation, Controls::default(), world));

    let mut held_at = None;
    let observe = |checkpoint: Checkpoint| {
        let held_at = *held_at.get_or_insert_with(|| {
            thread::sleep(IDLE_TIMEOUT + Duration::from_secs(1));
            await_standstill()
        });
        if checkpoint.now.as_secs() as u64 == held_at + 10 {
            STOP.store(true, Relaxed);
        }
        Ok(())
    };
    let crew = Crew::Remote { address, credentials, patience, executable: 0 };
    let controls =
        Controls { stop: || STOP.load(Relaxed).then_some("the test"), ..Controls::default() };
    let outcome = coordinate(&(), 1, crew, controls, observe);

    assert!(held_at.unwrap() < SECONDS / 2, "{held_at:?}");
    assert!(matches!(outcome, Err(Error::Stopped("the test"))), "{:?}", outcome.err());
    assert!(worker.join().unwrap().is_err());
}
