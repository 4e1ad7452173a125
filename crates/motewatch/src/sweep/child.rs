//! One run of a sweep, in a process of its own so that a crash costs that run alone.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use motewatch_scenario::Study;

use super::Run;
use super::store::Outcome;
use crate::external::ExternalOptions;

const LONGEST_MESSAGE: usize = 500;

/// Ends this process when its standard input closes. The system closes a sweep's end of that pipe
/// however the sweep dies, on every platform.
pub(crate) fn exit_with_parent() {
    std::thread::spawn(|| {
        // A broken pipe means the same as a closed one.
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(1);
    });
}

pub(super) struct Launcher {
    program: PathBuf,
    modified: SystemTime,
    for_dataset: bool,
    external: ExternalOptions,
}

impl Launcher {
    pub(super) fn new(for_dataset: bool, external: ExternalOptions) -> Result<Self> {
        let program = std::env::current_exe().context("cannot find this program, to start runs")?;
        Ok(Self { modified: modified(&program)?, program, for_dataset, external })
    }

    pub(super) fn program(&self) -> &Path {
        &self.program
    }

    /// The version and a hash of the programs: a changed detector changes results, not the version.
    pub(super) fn build(&self) -> Result<String> {
        let mut hasher = crate::worker::executable_hasher()?;
        self.external.fingerprint(&mut hasher)?;
        let hash = hasher.finalize();
        Ok(format!("{}+{}", env!("CARGO_PKG_VERSION"), &hash.to_hex()[..16]))
    }

    /// Does `run`, with its files in `folder`. An error is the sweep's, not the run's.
    pub(super) fn run(&self, study: &Study, run: Run, folder: &Path) -> Result<Outcome> {
        ensure!(
            modified(&self.program)? == self.modified,
            "`{}` was replaced during the sweep",
            self.program.display()
        );
        let mut command = Command::new(&self.program);
        command.args([
            "run",
            "--tethered",
            "--no-report",
            "--workers",
            "1",
            "--seed",
            &run.seed.to_string(),
        ]);
        command.args(study.overrides(run.point).iter().map(|it| format!("--set={it}")));
        command.args(self.for_dataset.then_some("--dataset")).args(self.external.arguments());
        command.arg("--out").arg(std::path::absolute(folder)?).arg("--").arg(&study.scenario);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());

        let mut child = command.spawn().context("cannot start a run")?;
        // Waiting would close it.
        let _tether = child.stdin.take();
        let output = child.wait_with_output().context("cannot wait for a run")?;
        if !output.status.success() {
            return Ok(Outcome::Failed(complaint(&output)));
        }
        let summary = fs::read(folder.join("summary.json")).context("a run left no summary")?;
        Ok(Outcome::Finished(serde_json::from_slice(&summary)?))
    }
}

fn modified(program: &Path) -> Result<SystemTime> {
    let time = fs::metadata(program).and_then(|file| file.modified());
    time.with_context(|| format!("cannot read `{}`", program.display()))
}

/// Why a run failed, on one line and without its progress, which differs from run to run.
fn complaint(output: &Output) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let error = stderr.lines().find_map(|line| line.strip_prefix("error: "));
    let panic = stderr.lines().skip_while(|line| !line.contains("panicked at")).nth(1);
    match error.or(panic) {
        Some(message) => message[..message.floor_char_boundary(LONGEST_MESSAGE)].to_owned(),
        None => format!("the run ended with {}", output.status),
    }
}
