//! The checks on settings that their types do not make. None needs the field.

use std::ops::RangeInclusive;

use motewatch_base::Span;
use motewatch_patrol::{DetectorKind, NO_DETECTOR};

use crate::document::Document;
use crate::settings::{EXCLUSIVE_KEYS, Settings};
use crate::{Error, ranges, wording};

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
    let known = detector_names(detectors);
    if !known.contains(&detector) {
        let error = wording::unknown("detector", detector, &known);
        return Err(document.blame(&["ids.detector"], error));
    }
    Ok(())
}

pub(crate) fn detector_names(detectors: &[DetectorKind]) -> Vec<&'static str> {
    detectors.iter().map(|kind| kind.name).chain([NO_DETECTOR]).collect()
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

/// The defaults are in range, so only what is given is looked at.
fn check_numbers(settings: &Settings, document: &Document) -> Result<(), Error> {
    for (key, range, unit) in ranges::NUMBERS {
        within(key, document.read(key, |why| Error::new(why))?, range, unit, document)?;
    }
    for side in settings.field.size.iter().flatten() {
        within("field.size", Some(side.get()), ranges::SIDE, " (metres)", document)?;
    }
    Ok(())
}

fn check_times(Settings { traffic, .. }: &Settings, document: &Document) -> Result<(), Error> {
    for (key, range) in ranges::TIMES {
        let time = document.read(key, |why| Error::new(why))?;
        at_least(key, time, *range.start(), document)?;
        at_most(key, time, *range.end(), document)?;
    }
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
