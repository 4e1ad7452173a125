//! Refuses a field whose radios are too close together to simulate, before the work is done.

use motewatch_base::{Point, RadioId, Seed, Span, Time, mix};
use motewatch_radio::{Model, Motion, Propagation, RadioSettings, Space, Walker};

use crate::attacks::Block;
use crate::document::Document;
use crate::wording::grouped;
use crate::{Error, limits};

/// About how many radios stand in for a larger field.
const SAMPLE: u64 = 20_000;
/// How many times, evenly spread over its movement, a field is looked at.
const LOOKS: u64 = 32;

/// The limit that a field passes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Crowding {
    Neighbours,
    Links,
    Sensing,
    Horizon,
}

impl Crowding {
    pub(crate) fn explain(self, document: &Document) -> Error {
        let pairs = |limit, state| format!("more than {} pairs of motes {state}", grouped(limit));
        let message = match self {
            Self::Neighbours => {
                format!("a mote has more than {} neighbours", grouped(limits::NEIGHBOURS))
            }
            Self::Links => pairs(limits::LINKS, "are within range"),
            Self::Sensing => pairs(limits::SENSING_PAIRS, "sense each other's frames"),
            Self::Horizon => pairs(limits::PAIRS_WITHIN_HORIZON, "are near enough to interfere"),
        };
        let (remedy, radio_keys): (_, &[_]) = match self {
            Self::Neighbours | Self::Links => {
                ("spread the motes out, use fewer, or shorten `radio.range`", &[])
            }
            Self::Sensing | Self::Horizon => (
                "spread the motes out, raise `radio.exponent`, lower `radio.shadowing`, or set \
                 `radio.model = \"disk\"`",
                &[
                    "radio.interference_range",
                    "radio.loss_at_1m",
                    "radio.shadowing",
                    "radio.exponent",
                ],
            ),
        };
        let field = ["field.degree", "field.size", "radio.range", "field.layout", "field.nodes"];
        let error = Error::new(format!("the field is too crowded: {message}")).remedy(remedy);
        document.blame(&[radio_keys, &field].concat(), error)
    }
}

/// Judges by a sample of the motes. The graph enforces its own limits exactly as it is built.
pub(crate) fn check(positions: &[Point], radio: &RadioSettings) -> Result<(), Crowding> {
    check_places(positions.len(), |mote| positions[mote], radio)
}

/// Motes that start apart may gather later.
pub(crate) fn check_journeys(
    starts: &[Point],
    motions: &[Motion],
    duration: Span,
    radio: &RadioSettings,
    document: &Document,
) -> Result<(), Error> {
    let arrival = |motion: &Motion| match motion {
        Motion::Waypoints(points) => points.last().map(|(time, _)| time.elapsed()),
        Motion::Fixed | Motion::Roaming { .. } => None,
    };
    let Some(last_arrival) = motions.iter().filter_map(arrival).max() else { return Ok(()) };
    for look in 1..=LOOKS {
        let elapsed = last_arrival.min(duration).scaled(look as f64 / LOOKS as f64);
        let place = |mote: usize| {
            Walker::new(starts[mote], Seed(0), mote).advance(&motions[mote], Time::after(elapsed))
        };
        check_places(starts.len(), place, radio).map_err(|crowding| {
            crowding.explain(document).when(&format!("the positions at {:.0} s", elapsed.as_secs()))
        })?;
    }
    Ok(())
}

/// Attackers may shout, and may bring radios of their own. `placed` has the motes of each block.
pub(crate) fn check_attackers(
    blocks: &[Block],
    placed: &[Vec<RadioId>],
    positions: &[Point],
    radio: &RadioSettings,
    document: &Document,
) -> Result<(), Error> {
    let placed = || blocks.iter().zip(placed);
    let hidden = placed().filter(|(block, _)| block.needs.hidden).flat_map(|(_, motes)| motes);
    let extra: Vec<_> = hidden.map(|mote| positions[mote.index()]).collect();
    let radios = positions.len() + extra.len();
    let attackers: usize = placed().map(|(_, motes)| motes.len()).sum();
    if attackers as u64 * radios as u64 <= limits::SENSING_PAIRS {
        return Ok(());
    }
    let sample =
        Sample::of(radios, |at| *positions.get(at).unwrap_or_else(|| &extra[at - positions.len()]));
    let (radius, mut pairs) = (sensing_radius(radio), 0.0);
    for (block, motes) in placed().filter(|(_, motes)| !motes.is_empty()) {
        let reach = radius * block.needs.reach.unwrap_or(1.0);
        let senders = motes.iter().step_by(motes.len().div_ceil(32));
        let hearers = senders.clone().flat_map(|it| sample.near(positions[it.index()], reach));
        pairs += hearers.count() as f64 / sample.share * motes.len() as f64 / senders.len() as f64;
        if pairs > limits::SENSING_PAIRS as f64 {
            let limit = grouped(limits::SENSING_PAIRS);
            let error = Error::new(format!("the attackers have more than {limit} links"));
            let remedy = "use fewer attackers, spread them out, or shorten their `reach`";
            return Err(block.blame_count(error.remedy(remedy), document));
        }
    }
    Ok(())
}

fn check_places(
    motes: usize,
    place: impl Fn(usize) -> Point,
    radio: &RadioSettings,
) -> Result<(), Crowding> {
    let could_be_crowded = (motes as u64).pow(2) / 2 > limits::LINKS;
    if could_be_crowded { Sample::of(motes, place).check(radio) } else { Ok(()) }
}

/// Some of a field's radios, as seen from above: a search examines every radio over and under its
/// centre, so those count too.
struct Sample {
    places: Vec<Point>,
    space: Space,
    /// Of the field's radios.
    share: f64,
}

impl Sample {
    fn of(radios: usize, place: impl Fn(usize) -> Point) -> Self {
        let drawn = (0..radios).filter(|&at| mix(0, at as u64) % (radios as u64) < SAMPLE);
        let places: Vec<_> = drawn.map(|at| Point { z: 0.0, ..place(at) }).collect();
        let share = places.len() as f64 / radios as f64;
        Self { space: Space::new(places.iter().copied()), places, share }
    }

    fn near(&self, centre: Point, radius: f64) -> impl Iterator {
        self.space.within(Point { z: 0.0, ..centre }, radius)
    }

    fn check(&self, radio: &RadioSettings) -> Result<(), Crowding> {
        // The sparser the sample, the more searches it takes to meet enough neighbours.
        let searches = ((64.0 / self.share) as usize).min(self.places.len());
        let centres = self.places.iter().step_by(self.places.len() / searches);
        let seen = self.share * self.share * centres.len() as f64 / self.places.len() as f64;
        let within_limit = |radius: f64, pairs: u64, crowding| {
            // Each pair is seen from both ends, and each mote sees itself.
            let allowed = (2.0 * pairs as f64 * seen) as usize + centres.len();
            let mut near = centres.clone().flat_map(|at| self.near(*at, radius));
            near.nth(allowed).map_or(Ok(()), |_| Err(crowding))
        };
        within_limit(radio.range.get(), limits::LINKS, Crowding::Links)?;
        within_limit(sensing_radius(radio), limits::SENSING_PAIRS, Crowding::Sensing)?;
        within_limit(horizon(radio), limits::PAIRS_WITHIN_HORIZON, Crowding::Horizon)
    }
}

fn horizon(radio: &RadioSettings) -> f64 {
    // It is the same for every seed.
    Propagation::new(radio, Seed(0)).horizon()
}

/// The radius of a disk that holds as many radios as sense a frame on average.
fn sensing_radius(radio: &RadioSettings) -> f64 {
    if radio.model != Model::LogDistance {
        return horizon(radio);
    }
    // Shadowing makes the sensing distance log-normal, and the horizon lies three deviations out.
    let deviation = radio.shadowing.get() * std::f64::consts::LN_10 / (10.0 * radio.exponent.get());
    horizon(radio) * libm::exp(deviation * (deviation - 3.0)).min(1.0)
}
