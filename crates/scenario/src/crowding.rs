//! Refuses a field whose radios are too close together to simulate, before the work is done.

use motewatch_base::{Point, Seed, mix};
use motewatch_radio::{Model, Propagation, RadioSettings, Space};

use crate::document::Document;
use crate::wording::grouped;
use crate::{Error, limits};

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
pub(crate) fn check(
    space: &Space,
    positions: &[Point],
    radio: &RadioSettings,
) -> Result<(), Crowding> {
    if positions.len() <= limits::NEIGHBOURS {
        return Ok(());
    }
    // A search examines every mote above and below its centre, so those count too.
    let on_the_ground = |at: &Point| Point { z: 0.0, ..*at };
    let has_height = positions.iter().any(|at| at.z != 0.0);
    let flattened = has_height.then(|| Space::new(positions.iter().map(on_the_ground)));
    let space = flattened.as_ref().unwrap_or(space);

    let motes = positions.len() as u64;
    let samples = (motes / 500).max(32);
    let within_limit = |radius: f64, pairs: u64, crowding| {
        let sample = (0..samples).map(|draw| &positions[(mix(0, draw) % motes) as usize]);
        let mut near = sample.flat_map(|at| space.within(on_the_ground(at), radius));
        // Each pair is seen from both ends, and each mote sees itself.
        let allowed = 2 * pairs * samples / motes + samples;
        near.nth(allowed as usize).map_or(Ok(()), |_| Err(crowding))
    };
    within_limit(radio.range.get(), limits::LINKS, Crowding::Links)?;
    if let Some(interference_range) = radio.interference_range {
        within_limit(interference_range.get(), limits::SENSING_PAIRS, Crowding::Sensing)?;
    }
    if radio.model == Model::LogDistance {
        // The horizon is the same for every seed.
        let horizon = Propagation::new(radio, Seed(0)).horizon();
        within_limit(sensing_radius(horizon, radio), limits::SENSING_PAIRS, Crowding::Sensing)?;
        within_limit(horizon, limits::PAIRS_WITHIN_HORIZON, Crowding::Horizon)?;
    }
    Ok(())
}

/// The radius of a disk that holds as many radios as sense a frame on average.
fn sensing_radius(horizon: f64, radio: &RadioSettings) -> f64 {
    // Shadowing makes the sensing distance log-normal, and the horizon lies three deviations out.
    let deviation = radio.shadowing.get() * std::f64::consts::LN_10 / (10.0 * radio.exponent.get());
    horizon * libm::exp(deviation * (deviation - 3.0)).min(1.0)
}
