//! `motewatch compare`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use motewatch_view::{Page, recording_in};

use crate::BadInput;
use crate::folder::Folder;

const COMPARISON: &str = "comparison.html";
/// As many as the page has line styles for.
const MOST_RUNS: usize = 4;

#[derive(Debug, Args)]
pub(crate) struct CompareOptions {
    /// Two to four folders that `motewatch run` wrote. The others are measured against the first
    #[arg(value_name = "DIR", required = true, num_args = 2..=MOST_RUNS)]
    runs: Vec<PathBuf>,
    /// Where to write comparison.html [default: a new folder under results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Overwrite the comparison that the folder holds
    #[arg(long)]
    force: bool,
    /// Show the comparison in a browser
    #[arg(long)]
    open: bool,
}

pub(crate) fn compare(options: &CompareOptions) -> Result<()> {
    let labels = labels(&options.runs);
    let mut runs = Vec::new();
    for (label, folder) in labels.into_iter().zip(&options.runs) {
        let advice = if folder.join("runs.csv").exists() {
            "That folder holds a sweep, whose own report.html compares its points."
        } else {
            "Name folders that `motewatch run` wrote."
        };
        let recording = recording_in(folder).map_err(|why| BadInput(format!("{why}\n{advice}")))?;
        runs.push((label, recording));
    }
    let folder = match &options.out {
        Some(path) if path.join(COMPARISON).exists() && !options.force => Err(BadInput(format!(
            "`{}` holds a comparison: choose another --out, or add --force to overwrite it",
            path.display()
        )))?,
        Some(path) => Folder::claim(path, &[], false)?,
        None => Folder::fresh("comparison")?,
    };
    folder.write(COMPARISON, |out| Page::Comparison(&runs).write(out))?;
    let page = folder.path().join(COMPARISON);
    writeln!(std::io::stdout(), "The comparison is in {}", page.display())?;
    if options.open {
        super::open_file(&page);
    }
    Ok(())
}

/// The folders' own names if those tell them apart, and else their paths.
fn labels(folders: &[PathBuf]) -> Vec<String> {
    let is_distinct = |folder: &Path| {
        folders.iter().filter(|other| other.file_name() == folder.file_name()).count() == 1
    };
    let label = |folder: &PathBuf| match folder.file_name() {
        Some(name) if is_distinct(folder) => name.display().to_string(),
        _ => folder.display().to_string(),
    };
    folders.iter().map(label).collect()
}
