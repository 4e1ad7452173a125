//! The commands and their options.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use motewatch_engine::Pace;
use motewatch_record::Format;

const FIRST_STEPS: &str = "To begin:
  motewatch run demo --open    the demonstration, and its report in a browser
  motewatch init mine.toml     a scenario of your own, to edit and run";

/// A testbed for intrusion detection in wireless sensor networks.
#[derive(Debug, Parser)]
#[command(name = "motewatch", version, after_help = FIRST_STEPS)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Write a commented scenario to start from
    Init {
        /// The file to create. One that exists is never overwritten
        #[arg(default_value = "mine.toml")]
        file: PathBuf,
    },
    /// Run a scenario, and write its results to a folder
    Run(RunOptions),
    /// Check a scenario and describe its network, without running it
    Check(CheckOptions),
    /// Run a scenario over seeds and settings, and write tables and figures with 95% intervals
    Sweep(crate::sweep::SweepOptions),
    /// Write a page that shows the results of two to four runs side by side
    Compare(crate::pages::CompareOptions),
    /// Train a classifier on tables of labelled rows, and write it to a model file
    Train(crate::learning::TrainOptions),
    /// Score a model on tables of labelled rows
    Evaluate(crate::learning::EvaluateOptions),
    /// List the built-in scenarios, or print one to start from
    List {
        /// The one to print
        name: Option<String>,
    },
    /// Join a run on another host or in another container, and simulate one of its regions
    Worker(crate::worker::WorkerOptions),
    /// Make the credentials that a coordinator and the workers that join it share
    Credentials {
        /// The file to create, which only you can read
        file: PathBuf,
    },
    /// Print the JSON Schema of scenarios, with which an editor completes and checks them
    Schema,
    /// Print a script with which a shell completes these commands
    Completions {
        /// The shell to print it for
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub(crate) struct RunOptions {
    /// A TOML file, or the name of a built-in scenario
    #[arg(default_value = "demo")]
    pub(crate) scenario: PathBuf,
    /// Where to write the results [default: a new folder under results/]
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    /// Use this seed in place of the scenario's
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..))]
    pub(crate) seed: Option<i64>,
    #[command(flatten)]
    pub(crate) crew: crate::crew::CrewOptions,
    #[command(flatten)]
    pub(crate) overrides: Overrides,
    #[command(flatten)]
    pub(crate) external: crate::external::ExternalOptions,
    /// Also write capture.pcapng: every frame sent, for Wireshark
    #[arg(long)]
    pub(crate) pcap: bool,
    /// Also write a labelled data set of what the monitors saw, and its card, dataset.md
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "csv", value_parser = dataset_format())]
    pub(crate) dataset: Option<Format>,
    /// Simulate this many seconds a second [default: as many as possible]. The results are the same
    #[arg(long, value_name = "FACTOR")]
    pub(crate) pace: Option<Pace>,
    /// Serve the run over HTTP: a live page, and Prometheus metrics at /metrics. A port alone is on 127.0.0.1
    #[arg(long, value_name = "ADDR", value_parser = crate::address::local)]
    pub(crate) listen: Option<SocketAddr>,
    #[command(flatten)]
    pub(crate) pages: crate::pages::PageOptions,
    /// Overwrite the results that the folder holds
    #[arg(long)]
    pub(crate) force: bool,
    /// Stop when standard input closes, as it does when the sweep that started this run ends
    #[arg(long, hide = true)]
    pub(crate) tethered: bool,
}

#[derive(Debug, Args)]
pub(crate) struct CheckOptions {
    /// A TOML file, or the name of a built-in scenario
    pub(crate) scenario: PathBuf,
    #[command(flatten)]
    pub(crate) overrides: Overrides,
    /// Print the counts and bounds as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Overrides {
    /// Change a scenario key, such as ids.detector=none or attack.0.count=3
    #[arg(long, value_name = "KEY=VALUE")]
    pub(crate) set: Vec<String>,
}

pub(crate) fn dataset_format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["csv", "parquet"])
        .map(|name| if name == "csv" { Format::Csv } else { Format::Parquet })
}
