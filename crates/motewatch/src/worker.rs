//! `motewatch worker`.

use std::fs::File;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use clap::Args;
use motewatch_engine::{Controls, Invitation, World};
use motewatch_record::Shutter;

use crate::address;
use crate::assembly::Assembly;
use crate::crew::{self, Job};
use crate::external::{External, ExternalOptions};
use crate::listen::Server;
use crate::{Motewatch, credentials};

#[derive(Debug, Args)]
pub(crate) struct WorkerOptions {
    /// The host and UDP port of a `motewatch run --accept`
    #[arg(value_name = "HOST:PORT", value_parser = address::remote, required_unless_present = "invited")]
    coordinator: Option<String>,
    /// The file from `motewatch credentials` that the coordinator has too
    #[arg(long, value_name = "FILE", required_unless_present = "invited")]
    credentials: Option<PathBuf>,
    /// How long to wait for a coordinator that has not started
    #[arg(long, value_name = "TIME", default_value = crew::PATIENCE, value_parser = humantime::parse_duration)]
    wait: Duration,
    /// The UDP address at which other workers call this one [default: a free port, on loopback if
    /// the coordinator is there]
    #[arg(long, value_name = "ADDR", value_parser = address::local)]
    bind: Option<SocketAddr>,
    /// Answer health checks over HTTP, at /healthz. A port alone is on 127.0.0.1
    #[arg(long, value_name = "ADDR", value_parser = address::local)]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    pub(crate) external: ExternalOptions,
    /// Read all that from standard input, as the workers that `run` starts do
    #[arg(long, hide = true, conflicts_with_all = ["coordinator", "credentials"])]
    invited: bool,
}

pub(crate) fn work(program: Motewatch, options: WorkerOptions) -> Result<()> {
    let (invitation, controls) = match options.coordinator.zip(options.credentials) {
        Some((coordinator, path)) => {
            let (credentials, executable) = (credentials::read(&path)?, executable_hash()?);
            let invitation =
                Invitation::new(coordinator, credentials, options.wait, options.bind, executable);
            (invitation, crew::attended()?)
        }
        None => {
            let invitation = serde_json::from_reader(std::io::stdin().lock());
            (invitation.context("cannot read the invitation")?, Controls::default())
        }
    };
    let _server = options.listen.map(|it| Server::start(it, Router::new())).transpose()?;
    // Before it has links that a slow start would let lapse. A failure is kept for the coordinator to hear.
    let _ = program.external.as_deref().map(External::start);
    let build = move |job| build_world(&program, job).map_err(|error| format!("{error:#}"));
    motewatch_engine::serve(invitation, controls, build)?;
    (controls.say)("The run is complete");
    Ok(())
}

/// Tells this build from others of the same version, such as one with a detector of the user's.
pub(crate) fn executable_hash() -> Result<u64> {
    let mut hash = [0; 8];
    executable_hasher()?.finalize_xof().fill(&mut hash);
    Ok(u64::from_le_bytes(hash))
}

pub(crate) fn executable_hasher() -> Result<blake3::Hasher> {
    let mut hasher = blake3::Hasher::new();
    let read = std::env::current_exe().and_then(|path| hasher.update_reader(File::open(path)?));
    read.context("cannot read this program's own file")?;
    Ok(hasher)
}

pub(crate) fn build_world(program: &Motewatch, job: Job) -> Result<World> {
    let Job { plan, capturing, for_dataset, shutter } = job;
    plan.check(&program.registry())?;
    ensure!(shutter.is_none_or(Shutter::is_sound), "the coordinator's shutter would never close");
    Ok(Assembly::new(program, plan, for_dataset)?.ready()?.into_world(capturing, shutter))
}
