//! The fuzzer's way in to what a sweep makes of its records.

use std::io::sink;
use std::path::Path;

use anyhow::Result;
use motewatch_scenario::{Source, Study, StudyOptions};

use super::{HEADLINES, Results, Run, figure, headlines, page, tables};

/// Each line is a run's outcome. They go round two points of two seeds.
pub(crate) fn records(input: &[u8]) -> Result<()> {
    let source = Source::BuiltIn { name: "empty", text: "" };
    let vary = &["ids.patrols=0.1,0.2".into()];
    let options = StudyOptions { seeds: Some(2), vary, ..StudyOptions::default() };
    let kept = Study::new(&source, options, |_| true)?.keep(&source, Path::new(""))?;
    let mut lines = input.split(|&byte| byte == b'\n').cycle();
    let outcome = |_: Run| serde_json::from_slice(lines.next()?).ok();
    let results = Results::gather(&kept.study, outcome)?;
    tables::write_runs(&results, &mut sink())?;
    tables::write_differences(&results, &mut sink())?;
    tables::write_summary(&results, &mut sink())?;
    let figures: Vec<_> = HEADLINES.iter().map(|it| figure::draw(&results, it)).collect();
    page::data(&results, &kept, &figures);
    headlines::table(&results);
    Ok(())
}
