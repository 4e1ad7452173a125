use libsvm_rs::{SvmNode, SvmParameter, SvmProblem};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Evaluation, Feature, FeatureKind};

const NOISE_FEATURES: usize = 5;

/// A ring around a disc in features 0 and 1, and a third class for one symbol of feature 2.
fn rings(rows: usize, seed: u64, mislabelled: f64) -> Samples {
    let mut stream = Seed(seed).stream(Purpose::Learning, 1);
    let mut samples = Samples { classes: vec!["class".into(); 3], ..Samples::default() };
    samples.features =
        vec![Feature { name: "x".into(), kind: FeatureKind::Numeric }; 3 + NOISE_FEATURES];
    samples.features[2].kind = FeatureKind::Symbolic(vec!["symbol".into(); 4]);
    for _ in 0..rows {
        let (x, y, symbol) = (stream.unit() - 0.5, stream.unit() - 0.5, stream.below(4));
        let label = if symbol == 3 { 2 } else { u16::from(x * x + y * y > 0.16) };
        samples.labels.push(if stream.chance(mislabelled) { (label + 1) % 3 } else { label });
        samples.values.extend([x as f32, y as f32, symbol as f32]);
        samples.values.extend((0..NOISE_FEATURES).map(|_| stream.unit() as f32));
    }
    samples
}

fn trained(samples: &Samples, options: Options) -> Trained {
    train(samples, &options, Seed(1), &|_, _| {}).unwrap()
}

fn evaluated(svm: &Svm) -> Evaluation {
    Evaluation::new(&rings(3000, 2, 0.0), |row| svm.predict(row))
}

#[test]
fn elimination_leaves_just_the_features_that_matter() {
    let svm = trained(&rings(3000, 1, 0.0), Options::default()).svm;
    assert_eq!(svm.features(), [0, 1, 2]);
    assert!(evaluated(&svm).accuracy.unwrap() > 0.98);
}

#[test]
fn a_growing_sample_ends_at_the_solution_for_all_rows() {
    let (samples, test) = (rings(2500, 1, 0.01), rings(3000, 2, 0.0));
    let svm = trained(&samples, Options { eliminate: false, ..Options::default() }).svm;
    let nodes = |row: &[f32]| -> Vec<_> {
        let node = |(at, value): (usize, f32)| SvmNode { index: at as i32, value: value.into() };
        svm.scaled(row).into_iter().map(node).collect()
    };
    let problem = SvmProblem {
        labels: samples.labels.iter().map(|&label| label.into()).collect(),
        instances: (0..2500).map(|row| nodes(samples.row(row))).collect(),
    };
    let settings = SvmParameter {
        gamma: svm.gamma().into(),
        c: Options::default().cost,
        ..Default::default()
    };
    let at_once = libsvm_rs::train::svm_train(&problem, &settings);
    let differs = |row: &&[f32]| {
        libsvm_rs::predict::predict(&at_once, &nodes(row)) != f64::from(svm.predict(row).class)
    };
    assert!((0..3000).map(|row| test.row(row)).filter(differs).count() <= 3);
}

#[test]
fn heavier_attacks_are_missed_less_for_more_false_positives() {
    let samples = rings(600, 1, 0.2);
    let with = |class_weights| {
        evaluated(
            &trained(&samples, Options { class_weights, eliminate: false, ..Options::default() })
                .svm,
        )
    };
    let (even, heavy) = (with(vec![]), with(vec![1.0, 4.0, 4.0]));
    assert!(heavy.detection_rate > even.detection_rate);
    assert!(heavy.false_positive_rate > even.false_positive_rate);
}

#[test]
fn noisy_classes_are_told_apart_on_a_sample() {
    let options = Options { max_vectors: Some(400), ..Options::default() };
    let Trained { svm, sampled } = trained(&rings(20_000, 1, 0.1), options);
    assert!(!sampled.is_empty() && svm.vector_count() < 1500);
    assert!(evaluated(&svm).accuracy.unwrap() > 0.93);
}

#[test]
fn a_compact_model_fits_its_budget_and_survives_its_bytes() {
    let samples = rings(3000, 1, 0.0);
    let within = |bytes| Options { max_bytes: Some(bytes), ..Options::default() };
    let svm = trained(&samples, within(300)).svm;
    assert!(evaluated(&svm).accuracy.unwrap() > 0.98);
    let Svm::Compact(compact) = &svm else { panic!("not compact") };
    let bytes = compact.to_bytes();
    assert!((280..=300).contains(&bytes.len()), "{}", bytes.len());
    let carried = Compact::from_bytes(&bytes).unwrap();
    let mut rows = (0..3000).map(|row| samples.row(row)).chain([&[f32::NAN; 8][..]]);
    assert!(rows.all(|row| carried.predict(row) == compact.predict(row)));
    assert!((0..bytes.len()).all(|end| Compact::from_bytes(&bytes[..end]).is_none()));
    let refused = train(&samples, &within(20), Seed(1), &|_, _| {});
    assert!(matches!(refused, Err(Error::BudgetTooSmall { needed: 21.. })));
}

#[test]
fn text_gives_back_the_same_model_and_a_cut_text_is_refused() {
    let samples = rings(400, 1, 0.0);
    for max_bytes in [None, Some(200)] {
        let text = trained(&samples, Options { max_bytes, ..Options::default() }).svm.to_text();
        let read = |text| Svm::from_text(text, &samples.features, 3);
        assert_eq!(read(&text).unwrap().to_text(), text);
        assert_eq!(read(&text[..text.len() - 5]).unwrap_err().line, text.lines().count());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn odd_values_give_an_error_or_scores_that_agree_with_the_class(
        values in prop::collection::vec(
            prop::sample::select(vec![0.0, 1.0, -1.0, 1e-40, f32::MAX, f32::MIN, f32::NAN]),
            4..24,
        ),
        max_bytes in prop::option::of(0..120usize),
    ) {
        let rows = values.len() / 2;
        let samples = Samples {
            features: vec![Feature { name: "x".into(), kind: FeatureKind::Numeric }; 2],
            values: values[..2 * rows].to_vec(),
            classes: vec!["class".into(); 2],
            labels: (0..rows).map(|row| row as u16 % 2).collect(),
        };
        let options = Options { max_bytes, ..Options::default() };
        if let Ok(Trained { svm, .. }) = train(&samples, &options, Seed(1), &|_, _| {}) {
            let svm = Svm::from_text(&svm.to_text(), &samples.features, 2).unwrap();
            for row in 0..rows {
                let Prediction { class, score, .. } = svm.predict(samples.row(row));
                prop_assert!((0.0..=1.0).contains(&score) && (score >= 0.5) == (class == 1));
            }
        }
    }
}
