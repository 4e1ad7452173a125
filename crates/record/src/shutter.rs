//! When the state of every mote is put on record.

use motewatch_base::{Span, Time};
use serde::{Deserialize, Serialize};

/// It opens at the multiples of a period, which doubles whenever `most` of them have gone by. So a
/// run whose end is not known beforehand is still recorded evenly, and in bounded space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shutter {
    pub period: Span,
    pub most: u64,
}

impl Shutter {
    /// Whether it lets a run get on between two openings.
    pub fn is_sound(self) -> bool {
        self.period >= Span::secs(1) && self.most > 0
    }

    pub fn next_after(self, now: Time) -> Time {
        let mut period = self.period;
        while now.periods(period) >= self.most {
            period = period * 2;
        }
        Time::after(period * (now.periods(period) + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_period_doubles_as_time_goes_by() {
        let shutter = Shutter { period: Span::secs(1), most: 4 };
        let times = std::iter::successors(Some(Time::ZERO), |&now| Some(shutter.next_after(now)));
        let seconds: Vec<_> = times.take(9).map(Time::as_secs).collect();
        assert_eq!(seconds, [0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0]);
    }
}
