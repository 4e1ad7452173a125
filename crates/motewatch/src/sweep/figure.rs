//! One metric as an SVG figure: a key along the bottom, a series for each value of a second, and a
//! panel for each combination of the rest.

use std::collections::BTreeMap;

use motewatch_scenario::Study;

use super::axes::{KeyAxis, Kind, MetricAxis};
use super::headlines::Headline;
use super::results::Results;
use super::statistics::Estimate;
use super::svg::{Anchor, LINE, STYLES, Style, Svg, text_width};

const MARGIN: f64 = 16.0;
const PLOT_HEIGHT: f64 = 240.0;
const MOST_COLUMNS: usize = 3;
/// How far apart series are set at one value, so that their bars do not hide each other.
const DODGE: f64 = 9.0;

pub(super) fn draw(results: &Results, headline: &Headline) -> String {
    let figure = Figure::new(results, headline);
    let panels = figure.panels();
    let columns = if panels.len() == 4 { 2 } else { panels.len().min(MOST_COLUMNS) };
    let (left, below) = (figure.room_on_left(), figure.room_below());
    let width = MARGIN * 2.0 + columns as f64 * (left + figure.plot_width);

    let title = headline.title;
    let mut svg = Svg::default();
    svg.title((MARGIN, MARGIN + 12.0), title);
    let mut y = MARGIN + 12.0;
    for note in figure.notes() {
        y += LINE;
        svg.note((MARGIN, y), &note);
    }
    y = figure.legend(&mut svg, y, width);
    for row in panels.chunks(columns) {
        y += LINE * (1.5 + figure.panel_keys.len() as f64);
        for (column, points) in row.iter().enumerate() {
            let x = MARGIN + left + column as f64 * (left + figure.plot_width);
            figure.panel(&mut svg, (x, y), points);
        }
        y += PLOT_HEIGHT + below;
    }
    svg.finish(width, y + MARGIN, title)
}

struct Figure<'a> {
    results: &'a Results<'a>,
    study: &'a Study,
    /// Of each point.
    estimates: Vec<Option<Estimate>>,
    /// These three are indices into the study's axes.
    bottom_key: Option<usize>,
    series_key: Option<usize>,
    panel_keys: Vec<usize>,
    labels: Vec<String>,
    bottom: KeyAxis,
    side: MetricAxis,
    plot_width: f64,
}

impl<'a> Figure<'a> {
    fn new(results: &'a Results, headline: &Headline) -> Self {
        let study = results.study;
        let values = |key: usize| &study.axes[key].values;
        let mut keys: Vec<_> = (0..study.axes.len()).collect();
        let mut take = |suits: &dyn Fn(usize) -> bool| {
            keys.iter().position(|&key| suits(key)).map(|at| keys.remove(at))
        };
        let bottom_key = take(&|key| KeyAxis::new(values(key)).kind != Kind::Categories)
            .or_else(|| take(&|key| values(key).len() > 1))
            .or_else(|| take(&|_| true));
        let series_key = take(&|key| (2..=STYLES.len()).contains(&values(key).len()));

        let labels = bottom_key.map_or(vec![String::new()], |key| values(key).clone());
        let bottom = KeyAxis::new(&labels);
        let estimates: Vec<_> =
            (0..study.points()).map(|it| headline.estimate(results, it)).collect();
        let ends = estimates.iter().flatten().map(|it| it.interval().unwrap_or((it.mean, it.mean)));
        let ceiling = if headline.is_share() { 100.0 } else { f64::INFINITY };
        let series = series_key.map_or(1, |key| values(key).len());
        let per_value =
            DODGE * series as f64 + if bottom.kind == Kind::Categories { 14.0 } else { 0.0 };
        let least_width: f64 = if keys.is_empty() { 480.0 } else { 400.0 };
        Self {
            side: MetricAxis::new(ends.flat_map(<[f64; 2]>::from), ceiling),
            plot_width: least_width.max(per_value * labels.len() as f64),
            panel_keys: keys,
            results,
            study,
            estimates,
            bottom_key,
            series_key,
            labels,
            bottom,
        }
    }

    /// The points of each panel.
    fn panels(&self) -> Vec<Vec<usize>> {
        let mut panels = BTreeMap::<Vec<_>, Vec<_>>::new();
        for point in 0..self.study.points() {
            let steps = self.panel_keys.iter().map(|&key| self.study.step(point, key));
            panels.entry(steps.collect()).or_default().push(point);
        }
        panels.into_values().collect()
    }

    fn step(&self, point: usize, key: Option<usize>) -> usize {
        key.map_or(0, |key| self.study.step(point, key))
    }

    fn notes(&self) -> Vec<String> {
        let seeds = self.study.seed_count();
        let mut notes = vec![match seeds {
            1 => "One seed, so no intervals.".into(),
            _ => format!("Means of {seeds} seeds, with 95% intervals."),
        }];
        if self.estimates.iter().any(|it| it.is_none_or(|it| it.count < seeds)) {
            notes.push("Hollow marks: some runs have no value. No mark: none has.".into());
        }
        let failed = self.results.failures.iter().flatten().count();
        if failed > 0 {
            notes.push(format!("{failed} of {} runs FAILED.", self.results.failures.len()));
        }
        notes
    }

    /// Draws below the line at `y`, and gives its own last line.
    fn legend(&self, svg: &mut Svg, mut y: f64, width: f64) -> f64 {
        let Some(axis) = self.series_key.map(|key| &self.study.axes[key]) else { return y };
        y += LINE * 1.5;
        svg.label((MARGIN, y), Anchor::Start, &axis.key);
        let start = MARGIN + text_width(&axis.key) + 12.0;
        let has_lines = self.bottom.kind != Kind::Categories;
        let sample = if has_lines { 34.0 } else { 10.0 };
        let mut x = start;
        for (value, style) in axis.values.iter().zip(STYLES) {
            let entry_width = sample + 20.0 + text_width(value);
            if x > start && x + entry_width > width {
                (x, y) = (start, y + LINE);
            }
            if has_lines {
                svg.curve(&[(x, y - 4.0), (x + sample, y - 4.0)], style);
            }
            svg.mark((x + sample / 2.0, y - 4.0), style, false);
            svg.label((x + sample + 6.0, y), Anchor::Start, value);
            x += entry_width;
        }
        y
    }

    fn widest_label(&self) -> f64 {
        self.labels.iter().map(|label| text_width(label)).fold(0.0, f64::max)
    }

    /// Every category needs its label, so those that do not fit side by side are slanted.
    fn labels_slant(&self) -> bool {
        let room = self.plot_width / self.labels.len() as f64;
        self.bottom.kind == Kind::Categories && self.widest_label() + 6.0 > room
    }

    fn slanted_extent(&self) -> f64 {
        if self.labels_slant() {
            self.widest_label() * std::f64::consts::FRAC_1_SQRT_2
        } else {
            0.0
        }
    }

    fn room_on_left(&self) -> f64 {
        let ticks = self.side.ticks().map(|(_, label)| text_width(&label)).fold(0.0, f64::max);
        (ticks + 24.0).max(self.slanted_extent() - self.bottom.places[0] * self.plot_width)
    }

    fn room_below(&self) -> f64 {
        2.4 * LINE + self.slanted_extent()
    }

    fn panel(&self, svg: &mut Svg, (left, top): (f64, f64), points: &[usize]) {
        for (line, &key) in self.panel_keys.iter().rev().enumerate() {
            let axis = &self.study.axes[key];
            let heading =
                format!("{} = {}", axis.key, axis.values[self.study.step(points[0], key)]);
            let at = (left + self.plot_width / 2.0, top - 12.0 - LINE * line as f64);
            svg.label(at, Anchor::Middle, &heading);
        }
        for (place, label) in self.side.ticks() {
            let y = top + PLOT_HEIGHT * (1.0 - place);
            svg.rule((left, y), (left + self.plot_width, y), "#ddd");
            svg.label((left - 8.0, y + 4.0), Anchor::End, &label);
        }
        self.bottom_axis(svg, (left, top + PLOT_HEIGHT));
        if points.iter().all(|&point| self.estimates[point].is_none()) {
            let middle = (left + self.plot_width / 2.0, top + PLOT_HEIGHT / 2.0 - 6.0);
            svg.label(middle, Anchor::Middle, "No run has a value");
        }
        let count = self.series_key.map_or(1, |key| self.study.axes[key].values.len());
        for (series, style) in STYLES.iter().enumerate().take(count) {
            let mut own = points.to_vec();
            own.retain(|&point| self.step(point, self.series_key) == series);
            let dodge = DODGE * (series as f64 - (count - 1) as f64 / 2.0);
            self.series(svg, (left + dodge, top), &own, style);
        }
    }

    fn bottom_axis(&self, svg: &mut Svg, (left, y): (f64, f64)) {
        svg.rule((left, y), (left + self.plot_width, y), "#555");
        let (slant, mut taken_until) = (self.labels_slant(), f64::NEG_INFINITY);
        for step in self.bottom.in_order() {
            let (x, label) =
                (left + self.plot_width * self.bottom.places[step], &self.labels[step]);
            let half = text_width(label) / 2.0 + 2.0;
            svg.rule((x, y), (x, y + 5.0), "#555");
            if slant {
                svg.slanted_label((x + 4.0, y + LINE), label);
            } else if x - half >= taken_until {
                svg.label((x, y + LINE + 2.0), Anchor::Middle, label);
                taken_until = x + half;
            }
        }
        if let Some(key) = self.bottom_key {
            let scale = if self.bottom.kind == Kind::Logarithmic { " (log scale)" } else { "" };
            let at = (left + self.plot_width / 2.0, y + self.room_below());
            svg.label(at, Anchor::Middle, &format!("{}{scale}", self.study.axes[key].key));
        }
    }

    /// `points` has one for each value along the bottom.
    fn series(&self, svg: &mut Svg, (left, top): (f64, f64), points: &[usize], style: &Style) {
        let y = |number| top + PLOT_HEIGHT * (1.0 - self.side.place(number).clamp(0.0, 1.0));
        let locate = |step: usize| {
            Some((left + self.plot_width * self.bottom.places[step], self.estimates[points[step]]?))
        };
        let marks: Vec<_> = self.bottom.in_order().into_iter().map(locate).collect();
        // A line between categories would suggest values in between.
        if self.bottom.kind != Kind::Categories {
            for stretch in marks.split(Option::is_none).filter(|stretch| stretch.len() > 1) {
                let corners: Vec<_> =
                    stretch.iter().flatten().map(|(x, it)| (*x, y(it.mean))).collect();
                svg.curve(&corners, style);
            }
        }
        for &(x, estimate) in marks.iter().flatten() {
            if let Some((low, high)) = estimate.interval().filter(|(low, high)| low < high) {
                svg.rule((x, y(low)), (x, y(high)), style.colour);
                // A bar that the axis cuts short gets no cap.
                for end in [low, high] {
                    if (0.0..=1.0).contains(&self.side.place(end)) {
                        svg.rule((x - 3.5, y(end)), (x + 3.5, y(end)), style.colour);
                    }
                }
            }
            svg.mark((x, y(estimate.mean)), style, estimate.count < self.study.seed_count());
        }
    }
}
