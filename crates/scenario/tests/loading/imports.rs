//! What holds for every format of layout.

use std::fs;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use motewatch_scenario::Scenario;
use proptest::prelude::*;

use crate::{assert_refused, cooja, json, load_file, load_with, movement, seeded, traces};

/// The file is named `motes.csv` whatever it holds, so only its content can tell the format.
pub(crate) fn import(layout: impl AsRef<[u8]>, overrides: &[&str]) -> Result<Scenario, String> {
    load_with("field.layout = 'motes.csv'", layout.as_ref(), overrides)
}

#[track_caller]
pub(crate) fn assert_refused_at(layout: &str, line: usize, phrase: &str) {
    assert_refused(import(layout, &[]), &[&format!("motes.csv:{line}:"), phrase]);
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

const SAMPLES: [&str; 4] = [cooja::OLD, json::WRAPPED, movement::WALK, traces::SWEEP];

#[test]
fn every_format_gives_the_same_plan_gzipped_and_from_the_output_folder() {
    for sample in SAMPLES {
        let plain = import(sample, &[]).unwrap();
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in import(gzipped(sample.as_bytes()), &[]).unwrap().files {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        let again = load_file(&folder.path().join("scenario.toml"), &[]).unwrap();
        assert_eq!(format!("{:?}", again.plan), format!("{:?}", plain.plan));
    }
}

#[test]
fn gzip_that_is_cut_short_or_unpacks_past_the_limit_is_refused() {
    let megabyte = gzipped(&vec![b' '; 1 << 20]);
    assert_refused(import(&megabyte[..100], &[]), &["on unpacking"]);
    assert_refused(import(megabyte.repeat(300), &[]), &["over the limit of 256 MB"]);
}

#[test]
fn deep_nesting_is_refused_without_exhausting_the_stack() {
    for (open, close, phrase) in
        [("<a>", "</a>", "nested over 100 deep"), ("{\"a\":[", "]}", "no positions")]
    {
        let nested = open.repeat(100_000) + &close.repeat(100_000);
        assert_refused(import(nested, &[]), &[phrase]);
    }
}

#[test]
fn a_file_that_is_not_text_is_called_so() {
    for bytes in [&b"PK\x03\x04\x14\0\x06\0"[..], b"x\0,\0y\0\n\0"] {
        assert_refused(import(bytes, &[]), &["not text", "UTF-8", "CSV"]);
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_damaged_file_is_read_or_refused_by_name(
        sample in prop::sample::select(&SAMPLES[..]),
        (at, cut) in (any::<prop::sample::Index>(), 0..12usize),
        piece in prop::sample::select(vec![
            "", "-", "1e308", "1e-320", "nan", "é", "\"", ",", "\n", "\r", "<", ">", "{", "[", "$", "+",
        ]),
    ) {
        let at = at.index(sample.len());
        let damaged = [&sample[..at], piece, &sample[(at + cut).min(sample.len())..]].concat();
        match import(damaged, &[]) {
            Ok(scenario) => prop_assert!(scenario.survey.nodes > scenario.survey.sinks),
            Err(message) => prop_assert!(message.contains("motes.csv"), "{}", message),
        }
    }
}
