//! The options of `motewatch sweep`.

use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, value_parser};
use motewatch_record::Format;

use crate::cli::{Overrides, dataset_format};
use crate::external::ExternalOptions;

const MOST_JOBS: i64 = 1_024;
const MOST_SHARDS: u16 = 10_000;

#[derive(Debug, Args)]
pub(crate) struct SweepOptions {
    /// A scenario file, the name of a built-in scenario, or a study file
    pub(super) scenario: PathBuf,
    /// Where to write the results. A sweep that was stopped there is resumed
    #[arg(long, value_name = "DIR")]
    pub(super) out: PathBuf,
    /// How many seeds to run each point with
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub(super) seeds: Option<u64>,
    /// The first of the seeds [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=i64::MAX as u64))]
    pub(super) first_seed: Option<u64>,
    /// Try each of these values of a scenario key, such as ids.patrols=0.1,0.2,0.4
    #[arg(long, value_name = "KEY=A,B,C")]
    pub(super) vary: Vec<String>,
    #[command(flatten)]
    pub(super) overrides: Overrides,
    #[command(flatten)]
    pub(super) external: ExternalOptions,
    /// Also write one labelled data set of all the runs, and its card, dataset.md
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "csv", value_parser = dataset_format())]
    pub(super) dataset: Option<Format>,
    /// How many runs to have going at once [default: one per core; with --slurm, one per task]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_JOBS))]
    pub(super) jobs: Option<u16>,
    /// Do only part I of N, counted from 0, and write no tables
    #[arg(long, value_name = "I/N", group = "part")]
    pub(super) shard: Option<Shard>,
    /// Run nothing, and write the tables and figures from the runs that shards have left
    #[arg(long, group = "part", conflicts_with = "force")]
    pub(super) merge: bool,
    /// Submit the sweep to Slurm, as an array of N shards and a job that merges them
    #[arg(long, value_name = "N", group = "part", value_parser = value_parser!(u16).range(1..=MOST_SHARDS.into()))]
    pub(super) slurm: Option<u16>,
    /// Pass an option on to sbatch, such as --sbatch=--time=2:00:00
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    pub(super) sbatch: Vec<String>,
    /// Show the sweep's report in a browser
    #[arg(long, conflicts_with_all = ["shard", "slurm"])]
    pub(super) open: bool,
    /// If the folder holds the results of another study, discard them
    #[arg(long)]
    pub(super) force: bool,
}

/// Every `count`th run, so that each shard gets its share of the costly points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shard {
    pub(super) index: usize,
    pub(super) count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if index < count && count <= MOST_SHARDS.into() => {
                Ok(Self { index, count })
            }
            _ => Err(format!(
                "shards are counted from 0, as in 0/4 to 3/4, and there are at most {MOST_SHARDS}"
            )),
        }
    }
}
