//! How often a run is recorded.

use motewatch_base::Span;
use motewatch_record::Shutter;

const MOST_STILLS: usize = 240;
/// Over all stills, with a row for each track.
const MOST_ROWS: usize = 400_000;
/// A mote's row costs a few percent of what its reading does, so there is no more than one still to
/// a reading, or to this long. Only a short run has them more often, up to the second figure.
const SHORTEST_PERIOD: Span = Span::secs(10);
const STILLS_OF_A_SHORT_RUN: u64 = 20;
/// Longer ones are whole hours.
const ROUND_PERIODS_S: [u64; 13] = [1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1800];

/// `duration` is none if it is not known.
pub(crate) fn shutter(
    duration: Option<Span>,
    reading_interval_s: Option<f64>,
    tracks: usize,
) -> Shutter {
    let most = MOST_STILLS.min(MOST_ROWS / tracks.max(1)) as u64;
    let cheap = SHORTEST_PERIOD.max(Span::secs(1).scaled(reading_interval_s.unwrap_or(0.0)));
    let least = duration.map_or(cheap, |it| (it / most).max(cheap.min(it / STILLS_OF_A_SHORT_RUN)));
    let round = ROUND_PERIODS_S.map(Span::secs).into_iter().find(|&period| period >= least);
    let hours = least.as_nanos().div_ceil(Span::minutes(60).as_nanos());
    Shutter { period: round.unwrap_or(Span::minutes(60 * hours)), most }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_runs_rare_readings_and_large_fields_have_stills_further_apart() {
        let period_s = |minutes, interval_s, tracks| {
            shutter(Some(Span::minutes(minutes)), Some(interval_s), tracks).period.as_secs()
        };
        assert_eq!(period_s(30, 10.0, 300), 10.0);
        assert_eq!(period_s(1, 10.0, 300), 5.0);
        assert_eq!(period_s(30, 60.0, 300), 60.0);
        assert_eq!(period_s(30, 10.0, 3_000), 15.0);
        assert_eq!(period_s(30 * 24 * 60, 10.0, 300), 3.0 * 3600.0);
    }
}
