//! The tries of one route discovery: an expanding ring, then the whole network (RFC 3561, 6.3, 6.4).

use motewatch_base::{Span, Time};

pub(super) const NET_DIAMETER: u8 = 35;
const TTL_START: u8 = 1;
const TTL_INCREMENT: u8 = 2;
const TTL_THRESHOLD: u8 = 7;
const TIMEOUT_BUFFER: u8 = 2;
const RREQ_RETRIES: u8 = 2;

#[derive(Debug)]
pub(super) struct Discovery {
    /// When the current try times out.
    pub(super) due: Time,
    /// Of the next try, if there is one.
    ttl: Option<u8>,
    floods: u8,
    pub(super) aim: Aim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    Find,
    /// A relay mends a route for others, in one try (6.12).
    Repair,
    /// A source looks for a fresher route than the one that it uses, in one try.
    Refresh,
}

impl Discovery {
    /// `hops` is the length of the last known route.
    pub(super) fn new(now: Time, hops: Option<u8>, aim: Aim) -> Self {
        let ttl = hops.map_or(TTL_START, |hops| hops.saturating_add(TTL_INCREMENT));
        Self { due: now, ttl: Some(ttl.min(NET_DIAMETER)), floods: 0, aim }
    }

    /// Starts the next try and returns its TTL, unless the discovery has failed.
    pub(super) fn next_try(&mut self, now: Time, node_traversal: Span) -> Option<u8> {
        let ttl = self.ttl?;
        let is_flood = ttl == NET_DIAMETER;
        let there_and_back = 2 * u64::from(if is_flood { ttl } else { ttl + TIMEOUT_BUFFER });
        self.due = now + node_traversal * (there_and_back << self.floods);
        self.floods += u8::from(is_flood);
        let wider =
            if ttl + TTL_INCREMENT > TTL_THRESHOLD { NET_DIAMETER } else { ttl + TTL_INCREMENT };
        self.ttl = (self.aim == Aim::Find && self.floods <= RREQ_RETRIES).then_some(wider);
        Some(ttl)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each try's TTL, and its wait in milliseconds.
    fn tries(mut discovery: Discovery) -> Vec<(u8, u64)> {
        let next = || {
            Some((
                discovery.next_try(Time::ZERO, Span::millis(40))?,
                discovery.due.as_nanos() / 1_000_000,
            ))
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn the_ring_widens_and_then_the_waits_double() {
        let expected =
            [(1, 240), (3, 400), (5, 560), (7, 720), (35, 2800), (35, 5600), (35, 11_200)];
        assert_eq!(tries(Discovery::new(Time::ZERO, None, Aim::Find)), expected);
    }

    #[test]
    fn a_repair_looks_once_a_little_beyond_the_old_route() {
        assert_eq!(tries(Discovery::new(Time::ZERO, Some(3), Aim::Repair)), [(5, 560)]);
    }
}
