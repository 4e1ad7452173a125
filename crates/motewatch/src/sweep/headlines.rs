//! The metrics that get a figure, and a table of them for a person to read.

use comfy_table::{CellAlignment, Table, presets};

use super::results::{DETECTION_DELAY, DETECTION_RATE, Results};
use super::statistics::Estimate;

pub(super) struct Headline {
    pub(super) metric: &'static str,
    pub(super) file: &'static str,
    pub(super) heading: &'static str,
    pub(super) title: &'static str,
    pub(super) unit: &'static str,
}

pub(super) const HEADLINES: &[Headline] = &[
    Headline {
        metric: "traffic.pdr",
        file: "delivery.svg",
        heading: "Delivered",
        title: "Readings delivered (%)",
        unit: "%",
    },
    Headline {
        metric: "traffic.mean_delay_ms",
        file: "delay.svg",
        heading: "Delay",
        title: "Mean delay of a reading (ms)",
        unit: "ms",
    },
    Headline {
        metric: "energy.spent_j",
        file: "energy.svg",
        heading: "Energy",
        title: "Energy spent (J)",
        unit: "J",
    },
    Headline {
        metric: DETECTION_RATE,
        file: "detection-rate.svg",
        heading: "Detected",
        title: "Active attackers detected (%)",
        unit: "%",
    },
    Headline {
        metric: DETECTION_DELAY,
        file: "detection-delay.svg",
        heading: "Detected in",
        title: "Median time to detection (s)",
        unit: "s",
    },
    Headline {
        metric: "detection.honest_accused",
        file: "honest-accused.svg",
        heading: "Accused",
        title: "Honest motes accused",
        unit: "motes",
    },
];

impl Headline {
    pub(super) fn is_share(&self) -> bool {
        self.unit == "%"
    }

    /// In the headline's unit.
    pub(super) fn estimate(&self, results: &Results, point: usize) -> Option<Estimate> {
        let scale = if self.is_share() { 100.0 } else { 1.0 };
        let Estimate { count, mean, margin } = results.estimate(point, self.metric)?;
        Some(Estimate { count, mean: mean * scale, margin: margin.map(|margin| margin * scale) })
    }
}

pub(super) fn table(results: &Results) -> String {
    let (study, mut table) = (results.study, Table::new());
    let keys = study.axes.iter().map(|axis| axis.key.clone());
    let headings = HEADLINES.iter().map(|it| format!("{}\n({})", it.heading, it.unit));
    table.load_style(presets::NOTHING).set_header(keys.chain(["Runs".into()]).chain(headings));
    let seeds = study.seed_count();
    for point in 0..study.points() {
        let failed = results.failed(point);
        let runs =
            if failed > 0 { format!("{failed} of {seeds} FAILED") } else { seeds.to_string() };
        let cells = HEADLINES.iter().map(|it| cell(it.estimate(results, point), seeds));
        table.add_row(study.values(point).map(String::from).chain([runs]).chain(cells));
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
        if column.index >= study.axes.len() {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    format!(
        "{}\n\nMeans over runs, ± their 95% intervals. (n): only n runs have a value.",
        table.trim_fmt()
    )
}

fn cell(estimate: Option<Estimate>, seeds: usize) -> String {
    let Some(Estimate { count, mean, margin }) = estimate else { return "-".into() };
    // Enough to show two digits of the margin.
    let size = margin.filter(|&margin| margin > 0.0).unwrap_or(mean / 10.0);
    let decimals = [10.0, 1.0, 0.1].iter().filter(|&&limit| size > 0.0 && size < limit).count();
    let margin = margin.map_or(String::new(), |margin| format!(" ± {margin:.decimals$}"));
    let count = if count < seeds { format!(" ({count})") } else { String::new() };
    format!("{mean:.decimals$}{margin}{count}")
}
