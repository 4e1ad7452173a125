//! The node stack: traffic, routing and forwarding, with hooks for an attacker and for the
//! intrusion detection system.

mod attacker;
mod backlog;
mod evidence;
mod guard;
pub mod ids;
mod node;
pub mod rounds;
mod routing;
mod settings;
mod stack;
mod traffic;
mod transmitter;

pub use attacker::{AttackContext, Attacker, Compromise, Schedule, Tunnel};
pub use evidence::Evidence;
pub use guard::{FirstHop, Guard, GuardContext, IdsEvent, Request, ScoredRow};
pub use node::{Input, Loss, Node, Note, Output};
pub use routing::{Advert, StaticRoutes, Way};
pub use settings::{Pattern, Protocol, RoutingSettings, TrafficSettings, pace};
pub use stack::{Backhaul, Blueprint, Fitting, Mote};
pub use traffic::Flow;
pub use transmitter::note_drop;
