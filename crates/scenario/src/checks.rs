//! The checks on settings that their types do not make. None needs the field.

use std::ops::RangeInclusive;

use motewatch_base::{Finite, NonNegative, Positive, Span};
use motewatch_patrol::{DetectorKind, NO_DETECTOR};

use crate::document::Document;
use crate::settings::{EXCLUSIVE_KEYS, Settings};
use crate::{Error, limits, wording};

pub(crate) fn check(
    settings: &Settings,
    detectors: &[DetectorKind],
    document: &Document,
) -> Result<(), Error> {
    check_exclusive_keys("field", document)?;
    check_exclusive_keys("ids", document)?;
    check_numbers(settings, document)?;
    check_times(settings, document)?;
    let detector = settings.ids.detector.as_str();
    let known: Vec<_> = detectors.iter().map(|kind| kind.name).chain([NO_DETECTOR]).collect();
    if !known.contains(&detector) {
        let error = wording::unknown("detector", detector, &known);
        return Err(document.blame(&["ids.detector"], error));
    }
    Ok(())
}

/// `table` is a dotted key, such as `field` or `attack.0`.
pub(crate) fn check_exclusive_keys(table: &str, document: &Document) -> Result<(), Error> {
    let path = |key: &str| format!("{table}.{key}");
    let given =
        |keys: &[&'static str]| keys.iter().copied().find(|key| document.get(&path(key)).is_some());
    for (_, one, other) in EXCLUSIVE_KEYS.iter().filter(|(name, ..)| table.starts_with(name)) {
        if let (Some(one), Some(other)) = (given(one), given(other)) {
            let error = Error::new(format!("`{one}` and `{other}` cannot both be given"))
                .remedy("remove one of them");
            return Err(document.blame(&[path(other), path(one)], error));
        }
    }
    Ok(())
}

fn check_numbers(settings: &Settings, document: &Document) -> Result<(), Error> {
    let within = |key, value, range, unit| within(key, value, range, unit, document);
    let Settings { field, radio, mote, .. } = settings;
    let most_neighbours = limits::NEIGHBOURS as f64;
    within("field.degree", field.degree.map(Positive::get), 1.0..=most_neighbours, "")?;
    for side in field.size.iter().flatten() {
        within("field.size", Some(side.get()), 0.001..=limits::COORDINATE, " (metres)")?;
    }
    within("field.speed", field.speed.map(NonNegative::get), 0.0..=limits::SPEED, " (m/s)")?;
    within("radio.range", Some(radio.range.get()), limits::RANGE, " (metres)")?;
    let interference_range = radio.interference_range.map(Positive::get);
    within("radio.interference_range", interference_range, limits::RANGE, " (metres)")?;
    within("radio.exponent", Some(radio.exponent.get()), 1.5..=8.0, "")?;
    within("radio.shadowing", Some(radio.shadowing.get()), 0.0..=20.0, " (dB)")?;
    within("radio.fading", Some(radio.fading.get()), 0.0..=20.0, " (dB)")?;
    within("radio.loss_at_1m", radio.loss_at_1m.map(Finite::get), 0.0..=200.0, " (dB)")?;
    within("radio.tx_power", Some(radio.tx_power.get()), -100.0..=60.0, " (dBm)")?;
    within("radio.noise", Some(radio.noise.get()), -180.0..=-20.0, " (dBm)")?;
    within("radio.cca_threshold", radio.cca_threshold.map(Finite::get), -180.0..=60.0, " (dBm)")?;
    within("mote.battery", Some(mote.battery.get()), limits::BATTERY, " (joules)")
}

fn check_times(settings: &Settings, document: &Document) -> Result<(), Error> {
    let Settings { duration, mac, mote, routing, traffic, ids, .. } = settings;
    at_least("duration", Some(*duration), Span::millis(1), document)?;
    at_least("routing.global_repair", routing.global_repair, Span::secs(1), document)?;
    at_least("traffic.interval", Some(traffic.interval), limits::SHORTEST_INTERVAL, document)?;
    at_least("ids.window", Some(ids.window), Span::millis(100), document)?;
    at_least("ids.check_every", Some(ids.check_every), Span::millis(100), document)?;
    at_least("ids.round", Some(ids.round), Span::minutes(2), document)?;
    at_least("ids.term", Some(ids.term), Span::secs(10), document)?;
    at_least("routing.route_refresh", routing.route_refresh, Span::secs(1), document)?;
    at_least("routing.route_timeout", routing.route_timeout, Span::secs(1), document)?;
    at_least("routing.hello_interval", routing.hello_interval, Span::millis(100), document)?;
    at_least("mac.wake_interval", mac.wake_interval, Span::millis(10), document)?;
    at_most("mac.wake_interval", mac.wake_interval, Span::secs(10), document)?;
    at_most("mote.latency", Some(mote.latency), Span::secs(10), document)?;
    match (traffic.start, traffic.stop) {
        (Some(start), Some(stop)) if stop < start => {
            Err(stops_too_soon("traffic", start, stop, document))
        }
        _ => Ok(()),
    }
}

pub(crate) fn at_least(
    key: &str,
    value: Option<Span>,
    least: Span,
    document: &Document,
) -> Result<(), Error> {
    if value.is_none_or(|value| value >= least) {
        return Ok(());
    }
    let error =
        Error::new(format!("`{key}` is too short")).remedy(format!("write at least \"{least}\""));
    Err(document.blame(&[key], error))
}

pub(crate) fn stops_too_soon(table: &str, start: Span, stop: Span, document: &Document) -> Error {
    let error = Error::new(format!("`{table}` stops at {stop} but does not start until {start}"))
        .remedy("give a later `stop` or an earlier `start`; both count from the start of the run");
    document.blame(&[format!("{table}.stop"), format!("{table}.start")], error)
}

pub(crate) fn within(
    key: &str,
    value: Option<f64>,
    range: RangeInclusive<f64>,
    unit: &str,
    document: &Document,
) -> Result<(), Error> {
    if value.is_none_or(|value| range.contains(&value)) {
        return Ok(());
    }
    let error = Error::new(format!("`{key}` is out of range")).remedy(format!(
        "write a number from {} to {}{unit}",
        range.start(),
        range.end()
    ));
    Err(document.blame(&[key], error))
}

fn at_most(key: &str, value: Option<Span>, most: Span, document: &Document) -> Result<(), Error> {
    if value.is_none_or(|value| value <= most) {
        return Ok(());
    }
    let error =
        Error::new(format!("`{key}` is too long")).remedy(format!("write at most \"{most}\""));
    Err(document.blame(&[key], error))
}
