//! A sweep as a Slurm job array, and a job that merges its shards.

use std::io::Write;
use std::path::{self, Path};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use motewatch_record::Format;
use motewatch_scenario::KEPT_STUDY;

use super::SweepOptions;
use crate::BadInput;
use crate::folder::Folder;

/// Holds the scripts and their logs.
pub(super) const FOLDER: &str = "slurm";

const USUAL_MAX_ARRAY_SIZE: u16 = 1_001;

pub(super) fn submit(program: &Path, shards: u16, options: &SweepOptions) -> Result<()> {
    let out = path::absolute(&options.out)?;
    let logs = log_folder(&out.join(FOLDER))?;
    let (program, study) = (quoted(program)?, quoted(&out.join(KEPT_STUDY))?);
    let dataset = match options.dataset {
        None => "",
        Some(Format::Csv) => " --dataset",
        Some(Format::Parquet) => " --dataset=parquet",
    };
    let mut sweep = format!("exec {program} sweep {study} --out {}{dataset}", quoted(&out)?);
    let external = options.external.arguments();
    if !external.is_empty() {
        // The detector's command may name files from here.
        let (here, external) = (std::env::current_dir()?, external.iter().map(String::as_str));
        sweep = format!("cd {} && {sweep} {}", quoted(&here)?, shlex::try_join(external)?);
    }
    let (last, jobs) = (shards - 1, options.jobs.unwrap_or(1));
    let array_script = format!(
        "#!/bin/sh\n\
         #SBATCH --job-name=motewatch\n\
         #SBATCH --array=0-{last}\n\
         #SBATCH --cpus-per-task={jobs}\n\
         {sweep} --jobs {jobs} --shard \"$SLURM_ARRAY_TASK_ID/{shards}\"\n"
    );
    let merge_script = format!(
        "#!/bin/sh\n\
         #SBATCH --job-name=motewatch-merge\n\
         {sweep} --jobs 1 --merge\n"
    );
    let folder = Folder::claim(&out.join(FOLDER), &[], false)?;
    folder.write("shards.sh", |out| out.write_all(array_script.as_bytes()))?;
    folder.write("merge.sh", |out| out.write_all(merge_script.as_bytes()))?;

    let mut array =
        sbatch(&folder, &format!("{logs}/shard-%a.log"), &options.sbatch, &["shards.sh"]);
    if shards > USUAL_MAX_ARRAY_SIZE {
        // Slurm says only that the array is invalid.
        array = array.with_context(|| {
            format!("{shards} shards may be over the cluster's MaxArraySize, {USUAL_MAX_ARRAY_SIZE} by default")
        });
    }
    let array = array?;
    // After any ending, so that the merge reports failed runs and missing shards.
    let arguments = [&format!("--dependency=afterany:{array}"), "merge.sh"];
    let merge = sbatch(&folder, &format!("{logs}/merge.log"), &options.sbatch, &arguments)
        .with_context(|| format!("job array {array} was submitted, but its merge was not"))?;
    Ok(writeln!(
        std::io::stdout(),
        "Submitted job array {array} of {shards} shards, and job {merge} to merge them.\n\
         Results will be in {}, and logs in {}",
        options.out.display(),
        options.out.join(FOLDER).display()
    )?)
}

/// Slurm reads a log's whole path as a pattern, and a job that cannot open its log fails unheard.
fn log_folder(path: &Path) -> Result<String, BadInput> {
    let text = path.to_string_lossy();
    if text.contains('\\') {
        return Err(BadInput(format!(
            "Slurm cannot write logs to `{text}`, which has a backslash: choose another --out"
        )));
    }
    Ok(text.replace('%', "%%"))
}

/// Submits a script, and gives the job's id.
fn sbatch(
    folder: &Folder,
    log: &str,
    users_options: &[String],
    arguments: &[&str],
) -> Result<String> {
    let scripts = folder.path().display();
    let mut command = Command::new("sbatch");
    command.current_dir(folder.path()).arg("--parsable").arg(format!("--output={log}"));
    command.args(users_options).args(arguments);
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let output =
        output.with_context(|| format!("cannot run `sbatch` on the scripts in `{scripts}`"))?;
    ensure!(output.status.success(), "`sbatch` refused a script in `{scripts}`");
    // The id may be followed by a cluster's name.
    let reply = String::from_utf8_lossy(&output.stdout);
    let id = reply.lines().last().and_then(|line| line.split(';').next()).unwrap_or_default();
    ensure!(id.parse::<u64>().is_ok(), "`sbatch` gave no job id, but `{}`", reply.trim());
    Ok(id.to_owned())
}

fn quoted(path: &Path) -> Result<String> {
    let text = path.to_str().with_context(|| format!("`{}` is not UTF-8", path.display()))?;
    Ok(shlex::try_quote(text)?.into_owned())
}
