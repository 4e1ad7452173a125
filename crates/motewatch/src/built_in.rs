//! The scenarios of `topologies/`, which are part of the program.

use std::io::Write;
use std::path::Path;

use motewatch_scenario::Source;

use crate::BadInput;

macro_rules! topologies {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../topologies/", $name, ".toml")))),*]
    };
}

const TOPOLOGIES: &[(&str, &str)] = topologies![
    "demo",
    "sybil",
    "sinkhole",
    "blackhole",
    "hello-flood",
    "wormhole",
    "liar",
    "rpl",
    "aodv",
    "static",
    "orchard",
    "patrol-50",
    "patrol-150",
    "patrol-300",
    "genetic-fuzzy"
];

/// `motewatch list`: each one's name and first line, or the whole of the one that is named.
pub(crate) fn list(name: Option<&str>) -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    if let Some(name) = name {
        let (_, text) = TOPOLOGIES
            .iter()
            .find(|(known, _)| *known == name)
            .ok_or_else(|| unknown(format!("there is no built-in scenario `{name}`")))?;
        return Ok(out.write_all(text.as_bytes())?);
    }
    for (name, text) in TOPOLOGIES {
        writeln!(
            out,
            "{name:<14} {}",
            text.lines().next().unwrap_or_default().trim_start_matches("# ")
        )?;
    }
    Ok(())
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    TOPOLOGIES.iter().map(|(name, _)| *name)
}

fn unknown(fault: String) -> BadInput {
    let names: Vec<_> = names().collect();
    BadInput(format!("{fault}\nThe built-in ones are: {}", names.join(", ")))
}

/// A file of that name wins over a built-in scenario.
pub(crate) fn source(name: &Path) -> Result<Source, BadInput> {
    let is_named = |built_in: &str| {
        name == Path::new(built_in) || name == Path::new(built_in).with_extension("toml")
    };
    match TOPOLOGIES.iter().find(|(built_in, _)| is_named(built_in)) {
        Some(&(built_in, text)) if !name.is_file() => Ok(Source::BuiltIn { name: built_in, text }),
        _ if name.exists() && !name.is_dir() => Ok(Source::File(name.to_owned())),
        _ => Err(no_scenario(name)),
    }
}

fn no_scenario(name: &Path) -> BadInput {
    let fault = match name.display() {
        shown if name.is_dir() => format!("`{shown}` is a folder, not a scenario"),
        shown => format!("there is no file `{shown}`, nor a built-in scenario of that name"),
    };
    // A folder of results holds the scenario that repeats its run.
    let guesses = [name.with_added_extension("toml"), name.join("scenario.toml")];
    match guesses.iter().find(|guess| guess.is_file()) {
        Some(guess) => BadInput(format!("{fault}\nDid you mean `{}`?", guess.display())),
        None => unknown(format!("{fault}. `motewatch init FILE` writes one to start from")),
    }
}
