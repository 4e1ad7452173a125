//! Scenarios and layouts, loaded as the program loads them.

mod cooja;
mod degrees;
mod errors;
mod extremes;
mod fields;
mod imports;
mod json;
mod layouts;
mod movement;
mod overrides;
mod placement;
mod resolved;
mod traces;
mod warnings;

use std::fs;
use std::path::Path;

use motewatch_scenario::{Error, Plan, Registry, Scenario, Source, load};
use proptest::test_runner::{Config, RngSeed};

fn load_file(path: &Path, overrides: &[&str]) -> Result<Scenario, Error> {
    let overrides: Vec<_> = overrides.iter().map(|text| text.to_string()).collect();
    let registry = Registry {
        attacks: &motewatch_attack::built_in(),
        detectors: &motewatch_patrol::built_in(),
    };
    load(&Source::File(path.into()), &overrides, &registry)
}

/// Loads `scenario` as `test.toml`, from a folder in which `layout` is `motes.csv`.
fn load_with(scenario: &str, layout: &[u8], overrides: &[&str]) -> Result<Scenario, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.toml");
    fs::write(&path, scenario).unwrap();
    fs::write(folder.path().join("motes.csv"), layout).unwrap();
    load_file(&path, overrides).map_err(|error| error.to_string())
}

#[track_caller]
fn accepted(scenario: &str, overrides: &[&str]) -> Scenario {
    load_with(scenario, &line_of(10), overrides).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_refused(result: Result<Scenario, String>, phrases: &[&str]) {
    let Err(message) = result else { panic!("accepted, though it should say {phrases:?}") };
    for phrase in phrases {
        assert!(message.contains(phrase), "no {phrase:?} in\n{message}");
    }
}

/// A scenario on `motes.csv`, to which more can be appended.
const LAID_OUT: &str = "field.layout = 'motes.csv'\nradio.model = 'disk'\n";

/// Motes 0, 1, 2 and so on, each in range of the next alone.
fn line_of(motes: usize) -> Vec<u8> {
    (0..motes).flat_map(|id| format!("{id} {} 0\n", 40 * id).into_bytes()).collect()
}

fn distance(plan: &Plan, one: usize, other: usize) -> f64 {
    plan.motes[one].position.distance_squared(plan.motes[other].position).sqrt()
}

/// Hops from a sink under static routing.
fn depth(plan: &Plan, mote: usize) -> usize {
    std::iter::successors(plan.motes[mote].parent, |at| plan.motes[at.index()].parent).count()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
