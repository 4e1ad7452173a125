//! What the engine is given to run, and what it gives back on the way.

use motewatch_base::{RadioId, Span, Time};
use motewatch_mote::Node;
use motewatch_radio::Deployment;
use motewatch_record::Batch;

pub struct World {
    pub deployment: Deployment,
    pub duration: Span,
    /// From an input to the mote's reaction.
    pub latency: Span,
    /// The radios that attackers control, for the record.
    pub attackers: Vec<RadioId>,
    /// Whether the batches carry every transmission.
    pub capturing: bool,
    /// Builds the software of a radio. A region calls it for its own radios only.
    pub build_node: Box<dyn Fn(RadioId) -> Box<dyn Node> + Send + Sync>,
}

/// A moment that every region has reached, with their records since the last one.
#[derive(Debug)]
pub struct Checkpoint {
    pub now: Time,
    pub batches: Vec<Batch>,
}

impl World {
    /// The times of the checkpoints, ending with the end of the run. Large networks have them more
    /// often, to bound the records held and keep progress moving. No result depends on them.
    pub(crate) fn checkpoints(&self) -> impl Iterator<Item = Time> + use<> {
        let gap = (Span::secs(10_000) / self.deployment.radios.len() as u64)
            .clamp(Span::millis(100), Span::secs(10));
        let end = Time::after(self.duration);
        std::iter::successors(Some(Time::ZERO), move |&at| (at < end).then(|| end.min(at + gap)))
            .skip(1)
    }
}
