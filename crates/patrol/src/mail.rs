//! A mote's outgoing letters: when each goes, and which must be repeated until they arrive.

use std::collections::BTreeMap;

use motewatch_base::{Address, Content, Frame, Packet, Rank, Route, Span, Stream, Time};
use motewatch_mote::Way;
use motewatch_mote::ids::{Letter, Message};

const FIRST_WAIT: Span = Span::secs(10);
const URGENT_WAIT: Span = Span::secs(2);
const MOST_DOUBLINGS: u8 = 5;

#[derive(Clone, Debug)]
pub(crate) enum To {
    Way(Way),
    /// From the base, which picks the way anew for each try.
    Mote(Address),
}

impl To {
    pub(crate) const BASE: Self = Self::Way(Way::ToBase);
    pub(crate) const NEIGHBOURS: Self = Self::Way(Way::AllNeighbours);
}

#[derive(Debug)]
pub(crate) struct Mail {
    /// By due time and serial number.
    waiting: BTreeMap<(Time, u32), Item>,
    /// When each letter that awaits a receipt is next due.
    unconfirmed: BTreeMap<u32, Time>,
    serial: u32,
    /// The serial number of the mote's registration, once that has been posted.
    registration: Option<u32>,
    /// How many times slower than usual the IDS's timers run.
    pub(crate) pace: u64,
    pub(crate) random: Stream,
}

#[derive(Debug)]
struct Item {
    to: To,
    letter: Letter,
    sent: u8,
    tries: u8,
}

impl Mail {
    pub(crate) const fn new(pace: u64, random: Stream) -> Self {
        Self {
            waiting: BTreeMap::new(),
            unconfirmed: BTreeMap::new(),
            serial: 0,
            registration: None,
            pace,
            random,
        }
    }

    /// Sends `message` once, at `at`.
    pub(crate) fn post(&mut self, at: Time, to: To, message: Message) {
        self.serial = self.serial.wrapping_add(1);
        self.waiting
            .insert((at, self.serial), Item { to, letter: message.into(), sent: 0, tries: 1 });
    }

    /// Sends `message` once, at some time within `spread`, so that neighbours do not all speak at once.
    pub(crate) fn post_within(&mut self, now: Time, spread: Span, to: To, message: Message) {
        let at = now + self.random.within(spread * self.pace);
        self.post(at, to, message);
    }

    /// Sends `message` from `at` on, until a receipt comes or it has had its `tries`.
    pub(crate) fn insist(&mut self, at: Time, to: To, message: Message, tries: u8) {
        self.serial = self.serial.wrapping_add(1);
        if matches!(message, Message::Register { .. }) {
            self.registration = Some(self.serial);
            self.unconfirmed.insert(self.serial, at);
        }
        let letter = Letter { receipt: Some(self.serial), message };
        self.waiting.insert((at, self.serial), Item { to, letter, sent: 0, tries });
    }

    /// Whether the base has yet to confirm the mote's registration.
    pub(crate) fn is_registering(&self) -> bool {
        self.registration.is_none_or(|serial| self.unconfirmed.contains_key(&serial))
    }

    pub(crate) fn confirm(&mut self, serial: u32) {
        if let Some(due) = self.unconfirmed.remove(&serial) {
            self.waiting.remove(&(due, serial));
        }
    }

    /// Sends a letter no more.
    pub(crate) fn withdraw(&mut self, letter: &Letter) {
        letter.receipt.into_iter().for_each(|serial| self.confirm(serial));
    }

    /// A letter that is due, and how often it has been sent before.
    pub(crate) fn poll_due(&mut self, now: Time) -> Option<(To, Letter, u8)> {
        let ((_, serial), mut item) =
            self.waiting.first_entry().filter(|it| it.key().0 <= now)?.remove_entry();
        if item.sent + 1 == item.tries {
            self.unconfirmed.remove(&serial);
            return Some((item.to, item.letter, item.sent));
        }
        let wait =
            if is_urgent(&item.letter.message) { URGENT_WAIT * self.pace } else { FIRST_WAIT };
        let due = now + self.random.around(wait * (self.pace << item.sent.min(MOST_DOUBLINGS)));
        let sending = (item.to.clone(), item.letter.clone(), item.sent);
        item.sent += 1;
        self.waiting.insert((due, serial), item);
        self.unconfirmed.insert(serial, due);
        Some(sending)
    }

    pub(crate) fn next_due(&self) -> Time {
        self.waiting.first_key_value().map_or(Time::NEVER, |((due, _), _)| *due)
    }
}

/// Whether an attacker goes free for as long as the message is on its way.
pub(crate) const fn is_urgent(message: &Message) -> bool {
    matches!(
        message,
        Message::Testimony { .. }
            | Message::Brief(_)
            | Message::Orders { .. }
            | Message::Opinion(_)
            | Message::Warrant { .. }
            | Message::Caution(..)
    )
}

/// The bytes left for a letter's lists in a frame that goes `way` from `origin`.
pub(crate) fn room(origin: Address, way: &Way) -> usize {
    /// A receipt number, the kind of message, and its fixed fields.
    const HEADING: usize = 13;
    let route = match way {
        Way::AllNeighbours | Way::Neighbour(_) => Route::AllNeighbours,
        Way::ToBase | Way::Down(_) => Route::Up { sender_rank: Rank::ROOT, rank_error: false },
        Way::Along(hops) => Route::Along { hops: hops.clone(), next: 0 },
    };
    let empty = Packet::new(origin, route, Content::Ids([].into()));
    Frame::room_beside(&empty).unwrap_or(0).saturating_sub(HEADING)
}

pub(crate) fn addresses_per_letter(origin: Address, way: &Way) -> usize {
    room(origin, way) / address_bytes(origin)
}

/// The most bytes that an address takes in a letter.
pub(crate) const fn address_bytes(like: Address) -> usize {
    if like.is_short() { 3 } else { 5 }
}

#[cfg(test)]
mod tests {
    use motewatch_base::{Purpose, Seed};

    use super::*;

    fn insisting(tries: u8) -> Mail {
        let mut mail = Mail::new(1, Seed(1).stream(Purpose::Patrol, 0));
        mail.insist(Time::ZERO, To::BASE, Message::Beacon, tries);
        mail
    }

    #[test]
    fn a_letter_is_repeated_until_it_has_had_its_tries() {
        let mut mail = insisting(4);
        assert_eq!(std::iter::from_fn(|| mail.poll_due(mail.next_due())).count(), 4);
        assert!(mail.unconfirmed.is_empty());
    }

    #[test]
    fn a_receipt_ends_the_repeats() {
        let mut mail = insisting(4);
        let (_, letter, _) = mail.poll_due(Time::ZERO).unwrap();
        mail.confirm(letter.receipt.unwrap());
        assert_eq!(mail.next_due(), Time::NEVER);
    }
}
