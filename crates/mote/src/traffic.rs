//! When a mote takes its readings.

use motewatch_base::{Address, Content, Span, Stream, Time};
use serde::{Deserialize, Serialize};

use crate::settings::Pattern;

/// A stream of readings that one mote sends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    /// [`Address::ROOT`] for any sink.
    pub destination: Address,
    pub pattern: Pattern,
    pub interval: Span,
    pub payload: u8,
    pub start: Time,
    /// [`Time::NEVER`] if it does not.
    pub stop: Time,
}

#[derive(Debug)]
pub(crate) struct Sensor {
    sources: Vec<Source>,
    taken: u32,
    pub(crate) next_due: Time,
}

#[derive(Debug)]
struct Source {
    flow: Flow,
    due: Time,
    random: Stream,
}

#[derive(Debug)]
pub(crate) struct Reading {
    pub(crate) destination: Address,
    pub(crate) content: Content,
    /// How many the mote has taken before it.
    pub(crate) number: u32,
}

impl Sensor {
    /// Each flow has a stream of its own, so that a burst leaves the others' timing alone.
    pub(crate) fn new(now: Time, flows: impl Iterator<Item = (Flow, Stream)>) -> Self {
        let source = |(flow, mut random): (Flow, Stream)| {
            let first = match flow.pattern {
                Pattern::Periodic => random.within(flow.interval),
                Pattern::Poisson => random.exponential(flow.interval),
            };
            Source { flow, due: flow.start.max(now) + first, random }
        };
        let sources: Vec<_> = flows.map(source).collect();
        Self { next_due: next_due(&sources), sources, taken: 0 }
    }

    #[inline]
    pub(crate) fn poll_reading(&mut self, now: Time) -> Option<Reading> {
        if now < self.next_due {
            return None;
        }
        let Source { flow, due, random } = self.sources.iter_mut().find(|it| it.next() <= now)?;
        *due += match flow.pattern {
            Pattern::Periodic => flow.interval,
            Pattern::Poisson => random.exponential(flow.interval),
        };
        let number = self.taken;
        let content = Content::Reading { number: number as u16, bytes: flow.payload };
        let reading = Reading { destination: flow.destination, content, number };
        (self.taken, self.next_due) = (number.wrapping_add(1), next_due(&self.sources));
        Some(reading)
    }

    /// For an aggregate, which must not pass for one of the mote's own readings.
    pub(crate) const fn take_number(&mut self) -> u32 {
        self.taken = self.taken.wrapping_add(1);
        self.taken.wrapping_sub(1)
    }

    pub(crate) fn reading_bytes(&self) -> u8 {
        self.sources.first().map_or(0, |source| source.flow.payload)
    }
}

impl Source {
    fn next(&self) -> Time {
        if self.due < self.flow.stop { self.due } else { Time::NEVER }
    }
}

fn next_due(sources: &[Source]) -> Time {
    sources.iter().map(Source::next).min().unwrap_or(Time::NEVER)
}
