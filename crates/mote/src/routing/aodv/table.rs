//! The route table (RFC 3561, 6.1 and 6.2).

use std::collections::BTreeMap;

use motewatch_base::{Address, Span, Time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub(super) next_hop: Address,
    pub(super) hops: u8,
    pub(super) sequence: Option<u32>,
    /// After this the route is invalid, but its sequence number and length are still of use.
    pub(super) valid_until: Time,
    /// A neighbour routes through this mote to the destination, and must be told if it cannot.
    pub(super) has_precursor: bool,
}

impl Entry {
    /// A route that no neighbour uses yet.
    pub(super) const fn new(
        next_hop: Address,
        hops: u8,
        sequence: Option<u32>,
        valid_until: Time,
    ) -> Self {
        Self { next_hop, hops, sequence, valid_until, has_precursor: false }
    }

    fn is_valid(&self, now: Time) -> bool {
        now < self.valid_until
    }

    fn goes_through(&self, now: Time, neighbour: Address) -> bool {
        self.next_hop == neighbour && self.is_valid(now)
    }
}

#[derive(Debug)]
pub(super) struct Table {
    entries: BTreeMap<Address, Entry>,
    /// DELETE_PERIOD.
    memory: Span,
    purge_at: Time,
}

/// Sequence numbers wrap, so they compare by their signed difference.
pub(super) const fn is_newer(sequence: u32, than: u32) -> bool {
    sequence.wrapping_sub(than).cast_signed() > 0
}

/// The newer of two sequence numbers that may be unknown.
pub(super) fn newest(one: Option<u32>, other: Option<u32>) -> Option<u32> {
    one.into_iter().chain(other).reduce(|one, other| if is_newer(other, one) { other } else { one })
}

impl Table {
    pub(super) const fn new(memory: Span) -> Self {
        Self { entries: BTreeMap::new(), memory, purge_at: Time::ZERO }
    }

    pub(super) fn next_hop(&self, now: Time, destination: Address) -> Option<Address> {
        self.entries.get(&destination).filter(|entry| entry.is_valid(now)).map(|it| it.next_hop)
    }

    pub(super) fn last_hops(&self, destination: Address) -> Option<u8> {
        Some(self.entries.get(&destination)?.hops)
    }

    pub(super) fn last_sequence(&self, destination: Address) -> Option<u32> {
        self.entries.get(&destination)?.sequence
    }

    pub(super) fn valid(&mut self, now: Time, destination: Address) -> Option<&mut Entry> {
        self.entries.get_mut(&destination).filter(|entry| entry.is_valid(now))
    }

    /// Takes the route if it is fresher than the known one, or as fresh and shorter, or the only one.
    /// Returns whether the known route now goes that way.
    pub(super) fn offer(&mut self, now: Time, destination: Address, offered: Entry) -> bool {
        if now >= self.purge_at {
            self.entries.retain(|_, entry| now < entry.valid_until + self.memory);
            self.purge_at = now + self.memory;
        }
        let known = self.entries.entry(destination).or_insert(offered);
        let is_valid = known.is_valid(now);
        let is_same_way = known.next_hop == offered.next_hop;
        let is_taken = match (offered.sequence, known.sequence) {
            (Some(new), Some(old)) if new != old => is_newer(new, old),
            (Some(_), None) => true,
            _ => {
                !is_valid
                    || offered.hops < known.hops
                    || (is_same_way && offered.hops == known.hops)
            }
        };
        if is_taken {
            *known = Entry {
                sequence: offered.sequence.or(known.sequence),
                valid_until: known.valid_until.max(offered.valid_until),
                has_precursor: is_valid && known.has_precursor,
                ..offered
            };
        }
        is_taken
    }

    /// Invalidates the routes through `neighbour`, and returns those that precursors must hear of.
    pub(super) fn break_link(&mut self, now: Time, neighbour: Address) -> Vec<(Address, u32)> {
        let through = self.entries.iter_mut().filter(|(_, it)| it.goes_through(now, neighbour));
        let invalidate = |(&destination, entry): (&Address, &mut Entry)| {
            entry.sequence = entry.sequence.map(|sequence| sequence.wrapping_add(1));
            entry.valid_until = now;
            entry.has_precursor.then(|| (destination, entry.sequence.unwrap_or(0)))
        };
        through.filter_map(invalidate).collect()
    }

    pub(super) fn uses(&self, now: Time, neighbour: Address) -> bool {
        self.entries.values().any(|entry| entry.goes_through(now, neighbour))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FAR: Address = Address(9);

    fn route(next_hop: u32, hops: u8, sequence: u32) -> Entry {
        Entry::new(Address(next_hop), hops, Some(sequence), Time::after(Span::secs(10)))
    }

    #[test]
    fn fresher_beats_shorter_even_across_the_wrap() {
        let mut table = Table::new(Span::secs(60));
        let mut offer = |entry| table.offer(Time::ZERO, FAR, entry);
        assert!(
            offer(route(1, 3, u32::MAX)) && offer(route(2, 2, u32::MAX)) && offer(route(3, 7, 1))
        );
        assert!(!offer(route(4, 1, u32::MAX)) && !offer(route(4, 7, 1)));
    }

    #[test]
    fn a_broken_route_is_reported_and_takes_no_stale_replacement() {
        let mut table = Table::new(Span::secs(60));
        table.offer(Time::ZERO, FAR, route(1, 3, 5));
        table.offer(Time::ZERO, Address(8), route(1, 2, 5));
        table.valid(Time::ZERO, FAR).unwrap().has_precursor = true;
        assert_eq!(table.break_link(Time::ZERO, Address(1)), [(FAR, 6)]);
        assert!(table.valid(Time::ZERO, Address(8)).is_none());
        assert!(
            !table.offer(Time::ZERO, FAR, route(2, 1, 5))
                && table.offer(Time::ZERO, FAR, route(2, 9, 6))
        );
    }
}
