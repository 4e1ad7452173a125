//! Turns one node's orders into waypoints.

use motewatch_base::{Point, Span, Time};
use motewatch_radio::Motion;

use super::statement::Action;

/// Times are in seconds.
pub(super) struct Journey {
    waypoints: Vec<(Time, Point)>,
    /// Where the node was at its latest waypoint, and when.
    latest: (f64, Point),
    /// The goal and speed of the move that began there.
    heading: Option<(Point, f64)>,
}

impl Journey {
    pub(super) fn new(start: Point) -> Self {
        Self { waypoints: Vec::new(), latest: (0.0, start), heading: None }
    }

    /// Each order ends the move before it, wherever that has got to. `now` never falls.
    pub(super) fn follow(&mut self, now: f64, action: Action) {
        self.halt(now);
        let here = self.latest.1;
        match action {
            Action::Set { axis, value } => {
                let mut there = here;
                *[&mut there.x, &mut there.y, &mut there.z][axis] = value;
                if there != here {
                    self.pass(now, here);
                    self.pass(now, there);
                }
            }
            Action::Head { x, y, z, speed } => {
                let goal = Point { x, y, z: z.unwrap_or(here.z) };
                if speed > 0.0 && goal != here {
                    self.pass(now, here);
                    self.heading = Some((goal, speed));
                }
            }
        }
    }

    pub(super) fn finish(mut self) -> Motion {
        self.halt(Span::LIMIT.as_secs());
        if self.waypoints.is_empty() { Motion::Fixed } else { Motion::Waypoints(self.waypoints) }
    }

    fn halt(&mut self, now: f64) {
        let Some((goal, speed)) = self.heading.take() else { return };
        let (left, from) = self.latest;
        let takes = libm::sqrt(from.distance_squared(goal)) / speed;
        if left + takes <= now {
            return self.pass(left + takes, goal);
        }
        let along = |from: f64, to: f64| from + (to - from) * ((now - left) / takes);
        let (x, y, z) = (along(from.x, goal.x), along(from.y, goal.y), along(from.z, goal.z));
        self.pass(now, Point { x, y, z });
    }

    fn pass(&mut self, time: f64, place: Point) {
        if (time, place) != self.latest {
            self.latest = (time, place);
            self.waypoints.push((Time::after(Span::nanos(libm::round(time * 1e9) as u64)), place));
        }
    }
}
