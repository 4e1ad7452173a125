//! Sweeps: their tables, their folder, and what survives a kill.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Lab, Reply, assert_near, number};

pub(crate) const SMALL: &str =
    "duration = '4m'\nfield.nodes = 20\n[[attack]]\nkind = 'blackhole'\nstart = '90s'";
pub(crate) const GRID: &str =
    "sweep scenario.toml --vary ids.detector=none,fusion --vary attack.0.count=1,2";

/// The tables, figures, report and study file in a sweep's folder.
pub(crate) fn published(folder: &Path) -> BTreeMap<String, String> {
    let names = fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name());
    let files: BTreeMap<_, _> = names
        .map(|name| name.into_string().unwrap())
        .filter(|name| [".csv", ".html", ".svg", ".toml"].iter().any(|end| name.ends_with(end)))
        .map(|name| (name.clone(), fs::read_to_string(folder.join(name)).unwrap()))
        .collect();
    assert_eq!(files.len(), 11, "{:?}", files.keys());
    files
}

#[track_caller]
pub(crate) fn expect(lab: &Lab, arguments: &str, status: i32, on_stderr: &str) -> Reply {
    let reply = lab.call(arguments);
    assert!(reply.status == Some(status) && reply.stderr.contains(on_stderr), "{}", reply.stderr);
    reply
}

#[track_caller]
pub(crate) fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A process that does not outlive a failed test.
pub(crate) struct Background(pub(crate) Child);

impl Background {
    fn start(lab: &Lab, arguments: &str) -> Self {
        Self(lab.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn rows_are_single_runs_and_intervals_follow_from_them() {
    let lab = Lab::new(SMALL);
    let reply = expect(&lab, &format!("{GRID} --seeds 3 --first-seed 5 --out s"), 0, " left");
    assert!(reply.stdout.contains("fusion") && reply.stdout.contains('±'), "{}", reply.stdout);
    let runs = lab.rows("s/runs.csv");
    let single = lab.run("--seed 7 --set attack.0.count=2");
    assert_eq!(runs[11]["digest"], single.summary["digest"]);
    assert_eq!(number(&runs[11], "traffic.mean_delay_ms"), single.get("traffic.mean_delay_ms"));
    assert!(!runs[11].contains_key("detection.attackers"));

    let check = |row: &BTreeMap<_, _>, samples: [f64; 3]| {
        let mean = samples.iter().sum::<f64>() / 3.0;
        let variance = samples.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / 2.0;
        let margin = 4.302_652_73 * (variance / 3.0).sqrt();
        assert_near(number(row, "traffic.pdr"), mean, 1e-12);
        assert_near(number(row, "traffic.pdr.ci95_low"), mean - margin, 1e-8);
        assert_near(number(row, "traffic.pdr.ci95_high"), mean + margin, 1e-8);
    };
    let pdr = |row: usize| number(&runs[row], "traffic.pdr");
    let (summary, differences) = (lab.rows("s/summary.csv"), lab.rows("s/differences.csv"));
    check(&summary[1], [3, 4, 5].map(pdr));
    let delay = ["detection.median_delay_s", "detection.median_delay_s.n"];
    assert_eq!(delay.map(|column| summary[0][column].as_str()), ["", "0"]);
    let keys =
        ["ids.detector", "attack.0.count", "baseline.ids.detector", "baseline.attack.0.count"];
    let pairs = differences.iter().map(|row| keys.map(|key| row[key].as_str()).join(" "));
    assert_eq!(
        pairs.collect::<Vec<_>>(),
        [
            "none 2 none 1",
            "fusion 1 none 1",
            "fusion 2 none 1",
            "fusion 2 none 2",
            "fusion 2 fusion 1"
        ]
    );
    check(&differences[3], [0, 1, 2].map(|seed| pdr(9 + seed) - pdr(3 + seed)));
}

#[test]
fn a_study_file_and_the_kept_one_repeat_the_command_line() {
    let lab = Lab::new(SMALL);
    let vary = "--vary field.size=[100,100],[120,80] --vary traffic.interval=5s,10s";
    expect(&lab, &format!("sweep scenario.toml --seeds 2 {vary} --set mac.queue=8 --out a"), 0, "");
    fs::create_dir(lab.path("studies")).unwrap();
    lab.write(
        "studies/size.toml",
        "scenario = '../scenario.toml'\nseeds = 9\nset.mac.queue = 8\n[vary]\n\
         field.size = [[100, 100], [120, 80]]\n'traffic.interval' = ['5s', '10s']",
    );
    expect(&lab, "sweep studies/size.toml --seeds 2 --jobs 1 --out b", 0, "");
    fs::remove_file(lab.path("scenario.toml")).unwrap();
    expect(&lab, "sweep a/study.toml --out c", 0, "");
    assert_eq!(lab.rows("a/summary.csv")[2]["field.size"], "[120,80]");
    assert_eq!(published(&lab.path("a")), published(&lab.path("b")));
    assert_eq!(published(&lab.path("a")), published(&lab.path("c")));
}

#[test]
fn layouts_are_kept_and_their_names_stay_text() {
    let lab = Lab::line(4, "duration = '2m'");
    fs::copy(lab.path("motes.csv"), lab.path("=a&b.csv")).unwrap();
    expect(
        &lab,
        "sweep scenario.toml --seeds 1 --vary field.layout=motes.csv,=a&b.csv --out a",
        0,
        "",
    );
    assert_eq!(lab.rows("a/runs.csv")[1]["field.layout"], "'=a&b.csv");
    assert!(published(&lab.path("a"))["delivery.svg"].contains(">=a&amp;b.csv<"));
    for name in ["motes.csv", "=a&b.csv"] {
        fs::remove_file(lab.path(name)).unwrap();
    }
    expect(&lab, "sweep a/study.toml --out a", 0, "2 already finished");
    expect(&lab, "sweep a/study.toml --out b", 0, "0 already finished");
    assert_eq!(published(&lab.path("a")), published(&lab.path("b")));
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let lab = Lab::new(SMALL);
    lab.write("value.toml", "scenario = 'scenario.toml'\n[vary]\nids.patrols = [\n0.1,\n7]");
    lab.write("name.toml", "seeds = 2\nscenario = 'dmeo'");
    lab.write("key.toml", "scenario = 'scenario.toml'\nseed = 2");
    lab.write("list.toml", "scenario = 'scenario.toml'\n[vary]\nids.patrols = 0.1");
    for (arguments, message) in [
        ("scenario.toml --seeds 2 --vary ids.patrols=0.1,7", "--vary ids.patrols=0.1,7"),
        ("scenario.toml --seeds 2 --vary ids.patrol=0.1", "did you mean `patrols`"),
        ("scenario.toml --seeds 2 --vary ids.patrols=0.1,0.1", "twice"),
        ("scenario.toml --seeds 2 --vary mac.queue=4,8 --set mac.queue=2", "twice"),
        ("scenario.toml --seeds 2 --vary seed=1,2", "--first-seed"),
        ("scenario.toml --seeds 50001 --vary mac.queue=4,8", "100,000 runs"),
        ("scenario.toml --seeds 2 --shard 2/2", "counted from 0"),
        ("scenario.toml --seeds 2 --merge", "no sweep"),
        ("scenario.toml", "--seeds"),
        ("value.toml --seeds 2", "value.toml:5"),
        ("name.toml", "name.toml:2"),
        ("key.toml", "did you mean `seeds`"),
        ("list.toml", "list.toml:3"),
    ] {
        expect(&lab, &format!("sweep {arguments} --out out"), 2, message);
        assert!(!lab.path("out").exists());
    }
}

#[test]
fn a_folder_is_refused_unless_it_holds_this_very_study() {
    let lab = Lab::line(4, "duration = '2m'");
    let sweep = "sweep scenario.toml --seeds 1 --out out";
    let refused_until_forced = |reason| {
        expect(&lab, sweep, 2, reason);
        expect(&lab, &format!("{sweep} --force"), 0, "0 already finished");
    };
    expect(&lab, &format!("{sweep} --set mac.queue=4"), 0, "");
    refused_until_forced("another study");
    lab.write("motes.csv", "id,x,y\n0,0,0\n1,30,0\n");
    refused_until_forced("another scenario or layout");
    lab.write("scenario.toml", "field.layout = 'motes.csv'\nduration = '3m'");
    refused_until_forced("another scenario or layout");
    let fingerprint = fs::read_to_string(lab.path("out/sweep.fingerprint")).unwrap();
    lab.write("out/sweep.fingerprint", &fingerprint.replace(env!("CARGO_PKG_VERSION"), "0.0.1"));
    refused_until_forced("motewatch 0.0.1");
    for damaged in ["", &fingerprint[..9]] {
        lab.write("out/sweep.fingerprint", damaged);
        refused_until_forced("sweep.fingerprint is damaged");
    }

    lab.write("runs.csv", "mine");
    expect(&lab, "sweep scenario.toml --seeds 1 --out . --force", 2, "your `runs.csv`");
}

#[test]
fn a_killed_sweep_resumes_and_more_seeds_extend_it() {
    let lab = Lab::new(SMALL);
    let sweep = Background::start(&lab, &format!("{GRID} --seeds 200 --jobs 1 --out a"));
    wait_until("two runs have finished", || lab.path("a/runs/point-1-seed-1.json").exists());
    expect(&lab, &format!("{GRID} --seeds 200 --out a"), 1, "still running");
    drop(sweep);
    assert!(!lab.path("a/runs.csv").exists());

    let written =
        || fs::metadata(lab.path("a/runs/point-0-seed-1.json")).unwrap().modified().unwrap();
    let before = written();
    lab.write("a/runs/point-1-seed-1.json", "[{\"cut short");
    expect(&lab, &format!("{GRID} --seeds 1 --out a"), 0, "");
    expect(&lab, &format!("{GRID} --seeds 20 --out a"), 0, "");
    assert_eq!(written(), before);
    expect(&lab, &format!("{GRID} --seeds 20 --out b"), 0, "");
    assert_eq!(published(&lab.path("a")), published(&lab.path("b")));
}

#[test]
fn shards_that_share_a_folder_merge_to_the_bytes_of_a_local_sweep() {
    let lab = Lab::new(SMALL);
    let shared = format!("{GRID} --seeds 2 --out shared");
    let shards = [0, 1, 3].map(|at| Background::start(&lab, &format!("{shared} --shard {at}/4")));
    for mut shard in shards {
        assert!(shard.0.wait().unwrap().success());
    }
    let missing = "2 of 8 runs are missing, from these shards:\n  2/4\n";
    expect(&lab, &format!("{shared} --merge"), 1, missing);
    assert!(!lab.path("shared/summary.csv").exists());
    expect(&lab, &format!("{shared} --shard 2/4"), 0, "2 to do");
    expect(&lab, "sweep shared/study.toml --merge --out shared", 0, "");
    expect(&lab, &format!("{GRID} --seeds 2 --out local"), 0, "");
    assert_eq!(published(&lab.path("shared")), published(&lab.path("local")));
}

#[cfg(target_os = "linux")]
mod processes {
    use std::process::Command;

    use super::*;

    /// The id of a run that the sweep has going.
    fn a_run_of(sweep: &Background) -> String {
        let find = || {
            let threads = fs::read_dir(format!("/proc/{}/task", sweep.0.id())).unwrap().flatten();
            let lists = threads.flat_map(|it| fs::read_to_string(it.path().join("children")));
            lists.collect::<String>().split_whitespace().next().map(str::to_owned)
        };
        let mut run = None;
        wait_until("a run has started", || {
            run = find();
            run.is_some()
        });
        run.unwrap()
    }

    #[test]
    fn no_run_outlives_a_killed_sweep() {
        let lab = Lab::new("duration = '1000h'\nfield.nodes = 100");
        let sweep = Background::start(&lab, "sweep scenario.toml --seeds 1 --out out");
        let status = format!("/proc/{}/status", a_run_of(&sweep));
        drop(sweep);
        let is_alive = || fs::read_to_string(&status).is_ok_and(|it| !it.contains("zombie"));
        wait_until("the run has ended", || !is_alive());
    }

    #[test]
    fn a_crashed_run_is_reported_and_tried_again() {
        let lab = Lab::new("duration = '2h'\nfield.nodes = 60");
        let arguments = "sweep scenario.toml --seeds 2 --jobs 1 --out out";
        let mut sweep = Background::start(&lab, arguments);
        let kill = Command::new("sh").args(["-c", r#"kill -9 "$0""#, &a_run_of(&sweep)]).status();
        assert!(kill.unwrap().success());
        assert_eq!(sweep.0.wait().unwrap().code(), Some(1));

        let reply =
            expect(&lab, &format!("{arguments} --merge"), 1, "1 of 2 runs failed:\n  seed 1");
        assert!(reply.stdout.contains("1 of 2 FAILED"), "{}", reply.stdout);
        let (runs, summary) = (lab.rows("out/runs.csv"), lab.rows("out/summary.csv"));
        assert!(runs[0]["status"] == "failed" && runs[0]["error"].contains("SIGKILL"));
        assert_eq!([&summary[0]["failed"], &summary[0]["traffic.pdr.n"]], ["1", "1"]);
        assert!(published(&lab.path("out"))["energy.svg"].contains("1 of 2 runs FAILED"));

        expect(&lab, arguments, 0, "1 already finished, 1 to do");
        assert_eq!(lab.rows("out/summary.csv")[0]["failed"], "0");
    }
}

#[test]
fn one_data_set_holds_every_run_however_the_sweep_was_done() {
    let lab = Lab::new(SMALL);
    let sweep = "sweep scenario.toml --vary ids.detector=none,fusion --seeds 2 --out";
    expect(&lab, &format!("{sweep} whole --dataset"), 0, "");
    let (mut joined, mut wanted) = (lab.rows("whole/dataset.csv"), Vec::new());
    for run in lab.rows("whole/runs.csv") {
        lab.run(&format!(
            "--dataset --seed {} --set ids.detector={}",
            run["seed"], run["ids.detector"]
        ));
        for mut row in lab.rows("out/dataset.csv") {
            row.insert("meta_run".to_owned(), run["run"].clone());
            wanted.push(row);
        }
    }
    assert!(joined == wanted && joined.pop().unwrap()["meta_run"] == "3");
    let card = fs::read_to_string(lab.path("whole/dataset.md")).unwrap();
    assert!(card.contains(&format!("| All | {} |", wanted.len())), "{card}");

    for shard in ["1/2", "0/2"] {
        expect(&lab, &format!("{sweep} parts --dataset --shard {shard}"), 0, "");
    }
    fs::remove_file(lab.path("parts/runs/point-1-seed-1.csv")).unwrap();
    let rows = fs::read_to_string(lab.path("parts/runs/point-1-seed-2.csv")).unwrap();
    lab.write("parts/runs/point-1-seed-2.csv", rows.trim_end().rsplit_once('\n').unwrap().0);
    expect(&lab, &format!("{sweep} parts --dataset --merge"), 1, "2 of 4 runs are missing");
    expect(&lab, &format!("{sweep} parts"), 2, "runs made with --dataset");
    expect(&lab, &format!("{sweep} parts --dataset"), 0, "2 already finished");
    let bytes = |folder: &str| fs::read(lab.path(folder).join("dataset.csv")).unwrap();
    assert!(bytes("parts") == bytes("whole"));
}

#[test]
fn neither_other_seeds_nor_a_sweep_over_a_run_replaces_results() {
    let lab = Lab::new(SMALL);
    let sweep = "sweep scenario.toml --out a --seeds";
    expect(&lab, &format!("{sweep} 2"), 0, "");
    let before = published(&lab.path("a"));
    for options in ["1", "2 --first-seed 50", "3 --merge"] {
        expect(&lab, &format!("{sweep} {options}"), 2, "seeds 1 to 2");
        assert_eq!(published(&lab.path("a")), before);
    }
    expect(&lab, &format!("{sweep} 1 --force"), 0, "1 already finished");
    lab.run("");
    expect(&lab, "sweep scenario.toml --seeds 1 --out out", 2, "results of a run");
}
