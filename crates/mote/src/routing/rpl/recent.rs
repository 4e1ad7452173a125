//! The packets that a relay passed on lately, by which it knows duplicates and loops.

use motewatch_base::{Content, Packet, RplMessage, Span, Time, mix};

use crate::routing::Passage;

/// Longer than a packet's resends take, shorter than the wait before any sender repeats itself.
const MEMORY: Span = Span::secs(3);

#[derive(Debug, Default)]
pub(super) struct Recent {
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
            Seen { until: now + MEMORY, fingerprint, hop_limit: packet.hop_limit };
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
    mix(packet.origin.0.into(), content) as u32
}
