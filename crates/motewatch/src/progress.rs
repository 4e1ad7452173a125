//! Shows on standard error how far a run has come, and how long it has left.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use motewatch_base::{Span, Time};

/// Where there is no terminal to draw on, as in a log, a line this often.
pub(crate) const LINE_PERIOD: Duration = Duration::from_secs(5);

pub(crate) struct Progress {
    bar: ProgressBar,
    duration: Span,
    last_line: Instant,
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
        Self { bar, duration, last_line: Instant::now() }
    }

    pub(crate) fn reach(&mut self, now: Time) {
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
