//! Commands, exit statuses and the results folder.

use serde_json::{Value, json};

use crate::support::{Lab, Reply};

const SHORT: &str = "duration = '2m'\n";

#[test]
fn check_describes_the_network_and_writes_nothing() {
    let lab =
        Lab::at(&[(0.0, 1.0), (40.0, 1.0), (90.0, 1.0), (300.0, -2.0)], "ids.detector = 'none'");
    let reply = lab.call("check scenario.toml --json");
    let bounds = json!({ "x": [0.0, 300.0], "y": [-2.0, 1.0] });
    let wanted = json!({ "nodes": 4, "sinks": 1, "links": 2, "reachable": 3, "bounds": bounds, "unheard_relays": null });
    assert_eq!(serde_json::from_str::<Value>(&reply.stdout).unwrap(), wanted);
    assert!(
        reply.status == Some(0) && reply.stderr.contains("cannot reach a sink"),
        "{}",
        reply.stderr
    );
    assert!(!lab.path("results").exists());
}

#[test]
fn bad_input_gives_status_2_its_place_and_a_remedy_before_anything_is_written() {
    for (scenario, options, clues) in [
        ("seed = 1\n[radio]\nrnage = 3", "", &["scenario.toml:3", "`range`"][..]),
        ("[[attack]]\nkind = 'sinkhol'", "", &["scenario.toml:2", "`sinkhole`"]),
        ("[[attack]]\nkind = 'blackhole'\ndrop = 50", "", &["scenario.toml:3", "from 0 to 1"]),
        ("duration = 60", "", &["scenario.toml:1", "unit"]),
        ("field.layout = 'absent.csv'", "", &["scenario.toml:1", "absent.csv"]),
        ("", "--set ids.detector=fusoin", &["--set", "`fusion`"]),
        ("", "--workers 0", &["--workers"]),
    ] {
        let lab = Lab::new(scenario);
        let reply = lab.call(&format!("run scenario.toml --out out {options}"));
        assert_eq!(reply.status, Some(2), "{scenario} {options}");
        assert!(clues.iter().all(|clue| reply.stderr.contains(clue)), "{}", reply.stderr);
        assert!(reply.stdout.is_empty() && !lab.path("out").exists());
    }
}

#[test]
fn an_unknown_scenario_lists_the_built_in_ones() {
    let reply = Lab::new("").call("run dmeo");
    assert!(reply.status == Some(2) && reply.stderr.contains("demo"), "{}", reply.stderr);
}

#[test]
fn a_name_without_its_ending_or_a_folder_of_results_leads_to_the_scenario() {
    let lab = Lab::new("");
    for name in ["scenario", "."] {
        let reply = lab.call(&format!("run {name}"));
        assert!(reply.status == Some(2) && reply.stderr.contains("scenario.toml`?"), "{name}");
    }
}

#[test]
fn the_starter_runs_as_it_is_and_overwrites_nothing() {
    let lab = Lab::new(SHORT);
    assert_eq!(lab.call("init").status, Some(0));
    let run = lab.run_named("mine.toml", "");
    assert_eq!(run.get("detection.by_attack.blackhole.detected"), 1.0);
    assert!(!run.reply.stderr.contains("warning"), "{}", run.reply.stderr);
    for (name, clue) in [("scenario.toml", "exists already"), ("absent/a.toml", "cannot create")] {
        let reply = lab.call(&format!("init {name}"));
        assert!(reply.status == Some(2) && reply.stderr.contains(clue), "{}", reply.stderr);
    }
    assert_eq!(std::fs::read_to_string(lab.path("scenario.toml")).unwrap(), SHORT);
}

/// The starter with each of its commented-out settings in use, and lastly with all of them.
pub(crate) fn starters() -> Vec<String> {
    let lab = Lab::new("");
    lab.call("init");
    let starter = std::fs::read_to_string(lab.path("mine.toml")).unwrap();
    let lines: Vec<_> = starter.lines().collect();
    let is_setting = |at: &usize| {
        let rest = lines[*at].strip_prefix("# ");
        rest.is_some_and(|it| it.starts_with("[[") || it.split(' ').nth(1) == Some("="))
    };
    let with = |chosen: &[usize]| {
        let line = |(at, line): (usize, &&str)| {
            format!("{}\n", if chosen.contains(&at) { &line[2..] } else { line })
        };
        lines.iter().enumerate().map(line).collect::<String>()
    };
    let settings: Vec<_> = (0..lines.len()).filter(is_setting).collect();
    // A block's keys need its heading, its kind and its time.
    let block = *settings.iter().find(|at| lines[**at].contains("[[")).unwrap();
    let alone = |&at: &usize| {
        if at < block { with(&[at]) } else { with(&[block, block + 1, block + 2, at]) }
    };
    settings.iter().map(alone).chain([with(&settings)]).collect()
}

#[test]
fn the_starters_settings_are_valid_when_uncommented() {
    let starters = starters();
    assert!(starters.len() > 20);
    for starter in starters {
        // A detector would have its coverage worked out, which takes far longer.
        let reply = Lab::new(&starter).call("check scenario.toml --set ids.detector=none");
        assert!(reply.status == Some(0) && reply.stderr.is_empty(), "{}", reply.stderr);
    }
}

#[test]
fn each_shell_gets_completions_with_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let reply = Lab::new("").call(&format!("completions {shell}"));
        assert!(reply.status == Some(0) && reply.stdout.contains("first-seed"), "{shell}");
    }
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_commands_options_values_and_paths() {
    let lab = Lab::new("");
    lab.write("completions", &lab.call("completions bash").stdout);
    // Calls the function as bash does at a Tab.
    let script = r#"source completions; COMP_WORDS=(motewatch "$@"); COMP_CWORD=$#
        _motewatch motewatch "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("sw", "sweep"),
        ("run --pc", "--pcap"),
        ("train neu", "neutrosophic"),
        ("list s", "sybil sinkhole static"),
        ("worker --credentials sc", "scenario.toml"),
        ("run --seed sc", "sc"),
        ("run --out sc", ""),
    ] {
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", script, "bash"]).args(typed.split(' ')).current_dir(lab.path(""));
        assert_eq!(Reply::from(bash.output().unwrap()).stdout.trim(), offered, "{typed}");
    }
}

#[test]
fn each_run_gets_a_new_folder_by_default() {
    let lab = Lab::line(2, SHORT);
    for folder in ["scenario-1", "scenario-2"] {
        assert!(lab.call("run scenario.toml").stdout.contains(folder));
        assert!(lab.path("results").join(folder).join("summary.json").exists());
    }
}

#[test]
fn results_are_overwritten_only_by_force() {
    let lab = Lab::line(2, SHORT);
    let first = lab.run("");
    let reply = lab.call("run scenario.toml --out out --seed 2");
    assert!(reply.status == Some(2) && reply.stderr.contains("--force"));
    assert_eq!(std::fs::read_to_string(lab.path("out/summary.json")).unwrap(), first.exact[0]);
    assert_eq!(lab.run("--seed 2").get("seed"), 2.0);
}

#[test]
fn not_even_force_overwrites_the_users_own_scenario() {
    let lab = Lab::new(SHORT);
    assert_eq!(lab.call("run scenario.toml --out . --force").status, Some(2));
    assert_eq!(std::fs::read_to_string(lab.path("scenario.toml")).unwrap(), SHORT);
}

#[test]
fn nodes_csv_starts_with_the_fixed_columns() {
    let run = Lab::line(2, SHORT).run("");
    assert!(
        run.exact[1]
            .starts_with("id,x,y,role,attack,generated,delivered,spent_j,died_s,accused_s,")
    );
}

#[test]
fn a_run_outlives_the_reader_of_its_messages() {
    let lab = Lab::line(3, "duration = '3m'");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = lab.command("run scenario.toml --out out --listen 127.0.0.1:0");
    assert!(command.stderr(writer).output().unwrap().status.success());
    assert!(lab.path("out/report.html").exists());
}
