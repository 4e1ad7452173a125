//! Energy, exact in integers.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use motewatch_base::{Span, Time};
use serde::{Deserialize, Serialize};

use crate::hardware::State;

/// In attojoules: a nanowatt for a nanosecond.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Energy(pub(crate) i128);

impl Energy {
    /// More than any run can spend.
    pub const MAINS: Self = Self(i128::MAX / 2);

    pub fn from_joules(joules: f64) -> Self {
        Self((libm::round(joules * 1e9) as i128).saturating_mul(1_000_000_000)).min(Self::MAINS)
    }

    pub fn joules(self) -> f64 {
        self.0 as f64 / 1e18
    }

    #[inline]
    pub(crate) const fn of(nanowatts: i64, span: Span) -> Self {
        Self(nanowatts as i128 * span.as_nanos() as i128)
    }
}

impl Add for Energy {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Energy {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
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

/// A glance at a battery, which costs much less than working out its [`Consumption`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gauge {
    pub left: Energy,
    /// What has gone on the IDS.
    pub ids: Energy,
    pub is_running: bool,
}

/// Where a mote's energy has gone so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Consumption {
    /// In the order of [`State::ALL`].
    pub by_state: [Energy; State::ALL.len()],
    /// The part that went on the IDS's frames, listening and computing.
    pub ids: Energy,
    /// How long the mote was running, and for how much of that its radio was on.
    pub uptime: Span,
    pub radio_on: Span,
    /// When its battery went flat, or it failed for good.
    pub died: Option<Time>,
    /// It died with energy left.
    pub failed: bool,
}

impl Consumption {
    pub fn total(&self) -> Energy {
        self.by_state.iter().copied().sum()
    }
}
