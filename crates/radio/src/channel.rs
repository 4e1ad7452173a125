//! Which radios sense each sender, and how strongly. Worked out when a sender first speaks.

use std::sync::Arc;

use motewatch_base::{Point, RadioId, mix};
use rustc_hash::FxHashMap;

use crate::propagation::{Power, Propagation};
use crate::space::Space;

/// The most regions that a field can be cut into.
pub const MAX_REGIONS: usize = u64::BITS as usize;

/// Where a radio is kept: which region, and which place in that region's arrays.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    pub region: u8,
    pub index: u32,
}

/// A spell in which all of a radio's links are weaker.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Fade {
    pub from: motewatch_base::Time,
    pub until: motewatch_base::Time,
    pub loss_db: f64,
}

/// A radio of this region that senses some sender.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) index: u32,
    /// Makes this receiver's fading differ from the others'.
    pub(crate) salt: u32,
    pub(crate) mean: Power,
}

#[derive(Clone, Debug)]
pub(crate) struct Audience {
    pub(crate) links: Arc<[Link]>,
    /// A bit for each other region that has a radio in it.
    pub(crate) regions: u64,
}

#[derive(Debug)]
pub(crate) struct Channel {
    pub(crate) propagation: Propagation,
    region: u8,
    positions: Vec<Point>,
    seats: Arc<[Seat]>,
    space: Space,
    at_normal_power: Vec<Option<Audience>>,
    at_other_powers: FxHashMap<(RadioId, u32), Option<Audience>>,
}

impl Channel {
    pub(crate) fn new(
        propagation: Propagation,
        region: u8,
        positions: Vec<Point>,
        seats: Arc<[Seat]>,
    ) -> Self {
        Self {
            propagation,
            region,
            space: Space::new(positions.iter().copied()),
            at_normal_power: vec![None; positions.len()],
            at_other_powers: FxHashMap::default(),
            positions,
            seats,
        }
    }

    #[inline]
    pub(crate) fn audience(&mut self, sender: RadioId, reach: f32) -> Audience {
        if let Some(known) = self.cached(sender, reach) {
            return known.clone();
        }
        let audience = self.survey(sender, reach.into());
        self.cached(sender, reach).insert(audience).clone()
    }

    fn cached(&mut self, sender: RadioId, reach: f32) -> &mut Option<Audience> {
        if reach == 1.0 {
            &mut self.at_normal_power[sender.index()]
        } else {
            self.at_other_powers.entry((sender, reach.to_bits())).or_default()
        }
    }

    #[cold]
    fn survey(&self, sender: RadioId, reach: f64) -> Audience {
        let (mut links, mut regions) = (Vec::new(), 0);
        let radius = self.propagation.horizon() * reach;
        for (id, distance_squared) in self.space.within(self.positions[sender.index()], radius) {
            let mean = self.propagation.mean_power([sender, RadioId(id)], distance_squared, reach);
            let Some(mean) = mean.filter(|_| id != sender.0) else { continue };
            match self.seats[id as usize] {
                Seat { region, index } if region == self.region => {
                    links.push(Link { index, salt: mix(0, id.into()) as u32, mean });
                }
                Seat { region, .. } => regions |= 1 << region,
            }
        }
        links.sort_unstable_by_key(|link| link.index);
        Audience { links: links.into(), regions }
    }
}
