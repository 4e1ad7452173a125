//! ROC and precision-recall curves, from a histogram of the scores.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;

use crate::summary::Areas;

/// Of a float's 23 bits of fraction, 10 tell bins apart.
const IGNORED_BITS: u32 = 13;

/// At most 258,049 bins, however long the run.
#[derive(Debug, Default)]
pub struct Curves {
    bins: BTreeMap<u32, Bin>,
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
        let counts = match score {
            None => &mut self.unjudged,
            Some(score) => {
                let score = if score > 0.0 { score.min(1.0) } else { 0.0 };
                let empty = Bin { lowest_score: score, rows: Counts::default() };
                let bin = self.bins.entry(bin_of(score)).or_insert(empty);
                bin.lowest_score = bin.lowest_score.min(score);
                &mut bin.rows
            }
        };
        *if is_positive { &mut counts.positive } else { &mut counts.negative } += 1;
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
            for (threshold, flagged) in points {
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

    /// Each threshold, from the highest, with the rows that reach it.
    fn points(&self, rows: Rows) -> Vec<(Option<f32>, Counts)> {
        let judged = self.bins.values().rev().map(|bin| (Some(bin.lowest_score), bin.rows));
        let unjudged = (rows == Rows::All && self.unjudged() > 0).then_some((None, self.unjudged));
        let mut flagged = Counts::default();
        let add = |(threshold, counts): (_, Counts)| {
            flagged.positive += counts.positive;
            flagged.negative += counts.negative;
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

/// Bins narrow towards 0 and 1, where a confident detector's scores crowd.
fn bin_of(score: f32) -> u32 {
    let from_end = |distance: f32| distance.to_bits() >> IGNORED_BITS;
    if score < 0.5 { from_end(score) } else { u32::MAX - from_end(1.0 - score) }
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
    fn scores_near_either_end_stay_apart() {
        for (low, high) in [(1e-12, 2e-12), (0.499_99, 0.5), (0.999_998, 0.999_999)] {
            let curves = curves(&[(Some(low), false), (Some(high), true)]);
            assert_eq!(curves.areas(Rows::Judged).roc_auc, Some(1.0), "{low}");
        }
    }

    #[test]
    fn one_class_alone_has_no_areas() {
        for is_positive in [false, true] {
            let areas = curves(&[(Some(0.3), is_positive)]).areas(Rows::All);
            assert_eq!((areas.roc_auc, areas.average_precision), (None, None));
        }
    }
}
