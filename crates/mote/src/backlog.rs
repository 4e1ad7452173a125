//! Packets that wait above the MAC, for a route or for another try.

use motewatch_base::{Packet, Span, Stream, Tag, Time};

use crate::node::{Loss, Output};

const CAPACITY: usize = 16;
/// Long enough for a hidden terminal's own retries to be over.
const TYPICAL_WAIT: Span = Span::millis(100);

/// A packet in this mote's care.
#[derive(Debug)]
pub(crate) struct Parcel {
    pub(crate) packet: Packet,
    pub(crate) tag: Option<Tag>,
    pub(crate) failures: u8,
}

impl Parcel {
    pub(crate) const fn new(packet: Packet, tag: Option<Tag>) -> Self {
        Self { packet, tag, failures: 0 }
    }
}

#[derive(Debug)]
pub(crate) struct Backlog {
    waiting: Vec<(Time, Parcel)>,
    resends: u8,
    random: Stream,
}

impl Backlog {
    pub(crate) const fn new(resends: u8, random: Stream) -> Self {
        Self { waiting: Vec::new(), resends, random }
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
        } else if self.waiting.len() == CAPACITY {
            Loss::Queue.note(parcel.tag, out);
        } else {
            let wait = self.random.around(TYPICAL_WAIT * (1 << parcel.failures.min(4)));
            parcel.failures += 1;
            self.waiting.push((now + wait, parcel));
        }
    }

    pub(crate) fn poll_due(&mut self, now: Time) -> Option<Parcel> {
        let index = self.waiting.iter().position(|(due, _)| *due <= now)?;
        Some(self.waiting.remove(index).1)
    }

    pub(crate) fn next_due(&self) -> Time {
        self.waiting.iter().map(|(due, _)| *due).min().unwrap_or(Time::NEVER)
    }
}
