//! Shows on standard error how far a run has come, and how long it has left.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use motewatch_base::{Span, Time};

/// Where there is no terminal to draw on, as in a log, a line this often.
pub(crate) const LINE_PERIOD: Duration = Duration::from_secs(5);

/// A run that is this far behind its pace is said not to keep up.
const NOTABLE_LAG: Duration = Duration::from_secs(1);

pub(crate) struct Progress {
    bar: ProgressBar,
    duration: Span,
    last_line: Instant,
    is_behind: bool,
}

impl Progress {
    pub(crate) fn new(duration: Span) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {percent:>3}% of {msg} simulated, {eta} left")
                .expect("the template is well formed");
        let bar = ProgressBar::new(duration.as_nanos())
            .with_style(style)
            .with_message(duration.to_string())
            .with_finish(ProgressFinish::AndClear);
        Self { bar, duration, last_line: Instant::now(), is_behind: false }
    }

    /// Says when a paced run falls behind, and when it has caught up.
    pub(crate) fn lag(&mut self, lag: Duration) {
        if !self.is_behind && lag >= NOTABLE_LAG {
            self.is_behind = true;
            self.say(&format!(
                "warning: the run cannot keep up with its pace, and is {:.1} s behind; \
                 its results will be the same",
                lag.as_secs_f64()
            ));
        } else if self.is_behind && lag.is_zero() {
            self.is_behind = false;
            self.say("The run has caught up with its pace");
        }
    }

    pub(crate) fn say(&self, line: &str) {
        self.bar.suspend(|| eprintln!("{line}"));
    }

    pub(crate) fn reach(&mut self, now: Time) {
        if self.bar.position() == 0 {
            // The wait for workers says nothing of the run's speed.
            self.bar.reset_eta();
            self.last_line = Instant::now();
        }
        self.bar.set_position(now.as_nanos());
        if self.bar.is_hidden() && self.last_line.elapsed() >= LINE_PERIOD {
            self.last_line = Instant::now();
            let percent = 100.0 * now.as_secs() / self.duration.as_secs();
            eprintln!(
                "{percent:.0}% of {} simulated, {} left",
                self.duration,
                HumanDuration(self.bar.eta())
            );
        }
    }
}
