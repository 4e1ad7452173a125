//! Cuts the field into regions.

use std::sync::Arc;

use motewatch_base::{Point, RadioId};
use motewatch_radio::{Radio, Seat};

use crate::world::Outflow;

/// Below this many radios, a patch of the field shares a few cache lines whatever its order.
const PATCH: usize = 16;
/// To keep a catchment whole, a cut may move by one in this many of the radios that it divides.
const LEEWAY: usize = 100;

/// Gives `regions` regions nearly equal work, by cutting each piece across its longer
/// side. A cut follows the edges of the sinks' catchments, where the least traffic is. The cutting
/// goes on within a region, so that neighbours are also close in memory.
pub(crate) fn seats(radios: &[Radio], outflows: &[Outflow], regions: usize) -> Arc<[Seat]> {
    let place = |((id, radio), &Outflow { sink, weight }): ((usize, &Radio), &Outflow)| Placed {
        weight,
        id,
        position: radio.position,
        sink,
        sink_position: radios[sink.index()].position,
    };
    let mut placed: Vec<_> = radios.iter().enumerate().zip(outflows).map(place).collect();
    let mut seats = vec![Seat { region: 0, index: 0 }; radios.len()];
    share_out(&mut placed, 0, regions, &mut seats);
    seats.into()
}

struct Placed {
    id: usize,
    weight: u32,
    position: Point,
    sink: RadioId,
    sink_position: Point,
}

type Axis = fn(Point) -> f64;

const X: Axis = |point| point.x;
const Y: Axis = |point| point.y;

fn share_out(placed: &mut [Placed], first: usize, regions: usize, seats: &mut [Seat]) {
    if regions == 1 {
        order_by_place(placed);
        for (radio, index) in placed.iter().zip(0..) {
            seats[radio.id] = Seat { region: first as u8, index };
        }
        return;
    }
    let lower = regions / 2;
    let (low, high) = cut_between_catchments(placed, lower, regions);
    share_out(low, first, lower, seats);
    share_out(high, first + lower, regions - lower, seats);
}

/// The first part has about `share` of the work, in so many `shares`.
fn cut_between_catchments(
    placed: &mut [Placed],
    share: usize,
    shares: usize,
) -> (&mut [Placed], &mut [Placed]) {
    let extents = |axis: Axis| {
        (extent(placed, |it| axis(it.sink_position)), extent(placed, |it| axis(it.position)))
    };
    let along = if extents(X) >= extents(Y) { X } else { Y };
    placed.sort_unstable_by(|a, b| {
        let by_sink = along(a.sink_position).total_cmp(&along(b.sink_position));
        by_sink.then(a.sink.cmp(&b.sink)).then_with(|| a.order(b, along))
    });
    let weights = || placed.iter().map(|it| it.weight as usize);
    let mut left = Some(weights().sum::<usize>() * share / shares);
    let count = weights()
        .take_while(|&weight| {
            left = left.and_then(|it| it.checked_sub(weight));
            left.is_some()
        })
        .count();
    let leeway = placed.len() / LEEWAY;
    let edge = (count.saturating_sub(leeway).max(1)..placed.len().min(count + leeway))
        .filter(|&at| placed[at - 1].sink != placed[at].sink)
        .min_by_key(|at| at.abs_diff(count));
    placed.split_at_mut(edge.unwrap_or(count))
}

fn order_by_place(placed: &mut [Placed]) {
    if placed.len() > PATCH {
        let width = |axis: Axis| extent(placed, |it| axis(it.position));
        let (along, half) = (if width(X) >= width(Y) { X } else { Y }, placed.len() / 2);
        placed.select_nth_unstable_by(half, |a, b| a.order(b, along));
        let (low, high) = placed.split_at_mut(half);
        order_by_place(low);
        order_by_place(high);
    }
}

fn extent(placed: &[Placed], value: impl Fn(&Placed) -> f64) -> f64 {
    let values = || placed.iter().map(&value);
    values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
}

impl Placed {
    fn order(&self, other: &Self, along: Axis) -> std::cmp::Ordering {
        along(self.position).total_cmp(&along(other.position)).then(self.id.cmp(&other.id))
    }
}

#[cfg(test)]
mod tests {
    use motewatch_base::Address;
    use motewatch_radio::Identity;

    use super::*;

    /// The regions of radios in a line.
    fn cut(
        count: u32,
        sink_of: impl Fn(u32) -> u32,
        weight_of: fn(u32) -> u32,
        regions: usize,
    ) -> Vec<u8> {
        let radio = |place| {
            Radio::new(
                Point { y: f64::from(place), ..Point::default() },
                Identity::Mote(Address(place)),
            )
        };
        let radios: Vec<_> = (0..count).map(radio).collect();
        let outflow = |radio| Outflow { sink: RadioId(sink_of(radio)), weight: weight_of(radio) };
        let outflows: Vec<_> = (0..count).map(outflow).collect();
        seats(&radios, &outflows, regions).iter().map(|seat| seat.region).collect()
    }

    #[test]
    fn a_line_is_cut_into_stretches_of_equal_work() {
        assert_eq!(cut(9, |_| 0, |_| 1, 3), [0, 0, 0, 1, 1, 1, 2, 2, 2]);
        assert_eq!(cut(4, |_| 0, |radio| radio, 2), [0, 0, 0, 1]);
    }

    #[test]
    fn more_regions_than_radios_leaves_some_empty() {
        let regions = cut(2, |_| 0, |_| 1, 5);
        assert!(regions[0] < regions[1] && regions[1] < 5);
    }

    #[test]
    fn a_cut_moves_a_little_to_the_edge_of_a_catchment_but_not_far() {
        let lower = |edge| {
            let regions = cut(1000, |radio| if radio < edge { 0 } else { 999 }, |_| 1, 2);
            regions.partition_point(|&region| region == 0)
        };
        assert_eq!((lower(506), lower(600)), (506, 500));
    }
}
