//! From latitude and longitude to metres east and north.

use motewatch_base::Point;

use super::Roster;
use crate::field::corners;
use crate::wording::grouped;
use crate::{Error, limits};

/// Of the WGS 84 ellipsoid.
const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

impl Roster<'_> {
    /// Takes each x as a longitude and y as a latitude, and projects them on the plane that touches
    /// the Earth among the motes. Working in space, it has no seam at the antimeridian or the poles.
    pub(super) fn project(&mut self) -> Result<(), Error> {
        let is_on_earth = |at: Point| at.y.abs() <= 90.0 && (-180.0..=360.0).contains(&at.x);
        if let Some(entry) = self.entries.iter().find(|entry| !is_on_earth(entry.position)) {
            let error = Error::new("this latitude or longitude is out of range").remedy(
                "write decimal degrees: a latitude from -90 to 90, a longitude from -180 to 360",
            );
            return Err(self.input.blame(entry.span.clone(), error));
        }
        let places: Vec<_> = self.entries.iter().map(|entry| in_space(entry.position)).collect();
        let mean =
            |axis: fn(&Point) -> f64| places.iter().map(axis).sum::<f64>() / places.len() as f64;
        let middle = Point { x: mean(|at| at.x), y: mean(|at| at.y), z: mean(|at| at.z) };
        let distances = places.iter().map(|at| libm::sqrt(at.distance_squared(middle)));
        let farthest = distances.zip(&self.entries).max_by(|one, other| one.0.total_cmp(&other.0));
        if let Some((_, entry)) = farthest.filter(|(distance, _)| *distance > limits::MAP_RADIUS) {
            let limit = grouped(limits::MAP_RADIUS / 1000.0);
            let error =
                Error::new(format!("this mote is over {limit} km from the middle of the field"))
                    .remedy(
                        "look for a lost sign, swapped columns, or zeros in place of a position",
                    );
            return Err(self.input.blame(entry.span.clone(), error));
        }

        let flat: Vec<_> = places.iter().map(tangent_plane(middle)).collect();
        let [south_west, _] = corners(&flat);
        let to_the_millimetre = |length: f64| libm::round(length * 1000.0) / 1000.0;
        for (entry, at) in self.entries.iter_mut().zip(flat) {
            entry.position.x = to_the_millimetre(at.x - south_west.x);
            entry.position.y = to_the_millimetre(at.y - south_west.y);
        }
        Ok(())
    }
}

/// The point at sea level, in metres from the Earth's centre.
fn in_space(degrees: Point) -> Point {
    let (sin_lon, cos_lon) = libm::sincos(degrees.x.to_radians());
    let (sin_lat, cos_lat) = libm::sincos(degrees.y.to_radians());
    let normal = EQUATORIAL_RADIUS / libm::sqrt(1.0 - ECCENTRICITY_SQUARED * sin_lat * sin_lat);
    Point {
        x: normal * cos_lat * cos_lon,
        y: normal * cos_lat * sin_lon,
        z: normal * (1.0 - ECCENTRICITY_SQUARED) * sin_lat,
    }
}

fn tangent_plane(middle: Point) -> impl Fn(&Point) -> Point {
    let from_axis = libm::hypot(middle.x, middle.y) * (1.0 - ECCENTRICITY_SQUARED);
    let (sin_lon, cos_lon) = libm::sincos(libm::atan2(middle.y, middle.x));
    let (sin_lat, cos_lat) = libm::sincos(libm::atan2(middle.z, from_axis));
    move |at| Point {
        x: cos_lon * at.y - sin_lon * at.x,
        y: cos_lat * at.z - sin_lat * (cos_lon * at.x + sin_lon * at.y),
        z: 0.0,
    }
}
