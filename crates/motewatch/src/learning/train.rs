//! `motewatch train`: tables in, a model file out.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cpu_time::ProcessTime;
use motewatch_base::Seed;
use motewatch_learn::rules::{self, Method};
use motewatch_learn::svm::{self, Sampled, Svm};
use motewatch_learn::table::{self, Table};
use motewatch_learn::{Classifier, Model, Samples, pca};

use super::options::{Learner, RuleOptions, SvmOptions, TrainOptions};
use super::stages::Stages;
use super::{accept, bad_input, print, report_time};
use crate::folder::draft_in;

pub(crate) fn train(options: &TrainOptions) -> Result<()> {
    check_options_suit_learner(options)?;
    let out = destination(&options.out)?;
    // Finds out before training, not after, whether the folder can be written to.
    drop(draft_beside(&out)?);
    let reading = table::Options {
        label: options.label.clone(),
        normal: options.normal.clone(),
        ignore: options.ignore.clone(),
        binary: options.binary,
    };
    let Table { samples, schema, .. } = accept(table::read(&options.data, &reading))?;
    eprintln!(
        "read {} rows of {} features, in the classes {}",
        samples.labels.len(),
        samples.features.len(),
        samples.classes.join(", ")
    );
    let (start, seed) = (ProcessTime::now(), Seed(options.seed));
    let classifier = match options.learner {
        Learner::Svm => train_svm(&samples, &options.svm, seed)?,
        Learner::Fuzzy => train_rules(Method::Fuzzy, &samples, &options.rules, seed),
        Learner::Neutrosophic => train_rules(Method::Neutrosophic, &samples, &options.rules, seed),
        Learner::Pca => Classifier::Pca(pca::train(&samples).map_err(bad_input)?),
    };
    report_time("trained", start);
    let description = match &classifier {
        Classifier::Svm(svm) => describe(svm, &samples),
        Classifier::Rules(rules) => rules.to_text(&samples.features, &samples.classes),
        Classifier::Pca(pca) => {
            format!("{} components of {} features", pca.component_count(), pca.features().len())
        }
    };
    let model = Model { schema, classifier };
    warn_of_missed_classes(&model, &samples);
    let mut draft = draft_beside(&out)?;
    let written = draft.write_all(model.to_text().as_bytes());
    written
        .and_then(|()| Ok(draft.persist(&out)?))
        .with_context(|| format!("cannot write `{}`", options.out.display()))?;
    eprintln!("wrote `{}`", options.out.display());
    print(&description)
}

/// A model can be accurate and yet never name a rare class.
fn warn_of_missed_classes(model: &Model, samples: &Samples) {
    let remedy = match model.classifier {
        Classifier::Svm(_) => "try --balanced or --all-features",
        Classifier::Rules(_) => "it may need more rows, or features that tell it apart",
        Classifier::Pca(_) => "it names only the commonest attack, so try --binary",
    };
    for (class, name) in (0..).zip(&samples.classes) {
        let mut rows = (0..samples.labels.len()).filter(|&row| samples.labels[row] == class);
        if !rows.any(|row| model.predict(samples.row(row)).class == class) {
            eprintln!("warning: the model recognises no training row of `{name}`: {remedy}");
        }
    }
}

fn check_options_suit_learner(options: &TrainOptions) -> Result<()> {
    match options.learner {
        Learner::Svm | Learner::Pca if options.rules != RuleOptions::default() => {
            Err(bad_input("--max-rules and --paper are for fuzzy and neutrosophic, not svm or pca"))
        }
        Learner::Fuzzy | Learner::Neutrosophic | Learner::Pca
            if options.svm != SvmOptions::default() =>
        {
            Err(bad_input("an option given is for svm only: see `motewatch train --help`"))
        }
        _ => Ok(()),
    }
}

/// The file that `out` stands for. Only an empty file or an earlier model may be there, so no data
/// can be lost to a slip.
fn destination(out: &Path) -> Result<PathBuf> {
    let Ok(existing) = fs::canonicalize(out) else { return Ok(out.to_owned()) };
    let is_replaceable = |file: File| Ok(file.metadata()?.len() == 0 || Model::starts(file)?);
    if existing.is_file() && File::open(&existing).and_then(is_replaceable).unwrap_or(false) {
        return Ok(existing);
    }
    Err(bad_input(format!("`{}` exists and is no model: choose another --out", out.display())))
}

/// So that no model is left half written.
fn draft_beside(out: &Path) -> Result<tempfile::NamedTempFile> {
    let folder = out.parent().unwrap_or(out);
    fs::create_dir_all(folder)
        .and_then(|()| draft_in(folder, ".tmp"))
        .map_err(|error| bad_input(format!("cannot write `{}`: {error}", out.display())))
}

fn train_rules(method: Method, samples: &Samples, options: &RuleOptions, seed: Seed) -> Classifier {
    let mut settings = rules::Options { paper: options.paper, ..rules::Options::default() };
    if let Some(max_rules) = options.max_rules {
        settings.max_rules = max_rules.into();
    }
    let stages = Stages::new();
    let rules = rules::train(method, samples, &settings, seed, &|it, done| stages.reach(it, done));
    Classifier::Rules(rules)
}

fn train_svm(samples: &Samples, options: &SvmOptions, seed: Seed) -> Result<Classifier> {
    let settings = svm::Options {
        cost: options.cost.unwrap_or(svm::Options::default().cost),
        gamma: options.gamma,
        class_weights: class_weights(samples, options)?,
        eliminate: !options.all_features,
        max_vectors: options.max_vectors.map(|most| most as usize),
        max_bytes: options.max_bytes,
    };
    let stages = Stages::new();
    let trained = svm::train(samples, &settings, seed, &|stage, done| stages.reach(stage, done));
    drop(stages);
    let trained = trained.map_err(bad_input)?;
    let least = trained.sampled.iter().min_by_key(|it| 1000 * it.rows_used / it.rows);
    if let Some(Sampled { classes, rows_used, rows }) = least {
        let [one, other] = classes.map(|class| &samples.classes[usize::from(class)]);
        eprintln!(
            "note: classes that overlap are told apart on a sample, such as `{one}` and `{other}` on \
             {rows_used} of {rows} rows; raise --max-vectors to use more"
        );
    }
    Ok(Classifier::Svm(trained.svm))
}

fn class_weights(samples: &Samples, options: &SvmOptions) -> Result<Vec<f64>> {
    let classes = &samples.classes;
    let mut weights =
        if options.balanced { svm::balanced_weights(samples) } else { vec![1.0; classes.len()] };
    for (name, factor) in &options.weight {
        let class =
            classes.iter().position(|it| it.eq_ignore_ascii_case(name)).ok_or_else(|| {
                bad_input(format!(
                    "--weight `{name}` names none of the classes: {}",
                    classes.join(", ")
                ))
            })?;
        weights[class] *= factor;
    }
    Ok(weights)
}

fn describe(svm: &Svm, samples: &Samples) -> String {
    let names: Vec<_> = svm.features().iter().map(|&it| &*samples.features[it].name).collect();
    let size = match svm {
        Svm::Full(_) => String::new(),
        Svm::Compact(compact) => format!(" in {} bytes", compact.to_bytes().len()),
    };
    format!(
        "An SVM of {} vectors{size}, with gamma {:.3}, on {} of the {} features: {}",
        svm.vector_count(),
        svm.gamma(),
        names.len(),
        samples.features.len(),
        names.join(", ")
    )
}
