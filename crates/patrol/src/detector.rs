//! What a detector is given, and what it must say.

use std::sync::Arc;

use motewatch_base::{Address, Frame, Time};
use motewatch_mote::ids::Voice;

use crate::features::Features;
use crate::learned::Library;

/// How the message of a run that a detector has failed begins.
pub const DETECTOR_FAILED: &str = "the detector failed: ";

/// A way of judging neighbours.
///
/// One value serves every mote of a worker, so a judgement must depend on its [`Observation`] and
/// `state` alone. That keeps the detector local, and the run the same on any number of workers.
///
/// ```
/// use motewatch_patrol::{Detector, DetectorKind, Finding, Observation};
///
/// struct Chatter;
///
/// impl Detector for Chatter {
///     fn cycles_per_row(&self) -> u64 {
///         200
///     }
///
///     fn judge(&self, seen: &Observation, _: &mut Vec<u8>) -> Result<Vec<Finding>, String> {
///         Ok(seen.rows.iter().map(|row| Finding::new(row.broadcasts as f32 / 30.0)).collect())
///     }
/// }
///
/// let kind = DetectorKind { name: "chatter", build: |model| Chatter.without(model) };
/// assert!((kind.build)(None).is_ok());
/// ```
pub trait Detector: Send + Sync {
    /// What it has learned, as the bytes that an agent carries.
    fn knowledge(&self) -> Vec<u8> {
        Vec::new()
    }

    /// What judging one row costs a mote's CPU.
    fn cycles_per_row(&self) -> u64;

    /// Whether monitors keep the frames that they decode, for [`Observation::frames`].
    fn wants_frames(&self) -> bool {
        false
    }

    /// A finding for each subject of one monitor's window, or why the run cannot go on.
    ///
    /// `state` is empty at first, comes back with that monitor's next window, and counts towards
    /// the size of the agent.
    fn judge(&self, seen: &Observation, state: &mut Vec<u8>) -> Result<Vec<Finding>, String>;

    /// With a judge, a flagged row is only a tip, and verdicts come of witnesses and cases. Without
    /// one, a flagged row is a verdict.
    fn as_judge(&self) -> Option<&dyn Judge> {
        None
    }

    /// With a library, the system works in rounds, as the patrol paper's do.
    fn library(&self) -> Option<&Library> {
        None
    }

    /// The [`DetectorKind::build`] of a detector that has no use for a model.
    fn without(self, model: Option<&str>) -> Built
    where
        Self: Sized + 'static,
    {
        match model {
            Some(_) => Err("this detector takes no model".into()),
            None => Ok(Arc::new(self)),
        }
    }
}

/// A way of weighing what several motes have found against one address.
pub trait Judge {
    /// If it `needs_agreement`, any one witness may be lying.
    fn weigh(&self, knowledge: &[u8], voices: &[Voice], needs_agreement: bool) -> Finding;
}

/// A detector, or why it refuses its model.
pub type Built = Result<Arc<dyn Detector>, String>;

/// An entry in the registry of detectors.
#[derive(Clone, Copy, Debug)]
pub struct DetectorKind {
    pub name: &'static str,
    /// Is given the text of the file that `ids.model` names, if it names one.
    pub build: fn(Option<&str>) -> Built,
}

/// One monitor's window.
#[derive(Clone, Copy, Debug, Default)]
pub struct Observation<'a> {
    /// The detector's knowledge, as the agent carried it.
    pub knowledge: &'a [u8],
    pub subjects: &'a [Address],
    /// One for each subject.
    pub rows: &'a [Features],
    /// In order of time. Empty unless the detector [wants them](Detector::wants_frames).
    pub frames: &'a [HeardFrame],
}

/// A frame that a monitor decoded.
#[derive(Clone, Debug)]
pub struct HeardFrame {
    pub at: Time,
    pub frame: Frame,
    /// Its strength, in dB above the sensitivity.
    pub margin: i16,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// From 0, innocent, to 1.
    pub score: f32,
    pub blame: Blame,
    /// The grounds in words, for the report. It may be empty, and takes no airtime.
    pub evidence: String,
}

/// What to isolate if the score reaches the threshold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Subject,
    /// The link between the monitor and the subject, who may well be honest.
    Link,
    /// Nothing yet. The row counts as flagged, but the grounds are too thin for a verdict.
    Nobody,
}

impl Finding {
    /// One that blames the subject. A score outside 0 to 1 is taken for the nearer of the two.
    pub const fn new(score: f32) -> Self {
        Self { score: score.clamp(0.0, 1.0), blame: Blame::Subject, evidence: String::new() }
    }

    pub fn blaming(self, blame: Blame) -> Self {
        Self { blame, ..self }
    }

    pub fn because(self, evidence: impl Into<String>) -> Self {
        Self { evidence: evidence.into(), ..self }
    }
}

/// Has `detector` judge a window, and ends the run if it fails or its findings do not fit.
pub(crate) fn consult(
    detector: &dyn Detector,
    seen: &Observation,
    state: &mut Vec<u8>,
) -> Vec<Finding> {
    let fault = match detector.judge(seen, state) {
        Err(why) => why,
        Ok(findings) if findings.len() != seen.rows.len() => {
            format!("it gave {} scores for {} rows", findings.len(), seen.rows.len())
        }
        Ok(findings) => match findings.iter().find(|it| !(0.0..=1.0).contains(&it.score)) {
            Some(odd) => format!("it gave the score {}, which is not from 0 to 1", odd.score),
            None => return findings,
        },
    };
    // The engine fails the run as for any mote that stops. Unlike `panic!`, this prints nothing.
    std::panic::resume_unwind(Box::new(format!("{DETECTOR_FAILED}{fault}")))
}
