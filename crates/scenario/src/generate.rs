//! Random fields in which every mote reaches a sink.

use std::f64::consts::{PI, SQRT_2};

use motewatch_base::{Point, Purpose, Seed, Stream};
use motewatch_radio::{RadioSettings, Space};

use crate::crowding::{self, Crowding};
use crate::graph::{Graph, Reach, UNREACHED};

/// How many motes may be placed, over all rounds, before a field is given up as too sparse.
const PLACEMENT_BUDGET: usize = 500_000;
const MOST_ROUNDS: usize = 200;

/// A rectangle of motes. The first `sinks` of them are sinks.
pub(crate) struct Recipe {
    pub(crate) motes: usize,
    pub(crate) sinks: usize,
    pub(crate) size: [f64; 2],
}

pub(crate) struct Generated {
    pub(crate) positions: Vec<Point>,
    pub(crate) graph: Graph,
    pub(crate) reach: Reach,
    /// How many motes reached no sink from the first place that they were given.
    pub(crate) placed_again: usize,
}

pub(crate) enum Failure {
    TooSparse,
    TooCrowded(Crowding),
}

impl From<Crowding> for Failure {
    fn from(crowding: Crowding) -> Self {
        Self::TooCrowded(crowding)
    }
}

pub(crate) fn generate(
    recipe: &Recipe,
    radio: &RadioSettings,
    seed: Seed,
) -> Result<Generated, Failure> {
    let range = radio.range.get();
    let mut ground = Ground::new(recipe.size, range, seed);
    let mut positions = ground.spread_evenly(recipe.sinks);
    positions.resize_with(recipe.motes, || ground.draw());
    crowding::check(&positions, radio)?;
    let sinks: Vec<_> = (0..recipe.sinks as u32).collect();
    let mut placed_again = 0;
    for _ in 0..(PLACEMENT_BUDGET / recipe.motes).clamp(1, MOST_ROUNDS) {
        let space = Space::new(positions.iter().copied());
        let graph = Graph::within_range(&space, &positions, range)?;
        let reach = graph.reach(&sinks);
        let is_connected = |mote: &u32| reach.depths[*mote as usize] != UNREACHED;
        let stranded: Vec<_> = (0..recipe.motes as u32).filter(|at| !is_connected(at)).collect();
        placed_again = placed_again.max(stranded.len());
        if stranded.is_empty() {
            return Ok(Generated { positions, graph, reach, placed_again });
        }
        if stranded.len() > reach.order.len() {
            // Settling so many beside so few would heap them up, so let the network grow first.
            for &mote in &stranded {
                positions[mote as usize] = ground.draw();
            }
            continue;
        }

        let connected_near = |at| space.within(at, range).map(|near| near.0).filter(is_connected);
        let mut draws = (0..10_000 + 10 * stranded.len()).map(|_| ground.draw());
        for &mote in &stranded {
            let place = draws.find(|at| connected_near(*at).next().is_some());
            positions[mote as usize] = place.ok_or(Failure::TooSparse)?;
        }
        // Only the links of the motes that moved have changed, which saves a second search.
        let moved = Space::new(stranded.iter().map(|&mote| positions[mote as usize]));
        let graph = Graph::new(recipe.motes, |mote, neighbours| {
            let at = positions[mote as usize];
            if is_connected(&mote) {
                neighbours.extend(graph.neighbours(mote));
            } else {
                neighbours.extend(connected_near(at));
            }
            let arrivals = moved.within(at, range).map(|(index, _)| stranded[index as usize]);
            neighbours.extend(arrivals.filter(|other| *other != mote));
        })?;
        let reach = graph.reach(&sinks);
        return Ok(Generated { positions, graph, reach, placed_again });
    }
    Err(Failure::TooSparse)
}

/// The side of the square in which each of `motes` has `degree` neighbours on average, counting
/// those that the border takes away. If there are too few for that, all are neighbours.
pub(crate) fn side_for_degree(motes: usize, degree: f64, range: f64) -> f64 {
    let wanted = degree / (motes - 1) as f64;
    if wanted >= 1.0 {
        return range / SQRT_2;
    }
    let (mut low, mut high) = (0.0, SQRT_2);
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        if chance_within(middle) < wanted { low = middle } else { high = middle }
    }
    range / high
}

/// The chance that two uniform points of the unit square are at most `distance` apart.
fn chance_within(distance: f64) -> f64 {
    let square = distance * distance;
    if distance <= 1.0 {
        return square * (PI - 8.0 / 3.0 * distance + square / 2.0);
    }
    1.0 / 3.0
        + square * (PI - 2.0 - square / 2.0 - 4.0 * libm::acos(1.0 / distance))
        + 4.0 / 3.0 * (2.0 * square + 1.0) * libm::sqrt(square - 1.0)
}

/// Gives out places in a rectangle, rounded so that they print briefly and exactly.
struct Ground {
    size: [f64; 2],
    steps_per_metre: f64,
    random: Stream,
}

impl Ground {
    fn new(size: [f64; 2], range: f64, seed: Seed) -> Self {
        let mut steps_per_metre = 100.0;
        while range * steps_per_metre < 500.0 {
            steps_per_metre *= 10.0;
        }
        Self { size, steps_per_metre, random: seed.stream(Purpose::Field, 0) }
    }

    fn draw(&mut self) -> Point {
        let shares = [self.random.unit(), self.random.unit()];
        self.place(shares)
    }

    /// The centres of `count` cells of equal area, in rows.
    fn spread_evenly(&self, count: usize) -> Vec<Point> {
        let [width, height] = self.size;
        let rows =
            (libm::round(libm::sqrt(count as f64 * height / width)) as usize).clamp(1, count);
        let row = |row: usize| {
            let (before, through) = (count * row / rows, count * (row + 1) / rows);
            let (columns, y) = (through - before, (before + through) as f64 / (2 * count) as f64);
            (0..columns).map(move |column| self.place([(column as f64 + 0.5) / columns as f64, y]))
        };
        (0..rows).flat_map(row).collect()
    }

    /// The point at these shares of the width and height.
    fn place(&self, shares: [f64; 2]) -> Point {
        let [x, y] = [0, 1].map(|axis| {
            let steps = self.size[axis] * self.steps_per_metre;
            libm::round(shares[axis] * steps).min(libm::floor(steps)) / self.steps_per_metre
        });
        Point { x, y, z: 0.0 }
    }
}
