//! `train` and `evaluate`, on made-up rows.

use std::collections::BTreeSet;
use std::fs;

use motewatch_base::{Purpose, Seed};
use serde_json::Value;

use crate::support::Lab;

const LEARNERS: [&str; 4] = ["svm", "svm --max-bytes 400", "fuzzy", "neutrosophic"];

/// Blackholes drop most packets, and floods send many broadcasts.
fn table(seed: u64) -> String {
    let mut stream = Seed(seed).stream(Purpose::Learning, 0);
    let rows = (0..600).map(|row| {
        let label = ["normal", "normal", "blackhole", "flood"][row % 4];
        let dropped = 0.3 * stream.unit() + if label == "blackhole" { 0.7 } else { 0.0 };
        let sent = stream.below(10) + if label == "flood" { 50 } else { 0 };
        let kind = ["unicast", "broadcast", "?"][stream.below(3) as usize];
        format!("{},{dropped:.3},{sent},{kind},{label}\n", row % 4)
    });
    format!("meta_score,dropped,sent,kind,label\n{}", rows.collect::<String>())
}

fn lab() -> Lab {
    let lab = Lab::new("");
    lab.write("train.csv", &table(1));
    lab.write("test.csv", &table(2));
    lab
}

#[track_caller]
pub(crate) fn succeed(lab: &Lab, arguments: &str) -> String {
    let reply = lab.call(arguments);
    assert_eq!(reply.status, Some(0), "{}", reply.stderr);
    reply.stdout
}

#[track_caller]
fn assert_refused(lab: &Lab, arguments: &str, cause: &str) {
    let reply = lab.call(arguments);
    assert_eq!((reply.status, &*reply.stdout), (Some(2), ""), "{}", reply.stderr);
    assert!(reply.stderr.contains(cause), "{}", reply.stderr);
}

pub(crate) fn report(lab: &Lab, data: &str) -> Value {
    serde_json::from_str(&succeed(lab, &format!("evaluate model {data} --json"))).unwrap()
}

fn model(lab: &Lab) -> String {
    fs::read_to_string(lab.path("model")).unwrap()
}

#[test]
fn each_learner_finds_the_attacks_and_repeats_itself_for_a_seed() {
    let lab = lab();
    for learner in LEARNERS {
        let train = format!("train {learner} train.csv --out model --seed 7");
        succeed(&lab, &train);
        let (first, report) = (model(&lab), report(&lab, "test.csv test.csv"));
        assert_eq!(report["rows"], 1200);
        for rate in ["accuracy", "detection_rate", "macro_f1"] {
            assert!(report[rate].as_f64().unwrap() > 0.98, "{learner}: {report}");
        }
        assert!(report["false_positive_rate"].as_f64().unwrap() < 0.02);
        assert_eq!(report["rules"] == 0, learner.starts_with("svm"));
        assert!(!report["features"].to_string().contains("meta_"));
        succeed(&lab, &train);
        assert_eq!(model(&lab), first);
    }
}

#[test]
fn the_printed_rules_are_in_the_model_and_edits_to_them_take_effect() {
    let lab = lab();
    let rules = succeed(&lab, "train neutrosophic train.csv --out model");
    let text = model(&lab);
    let head = text.strip_suffix(&rules).unwrap();
    let printed = succeed(&lab, "evaluate model test.csv");
    assert!(["Indeterminacy", "True \\ predicted", "Recall"].iter().all(|it| printed.contains(it)));

    let swapped = rules.replace("flood", "\0").replace("blackhole", "flood");
    lab.write("model", &format!("{head}{}", swapped.replace('\0', "blackhole")));
    let report = report(&lab, "test.csv");
    assert!(report["accuracy"].as_f64() < Some(0.51));
    assert!(report["detection_rate"].as_f64() > Some(0.98));

    lab.write("model", &format!("{text}nonsense\n"));
    let line = format!("`model`, line {}:", text.lines().count() + 1);
    assert_refused(&lab, "evaluate model test.csv", &line);
}

#[test]
fn a_model_is_read_and_replaced_however_an_editor_saved_it() {
    let lab = lab();
    let train = "train pca train.csv --out model";
    succeed(&lab, train);
    let (text, clean) = (model(&lab), report(&lab, "test.csv"));
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.replace('\n', "\r").into_bytes(), wide, marked.into_bytes()] {
        fs::write(lab.path("model"), bytes).unwrap();
        assert_eq!(report(&lab, "test.csv"), clean);
        succeed(&lab, train);
    }
}

#[test]
fn a_binary_model_counts_an_unseen_attack_as_an_attack() {
    let lab = lab();
    lab.write("new.csv", &table(3).replace("flood", "jammer"));
    succeed(&lab, "train svm train.csv --out model --binary");
    assert_eq!(report(&lab, "new.csv")["accuracy"], 1.0);
    succeed(&lab, "train svm train.csv --out model");
    let report = report(&lab, "new.csv");
    assert_eq!([&report["accuracy"], &report["detection_rate"]], [0.75, 1.0]);
}

#[test]
fn bad_input_is_named_and_leaves_every_file_as_it_was() {
    let lab = lab();
    succeed(&lab, "train svm train.csv --out model");
    let before = model(&lab);
    lab.write("other.csv", &table(2).replace("sent", "heard"));
    lab.write("newer", &before.replacen("model 1", "model 2", 1));
    for (arguments, cause) in [
        ("train svm train.csv --out ./train.csv", "exists and is no model"),
        ("train svm train.csv --out .", "exists and is no model"),
        ("train svm absent.csv --out model", "`absent.csv`: cannot read it"),
        ("train fuzzy train.csv --out model --label kind", "`kind` has no normal class"),
        ("train fuzzy train.csv --out model --balanced", "for svm only"),
        ("train svm train.csv --out model --weight sybil=2", "names none of the classes"),
        ("train svm train.csv --out model --cost nan", "must be above 0"),
        ("train svm train.csv --out model --max-bytes 9", "the smallest model"),
        ("train svm train.csv other.csv --out model", "it lacks `sent`; it adds `heard`"),
        ("evaluate model other.csv", "it lacks `sent`; it adds `heard`"),
        ("evaluate test.csv model", "it is no model"),
        ("evaluate newer test.csv", "format 2"),
    ] {
        assert_refused(&lab, arguments, cause);
    }
    assert_eq!(model(&lab), before);
    assert_eq!(fs::read_to_string(lab.path("train.csv")).unwrap(), table(1));
    assert_eq!(fs::read_dir(lab.path("")).unwrap().count(), 6);
}

#[test]
fn rows_whose_label_is_missing_are_skipped_however_that_is_spelt() {
    let lab = lab();
    succeed(&lab, "train fuzzy train.csv --out model");
    let clean = model(&lab);
    let unlabelled = ["NA", "NaN", "null", "#N/A", "-"].map(|it| format!("0,0.1,3,unicast,{it}\n"));
    lab.write("train.csv", &(table(1) + &unlabelled.concat()));
    succeed(&lab, "train fuzzy train.csv --out model");
    assert_eq!(model(&lab), clean);
}

#[test]
fn no_rule_is_said_twice() {
    let printed = succeed(&lab(), "train neutrosophic train.csv --out model");
    let rules: Vec<_> = printed.lines().filter(|line| line.starts_with("if ")).collect();
    let claims: BTreeSet<_> =
        rules.iter().map(|rule| rule.trim_end_matches(|it: char| !it.is_alphabetic())).collect();
    assert!(!rules.is_empty() && claims.len() == rules.len(), "{printed}");
}

#[test]
fn a_class_that_the_model_never_names_gets_a_warning() {
    let lab = lab();
    let train = "train svm train.csv --out model";
    assert!(!lab.call(train).stderr.contains("warning"));
    lab.write("train.csv", &(table(1) + "0,0.15,5,unicast,ghost\n"));
    assert!(lab.call(train).stderr.contains("recognises no training row of `ghost`"));
}
