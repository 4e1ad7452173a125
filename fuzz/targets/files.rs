//! The targets that stand for users' files.

use std::fs;
use std::io::sink;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use motewatch_engine::Controls;
use motewatch_learn::svm::Svm;
use motewatch_learn::{Classifier, Evaluation, Model, Portable, Samples, table};
use motewatch_patrol::Features;
use motewatch_record::{Results, write_nodes};
use motewatch_scenario::{Scenario, Source, Study, StudyOptions};
use motewatch_view::{Page, REPORT, recording_in};

use super::networks::{self, PLANS};
use super::{protocol, samples};

const VALUES: [f32; 5] = [0.0, 1.5, -7.0, f32::MAX, f32::NAN];

static RESULTS: LazyLock<Results> = LazyLock::new(|| {
    let run = networks::run(networks::world(&PLANS[1]), Controls::default()).unwrap();
    protocol::score(&PLANS[1], run).unwrap()
});

/// A file's text, then lines that start with `--set ` or `--vary `.
fn with_options(input: &[u8]) -> (String, impl Fn(&str) -> Vec<String>) {
    // So that it names no file outside the fuzzer's own folders.
    let text = String::from_utf8_lossy(input).replace('/', "_");
    let mut parts = text.split("\n--").map(String::from);
    let (file, options) = (parts.next().unwrap_or_default(), parts.collect::<Vec<_>>());
    (file, move |name| {
        options.iter().filter_map(|option| option.strip_prefix(name)).map(String::from).collect()
    })
}

pub(super) fn scenario(input: &[u8]) -> Result<()> {
    let (text, option) = with_options(input);
    let overrides = [option("set "), vec!["field.nodes=20".into()]].concat();
    let Scenario { plan, .. } = networks::load(text.as_bytes(), b"", &overrides)?;
    // What has loaded must be fit for a worker, unless the command line has yet to name its detector.
    if plan.ids.detector != crate::external::NAME {
        networks::start(networks::job(&plan), Controls::default()).unwrap();
    }
    Ok(())
}

pub(super) fn scenario_seeds() -> Vec<Vec<u8>> {
    let resolved = include_str!("../../tests/stored/format-1/scenario.toml");
    let overridden = "[[motes]]\nnodes = [3, 4]\nbattery = 5\n--set attack.0.kind=sybil\n\
                      --set attack.0.start=0s\n--set ids.without=[baits, tips]\n--set field.speed=2";
    let texts = [resolved.replace("\"2m\"", "\"0s\""), overridden.into()].map(String::into_bytes);
    [texts.into(), samples("fuzz/seeds/networks")].concat()
}

pub(super) fn layout(input: &[u8]) -> Result<()> {
    let Scenario { plan, .. } = networks::load(b"field.layout = 'layout'", input, &[])?;
    plan.check(&networks::registry()).unwrap();
    Ok(())
}

pub(super) fn study(input: &[u8]) -> Result<()> {
    let (text, option) = with_options(input);
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("study.toml");
    fs::write(&path, text)?;
    let (vary, set) = (&option("vary "), &option("set "));
    let options = StudyOptions { vary, set, ..StudyOptions::default() };
    let study = Study::new(&Source::File(path), options, |_| true)?;
    let last = study.points() - 1;
    assert_eq!(study.values(last).count(), study.axes.len());
    assert!(study.overrides(last).len() >= study.axes.len());
    study.keep(&Source::BuiltIn { name: "empty", text: "" }, folder.path())?;
    Ok(())
}

pub(super) fn study_seeds() -> Vec<Vec<u8>> {
    let stored = include_str!("../../tests/stored/format-1/study.toml");
    let options =
        "--vary ids.without=[baits,tips],[]\n--vary attack.0.kind='a,b',c\n--set mac.queue=4";
    vec![stored.into(), format!("{stored}{options}").into()]
}

pub(super) fn rows(input: &[u8]) -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, input)?;
    let table = table::read(&[&file], &table::Options::default())?;
    let Samples { values, features, labels, classes } = &table.samples;
    assert_eq!(values.len(), labels.len() * features.len());
    assert!(labels.iter().all(|&label| usize::from(label) < classes.len()));
    table::read_like(&[&file], &table.schema)?;
    Ok(())
}

pub(super) fn model(input: &[u8]) -> Result<()> {
    let model = Model::from_text(&String::from_utf8_lossy(input))?;
    let (features, classes) = (model.schema.features(), model.schema.classes());
    let names: Vec<_> = features.iter().map(|feature| feature.name.clone()).collect();
    let values = VALUES.iter().flat_map(|&value| vec![value; features.len()]).collect();
    let samples = Samples { features, classes, values, labels: vec![0; VALUES.len()] };
    Evaluation::new(&samples, |row| model.predict(row));
    assert!(model.features_used().iter().all(|name| names.contains(name)));
    // A full SVM is made portable by training another, which takes too long.
    if !matches!(model.classifier, Classifier::Svm(Svm::Full(_))) {
        let columns: Vec<_> = names.iter().map(String::as_str).collect();
        compact(&model.portable(&columns, usize::MAX)?.to_bytes())?;
    }
    Ok(())
}

pub(super) fn model_seeds() -> Vec<Vec<u8>> {
    let mut files =
        [samples("tests/stored/format-1/models"), samples("crates/patrol/knowledge")].concat();
    files.retain(|file| Model::starts(&file[..]).unwrap() && file.len() < 4_000);
    files
}

pub(super) fn compact(input: &[u8]) -> Result<()> {
    let model = Portable::from_bytes(input).context("these bytes are no model")?;
    for value in VALUES {
        model.predict(&vec![value; Features::COLUMNS.len()]);
    }
    model.operations();
    assert!(Portable::from_bytes(&model.to_bytes()).is_some());
    Ok(())
}

pub(super) fn compact_seeds() -> Vec<Vec<u8>> {
    let columns: Vec<_> = Features::COLUMNS.iter().map(|column| column.name).collect();
    let models = model_seeds().into_iter().map(|it| String::from_utf8(it).unwrap());
    let models = models.map(|text| Model::from_text(&text).unwrap());
    let small = models.filter(|model| !matches!(model.classifier, Classifier::Svm(Svm::Full(_))));
    small.map(|model| model.portable(&columns, usize::MAX).unwrap().to_bytes()).collect()
}

/// A run's files, with a zero byte between each and the next.
pub(super) fn results(input: &[u8]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    for (name, bytes) in
        ["nodes.csv", "summary.json", REPORT].iter().zip(input.split(|&it| it == 0))
    {
        fs::write(folder.path().join(name), bytes)?;
    }
    let runs = [("run".into(), recording_in(folder.path())?)];
    Ok(Page::Comparison(&runs).write(&mut sink())?)
}

pub(super) fn results_seeds() -> Vec<Vec<u8>> {
    let mut nodes = Vec::new();
    write_nodes(&RESULTS.nodes[..3], &mut nodes).unwrap();
    let summary = br#"{"seed":1,"simulated_s":200.0,"detection":{"attackers":[{"kind":"sybil","nodes":["1"],"first_act_s":9.5}]}}"#;
    let report = br#"<script type="application/json" id="data">{"run":{"format":1}}</script>"#;
    let whole = serde_json::to_vec(&RESULTS.summary).unwrap();
    vec![
        [&nodes[..], summary, report].join(&0),
        [&nodes[..], summary].join(&0),
        [nodes, whole].join(&0),
    ]
}

pub(super) fn record_seeds() -> Vec<Vec<u8>> {
    let brief = r#"{"finished":{"traffic":{"generated":0,"pdr":0.5},"energy":{"spent_j":3}}}"#;
    let whole = serde_json::json!({ "finished": RESULTS.summary });
    [brief.into(), whole.to_string()]
        .map(|first| format!("{first}\n{brief}\n{{\"failed\":\"=1\"}}").into())
        .into()
}
