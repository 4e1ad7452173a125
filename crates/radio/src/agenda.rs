//! The medium's pending events, in an order that does not depend on how they arrived.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use motewatch_base::{RadioId, Span, Time};

/// At one instant, frames end before others start, and MACs act on the air as that leaves it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    End { transmission: u32 },
    Start { transmission: u32 },
    AckOverdue { radio: u32 },
    Assessed { radio: u32 },
}

#[derive(Debug, Default)]
pub(crate) struct Agenda {
    /// Time, kind, radio id and index, from the high bits down.
    heap: BinaryHeap<Reverse<u128>>,
    /// Starts are announced one turnaround ahead, so they arrive almost in order. Ties go by the
    /// frames' random keys, which favours no radio.
    starts: VecDeque<(Time, u64, u32)>,
}

const END: u128 = 0;
const ACK_OVERDUE: u128 = 1;
const ASSESSED: u128 = 2;

impl Agenda {
    pub(crate) fn add_frame(
        &mut self,
        start: Time,
        end: Time,
        sender: RadioId,
        key: u64,
        transmission: u32,
    ) {
        let entry = (start, key, transmission);
        let later = self.starts.iter().rev().take_while(|other| **other > entry).count();
        self.starts.insert(self.starts.len() - later, entry);
        self.push(end, END, sender, transmission);
    }

    pub(crate) fn add_ack_deadline(&mut self, at: Time, id: RadioId, radio: u32) {
        self.push(at, ACK_OVERDUE, id, radio);
    }

    pub(crate) fn add_assessment(&mut self, ends: Time, id: RadioId, radio: u32) {
        self.push(ends, ASSESSED, id, radio);
    }

    /// The first event that could make a radio decide to send. A frame's start cannot.
    #[inline]
    pub(crate) fn next_decision(&self) -> Time {
        self.heap.peek().map_or(Time::NEVER, |first| time(first.0))
    }

    /// All such events, in no order.
    pub(crate) fn decisions(&self) -> impl Iterator<Item = (Time, Event)> {
        self.heap.iter().map(|&Reverse(key)| (time(key), event(key)))
    }

    /// The next event, unless it is later than `last`.
    #[inline]
    pub(crate) fn pop(&mut self, last: Time) -> Option<(Time, Event)> {
        let decision = self.next_decision();
        if let Some(&(start, _, transmission)) = self.starts.front() {
            let ends_first = || self.heap.peek().is_some_and(|first| kind(first.0) == END);
            if start < decision || (start == decision && !ends_first()) {
                if start > last {
                    return None;
                }
                self.starts.pop_front();
                return Some((start, Event::Start { transmission }));
            }
        }
        if decision > last {
            return None;
        }
        let Reverse(key) = self.heap.pop()?;
        Some((decision, event(key)))
    }

    #[inline]
    fn push(&mut self, at: Time, kind: u128, id: RadioId, index: u32) {
        let key = u128::from(at.as_nanos()) << 64
            | kind << 62
            | u128::from(id.0) << 32
            | u128::from(index);
        self.heap.push(Reverse(key));
    }
}

const fn time(key: u128) -> Time {
    Time::after(Span::nanos((key >> 64) as u64))
}

const fn event(key: u128) -> Event {
    match kind(key) {
        END => Event::End { transmission: key as u32 },
        ACK_OVERDUE => Event::AckOverdue { radio: key as u32 },
        _ => Event::Assessed { radio: key as u32 },
    }
}

const fn kind(key: u128) -> u128 {
    key >> 62 & 3
}
