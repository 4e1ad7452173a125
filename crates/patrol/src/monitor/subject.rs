//! The standing evidence that a monitor keeps on one address.

use motewatch_base::{AodvMessage, Content, Frame, Rank, Span, Time};
use motewatch_mote::ids::Standing;

use super::conduct::Conduct;
use super::watchdog::Watchdog;
use crate::census::Acquaintance;
use crate::features::Features;
use crate::hello_rate::HelloRate;
use crate::readings::{forwarded, missed_since};

#[derive(Debug, Default)]
pub(super) struct Subject {
    pub(super) conduct: Conduct,
    pub(super) has_row: bool,
    sequence: Option<u8>,
    pub(super) watchdog: Watchdog,
    /// The last that it claimed.
    pub(super) rank: Option<Rank>,
    /// The windows in which its rank was wrong, since it was last seen to be right.
    rank_offences: u8,
    offended_in_window: bool,
    hellos: HelloRate,
    peak_hello_rate: f32,
}

impl Subject {
    /// Returns whether the frame is new, and not a retry.
    pub(super) fn hear(&mut self, at: Time, frame: &Frame, margin: i16, patience: Span) -> bool {
        let previous = self.sequence.replace(frame.sequence);
        self.conduct.hear(frame, margin, previous);
        if previous == Some(frame.sequence) {
            return false;
        }
        self.rank = frame.packet.claimed_rank().or(self.rank);
        let has_lost_route = match &frame.packet.content {
            Content::Aodv(AodvMessage::Request(request)) => request.originator == frame.source,
            content => matches!(content, Content::Aodv(AodvMessage::Error(_))),
        };
        if has_lost_route || self.rank == Some(Rank::INFINITE) {
            self.watchdog.excuse();
        }
        let missed = previous.map_or(u8::MAX, |it| missed_since(it, frame));
        if let Some(held) = self.watchdog.sent(at, missed, forwarded(frame), patience) {
            self.conduct.passed_on(held);
        }
        if let Some(rate) = self.hellos.hear(at, frame) {
            self.peak_hello_rate = self.peak_hello_rate.max(rate);
        }
        true
    }

    /// An honest rank is wrong only until news of the parent's arrives, so one right rank clears it.
    pub(super) fn rank_checked(&mut self, is_right: bool) {
        if is_right {
            self.rank_offences = 0;
        } else if !std::mem::replace(&mut self.offended_in_window, true) {
            self.rank_offences = self.rank_offences.saturating_add(1);
        }
    }

    /// Sums up the current window and starts the next.
    pub(super) fn close_window(
        &mut self,
        known: &Acquaintance,
        ends: Time,
        patience: Span,
    ) -> Features {
        let features = Features {
            margin: known.margin,
            hello_rate: std::mem::take(&mut self.peak_hello_rate),
            watched: self.watchdog.watched,
            dropped: self.watchdog.dropped(),
            drop_ratio: f32::from(self.watchdog.dropped())
                / f32::from(self.watchdog.watched.max(1)),
            unanswered: self.watchdog.unanswered(ends, patience),
            rank_offences: self.rank_offences,
            stranger: known.stranger,
            greeted: known.greeted,
            unregistered: known.unregistered,
            map_hops: known.map_hops(),
            sink: matches!(known.standing, Some(Standing::Registered { sink: true, .. })),
            ..self.conduct.sum_up(known.margin)
        };
        (self.offended_in_window, self.has_row) = (false, false);
        features
    }
}
