//! Where values fall along a figure's axes, from 0 to 1.

/// Values whose largest is this many times their smallest get a logarithmic axis.
const LOGARITHMIC_RATIO: f64 = 30.0;
/// The share of a numeric axis that is left empty at each end.
const INSET: f64 = 0.08;

/// The axis of a varied key.
pub(super) struct KeyAxis {
    /// Of each of the key's values.
    pub(super) places: Vec<f64>,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Categories,
    Linear,
    Logarithmic,
}

impl KeyAxis {
    pub(super) fn new(values: &[String]) -> Self {
        let numbers: Option<Vec<_>> = values.iter().map(|value| magnitude(value)).collect();
        let numbers = numbers.unwrap_or_default();
        let (low, high) = extent(numbers.iter().copied());
        if low >= high {
            let places = (0..values.len()).map(|at| (at as f64 + 0.5) / values.len() as f64);
            return Self { places: places.collect(), kind: Kind::Categories };
        }
        let is_wide = values.len() > 2 && low > 0.0 && high / low >= LOGARITHMIC_RATIO;
        let share = |number: f64| match is_wide {
            true => libm::log(number / low) / libm::log(high / low),
            false => (number - low) / (high - low),
        };
        Self {
            places: numbers.iter().map(|&it| INSET + (1.0 - 2.0 * INSET) * share(it)).collect(),
            kind: if is_wide { Kind::Logarithmic } else { Kind::Linear },
        }
    }

    /// The values' indices, from left to right.
    pub(super) fn in_order(&self) -> Vec<usize> {
        let mut steps: Vec<_> = (0..self.places.len()).collect();
        steps.sort_by(|&a, &b| self.places[a].total_cmp(&self.places[b]));
        steps
    }
}

/// A number, or a duration in seconds.
fn magnitude(value: &str) -> Option<f64> {
    let seconds = || Some(humantime::parse_duration(value).ok()?.as_secs_f64());
    value.parse().ok().or_else(seconds).filter(|number: &f64| number.is_finite())
}

fn extent(numbers: impl Iterator<Item = f64>) -> (f64, f64) {
    numbers.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), it| (low.min(it), high.max(it)))
}

/// The axis of a metric, which is never negative. It starts and ends on round numbers.
pub(super) struct MetricAxis {
    first_tick: f64,
    last_tick: f64,
    step: f64,
}

impl MetricAxis {
    /// Covers `numbers`, as far as they lie between 0 and `ceiling`.
    pub(super) fn new(numbers: impl Iterator<Item = f64>, ceiling: f64) -> Self {
        let (mut low, mut high) = extent(numbers.map(|number| number.clamp(0.0, ceiling)));
        if high - low <= 1e-9 * high.max(0.0) {
            (low, high) = (0.0, if high > 0.0 { high } else { 1.0 });
        }
        let rough = (high - low) / 6.0;
        let power = libm::exp10(libm::log10(rough).floor());
        let step =
            power * [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= rough).unwrap_or(10.0);
        Self {
            first_tick: (low / step + 1e-6).floor(),
            last_tick: (high / step - 1e-6).ceil(),
            step,
        }
    }

    /// Less than 0 or more than 1 for a number beyond the axis.
    pub(super) fn place(&self, number: f64) -> f64 {
        (number / self.step - self.first_tick) / (self.last_tick - self.first_tick)
    }

    /// Each tick's place and label.
    pub(super) fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-libm::log10(self.step) - 1e-6).ceil().max(0.0) as usize;
        let numbers =
            (self.first_tick as u64..=self.last_tick as u64).map(|it| it as f64 * self.step);
        numbers.map(move |number| (self.place(number), format!("{number:.decimals$}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_durations_are_drawn_to_scale_and_words_in_their_order() {
        let layout = |values: [&str; 3]| {
            let axis = KeyAxis::new(&values.map(String::from));
            (axis.kind, axis.in_order())
        };
        assert_eq!(layout(["1m", "10s", "30s"]), (Kind::Linear, vec![1, 2, 0]));
        assert_eq!(layout(["10", "100", "1000"]), (Kind::Logarithmic, vec![0, 1, 2]));
        assert_eq!(layout(["none", "2", "1"]), (Kind::Categories, vec![0, 1, 2]));
    }

    #[test]
    fn ticks_are_round_and_stop_at_what_is_possible() {
        let ticks = |numbers: &[f64]| {
            let axis = MetricAxis::new(numbers.iter().copied(), 100.0);
            axis.ticks().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(ticks(&[-20.0, 130.0]), "0 20 40 60 80 100");
        assert_eq!(ticks(&[99.62, 100.0]), "99.6 99.7 99.8 99.9 100.0");
        assert_eq!(ticks(&[0.0]), "0.0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(ticks(&[]), ticks(&[0.0]));
    }
}
