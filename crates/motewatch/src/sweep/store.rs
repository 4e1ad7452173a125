//! A sweep's folder: whose it is, who may write to it now, and a record of each run that has ended.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use motewatch_record::Format;
use motewatch_scenario::{KEPT_INPUTS, KEPT_STUDY, Kept};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{Run, published, slurm, tables};
use crate::BadInput;
use crate::folder::Folder;

/// Made before anything else, and locked while a process decides whether the folder is its own.
const FINGERPRINT: &str = "sweep.fingerprint";
/// Locked for as long as a process works in the folder.
const LOCK: &str = "sweep.lock";
const RECORDS: &str = "runs";
const SCRATCH: &str = "unfinished";
const SEEDS: &str = "seeds";
const SHARD_COUNT: &str = "shard-count";

pub(super) struct Store {
    folder: Folder,
    records: Folder,
    fingerprint: Fingerprint,
    _lock: File,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Whole,
    Merge,
    /// Shards share the folder with each other, and with nothing else.
    Shard {
        count: usize,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    /// With its `summary.json`.
    Finished(serde_json::Value),
    Failed(String),
}

/// All that a run's result depends on, apart from its point and seed.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    settings: String,
    inputs: String,
    program: String,
    for_dataset: bool,
}

impl Store {
    /// Takes `path` for the study, and keeps the study's files there.
    pub(super) fn open(
        path: &Path,
        kept: &Kept,
        fingerprint: Fingerprint,
        access: Access,
        force: bool,
    ) -> Result<Self> {
        check_ownership(path, access)?;
        let folder = Folder::claim(path, &[], false)?;
        let mut claim = open_to_lock(&path.join(FINGERPRINT))?;
        claim.lock().with_context(|| format!("cannot lock files in `{}`", path.display()))?;

        let earlier = serde_json::from_reader::<_, Fingerprint>(BufReader::new(&claim)).ok();
        if earlier.as_ref() != Some(&fingerprint) {
            let held = match earlier {
                Some(earlier) => Some(fingerprint.difference(&earlier)),
                None => owned_names()
                    .any(|name| path.join(name).exists())
                    .then(|| format!("a sweep whose {FINGERPRINT} is damaged")),
            };
            if let Some(held) = held.filter(|_| !force) {
                bail!(BadInput(format!(
                    "`{}` holds {held}: choose another --out, or add --force to discard its results",
                    path.display()
                )));
            }
            let _alone = lock(path, Access::Whole)?;
            owned_names().try_for_each(|name| remove(&path.join(name)))?;
            claim.set_len(0)?;
            claim.rewind()?;
            claim.write_all(&serde_json::to_vec(&fingerprint)?)?;
            claim.sync_all()?;
        }

        let _lock = lock(path, access)?;
        if !force && path.join(tables::RUNS).exists() {
            check_seeds(path, &kept.study.seeds, access)?;
        }
        if fs::read(path.join(KEPT_STUDY)).ok().as_ref() != kept.files.get(KEPT_STUDY) {
            // Tables of other seeds must not pass for this study's.
            published().try_for_each(|name| folder.discard(name))?;
        }
        keep(path, kept)?;
        let records = Folder::claim(&path.join(RECORDS), &[], false)?;
        records.write_json(SEEDS, &kept.study.seeds)?;
        let store = Self { folder, records, fingerprint, _lock };
        match access {
            Access::Shard { count } => store.note_shard_count(count)?,
            // What a killed sweep left. A run that outlived it may still hold a file here, which
            // does no harm: only a living sweep makes records.
            Access::Whole | Access::Merge => drop(remove(&store.records.path().join(SCRATCH))),
        }
        Ok(store)
    }

    pub(super) fn folder(&self) -> &Folder {
        &self.folder
    }

    /// A new folder for one run's files, which is deleted when it is dropped.
    pub(super) fn scratch(&self) -> Result<TempDir> {
        let parent = self.records.path().join(SCRATCH);
        let made = fs::create_dir_all(&parent).and_then(|()| TempDir::new_in(&parent));
        made.with_context(|| format!("cannot make a folder in `{}`", parent.display()))
    }

    /// Keeps what is wanted of the files that the run left in `scratch`.
    pub(super) fn record(&self, run: Run, outcome: &Outcome, scratch: &Path) -> Result<()> {
        if self.fingerprint.for_dataset && matches!(outcome, Outcome::Finished(_)) {
            let (rows, kept) = (scratch.join(Format::Csv.file_name()), self.rows_of(run));
            // The record vouches for the rows, so they reach the disk first.
            let synced = File::options().append(true).open(&rows).and_then(|it| it.sync_all());
            let moved = synced.and_then(|()| fs::rename(rows, &kept));
            moved.with_context(|| format!("cannot write `{}`", kept.display()))?;
        }
        let record = (&self.fingerprint, outcome, self.size_of_rows(run));
        self.records
            .write(&record_name(run, "json"), |out| Ok(serde_json::to_writer(out, &record)?))
    }

    /// A record counts as none if it or its rows are damaged, as by a power cut or an interrupted
    /// copy, or if it is from another study.
    pub(super) fn outcome(&self, run: Run) -> Option<Outcome> {
        let bytes = fs::read(self.records.path().join(record_name(run, "json"))).ok()?;
        let (fingerprint, outcome, size): (Fingerprint, _, Option<u64>) =
            serde_json::from_slice(&bytes).ok()?;
        (fingerprint == self.fingerprint && size == self.size_of_rows(run)).then_some(outcome)
    }

    /// Where a run's part of the data set is kept.
    pub(super) fn rows_of(&self, run: Run) -> PathBuf {
        self.records.path().join(record_name(run, "csv"))
    }

    fn size_of_rows(&self, run: Run) -> Option<u64> {
        fs::metadata(self.rows_of(run)).ok().map(|file| file.len())
    }

    /// Lets a merge say which shards are missing.
    pub(super) fn note_shard_count(&self, count: usize) -> Result<()> {
        self.records.write_json(SHARD_COUNT, &count)
    }

    pub(super) fn shard_count(&self) -> Option<usize> {
        let bytes = fs::read(self.records.path().join(SHARD_COUNT)).ok()?;
        serde_json::from_slice(&bytes).ok().filter(|&count| count > 0)
    }
}

impl Fingerprint {
    pub(super) fn new(kept: &Kept, program: String, for_dataset: bool) -> Self {
        let (settings, inputs) = (kept.settings_hash.clone(), kept.inputs_hash.clone());
        Self { settings, inputs, program, for_dataset }
    }

    fn difference(&self, earlier: &Self) -> String {
        if self.settings != earlier.settings {
            format!("another study, with the settings in its {KEPT_STUDY}")
        } else if self.inputs != earlier.inputs {
            format!(
                "a study of another scenario or layout, or another model, kept in its {KEPT_INPUTS} folder"
            )
        } else if self.for_dataset != earlier.for_dataset {
            format!("runs made {} --dataset", if earlier.for_dataset { "with" } else { "without" })
        } else {
            format!(
                "runs of motewatch {}, and this is {}: it or the --detector-command has changed",
                earlier.program, self.program
            )
        }
    }
}

fn record_name(Run { point, seed }: Run, extension: &str) -> String {
    format!("point-{point}-seed-{seed}.{extension}")
}

fn owned_names() -> impl Iterator<Item = &'static str> {
    [KEPT_STUDY, KEPT_INPUTS, RECORDS, slurm::FOLDER].into_iter().chain(published())
}

/// In a folder that no sweep has taken, a file with one of our names is the user's own.
fn check_ownership(path: &Path, access: Access) -> Result<(), BadInput> {
    let shown = path.display();
    // Looked for first, as another shard may be filling the folder right now.
    let in_the_way = owned_names().find(|name| path.join(name).exists());
    match in_the_way {
        _ if path.join("run.json").exists() => {
            Err(BadInput(format!("`{shown}` holds the results of a run: choose another --out")))
        }
        _ if path.join(FINGERPRINT).exists() => Ok(()),
        _ if access == Access::Merge => Err(BadInput(format!("`{shown}` holds no sweep to merge"))),
        Some(name) => Err(BadInput(format!(
            "the results would overwrite your `{name}` in `{shown}`: choose another --out"
        ))),
        None => Ok(()),
    }
}

/// More seeds extend a sweep. Any others would replace its tables, and a merge can add no run.
fn check_seeds(path: &Path, seeds: &Range<u64>, access: Access) -> Result<(), BadInput> {
    let noted = fs::read(path.join(RECORDS).join(SEEDS)).ok();
    let Some(earlier) = noted.and_then(|it| serde_json::from_slice::<Range<u64>>(&it).ok()) else {
        return Ok(());
    };
    let remedy = match access {
        Access::Merge if earlier != *seeds => "merge with those",
        _ if seeds.start <= earlier.start && earlier.end <= seeds.end => return Ok(()),
        _ => "include those, choose another --out, or add --force to replace its tables",
    };
    let (shown, last) = (path.display(), earlier.end.saturating_sub(1));
    Err(BadInput(format!("`{shown}` holds a sweep of seeds {} to {last}: {remedy}", earlier.start)))
}

fn open_to_lock(path: &Path) -> Result<File> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
    file.with_context(|| format!("cannot write `{}`", path.display()))
}

fn lock(path: &Path, access: Access) -> Result<File> {
    let file = open_to_lock(&path.join(LOCK))?;
    let attempt = match access {
        Access::Shard { .. } => file.try_lock_shared(),
        Access::Whole | Access::Merge => file.try_lock(),
    };
    match attempt {
        Err(TryLockError::WouldBlock) => {
            bail!("a sweep or a shard is still running in `{}`: wait for it", path.display())
        }
        attempt => attempt.with_context(|| format!("cannot lock files in `{}`", path.display()))?,
    }
    Ok(file)
}

fn keep(folder: &Path, kept: &Kept) -> Result<()> {
    for (relative, bytes) in &kept.files {
        // Other shards may be reading it.
        if fs::read(folder.join(relative)).is_ok_and(|there| there == *bytes) {
            continue;
        }
        let (parent, name) = relative.rsplit_once('/').unwrap_or(("", relative));
        Folder::claim(&folder.join(parent), &[], false)?.write(name, |out| out.write_all(bytes))?;
    }
    Ok(())
}

fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove `{}`", path.display())),
    }
}
