//! Users' own detectors and attacks: as programs, and through the library.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::exactness::assert_same;
use crate::support::{Lab, Reply, Run, number};

const SCENARIO: &str = "duration = '6m'
    field.nodes = 40
    attack = [{ kind = 'hello-flood', start = '4m' }]";

/// A detector that greets with `profile`, and then runs `each` on every `request`.
fn lab_with(profile: &str, each: &str) -> Lab {
    let lab = Lab::new(SCENARIO);
    let program = format!(
        "import json, sys, time
sys.stdin.readline()
print('{profile}', flush=True)
say = lambda **reply: print(json.dumps(reply), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    zeros = [0] * len(request['rows'])
    {each}"
    );
    lab.write("my detector.py", &program);
    lab
}

const SMALL: &str = r#"{"bytes": 300, "cycles_per_row": 100}"#;

fn call(lab: &Lab, arguments: &str) -> Reply {
    let mut command = lab.command(arguments);
    command.args(["--detector-command", "python3 'my detector.py'"]).output().unwrap().into()
}

fn run(lab: &Lab, options: &str) -> Run {
    lab.finished(call(lab, &format!("run scenario.toml --out out --force {options}")))
}

#[test]
#[ignore = "needs Python"]
fn the_python_example_is_scored_like_a_built_in_on_any_number_of_workers() {
    let lab = Lab::new(SCENARIO);
    lab.write("my detector.py", include_str!("../../examples/detector.py"));
    let alone = run(&lab, "");
    assert_eq!(alone.get("detection.by_attack.hello-flood.detected"), 1.0);
    assert_eq!(alone.get("detection.honest_accused"), 0.0);
    assert!(alone.get("patrol.max_agent_bytes") > 100.0 && alone.get("patrol.migrations") > 5.0);
    assert_same(&alone, &run(&lab, "--workers 3"));
}

#[test]
#[ignore = "needs Python"]
fn a_program_pays_for_its_size_and_cycles() {
    let cost = |profile| {
        let run = run(&lab_with(profile, "say(scores=zeros)"), "--set mote.hardware=airtime");
        [run.get("patrol.max_agent_bytes"), run.get("energy.by_state_j.cpu_active")]
    };
    let (small, large) = (cost(SMALL), cost(r#"{"bytes": 1500, "cycles_per_row": 900000}"#));
    assert!((300.0..340.0).contains(&small[0]) && large[0] > 1500.0);
    assert!(large[1] > 20.0 * small[1]);
}

#[test]
#[ignore = "needs Python"]
fn state_comes_back_to_its_monitor_and_frames_come_on_request() {
    // It flags whoever has sent a sink's rank in three of this monitor's windows.
    let lab = lab_with(
        r#"{"bytes": 10, "cycles_per_row": 1, "frames": true}"#,
        "loud = {f['source'] for f in request['frames'] if f['kind'] == 'dis'}
    seen = {str(s): (request['state'] or {}).get(str(s), 0) + 1 for s in loud}
    say(scores=[seen.get(str(s), 0) >= 3 and 1 or 0 for s in request['subjects']], state=seen)",
    );
    let alone = run(&lab, "");
    assert!(alone.get("detection.by_attack.hello-flood.median_delay_s") > 25.0);
    assert_same(&alone, &run(&lab, "--workers 2"));
}

#[test]
#[ignore = "needs Python"]
fn a_program_that_crashes_hangs_or_talks_nonsense_fails_the_run_clearly() {
    for (profile, each, complaint) in [
        (SMALL, "sys.exit(7)", "ended without a reply (exit status: 7)"),
        (SMALL, "time.sleep(600)", "gave no reply within 1s"),
        // A grandchild left alive would hold the run's standard error open.
        (SMALL, "__import__('os').system('sleep 600')", "gave no reply within 1s"),
        (
            SMALL,
            "print((json.dumps({'scores': zeros}) + chr(10)) * 2, end='', flush=True)",
            "trailing characters",
        ),
        (SMALL, "print('hello', flush=True)", "replied \"hello\""),
        (SMALL, "say(scores=zeros + [0])", "scores for"),
        (SMALL, "say(scores=[2] * len(zeros))", "the score 2, which is not from 0 to 1"),
        (SMALL, "say(scores=zeros, state='x' * 2000)", "a state of 2002"),
        (SMALL, "say(scores=zeros, links=[999])", "the link of row 999"),
        (SMALL, "print('x' * 2000000, flush=True)", "a line of more than"),
        (r#"{"bytes": 9000, "cycles_per_row": 1}"#, "pass", "has 9000 bytes"),
        ("{}", "pass", "missing field `bytes`"),
    ] {
        for workers in [1, 2] {
            let options = format!("run scenario.toml --workers {workers} --detector-timeout 1s");
            let reply = call(&lab_with(profile, each), &options);
            assert_eq!(reply.status, Some(1), "{each}: {}", reply.stderr);
            let error = reply.stderr.lines().find(|it| it.starts_with("error: ")).unwrap();
            assert!(error.contains("the detector failed") && error.contains(complaint), "{error}");
        }
    }
}

#[test]
#[ignore = "needs Python"]
fn a_hang_is_named_before_other_workers_miss_the_one_that_waits() {
    let reply = call(&lab_with(SMALL, "time.sleep(600)"), "run scenario.toml --workers 2");
    assert!(reply.stderr.contains("gave no reply within 5s"), "{}", reply.stderr);
}

#[test]
#[ignore = "needs Python"]
fn a_busy_program_does_not_outlive_a_run_that_is_killed() {
    let lab = lab_with(SMALL, "print('busy', file=sys.stderr, flush=True); time.sleep(600)");
    let mut command = lab.command("run scenario.toml --detector-timeout 1h");
    command.args(["--detector-command", "python3 'my detector.py'"]).stderr(Stdio::piped());
    let mut run = command.spawn().unwrap();
    let mut lines = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line == "busy"));
    run.kill().unwrap();
    // The program shares this pipe, so it closes only when that has ended too.
    assert_eq!(lines.count(), 0);
    assert!(!run.wait().unwrap().success());
}

#[test]
#[ignore = "needs Python"]
fn a_sweep_sets_a_program_beside_built_ins_and_notices_when_it_changes() {
    let lab = lab_with(SMALL, "say(scores=zeros)");
    let sweep = "sweep scenario.toml --seeds 1 --vary ids.detector=fusion,command --out out";
    assert_eq!(call(&lab, sweep).status, Some(0));
    let detected = |row| number(row, "detection.by_attack.hello-flood.detected");
    assert_eq!(lab.rows("out/runs.csv").iter().map(detected).collect::<Vec<_>>(), [1.0, 0.0]);
    lab.write("my detector.py", include_str!("../../examples/detector.py"));
    assert_eq!(call(&lab, sweep).status, Some(2));
}

#[test]
fn only_the_command_line_can_name_a_program() {
    let reply = Lab::new("ids.detector = 'command'").call("run scenario.toml");
    assert!(reply.status == Some(2) && reply.stderr.contains("add --detector-command"));
    let reply = Lab::new("ids.command = 'touch made'").call("run scenario.toml");
    assert_eq!(reply.status, Some(2));
    let reply = Lab::new(SCENARIO).call("run scenario.toml --detector-command ./absent");
    assert!(reply.status == Some(1) && reply.stderr.contains("`./absent` cannot be started"));
}

/// `cargo test` builds the examples, unless it is told which tests to build.
fn example(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_BIN_EXE_motewatch")).with_file_name("examples");
    let program = folder.join(name).with_extension(std::env::consts::EXE_EXTENSION);
    assert!(program.exists(), "run `cargo build --workspace --examples` first");
    program
}

#[test]
fn a_users_own_binary_adds_an_attack_or_a_detector_on_any_number_of_workers() {
    let lab = Lab::new(SCENARIO);
    for (name, setting, effect) in [
        ("attack", "attack=[{kind='censor',start='2m',count=3}]", "traffic.lost.attack"),
        ("detector", "ids.detector=chatter", "detection.by_attack.hello-flood.detected"),
    ] {
        let program = example(name);
        let run = |workers: &str| {
            let mut command = Command::new(&program);
            command.args(["run", "scenario.toml", "--out=out", "--force", "--set", setting]);
            let output = command.args(["--workers", workers]).current_dir(lab.path("")).output();
            lab.finished(output.unwrap().into())
        };
        let alone = run("1");
        assert!(alone.get(effect) > 0.0, "{name}");
        assert_same(&alone, &run("2"));
        let schema = Reply::from(Command::new(&program).arg("schema").output().unwrap()).stdout;
        assert!(schema.contains(if name == "attack" { "\"one_in\"" } else { "\"chatter\"" }));
        assert_eq!(lab.call(&format!("check scenario.toml --set {setting}")).status, Some(2));
    }
}
