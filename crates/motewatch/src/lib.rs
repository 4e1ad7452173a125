//! Motewatch, a testbed for intrusion detection in wireless sensor networks.
//!
//! This crate is the command line. It joins the others: a scenario becomes a plan, the plan a
//! network of motes for the engine, and the engine's records a folder of results.

mod address;
mod assembly;
mod built_in;
mod capture;
mod check;
mod cli;
mod coverage;
mod credentials;
mod crew;
mod dataset;
mod folder;
mod keeper;
mod learning;
mod listen;
mod pages;
mod private;
mod progress;
mod report;
mod run;
mod signals;
mod standing;
mod sweep;
mod worker;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use motewatch_attack::AttackKind;
use motewatch_patrol::DetectorKind;
use motewatch_scenario::{Registry, Scenario};

use crate::cli::{Cli, Command};

/// The program, with the attacks and detectors that it knows.
#[derive(Clone, Debug)]
pub struct Motewatch {
    attacks: Vec<AttackKind>,
    detectors: Vec<DetectorKind>,
}

impl Default for Motewatch {
    fn default() -> Self {
        Self { attacks: motewatch_attack::built_in(), detectors: motewatch_patrol::built_in() }
    }
}

/// A mistake of the user's, as opposed to a failure of the run.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct BadInput(String);

impl Motewatch {
    /// Does what the process's arguments ask.
    pub fn main(self) -> ExitCode {
        let outcome = match Cli::parse().command {
            Command::Run(options) => {
                if options.tethered {
                    sweep::exit_with_parent();
                }
                run::run(&self, &options)
            }
            Command::Sweep(options) => sweep::sweep(&self, &options),
            Command::Compare(options) => pages::compare(&options),
            Command::Check(options) => check::check(&self, &options),
            Command::Train(options) => learning::train(&options),
            Command::Evaluate(options) => learning::evaluate(&options),
            Command::List { name } => built_in::list(name.as_deref()),
            Command::Worker(options) => worker::work(self, options),
            Command::Credentials { file } => credentials::create(&file),
        };
        let Err(error) = outcome else { return ExitCode::SUCCESS };
        if let Some(error) = error.downcast_ref::<motewatch_scenario::Error>() {
            eprintln!("{error}");
            return ExitCode::from(2);
        }
        eprintln!("error: {error:#}");
        ExitCode::from(if error.is::<BadInput>() { 2 } else { 1 })
    }

    /// Loads a scenario file or a built-in one, and prints its warnings.
    fn load(&self, name: &std::path::Path, overrides: &[String]) -> Result<Scenario> {
        let registry = Registry { attacks: &self.attacks, detectors: &self.detectors };
        let scenario = motewatch_scenario::load(&built_in::source(name)?, overrides, &registry)?;
        for warning in &scenario.warnings {
            eprintln!("warning: {warning}");
        }
        Ok(scenario)
    }
}
