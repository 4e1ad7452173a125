//! What the fuzzer feeds its bytes to. It is compiled into the library, whose insides it needs, but
//! only for tests and with the feature `libfuzzer`.

mod files;
mod frames;
mod networks;
mod protocol;
mod tampering;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::{external, sweep};

pub struct Target {
    pub name: &'static str,
    /// May refuse its input, but must not panic, hang or take much memory.
    take: fn(&[u8]) -> Result<()>,
    /// Inputs that it accepts.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

impl Target {
    const fn new(
        name: &'static str,
        take: fn(&[u8]) -> Result<()>,
        seeds: fn() -> Vec<Vec<u8>>,
    ) -> Self {
        Self { name, take, seeds }
    }

    /// A refusal is put into words, since quoting odd input has its own ways to fail.
    pub fn answer(&self, input: &[u8]) -> Result<(), String> {
        (self.take)(input).map_err(|error| format!("{error:#}"))
    }
}

pub const TARGETS: &[Target] = &[
    Target::new("scenario", files::scenario, files::scenario_seeds),
    Target::new("study", files::study, files::study_seeds),
    Target::new("table", files::layout, || samples("fuzz/seeds/table")),
    Target::new("json", files::layout, || samples("fuzz/seeds/json")),
    Target::new("cooja", files::layout, || samples("fuzz/seeds/cooja")),
    Target::new("ns2", files::layout, || samples("fuzz/seeds/ns2")),
    Target::new("k7", files::layout, || samples("fuzz/seeds/k7")),
    Target::new("delimited", files::rows, || samples("fuzz/seeds/delimited")),
    Target::new("arff", files::rows, || samples("fuzz/seeds/arff")),
    Target::new("model", files::model, files::model_seeds),
    Target::new("compact", files::compact, files::compact_seeds),
    Target::new("replies", external::fuzz::replies, external::fuzz::seeds),
    Target::new("compare", files::results, files::results_seeds),
    Target::new("sweep", sweep::fuzz::records, files::record_seeds),
    Target::new("frames", frames::hear, frames::seeds),
    Target::new("stream", protocol::stream, protocol::stream_seeds),
    Target::new("job", protocol::job, networks::untampered),
    Target::new("rounds", protocol::rounds, networks::untampered),
    Target::new("progress", protocol::progress, networks::untampered),
];

/// The files in one of the project's folders, in the order of their names.
fn samples(folder: &str) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}
