//! Sweeps and runs on a real Slurm of one node, which the test starts and stops.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tempfile::TempDir;

use crate::service::{WATCHED, assert_exact, assert_true_so_far, await_interim_results};
use crate::support::{Lab, Reply};
use crate::sweep::{Background, GRID, SMALL, expect, published, wait_until};

struct Cluster {
    daemons: Vec<Background>,
    folder: TempDir,
}

impl Cluster {
    fn start() -> Self {
        let mut cluster = Self { daemons: Vec::new(), folder: TempDir::new().unwrap() };
        let home = cluster.folder.path().display().to_string();
        // munged insists that everyone can reach its socket.
        fs::set_permissions(&home, fs::Permissions::from_mode(0o755)).unwrap();
        let user = cluster.ask("id -un");
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [controller_port, node_port] = listeners.map(|it| it.local_addr().unwrap().port());
        let configuration = format!(
            "ClusterName=test\n\
             SlurmctldHost=localhost(127.0.0.1)\n\
             SlurmctldPort={controller_port}\n\
             SlurmdPort={node_port}\n\
             CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\n\
             SlurmUser={user}\n\
             SlurmdUser={user}\n\
             AuthInfo=socket={home}/munge.socket\n\
             StateSaveLocation={home}/state\n\
             SlurmdSpoolDir={home}/spool\n\
             SlurmctldPidFile={home}/slurmctld.pid\n\
             SlurmdPidFile={home}/slurmd.pid\n\
             MailProg=/bin/true\n\
             ProctrackType=proctrack/pgid\n\
             SelectType=select/cons_tres\n\
             SelectTypeParameters=CR_CPU\n\
             SchedulerParameters=batch_sched_delay=0,sched_interval=1\n\
             SlurmdParameters=config_overrides\n\
             NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2\n\
             PartitionName=all Nodes=node Default=YES State=UP\n"
        );
        fs::write(format!("{home}/slurm.conf"), configuration).unwrap();

        cluster.ask("dpkg --status libnss-wrapper");
        cluster.ask(&format!("mungekey --create --keyfile={home}/munge.key"));
        cluster.launch(&format!(
            "munged --foreground --key-file={home}/munge.key --socket={home}/munge.socket \
             --pid-file={home}/munge.pid --seed-file={home}/munge.seed"
        ));
        wait_until("munged listens", || cluster.folder.path().join("munge.socket").exists());
        cluster.launch("slurmctld -D");
        cluster.launch("slurmd -D -N node");
        wait_until("the node is idle", || cluster.ask("sinfo --noheader --format=%T") == "idle");
        cluster
    }

    /// Points Slurm's programs at this cluster, and at no other.
    fn enter<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("SLURM_CONF", self.folder.path().join("slurm.conf"))
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        self.enter(command.args(words).current_dir(self.folder.path()));
        command
    }

    fn launch(&mut self, line: &str) {
        let log = File::options().append(true).create(true).open(self.folder.path().join("log"));
        let mut command = self.command(line);
        // Slurm listens at the address of the host's name, which this makes the loopback one.
        command.env("LD_PRELOAD", "libnss_wrapper.so").env("NSS_WRAPPER_HOSTNAME", "localhost");
        let daemon = command.stderr(log.unwrap()).spawn();
        self.daemons.push(Background(daemon.unwrap_or_else(|why| panic!("{line}: {why}"))));
    }

    /// Submits `deploy/slurm.sh`. Returns whether `sbatch` succeeded, and a reader of the job's log.
    fn run(&self, lab: &Lab, job: &str, options: &str) -> (bool, impl Fn() -> String + use<>) {
        let mut sbatch = self.command(&format!("sbatch --time=3 --output=job.log {job}"));
        sbatch.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/slurm.sh"));
        sbatch.args(["scenario.toml", "--out", "joint"]).args(options.split_whitespace());
        sbatch.env("MOTEWATCH", env!("CARGO_BIN_EXE_motewatch")).current_dir(lab.path(""));
        sbatch.env("MOTEWATCH_HOST", "127.0.0.1").env("MOTEWATCH_BIND", "127.0.0.1");
        let log = lab.path("job.log");
        (sbatch.output().unwrap().status.success(), move || fs::read_to_string(&log).unwrap())
    }

    fn ask(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap_or_else(|why| panic!("{line}: {why}"));
        let reply = Reply::from(output);
        assert_eq!(reply.status, Some(0), "{line}: {}", reply.stderr);
        reply.stdout.trim().to_owned()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", fs::read_to_string(self.folder.path().join("log")).unwrap_or_default());
            let _ = self.command("scancel --partition=all").output();
        }
    }
}

#[test]
#[ignore = "needs Debian's slurm-wlm, munge and libnss-wrapper"]
fn a_job_array_gives_the_bytes_of_a_local_sweep() {
    let (cluster, lab) = (Cluster::start(), Lab::new(SMALL));
    let awkward = "Ann's \"sweep\" $HOME `id` 100%j;";
    let submit = |options: &str| {
        let mut command =
            lab.command(&format!("{GRID} --seeds 2 --dataset=parquet {options} --out"));
        Reply::from(cluster.enter(command.arg(awkward)).output().unwrap())
    };
    for (options, words) in
        [("--slurm 3 --sbatch=--partition=absent", "absent"), ("--slurm 1002", "MaxArraySize")]
    {
        let Reply { status, stderr, .. } = submit(options);
        assert!(status == Some(1) && stderr.contains(words), "{stderr}");
    }
    let reply = submit("--slurm 3 --sbatch=--time=5");
    assert_eq!(reply.status, Some(0), "{}", reply.stderr);
    wait_until("the jobs have ended", || cluster.ask("squeue --noheader").is_empty());

    assert_eq!(
        cluster.ask("squeue --noheader --states=all --format=%T"),
        ["COMPLETED"; 4].join("\n")
    );
    let log = fs::read_to_string(lab.path(awkward).join("slurm/merge.log")).unwrap();
    assert!(log.contains("Delivered"), "{log}");
    expect(&lab, &format!("{GRID} --seeds 2 --dataset=parquet --out local"), 0, "");
    assert_eq!(published(&lab.path(awkward)), published(&lab.path("local")));
    let dataset = |folder| fs::read(lab.path(folder).join("dataset.parquet")).unwrap();
    assert!(dataset(awkward) == dataset("local"));
}

#[test]
fn a_folder_in_which_slurm_can_open_no_log_is_refused() {
    expect(&Lab::new(SMALL), r"sweep scenario.toml --seeds 1 --slurm 1 --out a\b", 2, "backslash");
}

#[test]
#[ignore = "needs Debian's slurm-wlm, munge and libnss-wrapper"]
fn workers_under_srun_give_the_bytes_of_a_local_run() {
    let (cluster, lab) = (Cluster::start(), Lab::new(&WATCHED.replace("10m", "3m")));
    for (size, workers) in [("--ntasks=2", 2), ("--nodes=1", 1)] {
        let (is_done, log) = cluster.run(&lab, &format!("--wait {size}"), "--force");
        assert!(is_done && log().matches("The run is complete").count() == workers, "{}", log());
        assert_exact(&lab, "joint");
    }
    assert!(!lab.path("motewatch-1.pem").exists());
}

#[test]
#[ignore = "needs Debian's slurm-wlm, munge and libnss-wrapper"]
fn a_cancelled_job_keeps_its_results_so_far() {
    let (cluster, lab) = (Cluster::start(), Lab::new(WATCHED));
    let (_, log) = cluster.run(&lab, "--ntasks=2", "--set duration=9h --pace 100");
    await_interim_results(&lab, "joint");
    cluster.ask("scancel 1");
    wait_until("the job has ended", || cluster.ask("squeue --noheader").is_empty());
    assert!(lab.path("joint/report.html").exists(), "{}", log());
    assert!(!lab.path("motewatch-1.pem").exists());
    assert_true_so_far(&lab, "joint");
}
