//! What a sweep's `report.html` shows. Like the tables, it does not depend on where the folder is.

use motewatch_scenario::{KEPT_STUDY, Kept};
use serde_json::{Value, json};

use super::headlines::HEADLINES;
use super::results::Results;
use super::statistics::Estimate;
use super::{MOST_LISTED, runs_of};

/// A larger figure stays in its own file, which keeps the page small and quick.
const LARGEST_FIGURE: usize = 800_000;

/// `figures` are those of the headlines.
pub(super) fn data(results: &Results, kept: &Kept, figures: &[String]) -> Value {
    let study = results.study;
    let headlines = HEADLINES.iter().zip(figures).map(|(headline, figure)| {
        json!({
            "metric": headline.metric,
            "file": headline.file,
            "heading": headline.heading,
            "title": headline.title,
            "unit": headline.unit,
            "svg": (figure.len() <= LARGEST_FIGURE).then_some(figure),
        })
    });
    let mut details = results.metrics();
    details.retain(|path| is_detail(path));
    let point = |point| {
        let paired =
            |metric| Estimate::paired(results.samples(point, metric), results.samples(0, metric));
        let mean = |metric: &&str| results.estimate(point, metric).map(|it| it.mean as f32);
        let metrics = || HEADLINES.iter().map(|headline| headline.metric);
        json!({
            "values": study.values(point).collect::<Vec<_>>(),
            "failed": results.failed(point),
            "estimates": metrics().map(|it| row(results.estimate(point, it))).collect::<Value>(),
            "differences": metrics().map(|it| row(paired(it))).collect::<Value>(),
            "details": details.iter().map(mean).collect::<Vec<_>>(),
        })
    };
    let failures = runs_of(study).zip(&results.failures).filter_map(|(run, why)| {
        Some(format!("{}: {}", study.describe(run.point, run.seed), why.as_ref()?))
    });
    json!({
        "keys": study.axes.iter().map(|axis| &axis.key).collect::<Vec<_>>(),
        "seeds": study.seed_count(),
        "study": String::from_utf8_lossy(&kept.files[KEPT_STUDY]),
        "headlines": headlines.collect::<Value>(),
        "details": details,
        "points": (0..study.points()).map(point).collect::<Value>(),
        "failures": failures.take(MOST_LISTED).collect::<Vec<_>>(),
    })
}

/// The page breaks losses down by cause, and detection by attack.
fn is_detail(path: &str) -> bool {
    let is_score = [".active", ".detected"].iter().any(|field| path.ends_with(field));
    path == "traffic.generated"
        || path.starts_with("traffic.lost.")
        || (path.starts_with("detection.by_attack.") && is_score)
}

fn row(estimate: Option<Estimate>) -> Value {
    estimate.map_or(Value::Null, |Estimate { mean, margin, count }| json!([mean, margin, count]))
}
