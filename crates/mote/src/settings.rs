//! The `[routing]` and `[traffic]` tables of a scenario.

use motewatch_base::{Address, Bounded, Content, Frame, Packet, Rank, Route, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RoutingSettings {
    /// How readings find their way.
    pub protocol: Protocol,
    /// How often a packet that the MAC gave up is sent again. By default 4; under static routing 0.
    pub resends: Option<Bounded<0, 15>>,
    /// How often RPL's root rebuilds the whole graph. By default it relies on local repair.
    pub global_repair: Option<Span>,
    /// How long AODV keeps an unused route.
    pub route_timeout: Option<Span>,
    /// How often a mote on an active AODV route greets its neighbours.
    pub hello_interval: Option<Span>,
    /// How often a source under AODV looks for a fresher route, though it has one.
    pub route_refresh: Option<Span>,
}

impl RoutingSettings {
    /// Gives the settings that the protocol uses their defaults.
    pub fn fill_in(&mut self, reading_interval: Span, wake_interval: Option<Span>) {
        self.resends.get_or_insert(self.protocol.resends());
        if self.protocol == Protocol::Aodv {
            // The RFC's 3 s and 1 s suit a channel forty times as fast, and flows with no long pauses.
            self.route_timeout.get_or_insert(
                (reading_interval * 3).clamp(Span::minutes(1) * pace(wake_interval), Span::LIMIT),
            );
            self.hello_interval
                .get_or_insert(reading_interval.max(Span::secs(10) * pace(wake_interval).pow(2)));
        }
    }
}

/// How many times slower than usual the protocols' timers must run. Among sleeping radios a
/// broadcast fills a whole wake interval. It is a power of two, as Trickle's intervals are.
pub fn pace(wake_interval: Option<Span>) -> u64 {
    wake_interval
        .map_or(0, |interval| Time::after(interval).periods(Span::millis(32)))
        .next_power_of_two()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// A tree towards the sinks, as in RFC 6550.
    #[default]
    Rpl,
    /// Routes on demand, as in RFC 3561.
    Aodv,
    /// Fewest hops over links within range, lowest id on ties.
    Static,
}

impl Protocol {
    /// When readings start, unless the scenario says: once routes have had time to form.
    pub const fn settling_time(self) -> Span {
        match self {
            Self::Rpl | Self::Aodv => Span::minutes(1),
            Self::Static => Span::ZERO,
        }
    }

    pub const fn resends(self) -> Bounded<0, 15> {
        match self {
            Self::Rpl | Self::Aodv => Bounded::new(4),
            Self::Static => Bounded::new(0),
        }
    }

    /// The longest reading that fits a frame from `origin`.
    pub fn longest_payload(self, origin: Address) -> usize {
        let route = match self {
            Self::Rpl => Route::Up { sender_rank: Rank::ROOT, rank_error: false },
            Self::Aodv => Route::To(origin),
            Self::Static => Route::Bare,
        };
        let empty = Packet::new(origin, route, Content::Reading { number: 0, bytes: 0 });
        Frame::room_beside(&empty).unwrap_or(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrafficSettings {
    /// How a mote's readings are spread in time.
    pub pattern: Pattern,
    /// The mean time between a mote's readings.
    pub interval: Span,
    /// A reading's size in bytes. Under static routing this is the whole MAC payload.
    pub payload: Bounded<4, 116>,
    /// When readings begin. By default after a minute; under static routing at once.
    pub start: Option<Span>,
    /// When they end. By default with the run.
    pub stop: Option<Span>,
    /// Under AODV: this many random pairs, in place of every mote sending to a sink.
    pub flows: Option<Bounded<1, 1_000_000>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    /// With a random phase.
    Periodic,
    /// With random gaps.
    Poisson,
}

impl Default for TrafficSettings {
    fn default() -> Self {
        Self {
            pattern: Pattern::Periodic,
            interval: Span::secs(10),
            payload: Bounded::new(32),
            start: None,
            stop: None,
            flows: None,
        }
    }
}
