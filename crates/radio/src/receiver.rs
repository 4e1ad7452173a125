//! One radio's view of the air: the power on it, and the frame that the radio is locked on.

use std::hint::select_unpredictable;

use motewatch_base::{Address, Span, Time};

use crate::phy;
use crate::propagation::{NOISE, Power};
use crate::sleep::{CHECK_SPAN, Checks, WAKING_POWER};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Thresholds {
    cca: Power,
    /// How long an assessment lasts.
    pub(crate) cca_span: Span,
    /// The SINR needed to lock, in 256ths.
    locking: u64,
}

impl Thresholds {
    /// Among sleeping radios, a sender makes the same check as they do, so as not to take the gap
    /// between two copies for a free channel.
    pub(crate) fn new(cca: Power, is_low_power: bool) -> Self {
        let (cca, cca_span) =
            if is_low_power { (cca.min(WAKING_POWER), CHECK_SPAN) } else { (cca, phy::CCA) };
        Self { cca, cca_span, locking: (256.0 * phy::locking_sinr()) as u64 }
    }
}

/// Every frame visits this twice at every radio that senses it, so it holds little else.
#[derive(Debug)]
pub(crate) struct Receiver {
    /// The sum of all signals now on the air.
    power: Power,
    /// The transmission that it is locked on, if it has any use for it.
    decoding: Option<u32>,
    /// Makes its fading and bit errors differ from other receivers'.
    pub(crate) salt: u32,
    pub(crate) address: Address,
    pub(crate) overhearing: bool,
    pub(crate) has_aliases: bool,
    pub(crate) awaiting_ack: bool,
    /// It is sending or turning round until then.
    pub(crate) deaf_until: Time,
    /// [`Time::NEVER`] unless it is dozing.
    pub(crate) awake_until: Time,
    checks: Checks,
    /// When the power was last above the CCA threshold.
    loud_until: Time,
    locked_from: Time,
    locked_until: Time,
    signal: Power,
    /// The damage to the frame being decoded, as far as `assessed_until`.
    hazard: f64,
    assessed_until: Time,
}

/// A frame that a radio listened to from start to end.
#[derive(Debug)]
pub(crate) struct Reception {
    pub(crate) signal: Power,
    pub(crate) hazard: f64,
}

impl Receiver {
    /// With `checks`, it starts asleep.
    pub(crate) fn new(address: Address, salt: u32, checks: Option<Checks>) -> Self {
        Self {
            power: 0,
            decoding: None,
            address,
            salt,
            overhearing: false,
            awake_until: checks.map_or(Time::NEVER, |_| Time::ZERO),
            checks: checks.unwrap_or(Checks::new(Span::ZERO)),
            has_aliases: false,
            awaiting_ack: false,
            deaf_until: Time::ZERO,
            loud_until: Time::ZERO,
            locked_from: Time::ZERO,
            locked_until: Time::ZERO,
            signal: 0,
            hazard: 0.0,
            assessed_until: Time::ZERO,
        }
    }

    /// A signal that lasts `until` begins. Returns whether the radio locks on it. A locked radio
    /// never switches to a later frame, but of frames that begin together it takes the strongest.
    #[inline]
    pub(crate) fn signal_starts(
        &mut self,
        now: Time,
        until: Time,
        signal: Power,
        thresholds: Thresholds,
    ) -> bool {
        self.assess(now);
        let others = self.power;
        self.power += signal;
        let is_clear = signal > ((others + NOISE) >> 8) * thresholds.locking;
        // Whether it locks is as good as random, so a branch on that would often be mispredicted.
        let locks = is_clear
            & (self.deaf_until <= now)
            & (now < self.awake_until)
            & ((now >= self.locked_until) | ((now == self.locked_from) & (signal > self.signal)));
        self.locked_from = select_unpredictable(locks, now, self.locked_from);
        self.locked_until = select_unpredictable(locks, until, self.locked_until);
        self.signal = select_unpredictable(locks, signal, self.signal);
        self.decoding = select_unpredictable(locks, None, self.decoding);
        locks
    }

    /// If it would be asleep for part of a signal that lasts `until`: when a check notices that. It
    /// is then too late for this frame, but waits for the next.
    #[inline]
    pub(crate) fn check_notices(&mut self, now: Time, until: Time, interval: Span) -> Option<Time> {
        let woken =
            (self.awake_until < until).then(|| self.checks.notice(now, until, interval))??;
        self.deaf_until = self.deaf_until.max(until);
        Some(woken)
    }

    /// Turns round to send, giving up any frame that it is locked on.
    pub(crate) fn go_deaf(&mut self, now: Time, until: Time) {
        (self.decoding, self.locked_until, self.deaf_until) =
            (None, self.locked_until.min(now), until);
    }

    /// The end of the frame that it is locked on.
    pub(crate) const fn busy_until(&self) -> Time {
        self.locked_until
    }

    /// Follows the frame just locked on to its end, instead of merely being kept busy by it.
    pub(crate) fn decode(&mut self, transmission: u32) {
        self.decoding = Some(transmission);
        (self.hazard, self.assessed_until) = (0.0, self.locked_from);
    }

    #[inline]
    pub(crate) fn signal_ends(
        &mut self,
        now: Time,
        transmission: u32,
        signal: Power,
        thresholds: Thresholds,
    ) -> Option<Reception> {
        self.assess(now);
        self.loud_until = select_unpredictable(self.power >= thresholds.cca, now, self.loud_until);
        self.power -= signal;
        self.decoding
            .take_if(|decoding| *decoding == transmission)
            .map(|_| Reception { signal, hazard: self.hazard })
    }

    /// The verdict of an assessment that ends `now` (CCA mode 3, with OR): the channel is busy if
    /// the energy passed the threshold during it, or the radio is still locked on a frame.
    pub(crate) fn channel_is_busy(&self, now: Time, thresholds: Thresholds) -> bool {
        self.power >= thresholds.cca
            || self.loud_until + thresholds.cca_span > now
            || self.locked_until > now
    }

    /// Charges the frame being decoded for the stretch of steady interference that ends `now`.
    #[inline]
    fn assess(&mut self, now: Time) {
        if self.decoding.is_none() {
            return;
        }
        let disturbance = self.power - self.signal + NOISE;
        if self.signal / phy::FLAWLESS_SINR < disturbance {
            let sinr = self.signal as f64 / disturbance as f64;
            self.hazard += phy::hazard(sinr, now - self.assessed_until);
        }
        self.assessed_until = now;
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    const STRONG: Power = 1 << 30;

    fn at(micros: u64) -> Time {
        Time::after(Span::micros(micros))
    }

    fn setup() -> (Receiver, Thresholds) {
        (Receiver::new(Address(1), 0, None), Thresholds::new(10 * NOISE, false))
    }

    #[test]
    fn an_interferer_harms_only_the_bits_that_it_overlaps() {
        let (mut receiver, thresholds) = setup();
        assert!(receiver.signal_starts(at(1000), at(3000), STRONG, thresholds));
        receiver.decode(0);
        assert!(!receiver.signal_starts(at(1200), at(1600), 2 * STRONG, thresholds));
        assert!(receiver.signal_ends(at(1600), 1, 2 * STRONG, thresholds).is_none());
        let reception = receiver.signal_ends(at(3000), 0, STRONG, thresholds).unwrap();
        let hundred_bits = -100.0 * (1.0 - phy::bit_error_rate(0.5)).ln();
        assert!((reception.hazard - hundred_bits).abs() < 1e-3);
    }

    #[test]
    fn of_frames_that_begin_together_the_stronger_wins_in_either_order() {
        for (first, second) in [(STRONG, 2 * STRONG), (2 * STRONG, STRONG)] {
            let (mut receiver, thresholds) = setup();
            receiver.signal_starts(at(1000), at(2000), first, thresholds);
            receiver.signal_starts(at(1000), at(2000), second, thresholds);
            assert_eq!(receiver.signal, 2 * STRONG);
        }
    }

    #[test]
    fn a_frame_too_weak_for_energy_detection_still_makes_the_channel_busy() {
        let (mut receiver, thresholds) = setup();
        receiver.signal_starts(at(1000), at(2000), NOISE, thresholds);
        assert!(receiver.channel_is_busy(at(1500), thresholds));
        receiver.signal_ends(at(2000), 0, NOISE, thresholds);
        assert!(!receiver.channel_is_busy(at(2001), thresholds));
    }
}
