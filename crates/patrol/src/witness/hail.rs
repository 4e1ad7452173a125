//! Tests a link in both directions, and times it.
//!
//! The hailed mote answers, and then says how long it held the hail. What is left of the round trip
//! is time on the way. Over a radio link that is nothing, however long the queues were, and a retry
//! only makes it less. A tunnel must receive each frame whole before it sends it again.

use std::collections::VecDeque;

use motewatch_base::{Address, SendError, Span, Time};
use motewatch_mote::Way;
use motewatch_mote::ids::Message;

use crate::mail::{Mail, To};
use crate::monitor::ACK_DELAY;

/// Four ticks of a mote's 32 kHz clock. The quickest tunnel adds fifteen times as much.
const TOLERANCE: Span = Span::micros(125);
const ANSWER_WAIT: Span = Span::millis(600);
/// Between one mote's hails, so that those who meet a new neighbour together do not jam it.
const GAP: Span = Span::millis(300);
const MOST_WAITING: usize = 32;
const MOST_ANSWERS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Echo {
    Direct,
    Detour(Span),
    Unacknowledged,
    Unanswered,
    /// A busy channel, a retry or a lost frame has spoilt the test.
    Spoilt,
}

#[derive(Debug, Default)]
pub(super) struct Hailer {
    waiting: VecDeque<Address>,
    call: Option<Call>,
    free_at: Time,
    number: u8,
    /// The hails that this mote is answering, and when each arrived.
    answering: VecDeque<(Address, u8, Time)>,
}

#[derive(Debug)]
struct Call {
    to: Address,
    acknowledged: Option<Time>,
    answered: Option<Time>,
    echo: Option<Echo>,
    deadline: Time,
}

impl Hailer {
    /// Returns whether it has joined the queue.
    pub(super) fn queue(&mut self, neighbour: Address) -> bool {
        let is_new = self.waiting.len() < MOST_WAITING && !self.is_hailing(neighbour);
        if is_new {
            self.waiting.push_back(neighbour);
        }
        is_new
    }

    pub(super) fn queue_first(&mut self, neighbour: Address) {
        self.waiting.retain(|&it| it != neighbour);
        if !self.is_hailing(neighbour) {
            self.waiting.push_front(neighbour);
        }
    }

    fn is_hailing(&self, neighbour: Address) -> bool {
        self.call.as_ref().is_some_and(|it| it.to == neighbour) || self.waiting.contains(&neighbour)
    }

    /// A message that arrived `at`, to be reacted to `now`.
    pub(super) fn hear(
        &mut self,
        (at, now): (Time, Time),
        mail: &mut Mail,
        sender: Address,
        message: &Message,
        is_stranded: bool,
    ) {
        let call = self.call.as_mut().filter(|it| it.to == sender);
        match (message, call) {
            // A tunnel may bring a second copy, and only the first is timed.
            (&Message::Hail(number), _)
                if self.answering.iter().all(|it| (it.0, it.1) != (sender, number)) =>
            {
                self.answering.truncate(MOST_ANSWERS - 1);
                self.answering.push_front((sender, number, at));
                mail.post(
                    now,
                    To::Way(Way::Neighbour(sender)),
                    Message::Hailed { hail: number, is_stranded },
                );
            }
            (&Message::Hailed { hail, .. }, Some(call)) if hail == self.number => {
                call.answered.get_or_insert(at);
            }
            (&Message::Held { hail, micros, .. }, Some(call)) if hail == self.number => {
                let times = call.acknowledged.zip(call.answered);
                let echo = times.map(|times| time_on_the_way(times, Span::micros(micros.into())));
                call.echo.get_or_insert(echo.unwrap_or(Echo::Spoilt));
            }
            _ => {}
        }
    }

    pub(super) fn hear_own(
        &mut self,
        at: Time,
        mail: &mut Mail,
        to: Address,
        message: &Message,
        result: Result<(), SendError>,
    ) {
        match (message, self.call.as_mut()) {
            (&Message::Hail(number), Some(call)) if number == self.number => match result {
                Ok(()) => call.acknowledged = Some(at),
                Err(SendError::NoAck) => call.echo = Some(Echo::Unacknowledged),
                Err(_) => call.echo = Some(Echo::Spoilt),
            },
            (&Message::Hailed { hail, .. }, _) => {
                let index = self.answering.iter().position(|it| (it.0, it.1) == (to, hail));
                let answered = index.and_then(|index| self.answering.remove(index));
                if let (Some((.., arrived)), Ok(())) = (answered, result) {
                    let micros =
                        u32::try_from((at - arrived).as_nanos() / 1000).unwrap_or(u32::MAX);
                    mail.post(
                        at,
                        To::Way(Way::Neighbour(to)),
                        Message::Held { hail, micros, is_starting: mail.is_registering() },
                    );
                }
            }
            _ => {}
        }
    }

    /// The outcome of the current hail, once it has one.
    pub(super) fn poll_echo(&mut self, now: Time, mail: &mut Mail) -> Option<(Address, Echo)> {
        let call = self.call.take_if(|it| it.echo.is_some() || now >= it.deadline)?;
        self.free_at = now + mail.random.around(GAP * mail.pace.pow(2));
        let echo = call.echo.unwrap_or(match (call.acknowledged, call.answered) {
            (Some(_), None) => Echo::Unanswered,
            _ => Echo::Spoilt,
        });
        Some((call.to, echo))
    }

    /// Sends the next hail if it is time to. Returns when something will next be due.
    pub(super) fn handle_timers(&mut self, now: Time, mail: &mut Mail) -> Time {
        if self.call.is_none()
            && now >= self.free_at
            && let Some(to) = self.waiting.pop_front()
        {
            self.number = self.number.wrapping_add(1);
            let at = now + mail.random.within(GAP * mail.pace.pow(2));
            mail.post(at, To::Way(Way::Neighbour(to)), Message::Hail(self.number));
            let deadline = at + ANSWER_WAIT * mail.pace.pow(2);
            self.call = Some(Call { to, acknowledged: None, answered: None, echo: None, deadline });
        }
        match &self.call {
            Some(call) => call.deadline,
            None if self.waiting.is_empty() => Time::NEVER,
            None => self.free_at,
        }
    }
}

/// Each side's clock starts or stops at an ACK, which ends a fixed time after its frame.
fn time_on_the_way((acknowledged, answered): (Time, Time), held: Span) -> Echo {
    let (expected, actual) = (acknowledged + held, answered + ACK_DELAY * 2);
    if actual > expected + TOLERANCE {
        Echo::Detour(actual - expected)
    } else if actual + TOLERANCE >= expected {
        Echo::Direct
    } else {
        Echo::Spoilt
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A hail that ends at 1 s, is `way` on its way, waits `queue`, and comes back.
    fn echo(way: Span, queue: Span, retry: Span) -> Echo {
        let sent = Time::after(Span::secs(1));
        let (arrived, answered) = (sent + way, sent + way + queue);
        let held = (answered + retry + ACK_DELAY) - arrived;
        time_on_the_way((sent + ACK_DELAY, answered + way), held)
    }

    proptest! {
        #[test]
        fn queues_never_look_like_a_tunnel_nor_hide_one(queue in 1u64..2_000_000, way in 900u64..50_000) {
            let (queue, way) = (Span::micros(queue), Span::micros(way));
            prop_assert_eq!(echo(Span::ZERO, queue, Span::ZERO), Echo::Direct);
            prop_assert_eq!(echo(Span::ZERO, queue, way), Echo::Spoilt);
            prop_assert_eq!(echo(way, queue, Span::ZERO), Echo::Detour(way * 2));
        }
    }
}
