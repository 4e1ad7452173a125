//! The ranges of settings that are narrower than their types'. The checks and the schema read them.

use std::ops::RangeInclusive;

use motewatch_base::Span;

use crate::limits;

/// Each with the words for its unit.
pub(crate) const NUMBERS: [(&str, RangeInclusive<f64>, &str); 12] = [
    ("field.degree", 1.0..=limits::NEIGHBOURS as f64, ""),
    ("field.speed", 0.0..=limits::SPEED, " (m/s)"),
    ("radio.range", limits::RANGE, " (metres)"),
    ("radio.interference_range", limits::RANGE, " (metres)"),
    ("radio.exponent", 1.5..=8.0, ""),
    ("radio.shadowing", 0.0..=20.0, " (dB)"),
    ("radio.fading", 0.0..=20.0, " (dB)"),
    ("radio.loss_at_1m", 0.0..=200.0, " (dB)"),
    ("radio.tx_power", -100.0..=60.0, " (dBm)"),
    ("radio.noise", -180.0..=-20.0, " (dBm)"),
    ("radio.cca_threshold", -180.0..=60.0, " (dBm)"),
    ("mote.battery", limits::BATTERY, " (joules)"),
];

/// Of each length in `field.size`, in metres.
pub(crate) const SIDE: RangeInclusive<f64> = 0.001..=limits::COORDINATE;

pub(crate) const TIMES: [(&str, RangeInclusive<Span>); 12] = [
    ("duration", Span::millis(1)..=Span::LIMIT),
    ("routing.global_repair", Span::secs(1)..=Span::LIMIT),
    ("traffic.interval", limits::SHORTEST_INTERVAL..=Span::LIMIT),
    ("ids.window", Span::millis(100)..=Span::LIMIT),
    ("ids.check_every", Span::millis(100)..=Span::LIMIT),
    ("ids.round", Span::minutes(2)..=Span::LIMIT),
    ("ids.term", Span::secs(10)..=Span::LIMIT),
    ("routing.route_refresh", Span::secs(1)..=Span::LIMIT),
    ("routing.route_timeout", Span::secs(1)..=Span::LIMIT),
    ("routing.hello_interval", Span::millis(100)..=Span::LIMIT),
    ("mac.wake_interval", Span::millis(10)..=Span::secs(10)),
    ("mote.latency", Span::ZERO..=Span::secs(10)),
];
