//! The learners on other people's data sets: see `public_data` for how to run these.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use motewatch_base::{Purpose, Seed};
use motewatch_learn::{Samples, svm, table};

use crate::learning::{report, succeed};
use crate::support::Lab;

fn public(file: &str) -> PathBuf {
    Path::new(&std::env::var_os("MOTEWATCH_DATA").expect("MOTEWATCH_DATA is set")).join(file)
}

/// Training and test rows, all different, drawn at random.
fn draw(file: &str, options: table::Options, sizes: [usize; 2]) -> [Samples; 2] {
    let all = table::read(&[public(file)], &options).unwrap().samples;
    let mut rows: Vec<_> = (0..all.labels.len()).collect();
    let mut seen = BTreeSet::<Vec<u32>>::new();
    rows.retain(|&row| seen.insert(all.row(row).iter().map(|it| it.to_bits()).collect()));
    Seed(1).stream(Purpose::Learning, 0).shuffle(&mut rows);
    [&rows[..sizes[0]], &rows[sizes[0]..][..sizes[1]]].map(|rows| Samples {
        features: all.features.clone(),
        classes: all.classes.clone(),
        values: rows.iter().flat_map(|&row| all.row(row)).copied().collect(),
        labels: rows.iter().map(|&row| all.labels[row]).collect(),
    })
}

fn assert_agrees_with_libsvm([train, test]: [Samples; 2], first_attack_weight: f64) {
    let class_weights = vec![1.0, first_attack_weight];
    let options = svm::Options { class_weights, eliminate: false, ..Default::default() };
    let ours = svm::train(&train, &options, Seed(1), &|_, _| {}).unwrap().svm;
    let lab = Lab::new("");
    for (name, samples) in [("train", &train), ("test", &test)] {
        let line = |(row, label): (usize, &u16)| {
            let inputs = ours.scaled(samples.row(row)).into_iter();
            let cells: String = inputs.map(|(at, value)| format!(" {}:{value}", at + 1)).collect();
            format!("{label}{cells}\n")
        };
        lab.write(name, &samples.labels.iter().enumerate().map(line).collect::<String>());
    }
    let settings = format!("-c {} -g {} -w1 {first_attack_weight}", options.cost, ours.gamma());
    for (program, arguments) in [
        ("svm-train", format!("-q {settings} train model")),
        ("svm-predict", "-q test model answers".into()),
    ] {
        let mut command = Command::new(program);
        let status = command.args(arguments.split(' ')).current_dir(lab.path("")).status();
        assert!(status.expect("libsvm-tools is installed").success());
    }
    let answers = fs::read_to_string(lab.path("answers")).unwrap();
    let agrees =
        |&(row, answer): &(usize, &str)| answer.parse() == Ok(ours.predict(test.row(row)).class);
    let (same, rows) = (answers.lines().enumerate().filter(agrees).count(), test.labels.len());
    println!("{same} of {rows} predictions of {} classes agree", test.classes.len());
    assert!(1000 * same >= 999 * rows);
}

#[test]
#[ignore = "needs the public data and svm-train"]
fn the_svm_agrees_with_libsvm_on_two_classes() {
    let options = table::Options { binary: true, ..Default::default() };
    assert_agrees_with_libsvm(
        draw("kdd99/kddcup.data_10_percent.gz", options, [40_000, 12_000]),
        1.0,
    );
}

#[test]
#[ignore = "needs the public data and svm-train"]
fn the_svm_agrees_with_libsvm_on_five_weighted_classes() {
    let options = table::Options { ignore: vec!["id".into()], ..Default::default() };
    assert_agrees_with_libsvm(draw("wsn-ds/WSN-DS.csv.gz", options, [20_000, 12_000]), 3.0);
}

#[test]
#[ignore = "needs the public data"]
fn nsl_kdd_scores_the_same_as_text_and_as_arff() {
    let lab = Lab::new("");
    for name in ["KDDTest+.txt.gz", "KDDTest+.arff.gz"] {
        fs::copy(public("nsl-kdd").join(name), lab.path(name)).unwrap();
    }
    let train = "train fuzzy KDDTest+.txt.gz --out model --binary";
    assert!(lab.call(train).stderr.contains("`column_43` has no normal class"));
    succeed(&lab, &format!("{train} --label 42 --ignore 43"));
    let of_text = report(&lab, "KDDTest+.txt.gz");
    assert_eq!(of_text["rows"], 22_544);
    assert_eq!(of_text, report(&lab, "KDDTest+.arff.gz"));
}
