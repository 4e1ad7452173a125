//! The little linear algebra that the learners need. Its sums run in a fixed order and its
//! functions are `libm`'s, so that a model is the same on every platform.

/// Counts of packets and bytes span many orders of magnitude.
pub(crate) fn logarithm(value: f32) -> f32 {
    if value == 0.0 { 0.0 } else { libm::log1pf(value.abs()).copysign(value) }
}

/// The factor of the symmetric matrix that has this lower `triangle`, and `ridge` on its diagonal.
pub(crate) fn cholesky(triangle: Vec<Vec<f64>>, ridge: f64) -> Vec<Vec<f64>> {
    let mut factor = Vec::new();
    for mut line in triangle {
        let diagonal = line.pop().unwrap_or_default() + ridge;
        let mut line = solve_lower(&factor, line);
        line.push(libm::sqrt((diagonal - dot(&line, &line)).max(ridge)));
        factor.push(line);
    }
    factor
}

pub(crate) fn solve(factor: &[Vec<f64>], right: Vec<f64>) -> Vec<f64> {
    solve_upper(factor, solve_lower(factor, right))
}

pub(crate) fn solve_lower(factor: &[Vec<f64>], mut right: Vec<f64>) -> Vec<f64> {
    for (at, line) in factor.iter().enumerate() {
        right[at] = (right[at] - dot(&line[..at], &right)) / line[at];
    }
    right
}

fn solve_upper(factor: &[Vec<f64>], mut right: Vec<f64>) -> Vec<f64> {
    for (at, line) in factor.iter().enumerate().rev() {
        right[at] /= line[at];
        let solved = right[at];
        add_scaled(&mut right[..at], -solved, line);
    }
    right
}

pub(crate) fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}
