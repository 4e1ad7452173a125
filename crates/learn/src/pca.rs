//! The genetic-fuzzy paper's baseline: principal components of the normal rows, and an alarm for a
//! row that lies far from them.

use serde::{Deserialize, Serialize};

use crate::arithmetic::{add_scaled, dot, logarithm};
use crate::lines::{self, Fault};
use crate::{Feature, FeatureKind, NORMAL, Prediction, Samples};

/// As many as the paper's own detector has inputs.
const COMPONENTS: usize = 3;
const ITERATIONS: usize = 200;
/// Keeps a direction in which normal rows never vary from weighing infinitely.
const LEAST_VARIANCE: f64 = 1e-3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pca {
    inputs: Vec<Input>,
    components: Vec<Component>,
    alarm: Alarm,
}

/// Standardises a feature's logarithm.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Input {
    feature: usize,
    mean: f32,
    spread: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Component {
    variance: f32,
    direction: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Alarm {
    /// The mean variance in the directions that the components leave.
    residual_variance: f32,
    /// The squared distance at which the score is one half.
    limit: f32,
    class: u16,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Input(Input),
    Component(Component),
    Alarm(Alarm),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("training takes normal rows, and attack rows to set the alarm by")]
    MissingClass,
    #[error("no numeric feature varies among the normal rows")]
    NothingVaries,
}

/// Labels serve only to pick out the normal rows, and to set the limit where F1 is highest.
pub fn train(samples: &Samples) -> Result<Pca, Error> {
    let of_class = |class| (0..samples.labels.len()).filter(move |&it| samples.labels[it] == class);
    let normal: Vec<_> = of_class(NORMAL).map(|row| samples.row(row)).collect();
    if normal.is_empty() || normal.len() == samples.labels.len() {
        return Err(Error::MissingClass);
    }
    let inputs: Vec<_> = (0..samples.features.len())
        .filter(|&feature| samples.features[feature].kind == FeatureKind::Numeric)
        .filter_map(|feature| Input::fit(feature, &normal))
        .collect();
    if inputs.is_empty() {
        return Err(Error::NothingVaries);
    }
    let mut covariance = covariance(&inputs, &normal);
    let kept = COMPONENTS.min(inputs.len() - 1);
    let components = (0..kept).map(|_| take_strongest(&mut covariance)).collect();
    let left: f64 = covariance.iter().enumerate().map(|(at, line)| line[at]).sum();
    let alarm = Alarm {
        residual_variance: (left / (inputs.len() - kept) as f64).max(LEAST_VARIANCE) as f32,
        limit: 1.0,
        class: (1..samples.classes.len() as u16)
            .max_by_key(|&it| of_class(it).count())
            .unwrap_or(1),
    };
    let mut pca = Pca { inputs, components, alarm };
    pca.alarm.limit = pca.best_limit(samples).max(f32::EPSILON);
    Ok(pca)
}

impl Pca {
    pub fn predict(&self, row: &[f32]) -> Prediction {
        let Alarm { limit, class, .. } = self.alarm;
        let score = 1.0 - limit / (self.squared_distance(row) + limit);
        Prediction { class: if score >= 0.5 { class } else { NORMAL }, score, indeterminacy: None }
    }

    pub fn features(&self) -> Vec<usize> {
        self.inputs.iter().map(|input| input.feature).collect()
    }

    pub fn component_count(&self) -> usize {
        self.components.len()
    }

    pub(crate) fn renumbered(mut self, number: &dyn Fn(usize) -> usize) -> Self {
        self.inputs.iter_mut().for_each(|input| input.feature = number(input.feature));
        self
    }

    pub(crate) fn to_text(&self) -> String {
        let inputs = self.inputs.iter().copied().map(Line::Input);
        let components = self.components.iter().cloned().map(Line::Component);
        lines::write(inputs.chain(components).chain([Line::Alarm(self.alarm)]))
    }

    pub(crate) fn from_text(
        text: &str,
        features: &[Feature],
        classes: usize,
    ) -> Result<Self, Fault> {
        let (mut inputs, mut components) = (Vec::new(), Vec::new());
        for entry in lines::read(text) {
            match entry? {
                (_, Line::Input(it))
                    if it.feature < features.len() && it.spread > 0.0 && components.is_empty() =>
                {
                    inputs.push(it);
                }
                (_, Line::Component(it))
                    if it.direction.len() == inputs.len() && it.variance > 0.0 =>
                {
                    components.push(it);
                }
                (_, Line::Alarm(alarm))
                    if alarm.residual_variance.min(alarm.limit) > 0.0
                        && usize::from(alarm.class) < classes =>
                {
                    return Ok(Self { inputs, components, alarm });
                }
                (number, _) => return Err(Fault::misfit(number)),
            }
        }
        Err(Fault::new(text.lines().count(), "the last line must be `alarm`"))
    }

    /// Hotelling's T² within the components, plus what they leave unexplained.
    fn squared_distance(&self, row: &[f32]) -> f32 {
        let values: Vec<_> = self.inputs.iter().map(|input| input.of(row)).collect();
        let (mut within, mut unexplained) = (0.0, values.iter().map(|it| it * it).sum::<f32>());
        for Component { variance, direction } in &self.components {
            let along: f32 = direction.iter().zip(&values).map(|(a, b)| a * b).sum();
            within += along * along / variance;
            unexplained -= along * along;
        }
        within + unexplained.max(0.0) / self.alarm.residual_variance
    }

    fn best_limit(&self, samples: &Samples) -> f32 {
        let mut rows: Vec<_> = (0..samples.labels.len())
            .map(|row| (self.squared_distance(samples.row(row)), samples.labels[row] != NORMAL))
            .collect();
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        let attacks = rows.iter().filter(|row| row.1).count();
        let (mut caught, mut best) = (0, (0.0, 0.0));
        for (flagged, (distance, is_attack)) in (1..).zip(rows) {
            caught += usize::from(is_attack);
            let half_f1 = caught as f64 / (flagged + attacks) as f64;
            if half_f1 > best.0 {
                best = (half_f1, distance);
            }
        }
        best.1
    }
}

impl Input {
    fn fit(feature: usize, rows: &[&[f32]]) -> Option<Self> {
        let values = rows.iter().map(|row| f64::from(logarithm(row[feature])));
        let values: Vec<_> = values.filter(|value| value.is_finite()).collect();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let squares: f64 = values.iter().map(|it| (it - mean) * (it - mean)).sum();
        let spread = libm::sqrt(squares / values.len() as f64) as f32;
        (spread > 1e-6).then_some(Self { feature, mean: mean as f32, spread })
    }

    /// A missing value counts as the mean.
    fn of(self, row: &[f32]) -> f32 {
        let value = row.get(self.feature).filter(|value| value.is_finite());
        value.map_or(0.0, |&value| (logarithm(value) - self.mean) / self.spread)
    }
}

fn covariance(inputs: &[Input], rows: &[&[f32]]) -> Vec<Vec<f64>> {
    let mut matrix = vec![vec![0.0; inputs.len()]; inputs.len()];
    for row in rows {
        let values: Vec<_> = inputs.iter().map(|input| f64::from(input.of(row))).collect();
        add_outer(&mut matrix, 1.0 / rows.len() as f64, &values);
    }
    matrix
}

/// Finds the direction of most variance by power iteration, and takes it out of `covariance`.
fn take_strongest(covariance: &mut [Vec<f64>]) -> Component {
    // Uneven, so that it is at right angles to no component.
    let mut direction: Vec<_> = (1..=covariance.len()).map(|it| libm::sqrt(it as f64)).collect();
    let mut variance = 0.0;
    for _ in 0..ITERATIONS {
        let image: Vec<_> = covariance.iter().map(|line| dot(line, &direction)).collect();
        variance = libm::sqrt(dot(&image, &image)).max(LEAST_VARIANCE);
        direction = image.iter().map(|it| it / variance).collect();
    }
    add_outer(covariance, -variance, &direction);
    Component {
        variance: variance as f32,
        direction: direction.into_iter().map(|it| it as f32).collect(),
    }
}

fn add_outer(matrix: &mut [Vec<f64>], factor: f64, vector: &[f64]) {
    for (line, a) in matrix.iter_mut().zip(vector) {
        add_scaled(line, factor * a, vector);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::portable::tests::samples;

    #[test]
    fn a_row_that_breaks_a_correlation_is_an_attack_though_each_value_is_usual() {
        // Normal rows have their first two features alike.
        let samples = samples(5, |row, is_attack| row[1] = row[usize::from(is_attack)]);
        let pca = train(&samples).unwrap();
        assert_eq!(pca.predict(&[7.0, 7.0, 5.0, 5.0, 5.0]).class, NORMAL);
        assert_eq!(pca.predict(&[9.0, 1.0, 5.0, 5.0, 5.0]).class, 1);
        assert_eq!(Pca::from_text(&pca.to_text(), &samples.features, 2), Ok(pca));
    }

    #[test]
    fn the_components_of_a_known_matrix_come_strongest_first() {
        let mut covariance = vec![vec![2.0, 1.0], vec![1.0, 2.0]];
        let variances = [(); 2].map(|()| take_strongest(&mut covariance).variance);
        assert!((variances[0] - 3.0).abs() < 1e-5 && (variances[1] - 1.0).abs() < 1e-5);
    }
}
