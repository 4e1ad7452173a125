//! `motewatch run`.

use std::io::Write;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow};
use motewatch_engine::Checkpoint;
use motewatch_patrol::DETECTOR_FAILED;
use motewatch_record::{Roster, Scorekeeper};
use motewatch_scenario::Scenario;
use motewatch_view::REPORT;

use crate::assembly::Assembly;
use crate::capture::{CAPTURE, CaptureFile};
use crate::cli::RunOptions;
use crate::dataset::{DATASET_FILES, DatasetFile};
use crate::folder::Folder;
use crate::keeper::{KEPT_FILES, Keeper};
use crate::listen::{Metrics, Server};
use crate::pages::{Film, Live};
use crate::progress::Progress;
use crate::standing::Standing;
use crate::{Motewatch, crew, report};

pub(crate) fn run(program: &Motewatch, options: &RunOptions) -> Result<()> {
    let started = Instant::now();
    // First, so that a sweep can set the program beside other detectors.
    let mut overrides = Vec::from_iter(options.external.choice());
    overrides.extend(options.overrides.set.iter().cloned());
    overrides.extend(options.seed.map(|seed| format!("seed={seed}")));
    let Scenario { plan, files, .. } = program.load(&options.scenario, &overrides)?;
    if options.dataset.is_some() && plan.ids.listen.is_some_and(|share| share.get() < 0.01) {
        eprintln!(
            "warning: the monitors seldom listen, so the data set will show little: set ids.listen=1"
        );
    }
    let metrics = Metrics::new(plan.duration, options.pace);
    let live = Live::new(&options.pages, options.listen.is_some());
    let routes = || metrics.routes().merge(live.routes());
    let server = options.listen.map(|it| Server::start(it, routes())).transpose()?;
    if let Some(server) = &server {
        eprintln!("Listening on {}", server.url());
    }
    let folder = match &options.out {
        Some(path) => {
            let inputs = files.iter().map(|(name, _)| name.as_str());
            let names: Vec<_> =
                inputs.chain([CAPTURE, REPORT]).chain(KEPT_FILES).chain(DATASET_FILES).collect();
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
    let mut film = Film::new(options, &live, &assembly, &files);
    if let Some(server) = &server {
        live.welcome(server.address);
    }
    let mut keeper = Keeper::new(&folder, files, started, options);
    let (standing, outcome) = simulate(
        assembly,
        options,
        &metrics,
        &mut keeper,
        &mut film,
        capture.as_mut(),
        dataset.as_mut(),
    );
    let Some(standing) = standing else { return outcome };
    let summary = &standing.results.summary;

    let keep = || {
        let tabled = keeper.write(&standing, outcome.as_ref().err());
        if !keeper.has_cleared_folder() {
            return tabled;
        }
        // No one's failure may cost the others.
        let reported = film.publish(&folder);
        let captured = capture.map(|capture| capture.publish(&folder)).transpose();
        let rows = dataset.map(|dataset| dataset.publish(&folder, summary)).transpose();
        tabled.and(rows).and(captured).and(reported)
    };
    let (kept, path) = (keep(), folder.path().display());
    if let (Ok(()), Err(error)) = (&outcome, &kept) {
        // With a full disk this may fail too, and the error is about to be shown anyway.
        let _ = keeper.write_circumstances(&standing, Some(error));
    }
    if let Err(error) = outcome {
        match kept {
            Ok(()) => eprintln!(
                "The results of the first {} s are in {path}, marked as incomplete",
                summary.simulated_s
            ),
            Err(also) => eprintln!("warning: {also:#}"),
        }
        live.farewell();
        return Err(error);
    }
    kept?;
    let mut out = std::io::stdout().lock();
    report::print(summary, &mut out)?;
    writeln!(out, "\nResults are in {path}")?;
    film.present(&folder);
    Ok(())
}

/// Returns how the run last stood, which is its end unless it failed.
fn simulate(
    assembly: Assembly,
    options: &RunOptions,
    metrics: &Metrics,
    keeper: &mut Keeper,
    film: &mut Film,
    mut capture: Option<&mut CaptureFile>,
    mut dataset: Option<&mut DatasetFile>,
) -> (Option<Arc<Standing>>, Result<()>) {
    let mut progress = Progress::new(assembly.plan.duration);
    let mut scorekeeper = Scorekeeper::new(assembly.roster(), assembly.plan.duration);
    let shutter = film.start(&mut scorekeeper);
    let mut latest = None;
    let observe = |Checkpoint { now, mut batches, reports }| {
        let examples = scorekeeper.absorb(now, &mut batches)?;
        if let Some(capture) = &mut capture {
            capture.absorb(&batches);
        }
        if let Some(dataset) = &mut dataset {
            dataset.absorb(&examples);
        }
        film.shoot(&mut scorekeeper);
        progress.reach(now);
        keeper.note_checkpoint();
        if let Some(reports) = reports {
            progress.lag(reports.iter().map(|report| report.lag).max().unwrap_or_default());
            let standing = latest.insert(Arc::new(Standing::new(&scorekeeper, reports, false)?));
            metrics.show(standing.clone());
            film.show(&standing.results.summary);
            if let Err(error) = keeper.offer(standing) {
                progress.say(&format!("warning: {error:#}; the run will try again at its end"));
            }
        }
        Ok(())
    };
    let reports = crew::simulate(assembly, options, shutter, observe);
    let (standing, outcome) =
        match reports.and_then(|it| Ok(Standing::new(&scorekeeper, it, true)?)) {
            Ok(standing) => {
                let standing = Arc::new(standing);
                metrics.show(standing.clone());
                (Some(standing), Ok(()))
            }
            Err(error) => (latest, Err(name_the_mote(error, scorekeeper.roster()))),
        };
    if let Some(standing) = &standing {
        film.finish(&mut scorekeeper, &standing.results.summary);
    }
    (standing, outcome)
}

/// The engine knows radios only by their numbers.
fn name_the_mote(error: anyhow::Error, roster: &Roster) -> anyhow::Error {
    let Some(motewatch_engine::Error::Panic(panic)) = error.downcast_ref() else { return error };
    let (mote, message) = (roster.describe(panic.radio), &panic.message);
    if message.starts_with(DETECTOR_FAILED) {
        anyhow!("{message} (on {mote})")
    } else {
        anyhow!("the actor of {mote} panicked: {message}")
    }
}
