//! The `train` and `evaluate` commands.

mod evaluate;
mod options;
mod stages;
mod train;

use std::io::{self, Write};

use anyhow::Result;
use cpu_time::ProcessTime;
use motewatch_learn::table::{self, Table};

pub(crate) use self::evaluate::evaluate;
pub(crate) use self::options::{EvaluateOptions, TrainOptions};
pub(crate) use self::train::train;
use crate::BadInput;

fn bad_input(why: impl ToString) -> anyhow::Error {
    BadInput(why.to_string()).into()
}

/// Prints the warnings of a table that could be read.
fn accept(table: Result<Table, table::Error>) -> Result<Table> {
    let table = table.map_err(bad_input)?;
    for warning in &table.warnings {
        eprintln!("warning: {warning}");
    }
    Ok(table)
}

fn report_time(verb: &str, start: ProcessTime) {
    eprintln!("{verb} in {:.3} s of CPU time", start.elapsed().as_secs_f64());
}

/// A reader that stops early, as `head` does, is no failure.
fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        printed => Ok(printed?),
    }
}
