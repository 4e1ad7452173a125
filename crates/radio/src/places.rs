//! Where all the radios are. They move in steps, at the start of each epoch.

use std::ops::Range;

use motewatch_base::{Point, Span, Time};

use crate::deployment::Deployment;
use crate::motion::{Motion, Walker};
use crate::space::Space;

/// The fastest radio moves at most this share of the range in an epoch.
const STEP: f64 = 0.02;

#[derive(Debug)]
pub(crate) struct Places {
    /// Absent if nothing moves.
    epoch: Option<Span>,
    movers: Vec<(usize, Motion, Walker)>,
    /// Another region's frame may belong to the epoch before the latest, so two are kept: the even
    /// one first.
    snapshots: [Option<Snapshot>; 2],
    starts: Vec<Point>,
}

#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(crate) valid: Range<Time>,
    pub(crate) positions: Vec<Point>,
    pub(crate) space: Space,
}

impl Places {
    pub(crate) fn new(deployment: &Deployment) -> Self {
        let Deployment { seed, radios, .. } = deployment;
        let moving =
            || radios.iter().enumerate().filter(|(_, radio)| radio.motion != Motion::Fixed);
        let top_speed =
            moving().map(|(_, radio)| radio.motion.top_speed(radio.position)).reduce(f64::max);
        let epoch = |speed| {
            Span::secs(1)
                .scaled(STEP * deployment.radio.range.get() / speed)
                .clamp(Span::millis(50), Span::secs(1))
        };
        Self {
            epoch: top_speed.map(epoch),
            movers: moving()
                .map(|(id, radio)| {
                    (id, radio.motion.clone(), Walker::new(radio.position, *seed, id))
                })
                .collect(),
            snapshots: [None, None],
            starts: radios.iter().map(|radio| radio.position).collect(),
        }
    }

    /// `time` must not be more than an epoch before any that was asked for earlier.
    pub(crate) fn at(&mut self, time: Time) -> &Snapshot {
        let number = self.epoch.map_or(0, |epoch| time.periods(epoch));
        let slot = &mut self.snapshots[(number % 2) as usize];
        slot.take_if(|snapshot| !snapshot.valid.contains(&time));
        slot.get_or_insert_with(|| {
            let start = |number| self.epoch.map_or(Time::ZERO, |epoch| Time::after(epoch * number));
            let mut positions = self.starts.clone();
            for (id, motion, walker) in &mut self.movers {
                walker.advance(motion, start(number.saturating_sub(1)));
                positions[*id] = walker.clone().advance(motion, start(number));
            }
            let valid = start(number)..self.epoch.map_or(Time::NEVER, |_| start(number + 1));
            Snapshot { valid, space: Space::new(positions.iter().copied()), positions }
        })
    }
}
