//! Energy accounting, exact in integers.
//!
//! A resting mote drains at a steady rate and each activity adds a lump, so whether it is flat can
//! be told at any moment. Neither idling nor dying needs an event.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use motewatch_base::{Account, Span, Time};
use serde::{Deserialize, Serialize};

use crate::hardware::{Hardware, State};

/// In attojoules: a nanowatt for a nanosecond.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Energy(i128);

impl Energy {
    /// More than any run can spend.
    pub const MAINS: Self = Self(i128::MAX / 2);

    pub fn from_joules(joules: f64) -> Self {
        Self((libm::round(joules * 1e9) as i128).saturating_mul(1_000_000_000)).min(Self::MAINS)
    }

    pub fn joules(self) -> f64 {
        self.0 as f64 / 1e18
    }
}

impl Add for Energy {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Energy {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sum for Energy {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// Where a mote's energy went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Consumption {
    /// In the order of [`State::ALL`].
    pub by_state: [Energy; State::ALL.len()],
    /// The part that went on the IDS's frames, overhearing and computing.
    pub ids: Energy,
    pub died: Option<Time>,
}

impl Consumption {
    pub fn total(&self) -> Energy {
        self.by_state.iter().copied().sum()
    }
}

#[derive(Debug)]
pub(crate) struct Battery {
    hardware: Hardware,
    /// The capacity less the lumps so far: what is there for resting, from time zero on.
    reserve: i128,
    /// The end of the last frame that was paid for in advance. The mote lives at least that long.
    paid_until: Time,
    died: Option<Time>,
    busy: [Span; State::ALL.len()],
    ids: i128,
    /// The remainder that went into the activity that the mote could not afford.
    last_gasp: (State, i128),
}

impl Battery {
    pub(crate) fn new(hardware: Hardware, capacity: Energy) -> Self {
        Self {
            hardware,
            reserve: capacity.0,
            paid_until: Time::ZERO,
            died: None,
            busy: Default::default(),
            ids: 0,
            last_gasp: (State::Listen, 0),
        }
    }

    #[inline]
    pub(crate) fn is_alive(&mut self, now: Time) -> bool {
        if self.died.is_none() && self.left_at(now) <= 0 {
            let lifetime = self.reserve.checked_div(self.resting_power().into()).unwrap_or(0);
            let died = Time::after(Span::nanos(lifetime as u64)).max(self.paid_until);
            self.die(died, State::Listen);
        }
        self.died.is_none()
    }

    /// Pays at `now` for `span` in `state`, ending at `until`. False if the mote is dead, or dies
    /// of it.
    #[inline]
    pub(crate) fn spend(
        &mut self,
        now: Time,
        state: State,
        span: Span,
        until: Time,
        account: Account,
    ) -> bool {
        if !self.is_alive(now) {
            return false;
        }
        let cost = self.cost(state, span);
        let lump = cost - self.cost(state.resting(), span);
        if self.left_at(until.max(self.paid_until)) <= lump {
            self.die(now.max(self.paid_until), state);
            return false;
        }
        self.reserve -= lump;
        self.busy[state as usize] += span;
        self.paid_until = self.paid_until.max(until);
        if account == Account::Ids {
            self.ids += cost;
        }
        true
    }

    pub(crate) fn compute(&mut self, now: Time, cycles: u64, account: Account) {
        let span = Span::secs(1) * cycles / self.hardware.cpu_hertz;
        self.spend(now, State::CpuActive, span, now, account);
    }

    pub(crate) fn consumption(&mut self, end: Time) -> Consumption {
        self.is_alive(end);
        let lifetime = self.died.unwrap_or(end.max(self.paid_until)).elapsed();
        let mut by_state = [0; State::ALL.len()];
        for state in State::ALL {
            let (busy, resting) = (self.busy[state as usize], state.resting());
            if state == resting {
                by_state[state as usize] += self.cost(state, lifetime);
            } else {
                by_state[state as usize] += self.cost(state, busy);
                by_state[resting as usize] -= self.cost(resting, busy);
            }
        }
        by_state[self.last_gasp.0 as usize] += self.last_gasp.1;
        Consumption { by_state: by_state.map(Energy), ids: Energy(self.ids), died: self.died }
    }

    fn die(&mut self, at: Time, during: State) {
        self.last_gasp = (during, self.left_at(at));
        self.died = Some(at);
    }

    fn left_at(&self, time: Time) -> i128 {
        self.reserve - (u128::from(self.resting_power()) * u128::from(time.as_nanos())) as i128
    }

    fn resting_power(&self) -> u64 {
        self.hardware.nanowatts(State::Listen) + self.hardware.nanowatts(State::CpuIdle)
    }

    fn cost(&self, state: State, span: Span) -> i128 {
        (u128::from(self.hardware.nanowatts(state)) * u128::from(span.as_nanos())) as i128
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Preset;

    #[test]
    fn a_telosb_that_only_listens_is_flat_in_3_3_days() {
        let mut battery = Battery::new(Preset::Telosb.into(), Energy::from_joules(18_720.0));
        let used = battery.consumption(Time::after(Span::minutes(10_000)));
        assert!((used.died.unwrap().as_secs() - 18_720.0 / (0.0218 * 3.0)).abs() < 1e-6);
        assert_eq!(used.total(), Energy::from_joules(18_720.0));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_mote_dies_exactly_when_its_capacity_is_spent(
            preset in prop::sample::select(vec![Preset::Telosb, Preset::Nrf52840, Preset::Airtime]),
            joules in 1e-5..0.02f64,
            frames in prop::collection::vec((any::<bool>(), 0..9_000u64, 352..4_256u64), 0..60),
        ) {
            let capacity = Energy::from_joules(joules);
            let mut battery = Battery::new(preset.into(), capacity);
            let mut now = Time::ZERO;
            for (sending, gap, length) in frames {
                let (start, span) = (now + Span::micros(gap), Span::micros(length));
                now = start + span;
                if sending {
                    battery.spend(start, State::Transmit, span, now, Account::Network);
                } else {
                    battery.spend(now, State::Receive, span, now, Account::Ids);
                    battery.compute(now, 500, Account::Ids);
                }
            }
            let used = battery.consumption(now);
            prop_assert!(used.by_state.iter().all(|part| part.0 >= 0));
            prop_assert!(used.ids <= used.total() && used.total() <= capacity);
            prop_assert_eq!(used.died.is_some(), used.total() == capacity);
        }
    }
}
