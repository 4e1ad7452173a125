//! What motes are built from.

use std::sync::Arc;

use motewatch_base::{Address, RadioId, Rssi, Seed, Span, Stream, Time};
use rustc_hash::FxHashMap;

use crate::attacker::Compromise;
use crate::guard::Guard;
use crate::routing::{Aodv, Router, Rpl, StaticRouter, StaticRoutes, Timing};
use crate::settings::{Protocol, RoutingSettings, pace};
use crate::traffic::Flow;

/// What all the motes of a network have in common.
#[derive(Debug)]
pub struct Blueprint {
    pub seed: Seed,
    /// With its defaults filled in.
    pub routing: RoutingSettings,
    pub sensitivity: Rssi,
    /// How often sleeping radios wake, if they sleep.
    pub wake_interval: Option<Span>,
    /// Empty unless the routing is static.
    pub static_routes: Arc<StaticRoutes>,
    pub backhaul: Arc<Backhaul>,
}

/// What one mote starts with.
pub struct Fitting<'a> {
    /// Picks its random streams, which must be new ones after a reboot.
    pub life: u64,
    pub now: Time,
    pub address: Address,
    pub flows: &'a [Flow],
    pub guard: Option<Box<dyn Guard>>,
    pub compromise: Option<Compromise>,
}

/// The wired network between the sinks.
#[derive(Debug)]
pub struct Backhaul {
    /// The sink that keeps the downward routes and runs the IDS's base station.
    pub base: Address,
    pub sinks: FxHashMap<Address, RadioId>,
}

impl Backhaul {
    pub const DELAY: Span = Span::millis(2);

    pub fn joins(&self, address: Address) -> bool {
        self.sinks.contains_key(&address)
    }
}

impl Blueprint {
    pub(super) fn router(&self, now: Time, address: Address, random: Stream) -> Box<dyn Router> {
        let Self { routing, backhaul, .. } = self;
        match routing.protocol {
            Protocol::Static => {
                Box::new(StaticRouter::new(address, self.static_routes.clone(), backhaul.clone()))
            }
            Protocol::Rpl => {
                let rpl = Rpl::sensor(now, self.sensitivity, pace(self.wake_interval), random);
                Box::new(if backhaul.joins(address) {
                    rpl.into_root(now, backhaul.clone(), routing.global_repair)
                } else {
                    rpl
                })
            }
            Protocol::Aodv => {
                let timing = Timing {
                    node_traversal: Span::millis(40) + self.wake_interval.unwrap_or_default() * 4,
                    active_route_timeout: routing.route_timeout.unwrap_or_default(),
                    route_refresh: routing.route_refresh.unwrap_or(Span::LIMIT),
                    hello_interval: routing.hello_interval.unwrap_or(Span::LIMIT),
                };
                Box::new(Aodv::new(
                    address,
                    backhaul.joins(address),
                    timing,
                    self.sensitivity,
                    random,
                ))
            }
        }
    }
}
