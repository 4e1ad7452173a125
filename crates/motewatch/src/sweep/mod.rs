//! `motewatch sweep`.
//!
//! Each run leaves a record in the output folder, and the tables are made from the records alone.
//! That is why a resumed sweep, and one merged from shards, give the bytes of a plain one.

mod axes;
mod child;
mod dataset;
mod figure;
#[cfg(any(test, feature = "libfuzzer"))]
pub(crate) mod fuzz;
mod headlines;
mod options;
mod page;
mod pool;
mod results;
mod slurm;
mod statistics;
mod store;
mod svg;
mod tables;

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Mutex;

use anyhow::{Result, bail};
use motewatch_scenario::{Kept, Source, Study, StudyOptions};
use motewatch_view::{Page, REPORT};

use self::child::Launcher;
pub(crate) use self::child::exit_with_parent;
use self::headlines::HEADLINES;
use self::options::Shard;
pub(crate) use self::options::SweepOptions;
use self::pool::{Progress, in_parallel};
use self::results::Results;
use self::store::{Access, Fingerprint, Outcome, Store};
use crate::dataset::DATASET_FILES;
use crate::{Motewatch, built_in, pages};

/// How many warnings, failures or shards a message lists.
const MOST_LISTED: usize = 10;

#[derive(Clone, Copy, Debug)]
struct Run {
    point: usize,
    seed: u64,
}

pub(crate) fn sweep(program: &Motewatch, options: &SweepOptions) -> Result<()> {
    let study = Study::new(
        &built_in::source(&options.scenario)?,
        StudyOptions {
            seeds: options.seeds,
            first_seed: options.first_seed,
            vary: &options.vary,
            set: &options.overrides.set,
        },
        |name| matches!(built_in::source(name), Ok(Source::BuiltIn { .. })),
    )?;
    let source = built_in::source(&study.scenario)?;
    let jobs = match options.jobs {
        Some(jobs) => jobs.into(),
        None => std::thread::available_parallelism()?.get(),
    };
    let costs = check_points(program, &study, &source, jobs)?;

    // The runs read copies, so that the user may edit the originals meanwhile.
    let kept = study.keep(&source, &options.out)?;
    let launcher = Launcher::new(options.dataset.is_some(), options.external.clone())?;
    let access = match options.shard {
        Some(Shard { count, .. }) => Access::Shard { count },
        None if options.merge => Access::Merge,
        None => Access::Whole,
    };
    let fingerprint = Fingerprint::new(&kept, launcher.build()?, options.dataset.is_some());
    let store = Store::open(&options.out, &kept, fingerprint, access, options.force)?;
    let study = &kept.study;

    if let Some(shards) = options.slurm {
        store.note_shard_count(shards.into())?;
        // The first job may start at once, and must find the folder free.
        drop(store);
        return slurm::submit(launcher.program(), shards, options);
    }
    let Shard { index, count } = options.shard.unwrap_or(Shard { index: 0, count: 1 });
    let runs: Vec<_> = runs_of(study).skip(index).step_by(count).collect();
    if options.merge {
        require_all(&runs, &store)?;
    } else {
        complete(study, &runs, &costs, &launcher, &store, jobs)?;
    }
    let closing = if options.shard.is_some() {
        format!("Shard {index}/{count} has ended. When all have, give --merge in place of --shard.")
    } else {
        let results = Results::gather(study, |run| store.outcome(run))?;
        publish(&results, &kept, &store)?;
        if let Some(format) = options.dataset {
            dataset::publish(study, &store, format)?;
        }
        format!("{}\nResults are in {}", headlines::table(&results), options.out.display())
    };
    writeln!(std::io::stdout(), "{closing}")?;
    if options.open {
        pages::open_file(&options.out.join(REPORT));
    }
    report_failures(study, &runs, &store)
}

/// In the order of `runs.csv`.
fn runs_of(study: &Study) -> impl Iterator<Item = Run> {
    (0..study.points()).flat_map(|point| study.seeds.clone().map(move |seed| Run { point, seed }))
}

/// Loads every point and prints its warnings. Gives a guess at each one's cost, in mote-seconds.
fn check_points(
    program: &Motewatch,
    study: &Study,
    source: &Source,
    jobs: usize,
) -> Result<Vec<f64>> {
    let registry = program.registry();
    let points = in_parallel(study.points(), jobs, |point| {
        let scenario = study.load(point, source, &registry)?;
        let cost = scenario.plan.motes.len() as f64 * scenario.plan.duration.as_secs();
        Ok((cost, scenario.warnings))
    })?;
    let mut seen = BTreeSet::new();
    for (point, (_, warnings)) in points.iter().enumerate() {
        for warning in warnings {
            if seen.insert(warning) && seen.len() <= MOST_LISTED {
                eprintln!("warning: {warning} (with {})", study.describe(point, study.seeds.start));
            }
        }
    }
    if seen.len() > MOST_LISTED {
        eprintln!("warning: and {} more", seen.len() - MOST_LISTED);
    }
    Ok(points.into_iter().map(|(cost, _)| cost).collect())
}

/// Does those of `runs` that have not finished.
fn complete(
    study: &Study,
    runs: &[Run],
    costs: &[f64],
    launcher: &Launcher,
    store: &Store,
    jobs: usize,
) -> Result<()> {
    let mut left = runs.to_vec();
    left.retain(|&run| !matches!(store.outcome(run), Some(Outcome::Finished(_))));
    eprintln!(
        "{} runs: {} already finished, {} to do",
        runs.len(),
        runs.len() - left.len(),
        left.len()
    );
    // With the longest first, no core is left to finish a long run alone.
    left.sort_by(|a, b| costs[b.point].total_cmp(&costs[a.point]).then(a.seed.cmp(&b.seed)));
    let total_cost = left.iter().map(|run| costs[run.point]).sum();
    let progress = Mutex::new(Progress::new(left.len(), total_cost));
    in_parallel(left.len(), jobs, |index| {
        let run = left[index];
        let scratch = store.scratch()?;
        let outcome = launcher.run(study, run, scratch.path())?;
        store.record(run, &outcome, scratch.path())?;
        let mut progress = progress.lock().expect("no thread panics while it shows progress");
        if let Outcome::Failed(why) = outcome {
            progress.say(&format!("failed: {}: {why}", study.describe(run.point, run.seed)));
        }
        progress.advance(costs[run.point]);
        Ok(())
    })?;
    Ok(())
}

fn require_all(runs: &[Run], store: &Store) -> Result<()> {
    let missing: Vec<_> = (0..runs.len()).filter(|&at| store.outcome(runs[at]).is_none()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let owners = store.shard_count().map_or(String::new(), |count| {
        let shards: BTreeSet<_> = missing.iter().map(|at| at % count).collect();
        format!(", from these shards:{}", listed(shards.iter().map(|at| format!("{at}/{count}"))))
    });
    bail!(
        "nothing was merged: {} of {} runs are missing{owners}\n\
         Run the shards that did not end, or leave out --merge to do the rest here.",
        missing.len(),
        runs.len()
    )
}

fn publish(results: &Results, kept: &Kept, store: &Store) -> Result<()> {
    let folder = store.folder();
    folder.write(tables::RUNS, |out| tables::write_runs(results, out))?;
    folder.write(tables::DIFFERENCES, |out| tables::write_differences(results, out))?;
    let figures: Vec<_> = HEADLINES.iter().map(|it| figure::draw(results, it)).collect();
    for (headline, figure) in HEADLINES.iter().zip(&figures) {
        folder.write(headline.file, |out| out.write_all(figure.as_bytes()))?;
    }
    folder.write(REPORT, |out| Page::Sweep(&page::data(results, kept, &figures)).write(out))?;
    folder.write(tables::SUMMARY, |out| tables::write_summary(results, out))
}

/// The files that are made from the records.
fn published() -> impl Iterator<Item = &'static str> {
    let tables = [tables::RUNS, tables::SUMMARY, tables::DIFFERENCES, REPORT];
    tables.into_iter().chain(HEADLINES.iter().map(|headline| headline.file)).chain(DATASET_FILES)
}

fn report_failures(study: &Study, runs: &[Run], store: &Store) -> Result<()> {
    let describe = |&run: &Run| match store.outcome(run)? {
        Outcome::Failed(why) => Some(format!("{}: {why}", study.describe(run.point, run.seed))),
        Outcome::Finished(_) => None,
    };
    let failures: Vec<_> = runs.iter().filter_map(describe).collect();
    if failures.is_empty() {
        return Ok(());
    }
    bail!(
        "{} of {} runs failed:{}\nResuming the sweep tries them again.",
        failures.len(),
        runs.len(),
        listed(failures.into_iter())
    )
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more =
        (items.len() > MOST_LISTED).then(|| format!("and {} more", items.len() - MOST_LISTED));
    items.take(MOST_LISTED).chain(more).map(|item| format!("\n  {item}")).collect()
}
