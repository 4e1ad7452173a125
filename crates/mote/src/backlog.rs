//! Packets that wait above the MAC, for a route or for another try.

use motewatch_base::{Account, Address, Content, Packet, Route, Span, Stream, Tag, Time};

use crate::node::{Loss, Output};

const CAPACITY: usize = 32;
/// Long enough for a hidden terminal's own retries to be over.
const TYPICAL_WAIT: Span = Span::millis(100);
const MOST_DOUBLINGS: u8 = 4;

/// A packet in this mote's care.
#[derive(Debug)]
pub(crate) struct Parcel {
    pub(crate) packet: Packet,
    pub(crate) tag: Option<Tag>,
    pub(crate) account: Account,
    pub(crate) failures: u8,
    /// It has been waiting for a route discovery.
    pub(crate) awaits_route: bool,
}

impl Parcel {
    pub(crate) const fn new(packet: Packet, tag: Option<Tag>) -> Self {
        let account =
            if matches!(packet.content, Content::Ids(_)) { Account::Ids } else { Account::Network };
        Self { packet, tag, account, failures: 0, awaits_route: false }
    }
}

#[derive(Debug)]
pub(crate) struct Backlog {
    waiting: Vec<(Time, Parcel)>,
    resends: u8,
    typical_wait: Span,
    random: Stream,
}

impl Backlog {
    pub(crate) fn new(resends: u8, pace: u64, random: Stream) -> Self {
        Self { waiting: Vec::new(), resends, typical_wait: TYPICAL_WAIT * pace, random }
    }

    /// Keeps a parcel that could not be sent for `cause`, waiting twice as long each time, or loses
    /// it if it has had its tries.
    pub(crate) fn defer(
        &mut self,
        now: Time,
        mut parcel: Parcel,
        cause: Loss,
        out: &mut Vec<Output>,
    ) {
        if parcel.failures >= self.resends {
            cause.note(parcel.tag, out);
        } else {
            let wait =
                self.random.around(self.typical_wait * (1 << parcel.failures.min(MOST_DOUBLINGS)));
            parcel.failures += 1;
            self.hold(now + wait, parcel, out);
        }
    }

    pub(crate) fn hold(&mut self, until: Time, parcel: Parcel, out: &mut Vec<Output>) {
        if self.waiting.len() == CAPACITY {
            return Loss::Queue.note(parcel.tag, out);
        }
        self.waiting.push((until, parcel));
    }

    /// A parcel whose time has come, or whose route the router no longer `is_seeking`.
    #[inline]
    pub(crate) fn poll_due(
        &mut self,
        now: Time,
        is_seeking: impl Fn(Address) -> bool,
    ) -> Option<Parcel> {
        let is_settled = |parcel: &Parcel| {
            parcel.awaits_route && matches!(parcel.packet.route, Route::To(it) if !is_seeking(it))
        };
        let index =
            self.waiting.iter().position(|(due, parcel)| *due <= now || is_settled(parcel))?;
        Some(self.waiting.remove(index).1)
    }

    pub(crate) fn next_due(&self) -> Time {
        self.waiting.iter().map(|(due, _)| *due).min().unwrap_or(Time::NEVER)
    }
}
