//! One frame's time on the air.

use motewatch_base::{ACK_BYTES, Account, Outgoing, RadioId, Time, mix};
use serde::{Deserialize, Serialize};

/// A frame that a radio is committed to. It is all that one region tells another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transmission {
    pub sender: RadioId,
    pub start: Time,
    /// It is a further copy in a train for a sleeping radio.
    pub is_repeat: bool,
    pub payload: Payload,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Payload {
    Data(Outgoing),
    Ack { sequence: u8, account: Account },
}

impl Transmission {
    /// Whether a radio could have sent it.
    pub fn is_sound(&self) -> bool {
        match &self.payload {
            Payload::Data(outgoing) => outgoing.is_sound(),
            Payload::Ack { .. } => true,
        }
    }
}

impl Payload {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Data(outgoing) => outgoing.frame.bytes(),
            Self::Ack { .. } => ACK_BYTES,
        }
    }

    /// Whether a radio that it is addressed to acknowledges it.
    pub fn is_unicast(&self) -> bool {
        matches!(self, Self::Data(outgoing) if !outgoing.frame.is_broadcast())
    }

    pub(crate) const fn account(&self) -> Account {
        match self {
            Self::Data(Outgoing { account, .. }) | Self::Ack { account, .. } => *account,
        }
    }

    pub(crate) const fn reach(&self) -> f32 {
        match self {
            Self::Data(outgoing) => outgoing.reach,
            Self::Ack { .. } => 1.0,
        }
    }

    /// A hash of the headers, for the digest.
    pub(crate) fn fingerprint(&self) -> u64 {
        match self {
            Self::Data(Outgoing { frame, .. }) => mix(
                u64::from(frame.source.0) << 32 | u64::from(frame.destination.0),
                u64::from(frame.packet.origin.0) << 8 | u64::from(frame.sequence),
            ),
            Self::Ack { sequence, .. } => (*sequence).into(),
        }
    }
}
