//! What one address sends and is sent, window by window, beside what is usual for it.

use motewatch_base::{AodvMessage, Content, Frame, Rank, Route, RplMessage, Span};

use super::routes::Routes;
use crate::features::Features;
use crate::readings::missed_since;

const LONGEST_SILENCE: u64 = 16;
const GREATEST_AGE: u8 = 32;

#[derive(Debug, Default)]
pub(super) struct Conduct {
    tally: Tally,
    pub(super) routes: Routes,
    last_heard: Option<u64>,
    since_forwarding: Option<u8>,
    /// A bit for each window up to its last forwarding, set if it forwarded then.
    relayed: u16,
    idle_windows: Option<u8>,
    offered_in_vain: u8,
    offer_age: Option<u8>,
    other_packets_passed: u8,
    other_packets_age: Option<u8>,
    hops_at_forwarding: Option<f32>,
    pub(super) deserters: i8,
    recent_sending: Habit<4>,
    usual_sending: Habit<32>,
    power: Habit<32>,
    replies: Habit<8>,
    originated: Habit<8>,
    forwarded: Habit<8>,
    offered: Habit<8>,
    relay_load: Habit<8>,
}

/// One window's sums.
#[derive(Debug, Default)]
struct Tally {
    window: u64,
    counts: Features,
    power: f32,
    weakest_and_strongest: Option<(i16, i16)>,
    held: Span,
    passed_on: u32,
}

/// A mean that comes to weigh the last `MEMORY` samples most.
#[derive(Debug, Default)]
struct Habit<const MEMORY: u8> {
    mean: f32,
    samples: u8,
}

impl Conduct {
    /// A subject that is only sent to has no row, so nothing else ends its window.
    #[inline]
    pub(super) fn enter(&mut self, window: u64) -> &mut Self {
        if self.tally.window != window {
            self.tally = Tally { window, ..Tally::default() };
        }
        self
    }

    /// `previous` is the sequence number of the last frame heard.
    #[inline]
    pub(super) fn hear(&mut self, frame: &Frame, margin: i16, previous: Option<u8>) {
        let Tally { counts, power, weakest_and_strongest, .. } = &mut self.tally;
        let (weakest, strongest) = weakest_and_strongest.unwrap_or((margin, margin));
        *weakest_and_strongest = Some((weakest.min(margin), strongest.max(margin)));
        *power += f32::from(margin);
        counts.frames += 1;
        if previous == Some(frame.sequence) {
            counts.retries += 1;
            counts.echoes += u32::from(frame.is_broadcast());
            return;
        }
        counts.missed += previous.map_or(0, |it| missed_since(it, frame).into());
        counts.broadcasts += u32::from(frame.is_broadcast());
        counts.errors += u32::from(
            frame.packet.claimed_rank() == Some(Rank::INFINITE)
                || matches!(frame.packet.route, Route::Up { rank_error: true, .. }),
        );
        let is_routed = frame.packet.route.is_hop_by_hop();
        if is_routed && frame.packet.origin != frame.source && !frame.packet.is_reading() {
            self.other_packets_passed = self.other_packets_passed.saturating_add(1);
            self.other_packets_age = Some(0);
        }
        *match frame.packet.content {
            Content::Reading { .. } if frame.packet.origin == frame.source => {
                grow(&mut self.since_forwarding);
                &mut counts.originated
            }
            Content::Reading { .. } => {
                (self.since_forwarding, self.other_packets_passed) = (Some(0), 0);
                counts.hops_travelled = counts.hops_travelled.max(u8::MAX - frame.packet.hop_limit);
                &mut counts.forwarded
            }
            Content::Rpl(RplMessage::Dis) | Content::Aodv(AodvMessage::Request(_)) => {
                &mut counts.requests
            }
            Content::Rpl(RplMessage::Dio { .. }) | Content::Aodv(AodvMessage::Reply(_)) => {
                &mut counts.replies
            }
            Content::Rpl(RplMessage::Dao { .. } | RplMessage::DaoAck { .. }) => {
                &mut counts.route_reports
            }
            Content::Aodv(AodvMessage::Error(_)) => &mut counts.errors,
            Content::Ids(_) => &mut counts.letters,
        } += 1;
        self.routes.hear(frame, counts);
    }

    pub(super) const fn offer(&mut self) {
        self.tally.counts.offered += 1;
        self.offer_age = Some(0);
        self.offered_in_vain = self.offered_in_vain.saturating_add(1);
    }

    pub(super) fn passed_on(&mut self, held: Span) {
        self.tally.held += held;
        self.tally.passed_on += 1;
    }

    /// Its part of the window's features. `margin` is the subject's usual one.
    pub(super) fn sum_up(&mut self, margin: f32) -> Features {
        let Tally { window, counts, power, weakest_and_strongest, held, passed_on } = self.tally;
        let silence = self.last_heard.map_or(LONGEST_SILENCE, |last| window - last - 1);
        let power = if counts.frames > 0 { power / counts.frames as f32 } else { margin };
        let power_shift = if self.power.samples > 0 { power - self.power.mean } else { 0.0 };
        let sent = counts.frames - counts.retries + counts.missed;
        let sending_rate = sent as f32 / self.last_heard.map_or(1, |last| window - last) as f32;
        let Self { other_packets_age, offer_age, .. } = *self;
        if counts.frames > 0 {
            self.last_heard = Some(window);
            grow(&mut self.other_packets_age);
            grow(&mut self.offer_age);
            self.recent_sending.add(sending_rate);
            self.usual_sending.add(sending_rate);
            self.power.add(power);
            self.replies.add(counts.replies as f32);
            self.originated.add(counts.originated as f32);
            self.forwarded.add(counts.forwarded as f32);
            self.offered.add(counts.offered as f32);
        }
        if counts.forwarded > 0 {
            self.relay_load.add(counts.forwarded as f32);
            let gap = self.idle_windows.replace(0).unwrap_or(0);
            self.relayed = self.relayed.unbounded_shl(u32::from(gap) + 1) | 1;
            (self.offered_in_vain, self.deserters) = (0, 0);
            self.hops_at_forwarding = self.routes.hops;
        } else if counts.frames > 0 {
            grow(&mut self.idle_windows);
        }
        Features {
            silence: silence.min(LONGEST_SILENCE) as u8,
            power,
            power_spread: weakest_and_strongest.map_or(0, |(low, high)| high - low).into(),
            power_shift,
            usual_replies: self.replies.mean,
            usual_originated: self.originated.mean,
            usual_forwarded: self.forwarded.mean,
            usual_offered: self.offered.mean,
            relay_load: self.relay_load.mean,
            since_forwarding: self.since_forwarding,
            relay_habit: self.relayed.count_ones(),
            idle_windows: self.idle_windows,
            offered_in_vain: self.offered_in_vain.into(),
            other_packets_passed: self.other_packets_passed,
            other_packets_age,
            offer_age,
            hops_since_forwarding: self
                .routes
                .hops
                .zip(self.hops_at_forwarding)
                .map_or(0.0, |(now, then)| now - then),
            deserters: self.deserters.into(),
            sending_rate,
            sending_trend: self.recent_sending.mean / self.usual_sending.mean.max(f32::EPSILON),
            forwarding_rate: match counts.offered {
                0 => 1.0,
                offered => counts.forwarded.min(offered) as f32 / offered as f32,
            },
            delay_ms: (passed_on > 0).then(|| (held.as_secs() * 1e3) as f32 / passed_on as f32),
            hops: self.routes.hops,
            hops_saved: self.routes.hops_saved,
            sudden_saving: self.routes.sudden_saving,
            steady_claims: self.routes.steady_claims,
            unclaimed_moves: self.routes.unclaimed_moves,
            ..counts
        }
    }
}

/// Ages have a ceiling, or they would tell the time.
fn grow(age: &mut Option<u8>) {
    *age = age.map(|it| (it + 1).min(GREATEST_AGE));
}

impl<const MEMORY: u8> Habit<MEMORY> {
    fn add(&mut self, sample: f32) {
        self.samples = (self.samples + 1).min(MEMORY);
        self.mean += (sample - self.mean) / f32::from(self.samples);
    }
}
