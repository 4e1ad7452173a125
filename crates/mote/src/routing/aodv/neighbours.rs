//! Whether the next hops are still there (RFC 3561, 6.10).

use std::collections::BTreeMap;

use motewatch_base::{Address, Time};

/// Hidden terminals make single failures common on links that are sound.
const FAILURES_TO_BREAK: u8 = 3;

#[derive(Debug, Default)]
pub(super) struct Neighbours {
    /// When each neighbour that sends hellos last gave a sign of life.
    greeting: BTreeMap<Address, Time>,
    /// How many frames in a row each has left unacknowledged.
    failing: BTreeMap<Address, u8>,
}

impl Neighbours {
    pub(super) fn greeted(&mut self, now: Time, neighbour: Address) {
        self.greeting.insert(neighbour, now);
    }

    pub(super) fn heard(&mut self, now: Time, neighbour: Address) {
        self.greeting.entry(neighbour).and_modify(|last| *last = now);
    }

    /// Returns whether the link is broken.
    pub(super) fn sent(&mut self, now: Time, neighbour: Address, acked: bool) -> bool {
        let failures = self.failing.remove(&neighbour).unwrap_or(0) + 1;
        if acked {
            self.heard(now, neighbour);
        } else if failures < FAILURES_TO_BREAK {
            self.failing.insert(neighbour, failures);
        }
        !acked && failures == FAILURES_TO_BREAK
    }

    /// Forgets, and returns, the neighbours that used to greet but have been silent `since`.
    pub(super) fn take_silent(&mut self, since: Time) -> Vec<Address> {
        self.greeting
            .extract_if(.., |_, last| *last < since)
            .map(|(neighbour, _)| neighbour)
            .collect()
    }
}
