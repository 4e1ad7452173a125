//! Keeps the cores busy, and shows on standard error how far they have come.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{panic, thread};

use anyhow::Result;
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::progress::LINE_PERIOD;

/// Does tasks `0..count`, up to `jobs` at once. None starts after one has failed, and the error is
/// that of the first.
pub(super) fn in_parallel<T: Send>(
    count: usize,
    jobs: usize,
    task: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count);
    let attempt =
        |index| (index, task(index).inspect_err(|_| next.store(count, Ordering::Relaxed)));
    let work = || std::iter::from_fn(take).map(attempt).collect::<Vec<_>>();
    let mut done: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs.min(count)).map(|_| scope.spawn(work)).collect();
        let ended = threads.into_iter().map(|thread| thread.join());
        ended.flat_map(|done| done.unwrap_or_else(|cause| panic::resume_unwind(cause))).collect()
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

pub(super) struct Progress {
    bar: ProgressBar,
    runs: usize,
    cost_done: f64,
    total_cost: f64,
    last_line: Option<Instant>,
}

impl Progress {
    pub(super) fn new(runs: usize, total_cost: f64) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos} of {len} runs{msg}")
            .expect("the template is well formed");
        let bar =
            ProgressBar::new(runs as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        bar.tick();
        Self { bar, runs, cost_done: 0.0, total_cost, last_line: None }
    }

    /// Counts a run that has ended.
    pub(super) fn advance(&mut self, cost: f64) {
        self.cost_done += cost;
        let seconds = self.bar.elapsed().as_secs_f64() * (self.total_cost / self.cost_done - 1.0);
        let left = HumanDuration(Duration::try_from_secs_f64(seconds).unwrap_or_default());
        self.bar.inc(1);
        self.bar.set_message(format!(", {left} left"));
        if self.bar.is_hidden() && self.last_line.is_none_or(|at| at.elapsed() >= LINE_PERIOD) {
            self.last_line = Some(Instant::now());
            eprintln!("{} of {} runs, {left} left", self.bar.position(), self.runs);
        }
    }

    pub(super) fn say(&self, line: &str) {
        self.bar.suspend(|| eprintln!("{line}"));
    }
}
