//! The files that hold the pages, and the commands that write and open them.

use std::fs;

use super::{attacked, data, succeed, text};
use crate::exactness::assert_same;
use crate::support::Lab;
use crate::sweep::expect;

#[test]
fn recording_changes_no_result() {
    let lab = attacked();
    let options = "--set field.speed=0.5 --set mote.hardware=airtime --set mote.battery=0.1";
    let recorded = lab.run(options);
    assert!(recorded.get("energy.alive") < 50.0);
    assert_eq!(data(&lab, "out/report.html")["run"]["summary"], recorded.summary);
    assert_same(&recorded, &lab.run(&format!("{options} --no-report")));
    assert!(!lab.path("out/report.html").exists(), "an older report stays beside new results");
}

#[test]
fn a_run_of_unknown_length_is_recorded_evenly_to_its_end() {
    let lab = Lab::line(3, "duration = '9d'\nstop_at_first_death = true\nmote.battery = 900");
    let run = lab.run("--set ids.detector=none");
    let recording = &data(&lab, "out/report.html")["run"];
    let stills = recording["stills"].as_array().unwrap().iter();
    let times: Vec<_> = stills.map(|still| still["at_s"].as_f64().unwrap()).collect();
    let (period, (last, rest)) =
        (recording["period_s"].as_f64().unwrap(), times.split_last().unwrap());
    assert!((120..=240).contains(&rest.len()) && *last == run.get("simulated_s"), "{times:?}");
    assert!(rest.iter().zip(1..).all(|(&time, count)| time == period * f64::from(count)));
}

#[test]
fn a_report_of_the_users_own_is_left_alone() {
    let lab = Lab::line(3, "duration = '1m'");
    fs::create_dir(lab.path("out")).unwrap();
    lab.write("out/report.html", "mine");
    for command in ["run scenario.toml", "sweep scenario.toml --seeds 1"] {
        expect(&lab, &format!("{command} --out out --force"), 2, "your `report.html`");
    }
    assert_eq!(text(&lab, "out/report.html"), "mine");
}

#[test]
fn a_comparison_takes_folders_of_results_and_overwrites_nothing_unasked() {
    let lab = Lab::line(3, "duration = '1m'");
    succeed(&lab, "run scenario.toml --out one/run");
    succeed(&lab, "run scenario.toml --out other/run --no-report");
    succeed(&lab, "sweep scenario.toml --seeds 1 --out sweep");
    succeed(&lab, "compare one/run other/run");
    let runs = &data(&lab, "results/comparison-1/comparison.html")["comparison"];
    assert_eq!((&runs[0][0], &runs[1][0]), (&"one/run".into(), &"other/run".into()));
    assert_eq!(runs[0][1], data(&lab, "one/run/report.html")["run"]);
    assert_eq!(runs[1][1]["summary"], runs[0][1]["summary"]);

    let again = "compare one/run other/run --out results/comparison-1";
    expect(&lab, again, 2, "add --force");
    succeed(&lab, &format!("{again} --force"));
    expect(&lab, "compare one/run", 2, "2 values");
    expect(&lab, "compare one/run nowhere", 2, "summary.json");
    expect(&lab, "compare one/run sweep", 2, "holds a sweep");
    lab.write("other/run/nodes.csv", "id,x\n1,east\n");
    expect(&lab, "compare one/run other/run", 2, "nodes.csv");
    fs::File::create(lab.path("other/run/summary.json")).unwrap().set_len(60_000_000).unwrap();
    expect(&lab, "compare one/run other/run", 2, "over the limit of 50 MB");
}

#[cfg(unix)]
#[test]
fn open_hands_each_page_to_the_users_browser() {
    use std::os::unix::fs::PermissionsExt;

    use crate::service::Process;
    use crate::sweep::wait_until;

    let lab = Lab::line(3, "duration = '1m'");
    lab.write("browser", "#!/bin/sh\necho \"$1\" >> opened\n");
    fs::set_permissions(lab.path("browser"), fs::Permissions::from_mode(0o755)).unwrap();
    let start = |arguments: &str, browser| {
        let mut command = lab.command(&format!("{arguments} --open"));
        Process::spawn(&lab, command.env("BROWSER", lab.path(browser)))
    };
    let await_opening = |page: &str| {
        let opened = || fs::read_to_string(lab.path("opened")).unwrap_or_default();
        wait_until(&format!("{page} is opened"), || opened().trim_end().ends_with(page));
    };
    for (arguments, page) in [
        ("run scenario.toml --out one", "/one/report.html"),
        ("sweep scenario.toml --seeds 1 --out many", "/many/report.html"),
        ("compare one one --out both", "/both/comparison.html"),
    ] {
        start(arguments, "browser").ends(0, "");
        await_opening(page);
    }
    let live = start("run scenario.toml --listen 0", "browser");
    await_opening(&format!("http://{}/", live.said("Listening on http://")));
    start("run scenario.toml", "missing").ends(0, "warning: cannot open a browser");
}
