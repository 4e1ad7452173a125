//! Holds virtual time to the wall clock. That only delays a run, and changes nothing in it.

use std::str::FromStr;
use std::time::{Duration, Instant};

use motewatch_base::{Span, Time};
use serde::{Deserialize, Serialize};

/// A paced run has a checkpoint at least this often by the wall clock.
const STEP_SECONDS: f64 = 0.2;

/// Waking this late from a sleep is still on time.
const JITTER: Duration = Duration::from_millis(20);

/// Simulated seconds a second.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Pace(f64);

impl Pace {
    pub const fn factor(self) -> f64 {
        self.0
    }
}

impl FromStr for Pace {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().unwrap_or(f64::NAN).try_into()
    }
}

impl TryFrom<f64> for Pace {
    type Error = &'static str;

    fn try_from(factor: f64) -> Result<Self, Self::Error> {
        let pace = (1e-3..=1e9).contains(&factor).then_some(Self(factor));
        pace.ok_or("give the simulated seconds a second, from 0.001 to 1e9")
    }
}

/// With no pace it never waits, and is never late.
pub(crate) struct Metronome {
    pace: Option<Pace>,
    started: Instant,
}

impl Metronome {
    pub(crate) fn start(pace: Option<Pace>) -> Self {
        Self { pace, started: Instant::now() }
    }

    pub(crate) fn next_beat(&self, now: Time) -> Time {
        self.pace.map_or(Time::NEVER, |pace| now + Span::secs(1).scaled(pace.0 * STEP_SECONDS))
    }

    /// Waits until `now` is due, and returns how long it is overdue. A run that has fallen behind
    /// goes at full speed until it has caught up.
    pub(crate) async fn wait_for(&self, now: Time) -> Duration {
        let Some(Pace(factor)) = self.pace else { return Duration::ZERO };
        let due = self.started + Duration::from_secs_f64(now.as_secs() / factor);
        if Instant::now() < due {
            tokio::time::sleep_until(due.into()).await;
        }
        Some(due.elapsed()).filter(|lag| *lag > JITTER).unwrap_or_default()
    }
}
