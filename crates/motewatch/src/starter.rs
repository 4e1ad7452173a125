//! `motewatch init`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::BadInput;

const STARTER: &str = include_str!("starter.toml");

pub(crate) fn write(path: &Path) -> Result<()> {
    let shown = path.display();
    let mut file = File::create_new(path).map_err(|error| {
        BadInput(match error.kind() {
            ErrorKind::AlreadyExists => format!("`{shown}` exists already: name a new file"),
            _ => format!("cannot create `{shown}`: {error}"),
        })
    })?;
    if let Err(error) = file.write_all(STARTER.as_bytes()) {
        // Part of a scenario is a scenario too, and would run.
        fs::remove_file(path).with_context(|| format!("`{shown}` is cut short: {error}"))?;
        return Err(error).with_context(|| format!("cannot write `{shown}`"));
    }
    Ok(writeln!(std::io::stdout(), "Wrote {shown}. Edit it, and give it to `motewatch run`.")?)
}
