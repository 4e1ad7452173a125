//! The pages that show runs: the report, the live page and the comparison.

mod compare;
mod film;
mod live;

use std::ffi::OsStr;
use std::path::Path;

use clap::Args;

pub(crate) use compare::{CompareOptions, compare};
pub(crate) use film::Film;
pub(crate) use live::Live;

#[derive(Clone, Copy, Debug, Args)]
pub(crate) struct PageOptions {
    /// Show the run in a browser: its report at the end or, with --listen, the live page at once
    #[arg(long)]
    open: bool,
    /// Go on serving the live page when the run has ended, until Ctrl-C
    #[arg(long, requires = "listen")]
    keep_serving: bool,
    /// Write no report.html, and serve no live page
    #[arg(long, conflicts_with_all = ["open", "keep_serving"])]
    no_report: bool,
}

/// With no browser to be had, the page is still there, so that is no failure.
fn open(page: impl AsRef<OsStr>) {
    if let Err(error) = opener::open_browser(&page) {
        eprintln!("warning: cannot open a browser on {}: {error}", page.as_ref().display());
    }
}

pub(crate) fn open_file(path: &Path) {
    // A browser may take a relative path for a host, or for an option.
    open(std::path::absolute(path).as_deref().unwrap_or(path));
}
