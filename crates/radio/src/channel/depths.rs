//! How far each of a region's radios is from its border, and which regions lie across that.

use motewatch_base::{Point, RadioId, Time};

use super::{Channel, Seat};
use crate::places::Snapshot;

#[derive(Debug)]
pub(crate) struct Depths {
    /// By seat, the hops from each radio to one that is unruly or that another region senses.
    pub(crate) hops: Vec<u8>,
    /// A bit for each other region that senses a radio of this one at normal power.
    pub(crate) neighbours: u64,
}

impl Channel {
    /// Counts no further than `deepest`. None if the links come and go, other than by fading.
    pub(crate) fn depths(&mut self, unruly: &[RadioId], deepest: u8) -> Option<Depths> {
        let Self { propagation, seats, region, .. } = self;
        let Snapshot { valid, positions, space } = self.places.at(Time::ZERO);
        if self.trace.is_some() || valid.end != Time::NEVER {
            return None;
        }
        let seat = |radio: RadioId| Some(seats[radio.index()]).filter(|it| it.region == *region);
        let own = || (0..seats.len() as u32).map(RadioId).filter(|&it| seat(it).is_some());
        let horizon = propagation.horizon();
        let own_near = |from: RadioId| {
            let around = space.within(positions[from.index()], horizon);
            around.filter_map(move |(to, distance_squared)| {
                let Seat { index, .. } = seat(RadioId(to))?;
                Some(([from, RadioId(to)], index as usize, distance_squared))
            })
        };
        let are_linked =
            |ends, distance_squared| propagation.path(ends, distance_squared, 1.0).is_some();

        // Only foreign radios near the region's bounding box need be asked whom they hear.
        let near = |axis: fn(Point) -> f64| {
            let (values, margin) = (|| own().map(|it| axis(positions[it.index()])), 1.01 * horizon);
            values().fold(f64::MAX, f64::min) - margin..=values().fold(f64::MIN, f64::max) + margin
        };
        let (xs, ys) = (near(|it| it.x), near(|it| it.y));
        let is_near = |Point { x, y, .. }| xs.contains(&x) && ys.contains(&y);
        let mut frontier: Vec<_> = (0..seats.len() as u32)
            .map(RadioId)
            .filter(|&it| seat(it).is_none() && is_near(positions[it.index()]))
            .filter(|&it| own_near(it).any(|(ends, _, squared)| are_linked(ends, squared)))
            .collect();
        let neighbours = frontier.iter().fold(0, |bits, it| bits | 1 << seats[it.index()].region);

        let mut hops = vec![deepest; own().count()];
        let mut reached = Vec::new();
        for (&radio, Seat { index, .. }) in unruly.iter().filter_map(|it| Some((it, seat(*it)?))) {
            hops[index as usize] = 0;
            reached.push(radio);
        }
        for depth in 0..deepest {
            for (ends, index, distance_squared) in frontier.into_iter().flat_map(own_near) {
                if hops[index] == deepest && are_linked(ends, distance_squared) {
                    hops[index] = depth;
                    reached.push(ends[1]);
                }
            }
            frontier = std::mem::take(&mut reached);
        }
        Some(Depths { hops, neighbours })
    }
}
