//! A one-dimensional self-organising feature map, trained in batches.

use super::sets::Edge;

const EPOCHS: usize = 12;
/// The neighbourhood's first width, in units. It shrinks to nothing.
const FIRST_RADIUS: f64 = 0.5;

/// The edges between the prototypes of a map of at most `units` units. Each prototype is one of
/// `values`, which must be finite, so that rules quote numbers that occur.
pub(super) fn edges(mut values: Vec<f32>, units: usize) -> Vec<Edge> {
    values.sort_by(f32::total_cmp);
    let points: Vec<Point> = values.chunk_by(|a, b| a == b).map(Point::of_run).collect();
    let mut prototypes: Vec<f32> = if points.len() <= units {
        points.iter().map(|point| point.value).collect()
    } else {
        organise(&points, units).into_iter().map(|unit| nearest(&points, unit)).collect()
    };
    prototypes.dedup();
    prototypes.windows(2).map(|pair| Edge { start: pair[0], end: pair[1] }).collect()
}

struct Point {
    value: f32,
    /// On a logarithmic scale, or the few largest counts would draw most of the units.
    position: f64,
    /// Grows slowly with repeats, or a value that most rows share would draw them instead.
    weight: f64,
}

impl Point {
    fn of_run(run: &[f32]) -> Self {
        let position = libm::asinh(run[0].into());
        Self { value: run[0], position, weight: libm::sqrt(run.len() as f64) }
    }
}

fn organise(points: &[Point], count: usize) -> Vec<f64> {
    let mut units = quantiles(points, count);
    for epoch in 0..EPOCHS {
        let mut won = vec![(0.0, 0.0); units.len()];
        let mut winner = 0;
        for point in points {
            while winner + 1 < units.len()
                && 2.0 * point.position > units[winner] + units[winner + 1]
            {
                winner += 1;
            }
            won[winner].0 += point.weight * point.position;
            won[winner].1 += point.weight;
        }
        let radius = FIRST_RADIUS * (1.0 - epoch as f64 / EPOCHS as f64);
        let pulls: Vec<f64> = (0..units.len())
            .map(|apart| libm::exp(-0.5 * (apart * apart) as f64 / (radius * radius)))
            .collect();
        for (index, unit) in units.iter_mut().enumerate() {
            let (mut sum, mut weight) = (0.0, 0.0);
            for (other, won) in won.iter().enumerate() {
                sum += pulls[index.abs_diff(other)] * won.0;
                weight += pulls[index.abs_diff(other)] * won.1;
            }
            if weight > 0.0 {
                *unit = sum / weight;
            }
        }
        units.sort_by(f64::total_cmp);
    }
    units
}

/// Starting in order and spread like the data, the map has no twists to undo.
fn quantiles(points: &[Point], count: usize) -> Vec<f64> {
    let mut left: f64 = points.iter().map(|point| point.weight).sum();
    let (mut units, mut gathered) = (Vec::new(), 0.0);
    for point in points {
        gathered += point.weight;
        if units.len() < count && gathered >= left / (count - units.len() + 1) as f64 {
            units.push(point.position);
            left -= gathered;
            gathered = 0.0;
        }
    }
    units
}

fn nearest(points: &[Point], position: f64) -> f32 {
    let above = points.partition_point(|point| point.position < position).min(points.len() - 1);
    let (below, above) = (&points[above.saturating_sub(1)], &points[above]);
    if position - below.position < above.position - position { below.value } else { above.value }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prototypes_settle_on_the_clusters() {
        let cluster =
            |centre: f32| (-10..=10).map(move |step| centre * (1.0 + step as f32 / 200.0));
        let found = edges([2.0, 50.0, 900.0].into_iter().flat_map(cluster).collect(), 3);
        assert_eq!(found, [Edge { start: 2.0, end: 50.0 }, Edge { start: 50.0, end: 900.0 }]);
    }

    #[test]
    fn a_constant_or_empty_column_has_no_edges() {
        assert_eq!(edges(vec![0.0, -0.0, 0.0], 3), []);
        assert_eq!(edges(Vec::new(), 3), []);
    }
}
