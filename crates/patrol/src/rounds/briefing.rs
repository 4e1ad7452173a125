//! What a cluster is told at the start of a round.

use motewatch_base::{Address, Span, Time};
use motewatch_mote::Way;
use motewatch_mote::ids::Message;
use motewatch_mote::rounds::{Dispatch, Slice};
use serde::{Deserialize, Serialize};

use crate::mail::{Mail, To, room};

const TRIES: u8 = 4;
const PIECE_GAP: Span = Span::millis(500);
/// For the source route of a letter from the base, whose length is not known here.
const ROUTE_BYTES: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Briefing {
    pub(crate) head: Address,
    /// The monitors that the head is to pass it on to.
    pub(crate) relay_to: Vec<Address>,
    /// The base's isolation table, which outlives any one cluster.
    pub(crate) isolated: Vec<Address>,
    /// Empty where there is no use for it.
    pub(crate) slice: Slice,
}

impl Briefing {
    /// Posts it in pieces, each of which is repeated until it arrives. One too long to number its
    /// pieces is not sent, and its patrols go by the base's answers alone.
    pub(crate) fn post(&self, mail: &mut Mail, from: Time, origin: Address, edition: u32, to: To) {
        let bytes = postcard::to_allocvec(self).expect("a briefing is plain data");
        // The same size on every way, so that pieces from the base and from the head fit together.
        let size = room(origin, &Way::ToBase).saturating_sub(ROUTE_BYTES).max(1);
        let Ok(count) = u8::try_from(bytes.len().div_ceil(size)) else { return };
        let mut at = from;
        for (piece, index) in bytes.chunks(size).zip(0..count) {
            at += mail.random.around(PIECE_GAP * mail.pace.pow(2));
            let piece = Dispatch::Briefing { edition, index, count, bytes: piece.to_vec() };
            mail.insist(at, to.clone(), Message::Round(piece), TRIES);
        }
    }
}
