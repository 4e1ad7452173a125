//! The parts of a mote's IDS that every duty shares.

use motewatch_base::{Address, Stream};
use motewatch_mote::rounds::Slice;

use crate::census::Census;
use crate::isolation::Isolation;
use crate::mail::Mail;
use crate::system::System;
use crate::warrants::Expiries;

#[derive(Debug)]
pub(crate) struct Office {
    pub(crate) address: Address,
    pub(crate) census: Census,
    pub(crate) isolation: Isolation,
    pub(crate) expiries: Expiries,
    pub(crate) mail: Mail,
    /// The subjects that an agent has flagged and wants audited.
    pub(crate) tips: Vec<Address>,
    /// Its cluster's part of the ontology.
    pub(crate) slice: Option<Box<Slice>>,
}

impl Office {
    pub(crate) fn new(system: &System, address: Address, random: Stream) -> Self {
        Self {
            address,
            census: Census::default(),
            isolation: Isolation::new(address, system),
            expiries: Expiries::default(),
            mail: Mail::new(system.pace, random),
            tips: Vec::new(),
            slice: None,
        }
    }
}
