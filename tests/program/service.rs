//! Runs that go on in the background while a test watches them, or interferes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use crate::support::Lab;
use crate::sweep::{Background, wait_until};

/// Small enough to keep its pace on a busy machine, with something for every metric to count.
pub(crate) const WATCHED: &str = "\
duration = '10m'
field.nodes = 30
attack = [{ kind = 'blackhole', start = '2m' }]
";

pub(crate) struct Process {
    child: Background,
    log: PathBuf,
}

impl Process {
    pub(crate) fn start(lab: &Lab, arguments: &str) -> Self {
        Self::spawn(lab, &mut lab.command(arguments))
    }

    pub(crate) fn spawn(lab: &Lab, command: &mut Command) -> Self {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let log = lab.path(&format!("{}.log", STARTED.fetch_add(1, Ordering::Relaxed)));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&log).unwrap());
        Self { child: Background(command.spawn().unwrap()), log }
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.0.id()
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// Waits until it has said `words`, and returns the rest of that line.
    pub(crate) fn said(&self, words: &str) -> String {
        let rest = || Some(self.log().split_once(words)?.1.split_once('\n')?.0.to_owned());
        wait_until(&format!("it says `{words}`"), || rest().is_some());
        rest().unwrap()
    }

    /// Waits for its end, which must be with `status` and with `words` said.
    #[track_caller]
    pub(crate) fn ends(&mut self, status: i32, words: &str) {
        wait_until("it ends", || self.child.0.try_wait().unwrap().is_some());
        let (ended, log) = (self.child.0.wait().unwrap(), self.log());
        assert!(ended.code() == Some(status) && log.contains(words), "{ended}: {log}");
    }

    /// Its metrics, once they are `ready`.
    pub(crate) fn metrics(&self, ready: impl Fn(&Metrics) -> bool) -> Metrics {
        let (address, mut metrics) = (self.said("Listening on http://"), Metrics::new());
        wait_until("the metrics are ready", || {
            let reply = http_get(&address, "/metrics");
            let series = reply.lines().filter_map(|line| line.strip_prefix("motewatch_"));
            let series = series.map(|line| line.rsplit_once(' ').unwrap());
            metrics = series.map(|(name, value)| (name.into(), value.parse().unwrap())).collect();
            ready(&metrics)
        });
        metrics
    }
}

/// The body of the reply, which must be a success.
pub(crate) fn http_get(address: &str, path: &str) -> String {
    let (mut stream, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.0 200"), "{reply}");
    reply.split_once("\r\n\r\n").unwrap().1.to_owned()
}

/// By name and labels, without the prefix.
pub(crate) type Metrics = BTreeMap<String, f64>;

/// Sends the signal `name` to a process, or by a negative id to a group.
#[cfg(unix)]
pub(crate) fn signal(name: &str, id: impl ToString) {
    let arguments = ["-c", r#"kill -s "$0" -- "$1""#, name, &id.to_string()];
    assert!(Command::new("sh").args(arguments).status().unwrap().success());
}

/// Does `fault_and_endings`, which must take no longer than is promised.
#[cfg(unix)]
#[track_caller]
pub(crate) fn in_time(fault_and_endings: impl FnOnce()) {
    let started = std::time::Instant::now();
    fault_and_endings();
    assert!(started.elapsed().as_secs() < 15, "it took {:?}", started.elapsed());
}

pub(crate) fn read_json(lab: &Lab, name: &str) -> Value {
    serde_json::from_slice(&fs::read(lab.path(name)).unwrap()).unwrap()
}

pub(crate) fn await_interim_results(lab: &Lab, folder: &str) {
    wait_until("there are results", || lab.path(folder).join("summary.json").exists());
}

/// The results in `folder` must be marked incomplete, and be those of a run that ends there.
#[cfg(unix)]
#[track_caller]
pub(crate) fn assert_true_so_far(lab: &Lab, folder: &str) {
    let part = read_json(lab, &format!("{folder}/summary.json"));
    assert_eq!(part["complete"], false);
    let whole = lab.run(&format!("--set duration={}s", part["simulated_s"])).summary;
    for key in ["digest", "traffic", "radio"] {
        assert_eq!(part[key], whole[key]);
    }
    assert_eq!(part["energy"]["spent_j"], whole["energy"]["spent_j"]);
    assert_eq!(lab.rows(&format!("{folder}/nodes.csv")).len(), whole["nodes"]);
}

/// The results in `folder` must be the bytes of a plain run.
#[track_caller]
pub(crate) fn assert_exact(lab: &Lab, folder: &str) {
    let read = |name| fs::read_to_string(lab.path(folder).join(name)).unwrap();
    assert_eq!([read("summary.json"), read("nodes.csv")], lab.run("").exact);
}
