//! Which radios sense each sender, and how strongly. It is worked out when a sender first speaks,
//! and again when movement, a fade or a trace has made it stale.

mod depths;

use std::ops::Range;
use std::sync::Arc;

use motewatch_base::{RadioId, Time};
use rustc_hash::FxHashMap;

pub(crate) use self::depths::Depths;
use crate::deployment::{Deployment, Fade, Identity};
use crate::places::Places;
use crate::propagation::{Path, Power, Propagation};
use crate::trace::{LinkSample, LinkTrace};

/// The most regions that a field can be cut into.
pub const MAX_REGIONS: usize = u64::BITS as usize;

/// Where a radio is kept: which region, and which place in that region's arrays.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    pub region: u8,
    pub index: u32,
}

/// A radio of this region that senses some sender.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) index: u32,
    /// The share of the frames that survive noise and interference which it decodes.
    pub(crate) delivery: f32,
    pub(crate) mean: Power,
}

#[derive(Clone, Debug)]
pub(crate) struct Audience {
    pub(crate) links: Arc<[Link]>,
    /// A bit for each other region that has a radio in it.
    pub(crate) regions: u64,
    valid: Range<Time>,
}

#[derive(Debug)]
pub(crate) struct Channel {
    pub(crate) propagation: Propagation,
    region: u8,
    seats: Arc<[Seat]>,
    places: Places,
    trace: Option<Arc<LinkTrace>>,
    /// Each hidden radio, and the mote that it stands beside.
    hidden: Vec<(RadioId, RadioId)>,
    fades: FxHashMap<RadioId, Vec<Fade>>,
    /// When any fade begins or ends, in order.
    fade_changes: Vec<Time>,
    at_normal_power: Vec<Option<Audience>>,
    at_other_powers: FxHashMap<(RadioId, u32), Option<Audience>>,
}

impl Channel {
    pub(crate) fn new(deployment: &Deployment, region: u8, seats: Arc<[Seat]>) -> Self {
        let radios = || (0..).map(RadioId).zip(&deployment.radios);
        let fades = || radios().flat_map(|(_, radio)| &radio.fades);
        let mut fade_changes: Vec<_> = fades().flat_map(|fade| [fade.from, fade.until]).collect();
        fade_changes.sort_unstable();
        let hidden = radios().filter_map(|(id, radio)| match radio.identity {
            Identity::Beside(mote) => Some((id, mote)),
            Identity::Mote(_) => None,
        });
        Self {
            propagation: Propagation::new(&deployment.radio, deployment.seed),
            region,
            at_normal_power: vec![None; seats.len()],
            seats,
            places: Places::new(deployment),
            trace: deployment.trace.clone(),
            hidden: hidden.collect(),
            fades: radios()
                .filter(|(_, it)| !it.fades.is_empty())
                .map(|(id, it)| (id, it.fades.clone()))
                .collect(),
            fade_changes,
            at_other_powers: FxHashMap::default(),
        }
    }

    /// Who senses a frame that starts at `start`.
    #[inline]
    pub(crate) fn audience(&mut self, sender: RadioId, reach: f32, start: Time) -> Audience {
        if let Some(known) =
            self.cached(sender, reach).as_ref().filter(|it| it.valid.contains(&start))
        {
            return known.clone();
        }
        let audience = self.survey(sender, reach.into(), start);
        self.cached(sender, reach).insert(audience).clone()
    }

    /// The same, if it also holds for every later frame.
    pub(crate) fn lasting_audience(
        &mut self,
        sender: RadioId,
        reach: f32,
        start: Time,
    ) -> Option<Arc<[Link]>> {
        let Audience { links, valid, .. } = self.audience(sender, reach, start);
        (valid.end == Time::NEVER).then_some(links)
    }

    fn cached(&mut self, sender: RadioId, reach: f32) -> &mut Option<Audience> {
        if reach == 1.0 {
            &mut self.at_normal_power[sender.index()]
        } else {
            self.at_other_powers.entry((sender, reach.to_bits())).or_default()
        }
    }

    #[cold]
    fn survey(&mut self, sender: RadioId, reach: f64, at: Time) -> Audience {
        let Self { propagation, fades, seats, region: own_region, .. } = self;
        let mut valid = spell_around(&self.fade_changes, at, |&time| time).1;
        let fade_db = |radio| {
            let now = fades
                .get(&radio)
                .into_iter()
                .flatten()
                .filter(|it| (it.from..it.until).contains(&at));
            now.map(|fade| fade.loss_db).fold(0.0, f64::max)
        };
        let reach_to = |radio| propagation.weakened(reach, fade_db(sender).max(fade_db(radio)));
        let (mut links, mut regions) = (Vec::new(), 0);
        let mut add = |radio: RadioId, path: Option<Path>| {
            let Some(Path { mean, delivery }) = path.filter(|_| radio != sender) else { return };
            match seats[radio.index()] {
                Seat { region, index } if region == *own_region => {
                    links.push(Link { index, delivery, mean })
                }
                Seat { region, .. } => regions |= 1 << region,
            }
        };
        if let Some(trace) = &self.trace {
            let site = self
                .hidden
                .iter()
                .find(|(radio, _)| *radio == sender)
                .map_or(sender, |&(_, mote)| mote);
            let mut add_all_at = |site: RadioId, sample: &LinkSample| {
                let beside =
                    self.hidden.iter().filter(|(_, mote)| *mote == site).map(|&(radio, _)| radio);
                beside
                    .chain([site])
                    .for_each(|radio| add(radio, propagation.traced(sample, reach_to(radio))));
            };
            add_all_at(site, &LinkSample::SIDE_BY_SIDE);
            for link in &trace.0[site.index()] {
                let (sample, spell) = spell_around(&link.samples, at, |sample| sample.from);
                valid = overlap(&valid, &spell);
                sample.into_iter().for_each(|sample| add_all_at(link.to, sample));
            }
        } else {
            let now = self.places.at(at);
            valid = overlap(&valid, &now.valid);
            for (id, distance_squared) in
                now.space.within(now.positions[sender.index()], propagation.horizon() * reach)
            {
                let radio = RadioId(id);
                add(radio, propagation.path([sender, radio], distance_squared, reach_to(radio)));
            }
        }
        links.sort_unstable_by_key(|link| link.index);
        Audience { links: links.into(), regions, valid }
    }
}

/// Of `changes`, in time order: the last one by `at`, and the spell from it to the next.
fn spell_around<T>(
    changes: &[T],
    at: Time,
    time_of: impl Fn(&T) -> Time,
) -> (Option<&T>, Range<Time>) {
    let (past, future) = changes.split_at(changes.partition_point(|change| time_of(change) <= at));
    (
        past.last(),
        past.last().map_or(Time::ZERO, &time_of)..future.first().map_or(Time::NEVER, &time_of),
    )
}

fn overlap(one: &Range<Time>, other: &Range<Time>) -> Range<Time> {
    one.start.max(other.start)..one.end.min(other.end)
}
