//! A table of whole numbers at each of some moments, kept as its changes.
//!
//! Most of a table is as it was before, so a run of unchanged numbers is written as a zero and its
//! length. `script/recording.js` reads this form.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use motewatch_base::{Span, Time};
use motewatch_mote::Loss;
use motewatch_record::Shutter;
use serde::{Serialize, Serializer};

/// In a page, Base64 makes them a third more.
const MOST_BYTES: usize = 2_400_000;

/// Over the whole network, from the start of the run.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Totals {
    pub(crate) delivered: u64,
    pub(crate) lost: BTreeMap<Loss, u64>,
    pub(crate) spent_j: f64,
    pub(crate) ids_j: f64,
    pub(crate) running: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Still {
    #[serde(rename = "at_s", serialize_with = "in_seconds")]
    pub(crate) at: Time,
    #[serde(flatten)]
    totals: Totals,
    #[serde(serialize_with = "in_base64")]
    changes: Arc<[u8]>,
}

#[derive(Debug)]
pub(crate) struct Reel {
    pub(crate) stills: Vec<Still>,
    /// Every still but the run's last is at a multiple of this.
    pub(crate) period: Span,
    most: usize,
    latest: Vec<i64>,
}

impl Reel {
    pub(crate) fn new(shutter: Shutter, numbers: usize) -> Self {
        let (period, most) = (shutter.period, shutter.most as usize);
        Self { stills: Vec::new(), period, most, latest: vec![0; numbers] }
    }

    pub(crate) fn wants(&self, at: Time) -> bool {
        let is_new = self.stills.last().is_none_or(|last| last.at < at);
        is_new && at.as_nanos().is_multiple_of(self.period.as_nanos())
    }

    pub(crate) fn add(&mut self, at: Time, totals: Totals, table: &[i64]) {
        self.add_last(at, totals, table);
        let bytes: usize = self.stills.iter().map(|still| still.changes.len()).sum();
        if self.stills.len() > self.most || bytes > MOST_BYTES {
            self.thin();
        }
    }

    /// Adds a still that is sure to be kept.
    pub(crate) fn add_last(&mut self, at: Time, totals: Totals, table: &[i64]) {
        let changes = pack(table.iter().zip(&self.latest).map(|(now, before)| now - before));
        self.latest.copy_from_slice(table);
        self.stills.push(Still { at, totals, changes });
    }

    /// Drops every other still, and hands its changes on to the next.
    fn thin(&mut self) {
        self.period = self.period * 2;
        let mut pending = vec![0; self.latest.len()];
        for still in std::mem::take(&mut self.stills) {
            unpack_onto(&still.changes, &mut pending);
            if self.wants(still.at) {
                self.stills.push(Still { changes: pack(pending.iter().copied()), ..still });
                pending.fill(0);
            }
        }
        self.latest.iter_mut().zip(pending).for_each(|(latest, unsaid)| *latest -= unsaid);
    }
}

fn pack(changes: impl Iterator<Item = i64>) -> Arc<[u8]> {
    let (mut words, mut unchanged) = (Vec::new(), 0);
    for change in changes {
        if change == 0 {
            unchanged += 1;
            continue;
        }
        if unchanged > 0 {
            words.extend([0, std::mem::take(&mut unchanged)]);
        }
        words.push(change);
    }
    postcard::to_allocvec(&words).expect("numbers are plain data").into()
}

fn unpack_onto(bytes: &[u8], table: &mut [i64]) {
    let words: Vec<i64> = postcard::from_bytes(bytes).expect("they were packed here");
    let (mut words, mut at) = (words.into_iter(), 0);
    while let Some(change) = words.next() {
        table[at] += change;
        at += if change == 0 { words.next().unwrap_or(0) as usize } else { 1 };
    }
}

fn in_seconds<S: Serializer>(at: &Time, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_f64(at.as_secs())
}

fn in_base64<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&Base64Display::new(bytes, &BASE64_STANDARD))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shoots `seconds` of tables, and checks that each still that is kept gives its own back.
    fn shoot(most: u64, seconds: u64, table: impl Fn(i64) -> Vec<i64>) -> Reel {
        let mut reel = Reel::new(Shutter { period: Span::secs(1), most }, table(0).len());
        for second in 1..=seconds {
            let at = Time::after(Span::secs(second));
            if reel.wants(at) {
                reel.add(at, Totals::default(), &table(second as i64));
            }
        }
        let mut replayed = vec![0; table(0).len()];
        for still in &reel.stills {
            unpack_onto(&still.changes, &mut replayed);
            assert_eq!(replayed, table(still.at.as_secs() as i64));
        }
        reel
    }

    #[test]
    fn a_run_of_any_length_is_kept_in_few_even_stills() {
        let reel = shoot(8, 1000, |second| vec![0, 0, second, 7, 0, -second * second, second % 3]);
        let times: Vec<_> = reel.stills.iter().map(|still| still.at.as_secs()).collect();
        assert_eq!(times, [128.0, 256.0, 384.0, 512.0, 640.0, 768.0, 896.0]);
    }

    #[test]
    fn a_full_reel_does_not_want_its_last_moment_again() {
        let reel = shoot(8, 8, |second| vec![second]);
        assert_eq!((reel.stills.len(), reel.wants(Time::after(Span::secs(8)))), (8, false));
    }

    #[test]
    fn stills_that_change_a_lot_are_thinned_to_fit() {
        let reel = shoot(240, 40, |second| vec![second << 40; 40_000]);
        assert_eq!(reel.period, Span::secs(8));
        assert!(reel.stills.iter().map(|still| still.changes.len()).sum::<usize>() <= MOST_BYTES);
    }
}
