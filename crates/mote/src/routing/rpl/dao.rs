//! Downward routes in non-storing mode (RFC 6550, 9.7): each mote tells the root its parent.

use motewatch_base::{Address, RplMessage, Span, Stream, Time, dodag};
use rustc_hash::FxHashMap;

use super::COUNTER_VALUES;

/// Lets a change of parent settle before it is announced.
const DELAY: Span = Span::secs(10);
const ACK_WAIT: Span = Span::secs(15);
const TRIES: u8 = 4;
const REFRESH: Span = Span::minutes(30);
const LIFETIME: Span = Span::minutes(dodag::LIFETIME_MINUTES as u64);

/// A mote's side: announces the parent until the root acknowledges, and again before it expires.
#[derive(Debug)]
pub(super) struct Announcer {
    pub(super) due: Time,
    sequence: u8,
    tries: u8,
    pace: u64,
}

impl Announcer {
    pub(super) const fn new(pace: u64) -> Self {
        Self { due: Time::NEVER, sequence: 0, tries: 0, pace }
    }

    pub(super) fn parent_changed(&mut self, now: Time, random: &mut Stream) {
        self.restart(now + random.around(DELAY * self.pace));
    }

    pub(super) fn handle_ack(&mut self, now: Time, sequence: u8, random: &mut Stream) {
        if sequence == self.sequence && self.tries > 0 {
            self.restart(now + random.around(REFRESH * self.pace));
        }
    }

    pub(super) fn poll(
        &mut self,
        now: Time,
        parent: Option<Address>,
        random: &mut Stream,
    ) -> Option<RplMessage> {
        if now < self.due {
            return None;
        }
        let sequence = self.sequence;
        self.due = now + random.around(ACK_WAIT * (self.pace << self.tries));
        self.tries += 1;
        if self.tries == TRIES {
            self.restart(now + random.around(REFRESH * self.pace));
        }
        Some(RplMessage::Dao { parent: parent?, sequence })
    }

    fn restart(&mut self, due: Time) {
        *self = Self { due, sequence: (self.sequence + 1) % COUNTER_VALUES, tries: 0, ..*self };
    }
}

/// The root's side: the parent in the last DAO to arrive from each mote, whatever its Path Sequence.
#[derive(Debug, Default)]
pub(super) struct ParentTable {
    parents: FxHashMap<Address, (Address, Time)>,
    now: Time,
}

impl ParentTable {
    pub(super) fn learn(&mut self, now: Time, mote: Address, parent: Address, pace: u64) {
        self.parents.insert(mote, (parent, now + LIFETIME * pace));
        self.now = now;
    }

    pub(super) fn parent_of(&self, mote: Address) -> Option<Address> {
        self.parents.get(&mote).filter(|(_, expiry)| self.now < *expiry).map(|(parent, _)| *parent)
    }
}
