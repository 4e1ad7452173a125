//! A study: one scenario, run at every combination of some keys' values, with the same seeds.

mod arguments;
mod file;
mod kept;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use kept::{KEPT_INPUTS, KEPT_SCENARIO, KEPT_STUDY, Kept};

use crate::wording::{grouped, quoted};
use crate::{Error, Registry, Scenario, Source, limits, load};

/// The scenario keys whose values name files.
const FILE_KEYS: &[&str] = &["field.layout", "ids.model"];

/// Points are numbered from 0, with the last axis changing fastest.
#[derive(Clone, Debug)]
pub struct Study {
    /// A file, or the name of a built-in scenario.
    pub scenario: PathBuf,
    pub seeds: Range<u64>,
    pub axes: Vec<Axis>,
    /// Each has one value.
    fixed: Vec<Axis>,
    /// Where the values that name files lead.
    files: BTreeMap<String, PathBuf>,
}

/// A key and its values, spelled as `--set` reads them.
#[derive(Clone, Debug)]
pub struct Axis {
    pub key: String,
    pub values: Vec<String>,
    /// Of each value.
    origins: Vec<Origin>,
}

/// What the command line says. It overrules a study file.
#[derive(Clone, Copy, Debug, Default)]
pub struct StudyOptions<'a> {
    pub seeds: Option<u64>,
    pub first_seed: Option<u64>,
    /// Each is `KEY=A,B,C`.
    pub vary: &'a [String],
    /// Each is `KEY=VALUE`.
    pub set: &'a [String],
}

#[derive(Clone, Debug)]
enum Origin {
    Argument(Arc<str>),
    File { name: Arc<str>, text: Arc<str>, span: Range<usize> },
}

impl Study {
    /// `source` is a study file, or a scenario.
    pub fn new(
        source: &Source,
        options: StudyOptions,
        is_built_in: fn(&Path) -> bool,
    ) -> Result<Self, Error> {
        let mut study = Self {
            scenario: match source {
                Source::File(path) => path.clone(),
                Source::BuiltIn { name, .. } => name.into(),
            },
            seeds: 1..1,
            axes: Vec::new(),
            fixed: Vec::new(),
            files: BTreeMap::new(),
        };
        file::read(source, is_built_in, &mut study)?;
        arguments::apply(options, &mut study)?;
        study.check_size()?;
        study.check_keys()?;
        Ok(study)
    }

    pub fn points(&self) -> usize {
        self.axes.iter().fold(1, |points, axis| points.saturating_mul(axis.values.len()))
    }

    pub fn seed_count(&self) -> usize {
        (self.seeds.end - self.seeds.start) as usize
    }

    /// How far apart the numbers of two points are that are one step apart on `axis`.
    pub fn stride(&self, axis: usize) -> usize {
        self.axes[axis + 1..].iter().map(|later| later.values.len()).product()
    }

    /// Which of the values of `axis` the point has.
    pub fn step(&self, point: usize, axis: usize) -> usize {
        point / self.stride(axis) % self.axes[axis].values.len()
    }

    /// The point's value on each axis.
    pub fn values(&self, point: usize) -> impl Iterator<Item = &str> {
        let axes = self.axes.iter().enumerate();
        axes.map(move |(index, axis)| axis.values[self.step(point, index)].as_str())
    }

    /// Names a run, as in `ids.patrols=0.2, seed 3`.
    pub fn describe(&self, point: usize, seed: u64) -> String {
        let settings = self.axes.iter().zip(self.values(point));
        let settings = settings.map(|(axis, value)| format!("{}={value}, ", axis.key));
        format!("{}seed {seed}", settings.collect::<String>())
    }

    /// The `KEY=VALUE` overrides that make the scenario into `point`.
    pub fn overrides(&self, point: usize) -> Vec<String> {
        self.choices(point).map(|(axis, step)| self.assignment(axis, step)).collect()
    }

    /// Loads a point with the first seed. An error points at what the user wrote.
    pub fn load(
        &self,
        point: usize,
        source: &Source,
        registry: &Registry,
    ) -> Result<Scenario, Error> {
        let mut overrides = self.overrides(point);
        overrides.push(format!("seed={}", self.seeds.start));
        load(source, &overrides, registry).map_err(|error| {
            let mut choices = self.choices(point).zip(&overrides);
            let error = match choices.find(|(_, assignment)| error.is_in_override(assignment)) {
                Some(((axis, step), _)) => axis.origins[step].blame(error),
                None => error,
            };
            error.when(&self.describe(point, self.seeds.start))
        })
    }

    fn choices(&self, point: usize) -> impl Iterator<Item = (&Axis, usize)> {
        let varied = self.axes.iter().enumerate();
        let varied = varied.map(move |(index, axis)| (axis, self.step(point, index)));
        self.fixed.iter().map(|axis| (axis, 0)).chain(varied)
    }

    fn assignment(&self, axis: &Axis, step: usize) -> String {
        let value = &axis.values[step];
        if axis.names_files() {
            format!("{}={}", axis.key, toml_string(&self.files[value].to_string_lossy()))
        } else {
            format!("{}={value}", axis.key)
        }
    }

    /// Notes the files that `axis` names, relative to `folder`.
    fn locate_files(&mut self, axis: &Axis, folder: &Path) {
        for value in axis.values.iter().filter(|_| axis.names_files()) {
            let parsed = value.parse::<toml::Value>().ok();
            let path = parsed.as_ref().and_then(toml::Value::as_str).unwrap_or(value);
            self.files.insert(value.clone(), folder.join(path));
        }
    }

    fn check_size(&self) -> Result<(), Error> {
        let seeds = self.seeds.end - self.seeds.start;
        let too_many = |limit: u64, what| {
            Error::new(format!("the study has more than {} {what}", grouped(limit)))
                .remedy("use fewer values or seeds, or split it into several studies")
        };
        if seeds == 0 {
            Err(Error::new("the study does not say how many seeds to run")
                .remedy("add `--seeds 10`, or `seeds = 10` in a study file"))
        } else if self.points() > limits::STUDY_POINTS {
            Err(too_many(limits::STUDY_POINTS as u64, "points"))
        } else if seeds.saturating_mul(self.points() as u64) > limits::STUDY_RUNS {
            Err(too_many(limits::STUDY_RUNS, "runs"))
        } else if i64::try_from(self.seeds.end - 1).is_err() {
            Err(Error::new(format!("the last seed is over {}", i64::MAX))
                .remedy("choose a lower first seed"))
        } else {
            Ok(())
        }
    }

    fn check_keys(&self) -> Result<(), Error> {
        let mut keys = BTreeSet::new();
        for axis in self.fixed.iter().chain(&self.axes) {
            let key = quoted(&axis.key);
            let refuse = |step: usize, message: String, remedy: &str| {
                Err(axis.origins[step].blame(Error::new(message).remedy(remedy)))
            };
            if axis.key == "seed" {
                let remedy = "use `--seeds` and `--first-seed`, or `seeds` and `first_seed`";
                return refuse(0, "a sweep chooses each run's seed".into(), remedy);
            }
            if !keys.insert(&axis.key) {
                return refuse(0, format!("{key} is given twice"), "set it or vary it, once");
            }
            let mut values = BTreeSet::new();
            for (step, value) in axis.values.iter().enumerate() {
                if value.is_empty() {
                    return refuse(step, format!("{key} has an empty value"), "write the value");
                }
                if !values.insert(value) {
                    let message = format!("{key} has the value {} twice", quoted(value));
                    return refuse(step, message, "list each value once");
                }
                // A file that is named inside a whole table would not be kept with the results.
                let is_inside = |(table, name)| axis.key == table && value.contains(name);
                if let Some(inner) =
                    FILE_KEYS.iter().find(|key| key.split_once('.').is_some_and(is_inside))
                {
                    return refuse(step, format!("{key} hides `{inner}`"), "give that key itself");
                }
            }
        }
        Ok(())
    }
}

impl Axis {
    fn names_files(&self) -> bool {
        FILE_KEYS.contains(&self.key.as_str())
    }
}

impl Origin {
    fn blame(&self, error: Error) -> Error {
        match self {
            Self::Argument(argument) => error.in_argument(argument),
            Self::File { name, text, span } => error.in_text(name, text, span.clone()),
        }
    }
}

fn toml_string(text: &str) -> String {
    toml::Value::from(text).to_string()
}
