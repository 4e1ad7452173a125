//! Cuts the field into regions.

use std::sync::Arc;

use motewatch_base::Point;
use motewatch_radio::{Radio, Seat};

/// Below this many radios, a patch of the field shares a few cache lines whatever its order.
const PATCH: usize = 16;

/// Gives `regions` regions equal numbers of radios, by cutting each piece across its longer side.
/// The cutting goes on within a region, so that neighbours are also close in memory.
pub(crate) fn seats(radios: &[Radio], regions: usize) -> Arc<[Seat]> {
    let mut placed: Vec<_> = radios.iter().map(|radio| radio.position).zip(0..).collect();
    let mut seats = vec![Seat { region: 0, index: 0 }; radios.len()];
    share_out(&mut placed, 0, regions, &mut seats);
    seats.into()
}

type Placed = (Point, usize);

fn share_out(placed: &mut [Placed], first: usize, regions: usize, seats: &mut [Seat]) {
    if regions == 1 {
        order_by_place(placed);
        for (&(_, id), index) in placed.iter().zip(0..) {
            seats[id] = Seat { region: first as u8, index };
        }
        return;
    }
    let lower = regions / 2;
    let (low, high) = cut(placed, placed.len() * lower / regions);
    share_out(low, first, lower, seats);
    share_out(high, first + lower, regions - lower, seats);
}

fn order_by_place(placed: &mut [Placed]) {
    if placed.len() > PATCH {
        let (low, high) = cut(placed, placed.len() / 2);
        order_by_place(low);
        order_by_place(high);
    }
}

fn cut(placed: &mut [Placed], count: usize) -> (&mut [Placed], &mut [Placed]) {
    let extent = |axis: fn(&Point) -> f64| {
        let values = || placed.iter().map(|(point, _)| axis(point));
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    };
    let is_wide = extent(|point| point.x) >= extent(|point| point.y);
    let along = |point: &Point| if is_wide { point.x } else { point.y };
    if count < placed.len() {
        placed.select_nth_unstable_by(count, |a, b| {
            along(&a.0).total_cmp(&along(&b.0)).then(a.1.cmp(&b.1))
        });
    }
    placed.split_at_mut(count)
}

#[cfg(test)]
mod tests {
    use motewatch_base::Address;
    use motewatch_radio::Identity;

    use super::*;

    fn line(count: u32) -> Vec<Radio> {
        let radio = |place| {
            Radio::new(
                Point { y: f64::from(place), ..Point::default() },
                Identity::Mote(Address(place)),
            )
        };
        (0..count).map(radio).collect()
    }

    #[test]
    fn a_line_is_cut_into_equal_stretches() {
        let regions: Vec<_> = seats(&line(9), 3).iter().map(|seat| seat.region).collect();
        assert_eq!(regions, [0, 0, 0, 1, 1, 1, 2, 2, 2]);
    }

    #[test]
    fn more_regions_than_radios_leaves_some_empty() {
        let seats = seats(&line(2), 5);
        assert!(seats[0].region != seats[1].region && seats.iter().all(|seat| seat.index == 0));
    }
}
