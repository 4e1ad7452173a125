//! The folder that a run's results go to.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::BadInput;

const DEFAULT_PARENT: &str = "results";

pub(crate) type Draft = BufWriter<tempfile::NamedTempFile>;

/// A file that is deleted unless it is given its name. It has an ordinary file's permissions.
pub(crate) fn draft_in(folder: &Path, prefix: &str) -> io::Result<tempfile::NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix).suffix(".draft").make_in(folder, |draft| fs::File::create_new(draft))
}

#[derive(Debug)]
pub(crate) struct Folder(PathBuf);

impl Folder {
    /// Makes the first of `results/NAME-1`, `results/NAME-2` and so on that does not exist.
    pub(crate) fn fresh(name: &str) -> Result<Self> {
        fs::create_dir_all(DEFAULT_PARENT)
            .context("cannot make `results`; name another folder with --out")?;
        let mut number = 0;
        loop {
            number += 1;
            let path = Path::new(DEFAULT_PARENT).join(format!("{name}-{number}"));
            match fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => {
                    return made
                        .with_context(|| format!("cannot make `{}`", path.display()))
                        .map(|()| Self(path));
                }
            }
        }
    }

    /// Makes sure that `files` can go in `path`. Only an earlier run's may be overwritten, and those
    /// only by `force`: a file of the same name in any other folder is the user's own.
    pub(crate) fn claim(path: &Path, files: &[&str], force: bool) -> Result<Self> {
        let shown = path.display();
        let holds_results =
            ["summary.json", "run.json"].iter().any(|name| path.join(name).exists());
        match files.iter().find(|name| path.join(name).exists()) {
            Some(_) if holds_results && force => {}
            Some(_) if holds_results => {
                Err(BadInput(format!(
                    "`{shown}` holds results: choose another --out, or add --force to overwrite them"
                )))?;
            }
            Some(name) => Err(BadInput(format!(
                "the results would overwrite your `{name}` in `{shown}`: choose another --out"
            )))?,
            None => {}
        }
        fs::create_dir_all(path)
            .map_err(|error| BadInput(format!("cannot make the folder `{shown}`: {error}")))?;
        Ok(Self(path.to_owned()))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Writes a file under another name first, so that one cut short never passes for whole.
    pub(crate) fn write(
        &self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let written = self.draft(name).and_then(|mut draft| fill(&mut draft).map(|()| draft));
        self.publish(name, written)
    }

    /// Opens a file that becomes `name` if it is published, and is deleted if it is dropped.
    pub(crate) fn draft(&self, name: &str) -> io::Result<Draft> {
        draft_in(&self.0, &format!("{name}.")).map(BufWriter::new)
    }

    /// Gives a whole draft its name, or says why it could not be written.
    pub(crate) fn publish(&self, name: &str, written: io::Result<Draft>) -> Result<()> {
        let path = self.0.join(name);
        let attempt = || {
            let draft = written?.into_inner()?;
            // Some file systems, such as NFS, say only now that they are full.
            draft.as_file().sync_data()?;
            io::Result::Ok(draft.persist(&path)?)
        };
        attempt().map(drop).with_context(|| format!("cannot write `{}`", path.display()))
    }

    /// Removes an earlier run's file, if there is one.
    pub(crate) fn discard(&self, name: &str) -> Result<()> {
        let path = self.0.join(name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove `{}`", path.display())),
        }
    }

    pub(crate) fn write_json(&self, name: &str, value: &impl serde::Serialize) -> Result<()> {
        self.write(name, |out| {
            serde_json::to_writer_pretty(&mut *out, value)?;
            writeln!(out)
        })
    }
}
