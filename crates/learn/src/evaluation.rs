//! How a model's answers compare with the labels.

use serde::Serialize;

use crate::{Prediction, Samples};

/// From this indeterminacy up, an answer counts as unsure.
pub const UNSURE: f32 = 0.5;

/// A rate is `None` if there are no rows to take it over.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    pub rows: usize,
    pub accuracy: Option<f64>,
    /// The share of attack rows that are called any attack.
    pub detection_rate: Option<f64>,
    /// The share of normal rows that are called any attack.
    pub false_positive_rate: Option<f64>,
    /// The mean F1 of the classes that occur or are predicted.
    pub macro_f1: Option<f64>,
    pub classes: Vec<ClassRates>,
    /// Counts of rows by true class, then by predicted class.
    pub confusion: Vec<Vec<usize>>,
    pub indeterminacy: Option<Indeterminacy>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ClassRates {
    pub name: String,
    pub rows: usize,
    pub recall: Option<f64>,
    pub precision: Option<f64>,
    pub f1: Option<f64>,
    /// The share of the other classes' rows that are called this one.
    pub false_positive_rate: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Indeterminacy {
    pub mean: f64,
    /// The share of rows with an indeterminacy of [`UNSURE`] or more.
    pub unsure: f64,
    pub accuracy_when_sure: Option<f64>,
    pub accuracy_when_unsure: Option<f64>,
}

impl Evaluation {
    /// `predict` answers with classes of `samples`.
    pub fn new(samples: &Samples, predict: impl Fn(&[f32]) -> Prediction) -> Self {
        let (rows, count) = (samples.labels.len(), samples.classes.len());
        let mut confusion = vec![vec![0; count]; count];
        let (mut doubt, mut unsure, mut unsure_but_right) = (None, 0, 0);
        for (row, &label) in samples.labels.iter().enumerate() {
            let Prediction { class, indeterminacy, .. } = predict(samples.row(row));
            confusion[usize::from(label)][usize::from(class)] += 1;
            if let Some(indeterminacy) = indeterminacy {
                *doubt.get_or_insert(0.0) += f64::from(indeterminacy);
                unsure += usize::from(indeterminacy >= UNSURE);
                unsure_but_right += usize::from(indeterminacy >= UNSURE && class == label);
            }
        }
        let rates = |(class, name): (usize, &String)| {
            let (hits, actual) = (confusion[class][class], confusion[class].iter().sum());
            let called: usize = confusion.iter().map(|line| line[class]).sum();
            ClassRates {
                name: name.clone(),
                rows: actual,
                recall: share(hits, actual),
                precision: share(hits, called),
                f1: share(2 * hits, actual + called),
                false_positive_rate: share(called - hits, rows - actual),
            }
        };
        let classes: Vec<_> = samples.classes.iter().enumerate().map(rates).collect();
        let f1s: Vec<_> = classes.iter().filter_map(|class| class.f1).collect();
        let right = (0..count).map(|class| confusion[class][class]).sum();
        let alarms = |lines: &[Vec<usize>]| {
            share(lines.iter().flat_map(|line| &line[1..]).sum(), lines.iter().flatten().sum())
        };
        let (normal, attacks) = confusion.split_at(count.min(1));
        Self {
            rows,
            accuracy: share(right, rows),
            detection_rate: alarms(attacks),
            false_positive_rate: alarms(normal),
            macro_f1: (!f1s.is_empty()).then(|| f1s.iter().sum::<f64>() / f1s.len() as f64),
            indeterminacy: doubt.map(|doubt| Indeterminacy {
                mean: doubt / rows as f64,
                unsure: unsure as f64 / rows as f64,
                accuracy_when_sure: share(right - unsure_but_right, rows - unsure),
                accuracy_when_unsure: share(unsure_but_right, unsure),
            }),
            classes,
            confusion,
        }
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Feature, FeatureKind};

    #[test]
    fn the_wrong_attack_is_detected_but_not_accurate() {
        let samples = Samples {
            features: vec![Feature { name: "answer".into(), kind: FeatureKind::Numeric }],
            values: vec![0.0, 0.0, 0.0, 1.0, 1.0, 2.0, 0.0, 2.0],
            classes: ["normal", "a", "b", "absent"].map(String::from).into(),
            labels: vec![0, 0, 0, 0, 1, 1, 1, 2],
        };
        let answer = |row: &[f32]| Prediction {
            class: row[0] as u16,
            score: 0.0,
            indeterminacy: Some(row[0] / 4.0),
        };
        let it = Evaluation::new(&samples, answer);
        let rates = [it.accuracy, it.detection_rate, it.false_positive_rate];
        assert_eq!(rates, [0.625, 0.75, 0.25].map(Some));
        assert_eq!(it.confusion[1], [1, 1, 1, 0]);
        assert_eq!(it.macro_f1, Some((0.75 + 0.4 + 2.0 / 3.0) / 3.0));
        let doubt = it.indeterminacy.unwrap();
        assert_eq!((doubt.unsure, doubt.accuracy_when_unsure), (0.25, Some(0.5)));
    }
}
