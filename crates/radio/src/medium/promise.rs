//! How soon a region could next put a frame on the air that another region would sense.
//!
//! The promise is the least, over the pending events, of the event's time plus its lead. The
//! [`Border`] has a lead that holds for any event at each depth. Where that would lower the promise,
//! a closer look often finds a longer one: a queued frame's length and addressee are known, and so
//! is the backoff that each radio will draw next.

use motewatch_base::{ACK_BYTES, Span, Time};

use super::hearing::is_addressed;
use super::{Border, Medium};
use crate::agenda::Event;
use crate::channel::Link;
use crate::mac::{ACK_WAIT, SHORT_INTERFRAME_SPACE};
use crate::phy::{CCA, TURNAROUND, airtime};
use crate::transmission::Payload;

/// From the end of a frame to the end of its ACK.
const ACKING: Span = Span::nanos(TURNAROUND.as_nanos() + airtime(ACK_BYTES).as_nanos());
/// An ACK may end, and free the radio that awaits it, this long before the deadline.
const ACK_SLACK: Span = Span::nanos(ACK_WAIT.as_nanos() - ACKING.as_nanos());
// Even then it commits to its next frame no sooner than the deadline. So a region may promise the
// lookahead from its next event, though an ACK from another region may be on its way.
const _: () = assert!(ACK_SLACK.as_nanos() <= SHORT_INTERFRAME_SPACE.as_nanos() + CCA.as_nanos());

impl Medium {
    /// Nothing now pending in the medium makes a frame cross before this. It is at most `limit`.
    pub fn promise(&mut self, border: &Border, limit: Time) -> Time {
        let (mut promise, mut assessments) = (limit, Vec::new());
        for (at, event) in self.agenda.decisions() {
            match event {
                Event::Assessed { radio } if at + TURNAROUND + border.of(radio).data < promise => {
                    assessments.push((at, radio));
                }
                Event::AckOverdue { radio } if at + border.of(radio).wake < promise + ACK_SLACK => {
                    promise = promise.min(self.after_ack_wait(border, at, radio));
                }
                Event::End { transmission } if at + TURNAROUND < promise => {
                    promise = self.after_end(border, at, transmission, promise);
                }
                _ => {}
            }
        }
        for (at, radio) in assessments {
            promise = self.after_assessment(border, at, radio, promise);
        }
        promise
    }

    /// The least time to a crossing from when the mote at `seat` wakes, or its MAC is done with a
    /// frame. A pending assessment may take that draw, but then its own bound covers every later frame.
    pub fn wake_lead(&self, border: &Border, seat: u32) -> Span {
        let leads = border.of(seat);
        if leads.is_unruly || self.settings.wake_interval.is_some() {
            return leads.wake;
        }
        self.stations[seat as usize].mac.next_backoff() + leads.wake
    }

    fn after_ack_wait(&self, border: &Border, deadline: Time, radio: u32) -> Time {
        if self.stations[radio as usize].mac.ack_deadline != deadline {
            return Time::NEVER;
        }
        deadline + self.wake_lead(border, radio) - ACK_SLACK
    }

    fn after_end(&self, border: &Border, end: Time, transmission: u32, mut promise: Time) -> Time {
        let on_air = &self.on_air[transmission as usize];
        let payload = &on_air.transmission.payload;
        if let Some(sender) = on_air.sender {
            if matches!(payload, Payload::Data(_)) && end + border.of(sender).wake < promise {
                promise =
                    promise.min(end + self.ack_wait(payload) + self.wake_lead(border, sender));
            }
            if end + border.beyond(sender) >= promise {
                return promise;
            }
        }
        self.after_hearing(border, end, payload, &on_air.links, promise)
    }

    fn after_assessment(&mut self, border: &Border, at: Time, radio: u32, promise: Time) -> Time {
        let (leads, station) = (border.of(radio), &self.stations[radio as usize]);
        let (start, outgoing) = (at + TURNAROUND, &station.mac.queue[0]);
        if start + leads.data >= promise
            || leads.data == Span::ZERO
            || self.settings.wake_interval.is_some()
        {
            return promise.min(start + leads.data);
        }
        // If the channel is busy the frame goes later, perhaps when a fade has ended.
        let Some(links) = self.channel.lasting_audience(station.id, outgoing.reach, start) else {
            return start + leads.data;
        };
        let payload = Payload::Data(outgoing.clone());
        let end = start + airtime(payload.bytes());
        let done = (end + self.ack_wait(&payload)).min(at + station.mac.next_deferral());
        self.after_hearing(border, end, &payload, &links, promise.min(done + leads.wake))
    }

    fn after_hearing(
        &self,
        border: &Border,
        end: Time,
        payload: &Payload,
        links: &[Link],
        mut promise: Time,
    ) -> Time {
        for &Link { index: seat, .. } in links {
            let leads = border.of(seat);
            if end + leads.hearing >= promise {
                continue;
            }
            let receiver = &self.receivers[seat as usize];
            let addressed = is_addressed(payload, receiver, &self.stations[seat as usize]);
            if addressed && payload.is_unicast() {
                let reaction =
                    border.latency.max(ACKING + TURNAROUND) + self.wake_lead(border, seat);
                promise = promise.min(end + reaction.min(TURNAROUND + leads.ack));
            } else if addressed || receiver.overhearing {
                promise = promise.min(end + border.latency + self.wake_lead(border, seat));
            }
        }
        promise
    }

    /// The least time from the end of a data frame until its sender turns to another.
    fn ack_wait(&self, payload: &Payload) -> Span {
        if payload.is_unicast() && self.settings.wake_interval.is_none() {
            ACKING
        } else {
            Span::ZERO
        }
    }
}
