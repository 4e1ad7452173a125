//! Where a radio is at a given time.

use motewatch_base::{Point, Purpose, Seed, Span, Stream, Time};
use serde::{Deserialize, Serialize};

/// How a radio moves on from where it is at time zero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Motion {
    #[default]
    Fixed,
    /// In straight lines, so as to be at each point at its time. The times never fall.
    Waypoints(Vec<(Time, Point)>),
    /// Random waypoint: at `speed` m/s and without pause, to one uniform point after another in the
    /// box between two corners.
    Roaming { speed: f64, corners: [Point; 2] },
}

impl Motion {
    /// In m/s. A jump makes it infinite.
    pub fn top_speed(&self, start: Point) -> f64 {
        match self {
            Self::Fixed => 0.0,
            Self::Roaming { speed, .. } => *speed,
            Self::Waypoints(points) => std::iter::once(&(Time::ZERO, start))
                .chain(points)
                .zip(points)
                .map(|(from, to)| {
                    libm::sqrt(from.1.distance_squared(to.1)) / (to.0 - from.0).as_secs()
                })
                .fold(0.0, f64::max),
        }
    }
}

/// A place on a [`Motion`], which only goes forward.
#[derive(Clone, Debug)]
pub struct Walker {
    from: (Time, Point),
    to: (Time, Point),
    legs: usize,
    random: Stream,
}

impl Walker {
    /// That of the radio with this index, in a run with this seed.
    pub fn new(start: Point, seed: Seed, radio: usize) -> Self {
        let random = seed.stream(Purpose::Motion, radio as u64);
        Self { from: (Time::ZERO, start), to: (Time::ZERO, start), legs: 0, random }
    }

    pub fn advance(&mut self, motion: &Motion, now: Time) -> Point {
        while self.to.0 <= now {
            self.from = self.to;
            self.to = self.next_waypoint(motion).unwrap_or((Time::NEVER, self.from.1));
            self.legs += 1;
        }
        let ((left, from), (arrives, to)) = (self.from, self.to);
        let part = (now - left).as_secs() / (arrives - left).as_secs();
        between(from, to, || part)
    }

    fn next_waypoint(&mut self, motion: &Motion) -> Option<(Time, Point)> {
        match *motion {
            Motion::Fixed => None,
            Motion::Waypoints(ref points) => points.get(self.legs).copied(),
            Motion::Roaming { speed, corners: [low, high] } => {
                let goal = between(low, high, || self.random.unit());
                let walk =
                    Span::secs(1).scaled(libm::sqrt(goal.distance_squared(self.from.1)) / speed);
                // In a box with no extent every leg would take no time.
                Some((self.from.0 + walk.max(Span::millis(100)), goal))
            }
        }
    }
}

fn between(from: Point, to: Point, mut part: impl FnMut() -> f64) -> Point {
    let mut along = |from: f64, to: f64| from + (to - from) * part();
    Point { x: along(from.x, to.x), y: along(from.y, to.y), z: along(from.z, to.z) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn second(count: u64) -> Time {
        Time::after(Span::secs(count))
    }

    fn east(x: f64) -> Point {
        Point { x, ..Point::default() }
    }

    fn walker() -> Walker {
        Walker::new(east(0.0), Seed(1), 0)
    }

    #[test]
    fn waypoints_wait_walk_jump_and_stop() {
        let motion = Motion::Waypoints(vec![
            (second(10), east(0.0)),
            (second(20), east(30.0)),
            (second(20), east(99.0)),
        ]);
        let mut walker = walker();
        let places = [5, 15, 20, 500].map(|time| walker.advance(&motion, second(time)).x);
        assert_eq!((places, motion.top_speed(east(0.0))), ([0.0, 15.0, 99.0, 99.0], f64::INFINITY));
    }

    #[test]
    fn roaming_keeps_its_speed_and_its_box_however_often_it_is_asked() {
        let motion = Motion::Roaming {
            speed: 2.0,
            corners: [east(0.0), Point { x: 300.0, y: 200.0, z: 0.0 }],
        };
        let mut stepping = walker();
        let places: Vec<_> =
            (0..5000).map(|time| stepping.advance(&motion, second(time))).collect();
        let walked: f64 =
            places.windows(2).map(|pair| pair[0].distance_squared(pair[1]).sqrt()).sum();
        assert!((9_800.0..10_000.0).contains(&walked), "{walked}");
        assert!(
            places.iter().all(|at| (0.0..=300.0).contains(&at.x) && (0.0..=200.0).contains(&at.y))
        );
        assert_eq!(walker().advance(&motion, second(4999)), places[4999]);
    }
}
