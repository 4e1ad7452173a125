//! Waiting for a reply that is microseconds away, without the cost of sleeping and being woken.

use std::{
    pin::pin,
    time::{Duration, Instant},
};

/// A few times the cost of parking: beyond this, polling has little left to save.
const POLL_FOR: Duration = Duration::from_micros(200);

/// A yield this long means that another program was given a whole time slice.
const LOST_SLICE: Duration = Duration::from_millis(1);

/// After losing a slice, park for this many times as long, which bounds the share of time lost.
const PARKING_PER_LOSS: u32 = 20;

/// Even a process that was suspended in a yield tries polling again soon.
const MAX_PARKING: Duration = Duration::from_millis(200);

/// Polls while that pays. On a core shared with a busy program it does not: a thread that yields
/// waits out the other's time slice, whereas one that parks preempts it on waking.
pub(crate) struct Poller {
    park_until: Instant,
}

impl Poller {
    pub(crate) fn new() -> Self {
        Self { park_until: Instant::now() }
    }

    pub(crate) async fn wait<T>(&mut self, future: impl Future<Output = T>) -> T {
        let mut future = pin!(future);
        let start = Instant::now();
        let mut now = start;
        while now >= self.park_until && now - start < POLL_FOR {
            tokio::select! {
                biased;
                output = &mut future => return output,
                () = run_network_tasks() => {}
            }
            now = self.offer_core();
        }
        future.await
    }

    /// Lets another thread run, as it may be the very peer awaited. Returns the time afterwards.
    fn offer_core(&mut self) -> Instant {
        let before = Instant::now();
        std::thread::yield_now();
        let after = Instant::now();
        let away = after - before;
        if away >= LOST_SLICE {
            self.park_until = after + (away * PARKING_PER_LOSS).min(MAX_PARKING);
        }
        after
    }
}

/// tokio polls the socket during the first yield, and quinn's tasks pass the data on in the second.
async fn run_network_tasks() {
    tokio::task::yield_now().await;
    tokio::task::yield_now().await;
}
