//! `motewatch run`.

use std::io::Write;
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use motewatch_engine::{Checkpoint, WorkerReport};
use motewatch_patrol::DETECTOR_FAILED;
use motewatch_record::{Results, Scorekeeper, write_nodes, write_verdicts};
use motewatch_scenario::Scenario;
use serde_json::json;

use crate::assembly::Assembly;
use crate::capture::{CAPTURE, CaptureFile};
use crate::cli::RunOptions;
use crate::dataset::{DATASET_FILES, DatasetFile};
use crate::folder::Folder;
use crate::listen::{Metrics, Server};
use crate::progress::Progress;
use crate::standing::Standing;
use crate::{Motewatch, report};

pub(crate) fn run(program: &Motewatch, options: &RunOptions) -> Result<()> {
    let started = Instant::now();
    let mut overrides = options.overrides.set.clone();
    overrides.extend(options.seed.map(|seed| format!("seed={seed}")));
    let Scenario { plan, files, .. } = program.load(&options.scenario, &overrides)?;
    let metrics = Metrics::new(plan.duration, options.pace);
    let server = options.listen.map(|it| Server::start(it, metrics.routes())).transpose()?;
    if let Some(server) = &server {
        eprintln!("Listening on {}", server.url());
    }
    let folder = match &options.out {
        Some(path) => {
            let inputs = files.iter().map(|(name, _)| name.as_str());
            let names: Vec<_> = inputs
                .chain([
                    CAPTURE,
                    "curves.csv",
                    "nodes.csv",
                    "run.json",
                    "summary.json",
                    "verdicts.csv",
                ])
                .chain(DATASET_FILES)
                .collect();
            Folder::claim(path, &names, options.force)?
        }
        None => Folder::fresh(&options.scenario.file_stem().unwrap_or_default().to_string_lossy())?,
    };

    let assembly = Assembly::new(program, plan, options.dataset.is_some())?;
    let mut capture =
        options.pcap.then(|| CaptureFile::create(&folder, assembly.roster())).transpose()?;
    let mut dataset = options
        .dataset
        .map(|format| DatasetFile::create(&folder, format, &assembly))
        .transpose()?;
    let standing = simulate(assembly, options, &metrics, capture.as_mut(), dataset.as_mut())?;
    let Standing { results, workers } = &*standing;

    folder.discard(CAPTURE)?;
    DATASET_FILES.iter().try_for_each(|name| folder.discard(name))?;
    folder.write_json("run.json", &circumstances(started, results, workers))?;
    for (name, bytes) in &files {
        folder.write(name, |out| out.write_all(bytes))?;
    }
    folder.write("nodes.csv", |out| write_nodes(&results.nodes, out))?;
    folder.write("verdicts.csv", |out| write_verdicts(&results.verdicts, out))?;
    folder.write("curves.csv", |out| results.curves.write(out))?;
    folder.write_json("summary.json", &results.summary)?;
    // Neither one's failure may cost the other.
    let captured = capture.map(|capture| capture.publish(&folder)).transpose();
    dataset.map(|dataset| dataset.publish(&folder, &results.summary)).transpose()?;
    captured?;
    let mut out = std::io::stdout().lock();
    report::print(&results.summary, &mut out)?;
    Ok(writeln!(out, "\nResults are in {}", folder.path().display())?)
}

fn simulate(
    assembly: Assembly,
    options: &RunOptions,
    metrics: &Metrics,
    mut capture: Option<&mut CaptureFile>,
    mut dataset: Option<&mut DatasetFile>,
) -> Result<Arc<Standing>> {
    let workers = usize::from(options.workers);
    let (capturing, for_dataset) = (capture.is_some(), dataset.is_some());
    let mut progress = Progress::new(assembly.plan.duration);
    let mut scorekeeper = Scorekeeper::new(assembly.roster());
    let observe = |Checkpoint { now, batches, reports }| {
        if let Some(capture) = &mut capture {
            capture.absorb(&batches);
        }
        let examples = scorekeeper.absorb(now, batches);
        if let Some(dataset) = &mut dataset {
            dataset.absorb(&examples);
        }
        progress.reach(now);
        if let Some(reports) = reports {
            progress.lag(reports.iter().map(|report| report.lag).max().unwrap_or_default());
            metrics.show(Arc::new(Standing::new(&scorekeeper, reports, false)));
        }
    };
    let outcome = if workers == 1 {
        motewatch_engine::run_alone(&assembly.into_world(capturing), options.pace, observe)
            .map(|report| vec![report])
    } else {
        let program =
            std::env::current_exe().context("cannot find this program, to start workers")?;
        let launch = || {
            let mut command = Command::new(&program);
            command.arg("worker");
            command
        };
        motewatch_engine::coordinate(
            &(&assembly.plan, capturing, for_dataset),
            workers,
            options.pace,
            launch,
            observe,
        )
    };
    let reports = outcome.map_err(|error| match error {
        motewatch_engine::Error::Panic(panic) if panic.message.starts_with(DETECTOR_FAILED) => {
            anyhow!("{} (on {})", panic.message, scorekeeper.roster().describe(panic.radio))
        }
        motewatch_engine::Error::Panic(panic) => {
            anyhow!(
                "the actor of {} panicked: {}",
                scorekeeper.roster().describe(panic.radio),
                panic.message
            )
        }
        error => error.into(),
    })?;
    let standing = Arc::new(Standing::new(&scorekeeper, reports, true));
    metrics.show(standing.clone());
    Ok(standing)
}

/// `run.json`: what may differ between two runs of one scenario and seed.
fn circumstances(
    started: Instant,
    results: &Results,
    workers: &[WorkerReport],
) -> serde_json::Value {
    let mut region_of = vec![0; workers.iter().map(|worker| worker.radios.len()).sum()];
    for (region, worker) in workers.iter().enumerate() {
        worker.radios.iter().for_each(|(radio, _)| region_of[radio.id.index()] = region);
    }
    let crossings = results
        .migrations
        .iter()
        .filter(|((from, to), _)| region_of[from.index()] != region_of[to.index()]);
    let others = workers.iter().filter(|worker| worker.process != std::process::id());
    let own_cpu_s = cpu_time::ProcessTime::now().as_duration().as_secs_f64();
    let describe = |worker: &WorkerReport| {
        json!({
            "pid": worker.process,
            "radios": worker.radios.len(),
            "cpu_s": worker.cpu_s,
            "rounds": worker.rounds,
            "quic_bytes_sent": worker.links.iter().map(|link| link.bytes_sent).sum::<u64>(),
        })
    };
    json!({
        "format": 1,
        "version": env!("CARGO_PKG_VERSION"),
        "command": std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>(),
        "wall_s": started.elapsed().as_secs_f64(),
        "cpu_s": own_cpu_s + others.map(|worker| worker.cpu_s).sum::<f64>(),
        "migrations_between_workers": crossings.map(|(_, count)| count).sum::<u64>(),
        "workers": workers.iter().map(describe).collect::<Vec<_>>(),
    })
}
