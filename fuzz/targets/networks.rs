//! A few small networks, and their honest runs.

use std::fs;
use std::sync::LazyLock;

use anyhow::Result;
use motewatch_base::{Span, Time};
use motewatch_engine::{Checkpoint, Controls, WorkerReport, World, run_alone};
use motewatch_record::{Batch, Shutter};
use motewatch_scenario::{Plan, Registry, Scenario, Source};

use super::samples;
use crate::Motewatch;
use crate::crew::Job;
use crate::worker::build_world;

pub(super) const SHUTTER: Shutter = Shutter { period: Span::secs(60), most: 4 };

pub(super) static PROGRAM: LazyLock<Motewatch> = LazyLock::new(Motewatch::default);
pub(super) static PLANS: LazyLock<Vec<Plan>> = LazyLock::new(|| {
    let generated = samples("fuzz/seeds/networks").into_iter().map(|text| load(&text, b"", &[]));
    let traced = b"duration = '20s'\nfield.layout = 'layout'\ntraffic.start = '0s'";
    let traced = load(traced, &samples("fuzz/seeds/k7")[0], &[]);
    generated.chain([traced]).map(|scenario| scenario.unwrap().plan).collect()
});

/// What a run's one region has reported.
pub(super) struct Run {
    pub(super) checkpoints: Vec<(Time, Batch)>,
    pub(super) report: WorkerReport,
}

/// `scenario` can name `layout` as the file `layout`.
pub(super) fn load(scenario: &[u8], layout: &[u8], overrides: &[String]) -> Result<Scenario> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("scenario.toml");
    fs::write(&path, scenario)?;
    fs::write(folder.path().join("layout"), layout)?;
    Ok(motewatch_scenario::load(&Source::File(path), overrides, &registry())?)
}

pub(super) fn registry() -> Registry<'static> {
    PROGRAM.registry()
}

/// The first byte of an input chooses its network.
pub(super) fn choose(input: &[u8]) -> (usize, &[u8]) {
    input
        .split_first()
        .map_or((0, input), |(&first, rest)| (usize::from(first) % PLANS.len(), rest))
}

pub(super) fn untampered() -> Vec<Vec<u8>> {
    (0..PLANS.len() as u8).map(|network| vec![network]).collect()
}

pub(super) fn job(plan: &Plan) -> Job {
    let for_dataset = plan.mac.wake_interval.is_none();
    Job { plan: plan.clone(), capturing: true, for_dataset, shutter: Some(SHUTTER) }
}

pub(super) fn world(plan: &Plan) -> World {
    build_world(&PROGRAM, job(plan)).unwrap()
}

pub(super) fn run(world: World, controls: Controls) -> Result<Run> {
    let mut checkpoints = Vec::new();
    let report = run_alone(world, controls, |Checkpoint { now, batches, .. }| {
        checkpoints.extend(batches.into_iter().map(|batch| (now, batch)));
        Ok(())
    })?;
    Ok(Run { checkpoints, report })
}

/// Runs the first moments of a job, as a worker would.
pub(super) fn start(job: Job, controls: Controls) -> Result<()> {
    let mut world = build_world(&PROGRAM, job)?;
    world.duration = world.duration.min(Span::millis(500));
    run(world, controls).map(drop)
}
