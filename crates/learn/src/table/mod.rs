//! Reads labelled tables: delimited text and ARFF, gzipped or not, and Parquet.

mod arff;
mod cell;
mod column;
mod delimited;
mod gather;
mod labels;
mod limits;
mod parquet;
mod schema;
mod source;
#[cfg(test)]
mod tests;

use std::path::Path;

use self::gather::Gatherer;
pub(crate) use self::limits::{MAX_CLASSES, MAX_COLUMNS, MAX_SYMBOLS};
pub use self::schema::{Column, Role, Schema};
use self::source::Source;
pub use self::source::{GZIP_MAGIC, decoded};
use crate::Samples;

/// How to read training rows. A column is given by its name, or by its number from 1.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// By default, the last column that is not ignored.
    pub label: Option<String>,
    /// The label of rows that are no attack.
    pub normal: Option<String>,
    pub ignore: Vec<String>,
    /// Makes one class of all attacks.
    pub binary: bool,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub samples: Samples,
    pub schema: Schema,
    /// What was skipped or assumed.
    pub warnings: Vec<String>,
}

/// What is wrong with a table, worded for the user.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// Reads training rows. The first file decides which columns there are.
pub fn read(paths: &[impl AsRef<Path>], options: &Options) -> Result<Table, Error> {
    let start = |first: &Source| Schema::choose(first, options).map(Gatherer::new);
    gather(paths, "the first file", start)?.into_training(options).map_err(Error)
}

/// Reads rows for a trained model. Classes that it does not know follow those that it does.
pub fn read_like(paths: &[impl AsRef<Path>], schema: &Schema) -> Result<Table, Error> {
    let start = |_: &Source| Ok(Gatherer::new(schema.clone()));
    gather(paths, "the training data", start)?.into_testing().map_err(Error)
}

fn gather(
    paths: &[impl AsRef<Path>],
    reference: &str,
    start: impl Fn(&Source) -> Result<Gatherer, String>,
) -> Result<Gatherer, Error> {
    let mut gatherer = None;
    for path in paths.iter().map(AsRef::as_ref) {
        let name = format!("`{}`", path.display());
        let mut add = || {
            let source = Source::open(path)?;
            let gatherer = match &mut gatherer {
                Some(gatherer) => gatherer,
                None => gatherer.insert(start(&source)?),
            };
            gatherer.add(source, &name, reference)
        };
        add().map_err(|why| Error(format!("{name}: {why}")))?;
    }
    gatherer.ok_or_else(|| Error("no file of data was named".into()))
}

/// The first few of `items`, for a message.
pub(crate) fn some_of(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 8;
    let quoted: Vec<_> = items.iter().take(SHOWN).map(|it| quote(it.as_ref())).collect();
    match items.len().saturating_sub(SHOWN) {
        0 => quoted.join(", "),
        rest => format!("{} and {rest} more", quoted.join(", ")),
    }
}

fn quote(text: &str) -> String {
    format!("`{}`", text.chars().take(60).collect::<String>().replace(char::is_control, " "))
}
