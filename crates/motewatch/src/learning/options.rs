//! The options of `train` and `evaluate`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};

#[derive(Debug, Args)]
pub(crate) struct TrainOptions {
    pub(super) learner: Learner,
    /// Tables of labelled rows: CSV or ARFF, gzipped or not, or Parquet
    #[arg(required = true)]
    pub(super) data: Vec<PathBuf>,
    /// Where to write the model. An earlier model there is replaced
    #[arg(long, value_name = "MODEL")]
    pub(super) out: PathBuf,
    /// The column of labels, by name or by number from 1 [default: the last]
    #[arg(long, value_name = "COLUMN")]
    pub(super) label: Option<String>,
    /// The label of rows that are no attack [default: normal or benign]
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    pub(super) normal: Option<String>,
    /// Columns that are not features, besides those that start with meta_
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    pub(super) ignore: Vec<String>,
    /// Make one class of all attacks
    #[arg(long)]
    pub(super) binary: bool,
    /// The same rows, options and seed give the same model
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(super) seed: u64,
    #[command(flatten)]
    pub(super) rules: RuleOptions,
    #[command(flatten)]
    pub(super) svm: SvmOptions,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum Learner {
    /// A support vector machine with a radial basis kernel
    Svm,
    /// Mamdani rules on a few features that a genetic algorithm picks
    Fuzzy,
    /// Evolved rules that can also say how unsure they are
    Neutrosophic,
    /// Distance from the principal components of the normal rows, as a baseline
    Pca,
}

#[derive(Debug, Default, PartialEq, Args)]
#[command(next_help_heading = "Options of fuzzy and neutrosophic")]
pub(super) struct RuleOptions {
    /// Learn at most N rules
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1000))]
    pub(super) max_rules: Option<u16>,
    /// Follow the paper's own method, even where it does worse
    #[arg(long)]
    pub(super) paper: bool,
}

#[derive(Debug, Default, PartialEq, Args)]
#[command(next_help_heading = "Options of svm")]
pub(super) struct SvmOptions {
    /// Make a compact model of at most N bytes, for an agent to carry
    #[arg(long, value_name = "N")]
    pub(super) max_bytes: Option<usize>,
    /// Skip feature elimination
    #[arg(long)]
    pub(super) all_features: bool,
    /// Weight the classes so that each counts the same in all
    #[arg(long)]
    pub(super) balanced: bool,
    /// Multiply a class's weight, such as sybil=5
    #[arg(long, value_name = "CLASS=FACTOR", value_parser = class_weight)]
    pub(super) weight: Vec<(String, f64)>,
    /// The price of a row on the wrong side of its margin [default: 10]
    #[arg(long, value_name = "C")]
    pub(super) cost: Option<f64>,
    /// The kernel's sharpness [default: from the spread of the rows]
    #[arg(long, value_name = "G")]
    pub(super) gamma: Option<f32>,
    /// Use a sample of the rows where two classes would take over N support vectors, or the time for them [default: 2000,
    /// and fewer with many classes]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(super) max_vectors: Option<u32>,
}

#[derive(Debug, Args)]
pub(crate) struct EvaluateOptions {
    /// A file that `train` wrote
    pub(super) model: PathBuf,
    /// Tables with the columns that the model was trained on
    #[arg(required = true)]
    pub(super) data: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

fn class_weight(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text.rsplit_once('=');
    parts
        .and_then(|(class, factor)| Some((class.to_owned(), factor.parse().ok()?)))
        .ok_or("write a class and a number, such as sybil=5")
}
