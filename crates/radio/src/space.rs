//! Finds the points near a place.

use motewatch_base::Point;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// An index over fixed points.
// Fields are flat, or nearly, so the tree ignores height and the query checks it.
#[derive(Debug)]
pub struct Space(RTree<GeomWithData<[f64; 2], (u32, f64)>>);

impl Space {
    /// Decimal coordinates exactly one radius apart must not be parted by rounding.
    pub(crate) const ROUNDING: f64 = 1.0 + 1e-12;
    pub fn new(points: impl IntoIterator<Item = Point>) -> Self {
        let entries = points.into_iter().zip(0..);
        Self(RTree::bulk_load(
            entries.map(|(at, index)| GeomWithData::new([at.x, at.y], (index, at.z))).collect(),
        ))
    }

    /// The index of the point that is nearest on the map.
    pub fn nearest(&self, place: Point) -> Option<u32> {
        self.0.nearest_neighbor([place.x, place.y]).map(|entry| entry.data.0)
    }

    /// The index and squared distance of each point no farther than `radius` from `centre`, in no
    /// particular order.
    pub fn within(&self, centre: Point, radius: f64) -> impl Iterator<Item = (u32, f64)> {
        let limit = radius * radius * Self::ROUNDING;
        self.0.locate_within_distance([centre.x, centre.y], limit).filter_map(move |entry| {
            let (&[x, y], (index, z)) = (entry.geom(), entry.data);
            let distance_squared = centre.distance_squared(Point { x, y, z });
            (distance_squared <= limit).then_some((index, distance_squared))
        })
    }
}
