//! The default detector. It weighs what witnesses and patrols have found, and tips patrols off about
//! what their own windows show.

mod rules;
mod weighing;

use motewatch_mote::ids::Voice;

use self::rules::{LIMITS, Limits};
use self::weighing::{WEIGHTS, Weights};
use crate::detector::{Detector, Finding, Judge, Observation};

pub(crate) const NAME: &str = "fusion";

pub(crate) struct Fusion;

type Knowledge = (Limits, Weights);

impl Detector for Fusion {
    fn knowledge(&self) -> Vec<u8> {
        postcard::to_allocvec(&(LIMITS, WEIGHTS)).expect("knowledge is plain data")
    }

    fn cycles_per_row(&self) -> u64 {
        // Five divisions and a few comparisons, on a CPU with no floating point.
        2_000
    }

    fn judge(&self, seen: &Observation, _: &mut Vec<u8>) -> Result<Vec<Finding>, String> {
        let (limits, _): Knowledge =
            postcard::from_bytes(seen.knowledge).map_err(|why| why.to_string())?;
        Ok(seen.rows.iter().map(|row| limits.judge(row)).collect())
    }

    fn as_judge(&self) -> Option<&dyn Judge> {
        Some(self)
    }
}

impl Judge for Fusion {
    fn weigh(&self, knowledge: &[u8], voices: &[Voice], needs_agreement: bool) -> Finding {
        postcard::from_bytes::<Knowledge>(knowledge)
            .map_or(Finding::new(0.0), |(_, weights)| weights.weigh(voices, needs_agreement))
    }
}
