//! What makes an attack something that a scenario can name.

use std::sync::Arc;

use motewatch_base::{Address, RadioId, Rssi, Span, Stream};
use motewatch_mote::{Attacker, Node, Schedule, TrafficSettings};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};

/// The settings of one `[[attack]]` block, which know how to build its attackers.
pub trait Attack: Send + Sync {
    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// The software of one attacker, or of one end of a tunnel.
    fn build(&self, equipment: Equipment) -> Implant;
}

/// What must be set aside for each attacker.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    /// It has two ends, joined by a wire with this delay.
    pub tunnel: Option<Span>,
    /// It is an extra radio beside a mote that stays honest.
    pub hidden: bool,
    /// How many addresses that no mote has.
    pub false_addresses: u32,
    /// How many addresses of honest motes, other than sinks. They follow the false ones.
    pub stolen_addresses: u32,
    /// It has to be a patrol or a cluster head: by default, a patrol.
    pub office: bool,
    /// Placement prefers motes at least this many hops from a sink, where the attack means something.
    pub least_depth: u32,
    /// How many times the normal range its frames carry, if that is more.
    pub reach: Option<f64>,
}

/// What an attacker is given to start with.
#[derive(Debug)]
pub struct Equipment {
    pub schedule: Schedule,
    /// False or stolen.
    pub false_addresses: Vec<Address>,
    /// The other end of its tunnel, and the address of the mote that is that end or stands by it.
    pub peer: Option<(RadioId, Address)>,
    /// Every address that an attacker has or forges, sorted.
    pub accomplices: Arc<[Address]>,
    pub traffic: TrafficSettings,
    pub sensitivity: Rssi,
    pub random: Stream,
}

pub enum Implant {
    /// Changes how a mote behaves.
    Mote(Box<dyn Attacker>),
    /// Runs a radio of its own. For attacks that need to be [`Needs::hidden`].
    Radio(Box<dyn Node>),
}

/// An entry in the registry of attacks.
#[derive(Clone, Copy, Debug)]
pub struct AttackKind {
    pub name: &'static str,
    parse: fn(toml::Table) -> Result<Parsed, toml::de::Error>,
    /// Of the keys that are particular to this kind.
    pub schema: fn(&mut SchemaGenerator) -> Schema,
}

type Parsed = (Arc<dyn Attack>, toml::Table);

impl AttackKind {
    pub fn of<A>(name: &'static str) -> Self
    where
        A: Attack + Serialize + DeserializeOwned + JsonSchema + 'static,
    {
        Self {
            name,
            schema: A::json_schema,
            parse: |keys| {
                let attack: A = keys.try_into()?;
                let resolved = toml::Table::try_from(&attack).map_err(Error::custom)?;
                Ok((Arc::new(attack), resolved))
            },
        }
    }

    /// Reads the keys that are particular to this kind, and also returns them with their defaults.
    pub fn parse(&self, keys: toml::Table) -> Result<Parsed, toml::de::Error> {
        (self.parse)(keys)
    }
}

pub(crate) fn span_of_at_least<'de, D: Deserializer<'de>>(
    input: D,
    least: Span,
) -> Result<Span, D::Error> {
    let span = Span::deserialize(input)?;
    if span < least {
        Err(Error::custom(format!("expected at least \"{least}\", not \"{span}\"")))
    } else {
        Ok(span)
    }
}
