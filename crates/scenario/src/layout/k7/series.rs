//! One link's measurements on many channels, as one series.

use std::time::Duration;

use motewatch_base::{Span, Time};
use motewatch_radio::LinkSample;

use super::measurements::Measurement;

/// The mean over `channels` of the latest measurement on each, which is what a radio that hops
/// would see. A channel's first measurement holds from time zero, and one with none delivers
/// nothing: traces leave out the bursts that nobody heard. `rows` are in time order.
pub(super) fn over_channels(
    rows: &[Measurement],
    channels: u64,
    start: Duration,
) -> Vec<LinkSample> {
    let bits: Vec<u64> = (0..64).map(|bit| 1 << bit).filter(|bit| channels & bit != 0).collect();
    let covers = |row: &Measurement, bit: u64| row.channels.is_none_or(|named| named & bit != 0);
    let mut latest: Vec<_> =
        bits.iter().map(|&bit| rows.iter().find(|row| covers(row, bit))).collect();
    if latest.iter().all(Option::is_none) {
        return Vec::new();
    }
    let mut samples = vec![mean(&latest, Time::ZERO)];
    for row in rows {
        for (&bit, slot) in bits.iter().zip(&mut latest) {
            if covers(row, bit) {
                *slot = Some(row);
            }
        }
        let elapsed = (row.time - start).as_nanos().min(Span::LIMIT.as_nanos().into());
        let sample = mean(&latest, Time::after(Span::nanos(elapsed as u64)));
        samples.pop_if(|last| last.from == sample.from);
        if samples.last().is_none_or(|last| (last.pdr, last.rssi) != (sample.pdr, sample.rssi)) {
            samples.push(sample);
        }
    }
    samples
}

fn mean(channels: &[Option<&Measurement>], from: Time) -> LinkSample {
    let (mut delivered, mut heard, mut strength) = (0.0, 0.0, 0.0);
    for row in channels.iter().flatten() {
        let pdr = f64::from(row.pdr);
        delivered += pdr;
        // The strength is that of the frames that arrive, so a channel counts by its share of them.
        if let Some(rssi) = row.rssi {
            heard += pdr;
            strength += pdr * f64::from(rssi);
        }
    }
    let rssi = (heard > 0.0).then(|| (strength / heard) as f32);
    LinkSample { from, rssi, pdr: (delivered / channels.len() as f64) as f32 }
}
