//! Places for the motes of a link trace, which has none: in rings by their hops from a sink.

use std::f64::consts::TAU;

use motewatch_base::Point;
use motewatch_radio::LinkTrace;
use motewatch_record::Roster;

const RING_GAP: f64 = 100.0;

pub(crate) fn rings(roster: &Roster, trace: &LinkTrace) -> Vec<Point> {
    let mut is_placed: Vec<_> = roster.motes.iter().map(|mote| mote.is_sink).collect();
    let mut places = vec![Point::default(); is_placed.len()];
    let mut ring: Vec<_> = (0..places.len()).filter(|&mote| is_placed[mote]).collect();
    let mut radius = if ring.len() > 1 { RING_GAP / 2.0 } else { 0.0 };
    while !ring.is_empty() {
        for (seat, &mote) in ring.iter().enumerate() {
            let (sine, cosine) = libm::sincos(TAU * (seat as f64 + 0.5) / ring.len() as f64);
            places[mote] = Point { x: radius * cosine, y: radius * sine, z: 0.0 };
        }
        // Each ring follows the order of the one inside it, which keeps links short.
        let links = ring.iter().flat_map(|&mote| &trace.0[mote]);
        let usable = links.filter(|it| it.starts_usable());
        ring = seat(usable.map(|link| link.to.index()), &mut is_placed);
        if ring.is_empty() {
            ring = seat(0..places.len(), &mut is_placed);
        }
        radius += RING_GAP;
    }
    places
}

/// Those of `motes` that have no place yet.
fn seat(motes: impl Iterator<Item = usize>, is_placed: &mut [bool]) -> Vec<usize> {
    motes.filter(|&mote| !std::mem::replace(&mut is_placed[mote], true)).collect()
}
