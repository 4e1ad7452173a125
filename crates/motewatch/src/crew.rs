//! Who does a run's work: this process, workers that it starts, or workers that join it.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, value_parser};
use motewatch_engine::{Checkpoint, Controls, Crew, WorkerReport};
use motewatch_radio::MAX_REGIONS;
use motewatch_record::{Shutter, Unsound};
use motewatch_scenario::Plan;
use serde::{Deserialize, Serialize};

use crate::assembly::Assembly;
use crate::cli::RunOptions;
use crate::{address, credentials, signals, worker};

/// How long a coordinator and its workers wait for each other by default.
pub(crate) const PATIENCE: &str = "5m";

#[derive(Debug, Args)]
pub(crate) struct CrewOptions {
    /// Cut the field into N regions, each in a process of its own. The results are the same
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=MAX_REGIONS as i64))]
    workers: u8,
    /// Start no workers, but let `motewatch worker`s join at this UDP address, such as 0.0.0.0:7700.
    /// A port alone is on 127.0.0.1
    #[arg(long, value_name = "ADDR", value_parser = address::local, requires = "credentials")]
    accept: Option<SocketAddr>,
    /// The file from `motewatch credentials` that those workers must have too
    #[arg(long, value_name = "FILE", requires = "accept")]
    credentials: Option<PathBuf>,
    /// How long to wait for them
    #[arg(long, value_name = "TIME", default_value = PATIENCE, value_parser = humantime::parse_duration, requires = "accept")]
    wait: Duration,
    /// Have workers meet after every 192 µs, as a check on their promises
    #[arg(long, hide = true)]
    fixed_windows: bool,
}

impl CrewOptions {
    /// Whether the one region runs in this process.
    pub(crate) const fn is_alone(&self) -> bool {
        self.workers == 1 && self.accept.is_none()
    }
}

/// All that a worker is sent. The plan holds the contents of every file that the scenario names.
/// Nothing here may name a file or a program: a worker opens and runs only what its own command
/// line says.
#[derive(Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) plan: Plan,
    pub(crate) capturing: bool,
    pub(crate) for_dataset: bool,
    pub(crate) shutter: Option<Shutter>,
}

/// For a process that someone is watching: it says who joins, and a signal stops it in good order.
pub(crate) fn attended() -> Result<Controls> {
    signals::catch().context("cannot catch signals")?;
    Ok(Controls { stop: signals::received, say: |line| eprintln!("{line}"), ..Controls::default() })
}

pub(crate) fn simulate(
    assembly: Assembly,
    options: &RunOptions,
    shutter: Option<Shutter>,
    observe: impl FnMut(Checkpoint) -> Result<(), Unsound> + Send,
) -> Result<Vec<WorkerReport>> {
    let controls = if options.tethered { Controls::default() } else { attended()? };
    let CrewOptions { workers, accept, ref credentials, wait, fixed_windows } = options.crew;
    let controls = Controls { pace: options.pace, fixed_windows, ..controls };
    if options.crew.is_alone() {
        let world = assembly.ready()?.into_world(options.pcap, shutter);
        return Ok(vec![motewatch_engine::run_alone(world, controls, observe)?]);
    }
    let program = std::env::current_exe().context("cannot find this program, to start workers")?;
    let launch = || {
        let mut command = Command::new(&program);
        command.args(["worker", "--invited"]).args(options.external.arguments());
        command
    };
    let crew = match accept.zip(credentials.as_ref()) {
        Some((address, path)) => {
            let (credentials, executable) = (credentials::read(path)?, worker::executable_hash()?);
            Crew::Remote { address, credentials, patience: wait, executable }
        }
        None => Crew::Local(&launch),
    };
    let (capturing, for_dataset) = (options.pcap, options.dataset.is_some());
    let job = Job { plan: assembly.plan, capturing, for_dataset, shutter };
    Ok(motewatch_engine::coordinate(&job, workers.into(), crew, controls, observe)?)
}
