//! What the medium reports.

use motewatch_base::{Outgoing, RadioId, Rssi, SendError, Time};
use serde::{Deserialize, Serialize};

use crate::energy::Consumption;
use crate::transmission::Transmission;

/// Is told what the radios of a [`Medium`](crate::Medium) do. They are named by their
/// [`Seat::index`](crate::Seat::index).
pub trait Listener {
    /// A radio has committed itself to a frame. `regions` has a bit for each other region that must
    /// be told, through [`Medium::admit`](crate::Medium::admit), before the frame starts.
    fn committed(&mut self, now: Time, transmission: &Transmission, regions: u64);

    fn decoded(&mut self, now: Time, radio: u32, transmission: &Transmission, how: Decoded);

    /// The MAC is done with a frame, at which it had `transmissions` tries.
    fn finished(
        &mut self,
        now: Time,
        radio: u32,
        outgoing: Outgoing,
        transmissions: u8,
        result: Result<(), SendError>,
    );
}

#[derive(Clone, Copy, Debug)]
pub struct Decoded {
    pub relation: Relation,
    pub rssi: Rssi,
    /// The radio is a monitor's.
    pub monitoring: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// A broadcast, or a frame for one of the radio's addresses.
    Addressed,
    /// Addressed, but another copy of a frame that has been accepted.
    Duplicate,
    Overheard,
}

/// What one radio has done so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RadioTotals {
    pub id: RadioId,
    pub consumption: Consumption,
    pub data_frames: u64,
    pub acks: u64,
    /// A running hash of every frame that it sent or decoded.
    pub digest: u64,
}
