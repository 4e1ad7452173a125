//! ROC and precision-recall curves, from a histogram of the scores.

use std::collections::BTreeMap;
use std::io;
use std::ops::AddAssign;

use serde::Serialize;

use crate::summary::Areas;

const MOST_BINS: usize = 1 << 16;
/// `curves.csv` has a point whenever either rate has gone up by one part in this many.
const STEPS: u64 = 1000;

/// Each score has a bin of its own until there are too many, and then neighbours merge. The bins
/// depend on the scores alone, and not on their order.
#[derive(Clone, Debug, Default)]
pub struct Curves {
    bins: BTreeMap<u32, Bin>,
    /// How many times the bins have doubled in width.
    merges: u32,
    unjudged: Counts,
}

#[derive(Clone, Copy, Debug)]
struct Bin {
    lowest_score: f32,
    rows: Counts,
}

#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    positive: u64,
    negative: u64,
}

/// Which rows a curve is over.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Rows {
    Judged,
    /// Those that no agent judged rank below every score.
    All,
}

impl Curves {
    pub(crate) fn count(&mut self, score: Option<f32>, is_positive: bool) {
        let rows = Counts { positive: is_positive.into(), negative: (!is_positive).into() };
        let Some(score) = score else { return self.unjudged += rows };
        let lowest_score = if score > 0.0 { score.min(1.0) } else { 0.0 };
        self.add(Bin { lowest_score, rows });
        while self.bins.len() > MOST_BINS {
            self.merges += 1;
            std::mem::take(&mut self.bins).into_values().for_each(|bin| self.add(bin));
        }
    }

    pub(crate) const fn unjudged(&self) -> u64 {
        self.unjudged.positive + self.unjudged.negative
    }

    pub(crate) fn areas(&self, rows: Rows) -> Areas {
        let (mut roc, mut precision, mut above) = (0.0, 0.0, Counts::default());
        for (_, flagged) in self.points(rows) {
            let height = (above.positive + flagged.positive) as f64 / 2.0;
            roc += (flagged.negative - above.negative) as f64 * height;
            precision += (flagged.positive - above.positive) as f64 * flagged.precision();
            above = flagged;
        }
        let (positive, negative) = (above.positive as f64, above.negative as f64);
        let has_both = above.positive > 0 && above.negative > 0;
        Areas {
            roc_auc: has_both.then(|| roc / (positive * negative)),
            average_precision: has_both.then(|| precision / positive),
        }
    }

    /// Writes `curves.csv`.
    pub fn write(&self, out: impl io::Write) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        let header = "rows,threshold,tp,fp,false_positive_rate,recall,precision";
        table.write_record(header.split(','))?;
        for rows in [Rows::Judged, Rows::All] {
            let points = self.points(rows);
            let Some(&(_, all)) = points.last() else { continue };
            let share = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
            let step = |(_, it): &(_, Counts)| {
                [(it.positive, all.positive), (it.negative, all.negative)]
                    .map(|(part, whole)| (part * STEPS).checked_div(whole))
            };
            for stretch in points.chunk_by(|a, b| step(a) == step(b)) {
                let (threshold, flagged) = stretch[stretch.len() - 1];
                let Counts { positive, negative } = flagged;
                let (false_rate, recall) =
                    (share(negative, all.negative), share(positive, all.positive));
                let precision = flagged.precision();
                table.serialize((
                    rows, threshold, positive, negative, false_rate, recall, precision,
                ))?;
            }
        }
        table.flush()
    }

    fn add(&mut self, more: Bin) {
        let empty = Bin { rows: Counts::default(), ..more };
        let bin = self.bins.entry(place(more.lowest_score) >> self.merges).or_insert(empty);
        bin.lowest_score = bin.lowest_score.min(more.lowest_score);
        bin.rows += more.rows;
    }

    /// Each threshold, from the highest, with the rows that reach it.
    fn points(&self, rows: Rows) -> Vec<(Option<f32>, Counts)> {
        let judged = self.bins.values().rev().map(|bin| (Some(bin.lowest_score), bin.rows));
        let unjudged = (rows == Rows::All && self.unjudged() > 0).then_some((None, self.unjudged));
        let mut flagged = Counts::default();
        let add = |(threshold, counts): (_, Counts)| {
            flagged += counts;
            (threshold, flagged)
        };
        judged.chain(unjudged).map(add).collect()
    }
}

impl Counts {
    fn precision(self) -> f64 {
        self.positive as f64 / (self.positive + self.negative) as f64
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.positive += more.positive;
        self.negative += more.negative;
    }
}

/// Grows with the score, and fastest near 0 and 1, where a confident detector's scores crowd.
fn place(score: f32) -> u32 {
    if score < 0.5 { score.to_bits() } else { u32::MAX - (1.0 - score).to_bits() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn curves(rows: &[(Option<f32>, bool)]) -> Curves {
        let mut curves = Curves::default();
        rows.iter().for_each(|&(score, is_positive)| curves.count(score, is_positive));
        curves
    }

    #[test]
    fn a_tie_counts_for_half_and_unjudged_rows_rank_last() {
        let curves =
            curves(&[(Some(0.9), true), (Some(0.0), true), (Some(0.0), false), (None, true)]);
        let judged = curves.areas(Rows::Judged);
        assert_eq!(judged.roc_auc, Some(0.75));
        assert_eq!(judged.average_precision, Some((1.0 + 2.0 / 3.0) / 2.0));
        assert_eq!(curves.areas(Rows::All).roc_auc, Some(0.5));
    }

    #[test]
    fn many_scores_share_few_bins_whatever_their_order() {
        let mut rows: Vec<_> =
            (0..300_000).map(|it| (Some(it as f32 / 3e5), it % 3 == 0)).collect();
        let rising = curves(&rows);
        rows.reverse();
        let files = [&rising, &curves(&rows)].map(|curves| {
            let mut file = Vec::new();
            curves.write(&mut file).unwrap();
            String::from_utf8(file).unwrap()
        });
        assert!(files[0] == files[1] && files[0].lines().count() <= 4003);
        assert!(rising.bins.len() <= MOST_BINS);
        assert!((rising.areas(Rows::Judged).roc_auc.unwrap() - 0.5).abs() < 1e-4);
    }

    #[test]
    fn one_class_alone_has_no_areas() {
        for is_positive in [false, true] {
            let areas = curves(&[(Some(0.3), is_positive)]).areas(Rows::All);
            assert_eq!((areas.roc_auc, areas.average_precision), (None, None));
        }
    }
}
