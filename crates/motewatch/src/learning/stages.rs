//! Shows on standard error which stage training is in, and how far it has come.

use std::sync::Mutex;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::progress::LINE_PERIOD;

pub(super) struct Stages {
    bar: ProgressBar,
    last_line: Mutex<Instant>,
}

impl Stages {
    pub(super) fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%")
            .expect("the template is well formed");
        let bar = ProgressBar::new(100).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, last_line: Mutex::new(Instant::now()) }
    }

    pub(super) fn reach(&self, stage: &str, done: f64) {
        let Ok(mut last_line) = self.last_line.lock() else { return };
        let (is_new, percent) = (self.bar.message() != stage, (100.0 * done) as u64);
        if is_new {
            self.bar.set_message(stage.to_owned());
        }
        self.bar.set_position(percent);
        if self.bar.is_hidden() && (is_new || last_line.elapsed() >= LINE_PERIOD) {
            *last_line = Instant::now();
            eprintln!("{stage}: {percent}%");
        }
    }
}
