//! The packets that a relay passed on lately, by which it knows duplicates and loops.

use motewatch_base::{Content, Packet, Route, RplMessage, Span, Time, mix};

use crate::routing::Passage;

#[derive(Debug)]
pub(super) struct Recent {
    memory: Span,
    seen: [Seen; 16],
    oldest: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Seen {
    until: Time,
    fingerprint: u32,
    hop_limit: u8,
}

impl Recent {
    /// `memory` is longer than a packet's resends take, and shorter than the wait before any sender
    /// repeats itself.
    pub(super) fn new(memory: Span) -> Self {
        Self { memory, seen: Default::default(), oldest: 0 }
    }

    /// A copy that has come as far as before is a duplicate. One that has come farther is back from
    /// a detour, which a repair may cause once.
    pub(super) fn admit(&mut self, now: Time, packet: &Packet) -> Passage {
        let fingerprint = fingerprint(packet);
        let earlier =
            || self.seen.iter().filter(|it| it.fingerprint == fingerprint && now < it.until);
        if earlier().any(|seen| seen.hop_limit == packet.hop_limit) {
            return Passage::Duplicate;
        }
        if earlier().count() >= 2 {
            return Passage::Looping;
        }
        self.seen[self.oldest] =
            Seen { until: now + self.memory, fingerprint, hop_limit: packet.hop_limit };
        self.oldest = (self.oldest + 1) % self.seen.len();
        Passage::Clear
    }
}

fn fingerprint(packet: &Packet) -> u32 {
    let content = match &packet.content {
        Content::Reading { number, .. } => u64::from(*number),
        Content::Rpl(RplMessage::Dao { sequence, .. }) => 1 << 16 | u64::from(*sequence),
        Content::Rpl(_) | Content::Aodv(_) => 2 << 16,
        Content::Ids(bytes) => bytes.iter().fold(0, |hash, &byte| mix(hash, byte.into())),
    };
    let destination = if let Route::To(address) = packet.route { address.0 } else { 0 };
    mix(u64::from(packet.origin.0) << 32 | u64::from(destination), content) as u32
}
