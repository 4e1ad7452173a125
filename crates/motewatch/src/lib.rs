//! Motewatch, a testbed for intrusion detection in wireless sensor networks.
//!
//! This crate is the command line. It joins the others: a scenario becomes a plan, the plan a
//! network of motes for the engine, and the engine's records a folder of results.
//!
//! A program of your own can be the whole command line, with more attacks and detectors. It is its
//! own worker, so they work on any number of processes. `examples/` has one of each.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     motewatch::Motewatch::default() /* .with_attack(…).with_detector(…) */ .main()
//! }
//! ```

/// In the place of the standard one, which panics once a log's reader has gone.
macro_rules! eprintln {
    ($($words:tt)*) => {{
        let _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{}\n", format_args!($($words)*)));
    }};
}

mod address;
mod assembly;
mod built_in;
mod capture;
mod check;
mod cli;
mod completions;
mod coverage;
mod credentials;
mod crew;
mod dataset;
mod external;
mod folder;
#[cfg(any(test, feature = "libfuzzer"))]
#[path = "../../../fuzz/targets/mod.rs"]
pub mod fuzz;
mod keeper;
mod learning;
mod listen;
mod outflows;
mod pages;
mod private;
mod progress;
#[cfg(test)]
mod reference;
mod report;
mod run;
mod signals;
mod standing;
mod starter;
mod sweep;
mod worker;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::Parser;
use motewatch_attack::AttackKind;
use motewatch_patrol::DetectorKind;
use motewatch_scenario::{Registry, Scenario};

use crate::cli::{Cli, Command};
use crate::external::{External, ExternalOptions};

/// Time, addresses, frames and seeded streams.
pub use motewatch_base as base;

/// All that a new attack needs.
pub mod attack {
    pub use motewatch_attack::{Attack, AttackKind, Equipment, Implant, Needs};
    pub use motewatch_mote::{
        Advert, AttackContext, Attacker, Evidence, Input, Loss, Node, Note, Output, Schedule,
        Tunnel, ids, note_drop,
    };
}

/// All that a new detector needs.
pub mod detector {
    pub use motewatch_mote::Evidence;
    pub use motewatch_mote::ids::Voice;
    pub use motewatch_patrol::{
        Blame, Built, Detector, DetectorKind, Feature, Features, Finding, HeardFrame, Judge,
        Observation,
    };
}

/// The program, with the attacks and detectors that it knows.
#[derive(Clone, Debug)]
pub struct Motewatch {
    attacks: Vec<AttackKind>,
    detectors: Vec<DetectorKind>,
    /// The program that this process's command line names as a detector.
    external: Option<Arc<External>>,
}

impl Default for Motewatch {
    fn default() -> Self {
        let mut detectors = motewatch_patrol::built_in();
        detectors.push(external::KIND);
        Self { attacks: motewatch_attack::built_in(), detectors, external: None }
    }
}

/// A mistake of the user's, as opposed to a failure of the run.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct BadInput(String);

impl Motewatch {
    /// Adds an attack, in the place of any that has its name.
    #[must_use]
    pub fn with_attack(mut self, kind: AttackKind) -> Self {
        self.attacks.retain(|known| known.name != kind.name);
        self.attacks.push(kind);
        self
    }

    /// Adds a detector, in the place of any that has its name.
    #[must_use]
    pub fn with_detector(mut self, kind: DetectorKind) -> Self {
        self.detectors.retain(|known| known.name != kind.name);
        self.detectors.push(kind);
        self
    }

    /// Does what the process's arguments ask.
    pub fn main(self) -> ExitCode {
        let outcome = match Cli::parse().command {
            Command::Init { file } => starter::write(&file),
            Command::Run(options) => {
                if options.tethered {
                    sweep::exit_with_parent();
                }
                run::run(&self.with_external(&options.external), &options)
            }
            Command::Sweep(options) => sweep::sweep(&self, &options),
            Command::Compare(options) => pages::compare(&options),
            Command::Check(options) => check::check(&self, &options),
            Command::Train(options) => learning::train(&options),
            Command::Evaluate(options) => learning::evaluate(&options),
            Command::List { name } => built_in::list(name.as_deref()),
            Command::Worker(options) => {
                worker::work(self.with_external(&options.external), options)
            }
            Command::Credentials { file } => credentials::create(&file),
            Command::Schema => self.print_schema(),
            Command::Completions { shell } => completions::print(shell),
        };
        let Err(error) = outcome else { return ExitCode::SUCCESS };
        if let Some(error) = error.downcast_ref::<motewatch_scenario::Error>() {
            eprintln!("{error}");
            return ExitCode::from(2);
        }
        // In one write, since the workers of a run share a terminal and often fail together.
        let line = format!("error: {error:#}\n");
        eprint!("{line}");
        ExitCode::from(if error.is::<BadInput>() { 2 } else { 1 })
    }

    fn with_external(self, options: &ExternalOptions) -> Self {
        Self { external: options.detector(), ..self }
    }

    fn registry(&self) -> Registry<'_> {
        Registry { attacks: &self.attacks, detectors: &self.detectors }
    }

    fn print_schema(&self) -> Result<()> {
        let schema = motewatch_scenario::schema(&self.registry());
        Ok(writeln!(std::io::stdout(), "{:#}", schema.as_value())?)
    }

    /// Loads a scenario file or a built-in one, and prints its warnings.
    fn load(&self, name: &std::path::Path, overrides: &[String]) -> Result<Scenario> {
        let source = built_in::source(name)?;
        let scenario = motewatch_scenario::load(&source, overrides, &self.registry())?;
        for warning in &scenario.warnings {
            eprintln!("warning: {warning}");
        }
        Ok(scenario)
    }
}
