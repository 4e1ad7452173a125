//! The physical network, the same in every region.

use std::sync::Arc;

use motewatch_base::{Address, Point, RadioId, Seed, Time};
use serde::{Deserialize, Serialize};

use crate::energy::Energy;
use crate::hardware::Hardware;
use crate::motion::Motion;
use crate::settings::{MacSettings, RadioSettings};
use crate::trace::LinkTrace;

#[derive(Clone, Debug)]
pub struct Deployment {
    pub seed: Seed,
    pub radio: RadioSettings,
    pub mac: MacSettings,
    /// By [`RadioId`].
    pub radios: Vec<Radio>,
    /// If there is one, its links take the place of the positions.
    pub trace: Option<Arc<LinkTrace>>,
}

#[derive(Clone, Debug)]
pub struct Radio {
    pub position: Point,
    pub motion: Motion,
    pub identity: Identity,
    pub hardware: Hardware,
    /// A radio on [`Energy::MAINS`] never sleeps.
    pub battery: Energy,
    pub fades: Vec<Fade>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    Mote(Address),
    /// An extra radio with no address. In a trace it has the links of the mote that it stands beside.
    Beside(RadioId),
}

/// A spell in which all of a radio's links are weaker.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fade {
    pub from: Time,
    pub until: Time,
    pub loss_db: f64,
}

impl Radio {
    /// One that stays put, on mains power.
    pub fn new(position: Point, identity: Identity) -> Self {
        Self {
            position,
            motion: Motion::Fixed,
            identity,
            hardware: Hardware::default(),
            battery: Energy::MAINS,
            fades: Vec::new(),
        }
    }
}
