//! When a mote takes its readings.

use motewatch_base::{Address, Content, Span, Stream, Time};
use serde::{Deserialize, Serialize};

use crate::settings::{Pattern, TrafficSettings};

/// A stream of readings that one mote sends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    /// With none, any sink.
    pub destination: Option<Address>,
    pub pattern: Pattern,
    pub interval: Span,
    pub payload: u8,
    pub start: Time,
    /// [`Time::NEVER`] if it does not.
    pub stop: Time,
}

#[derive(Debug)]
pub(crate) struct Sensor {
    due: Time,
    stop: Time,
    interval: Span,
    pattern: Pattern,
    bytes: u8,
    taken: u32,
    random: Stream,
}

impl Sensor {
    pub(crate) fn new(settings: &TrafficSettings, start: Time, mut random: Stream) -> Self {
        let first = match settings.pattern {
            Pattern::Periodic => random.within(settings.interval),
            Pattern::Poisson => random.exponential(settings.interval),
        };
        Self {
            due: start + first,
            stop: settings.stop.map_or(Time::NEVER, Time::after),
            interval: settings.interval,
            pattern: settings.pattern,
            bytes: settings.payload.get() as u8,
            taken: 0,
            random,
        }
    }

    pub(crate) fn next_reading(&self) -> Time {
        if self.due < self.stop { self.due } else { Time::NEVER }
    }

    /// The reading that is due, if any, and how many came before it.
    pub(crate) fn poll_reading(&mut self, now: Time) -> Option<(Content, u32)> {
        if now < self.next_reading() {
            return None;
        }
        self.due += match self.pattern {
            Pattern::Periodic => self.interval,
            Pattern::Poisson => self.random.exponential(self.interval),
        };
        let number = self.taken;
        self.taken = number.wrapping_add(1);
        Some((Content::Reading { number: number as u16, bytes: self.bytes }, number))
    }
}
