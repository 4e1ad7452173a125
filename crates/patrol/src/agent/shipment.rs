//! An agent's bytes in pieces that fit a frame, and the pieces put together again.

use motewatch_base::{Address, Span, Time};
use motewatch_mote::Way;
use motewatch_mote::ids::Message;

use crate::mail::{Mail, To, room};

/// Lets a fragment get clear of its sender's neighbourhood before the next sets out.
const FRAGMENT_GAP: Span = Span::millis(40);
/// An agent in more fragments than this would fill the queues on its way, and goes more slowly.
pub(crate) const FEW_FRAGMENTS: usize = 4;
const SURE_TRIES: u8 = 3;
/// For the source route of a fragment from the base, whose length is not known here.
const ROUTE_BYTES: usize = 40;

/// Posts the fragments of `bytes` from `at` on, and returns when the last has gone. A route whose
/// header leaves too little room carries nothing, which its sender finds out like any other loss.
pub(crate) fn ship(
    mail: &mut Mail,
    at: Time,
    origin: Address,
    way: &Way,
    ticket: u32,
    bytes: &[u8],
) -> Time {
    space_out(mail, at, fragments(origin, way, ticket, bytes), |mail, at, fragment| {
        mail.post(at, To::Way(way.clone()), fragment);
    })
}

/// The same for a sender that will not try again, so each fragment is repeated until it arrives.
pub(crate) fn ship_surely(mail: &mut Mail, at: Time, way: &Way, fragments: Vec<Message>) -> Time {
    space_out(mail, at, fragments, |mail, at, fragment| {
        mail.insist(at, To::Way(way.clone()), fragment, SURE_TRIES);
    })
}

pub(crate) fn fragments(origin: Address, way: &Way, ticket: u32, bytes: &[u8]) -> Vec<Message> {
    let spare = if matches!(way, Way::Along(_)) { 0 } else { ROUTE_BYTES };
    let size = room(origin, way).saturating_sub(spare).max(1);
    let count = u8::try_from(bytes.len().div_ceil(size)).unwrap_or(0);
    let fragment = |(piece, index): (&[u8], _)| Message::Fragment {
        ticket,
        index,
        count,
        bytes: piece.into(),
    };
    bytes.chunks(size).zip(0..count).map(fragment).collect()
}

fn space_out(
    mail: &mut Mail,
    mut at: Time,
    fragments: Vec<Message>,
    post: impl Fn(&mut Mail, Time, Message),
) -> Time {
    let slowness = if fragments.len() > FEW_FRAGMENTS { 2 * mail.pace } else { 1 };
    for fragment in fragments {
        post(mail, at, fragment);
        at += FRAGMENT_GAP * (mail.pace.pow(2) * slowness);
    }
    at
}

/// Holds one agent's fragments, across the sender's tries.
#[derive(Debug, Default)]
pub(crate) struct Assembly {
    ticket: u32,
    pieces: Vec<Option<Vec<u8>>>,
}

impl Assembly {
    /// Returns the whole once its last piece has come.
    pub(crate) fn add(
        &mut self,
        ticket: u32,
        index: u8,
        count: u8,
        bytes: Vec<u8>,
    ) -> Option<Vec<u8>> {
        if ticket != self.ticket || usize::from(count) != self.pieces.len() {
            *self = Self { ticket, pieces: vec![None; count.into()] };
        }
        *self.pieces.get_mut(usize::from(index))? = Some(bytes);
        let is_whole = self.pieces.iter().all(Option::is_some);
        is_whole.then(|| self.pieces.drain(..).flatten().flatten().collect())
    }
}

#[cfg(test)]
mod tests {
    use motewatch_base::{Content, Frame, Packet, Purpose, Route, Seed};

    use super::*;

    #[test]
    fn a_full_agent_crosses_short_and_long_routes_in_frames_that_fit() {
        let bytes: Vec<u8> = (0..2048).map(|index| (index % 251) as u8).collect();
        for (origin, length) in [(Address(9), 1), (Address(9), 30), (Address(1 << 30), 4)] {
            let hops: std::sync::Arc<[_]> = vec![origin; length].into();
            let mut mail = Mail::new(1, Seed(1).stream(Purpose::Patrol, 0));
            ship(&mut mail, Time::ZERO, origin, &Way::Along(hops.clone()), u32::MAX, &bytes);
            let letters: Vec<_> = std::iter::from_fn(|| mail.poll_due(Time::NEVER)).collect();
            let (mut assembly, mut whole) = (Assembly::default(), None);
            for (_, letter, _) in letters.into_iter().rev() {
                let route = Route::Along { hops: hops.clone(), next: 0 };
                assert!(
                    Frame::room_beside(&Packet::new(origin, route, Content::Ids(letter.emit())))
                        .is_some()
                );
                let Message::Fragment { ticket, index, count, bytes } = letter.message else {
                    panic!()
                };
                whole = assembly.add(ticket, index, count, bytes);
            }
            assert_eq!(whole.as_ref(), Some(&bytes));
        }
    }
}
