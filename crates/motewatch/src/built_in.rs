//! The scenarios of `topologies/`, which are part of the program.

use std::path::Path;

use motewatch_scenario::Source;

use crate::BadInput;

macro_rules! topologies {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../topologies/", $name, ".toml")))),*]
    };
}

const TOPOLOGIES: &[(&str, &str)] = topologies!["demo"];

/// A file of that name wins over a built-in scenario.
pub(crate) fn source(name: &Path) -> Result<Source, BadInput> {
    let is_named = |built_in: &str| {
        name == Path::new(built_in) || name == Path::new(built_in).with_extension("toml")
    };
    match TOPOLOGIES.iter().find(|(built_in, _)| is_named(built_in)) {
        Some(&(built_in, text)) if !name.is_file() => Ok(Source::BuiltIn { name: built_in, text }),
        _ if name.exists() => Ok(Source::File(name.to_owned())),
        _ => {
            let names: Vec<_> = TOPOLOGIES.iter().map(|(name, _)| *name).collect();
            Err(BadInput(format!(
                "there is no file `{}`, nor a built-in scenario of that name\nThe built-in ones are: {}",
                name.display(),
                names.join(", ")
            )))
        }
    }
}
