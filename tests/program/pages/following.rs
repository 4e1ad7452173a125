//! The live page.

use std::io::Write;
use std::net::TcpStream;

use super::attacked;
use super::browser::{Browser, END, HOME, file_url};
use crate::service::{Process, assert_exact};
use crate::sweep::wait_until;

fn address_of(run: &Process) -> String {
    run.said("Listening on http://")
}

/// A viewer that asks for the feed.
fn viewer(run: &Process) -> TcpStream {
    let mut stream = TcpStream::connect(address_of(run)).unwrap();
    stream.write_all(b"GET /events HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    stream
}

#[test]
#[ignore = "needs Chromium"]
fn a_live_run_is_followed_and_its_page_outlives_it() {
    let (lab, browser) = (attacked(), Browser::start());
    let mut run = Process::start(&lab, "run scenario.toml --pace 40 --listen 0 --out live");
    let url = format!("http://{}/", address_of(&run));
    browser.open(&url, ".map .sink");
    browser.assert_says("#status", "Live");
    let opened_at = browser.text(".time b");
    wait_until("the page has moved on", || browser.text(".time b") != opened_at);
    browser.assert_says(".headline", "So far");

    // A reader who goes back is left there, until asking to follow again.
    browser.press("input[type=range]", HOME);
    wait_until("the attack has begun", || browser.count("#first-attack:enabled") == 1);
    browser.assert_says(".time", "0:00 / 12:00");
    browser.click("#follow");

    run.ends(0, "");
    wait_until("the page knows of the end", || browser.text("#status") == "The run has ended");
    browser.assert_says(".time", "12:00 / 12:00");
    let live = (browser.text(".answer"), browser.download("scenario map", "scenario-map.csv"));
    browser.click("#first-attack");
    browser.click(".map .attacker");
    browser.assert_says(".inspector", "True verdict on");
    browser.assert_quiet(&url);

    browser.open(&file_url(&lab, "live/report.html"), ".map .sink");
    browser.press("input[type=range]", END);
    assert_eq!(
        live,
        (browser.text(".answer"), browser.download("scenario map", "scenario-map.csv"))
    );
    assert_exact(&lab, "live");
}

#[test]
fn viewers_that_never_read_neither_hold_nor_change_a_run_and_none_can_write() {
    let lab = attacked();
    let mut run = Process::start(&lab, "run scenario.toml --pace 200 --listen 0 --out watched");
    let _stuck: Vec<_> = (0..20).map(|_| viewer(&run)).collect();
    let http: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    for path in ["/", "/events"] {
        let reply = http.post(format!("http://{}{path}", address_of(&run))).send("");
        assert!(matches!(reply, Err(ureq::Error::StatusCode(405))), "{reply:?}");
    }
    run.ends(0, "");
    assert_exact(&lab, "watched");
}

#[cfg(target_os = "linux")]
#[test]
fn a_page_that_is_kept_is_served_until_ctrl_c_and_a_longer_run_takes_no_more_memory() {
    use std::io::{BufRead, BufReader};

    let lab = crate::support::Lab::new(
        "field = { nodes = 1000, sinks = 50 }
         radio.model = 'disk'
         routing.protocol = 'static'
         traffic.interval = '5m'
         ids.detector = 'none'",
    );
    // The pace makes both last long enough to give interim results, which take memory too.
    let peak_kib = |hours: u32| {
        let length = format!("--set duration={hours}h --pace {} --out {hours}", 2000 * hours);
        let arguments = format!("run scenario.toml {length} --listen 0 --keep-serving");
        let mut run = Process::start(&lab, &arguments);
        let _stuck = viewer(&run);
        run.said("The live page is served until Ctrl-C");
        let mut lines = BufReader::new(viewer(&run)).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.contains(r#""has_ended":true"#)));
        let status = std::fs::read_to_string(format!("/proc/{}/status", run.id())).unwrap();
        crate::service::signal("INT", run.id());
        run.ends(0, "");
        let (_, peak) = status.split_once("VmHWM:").unwrap();
        peak.split_whitespace().next().unwrap().parse::<f64>().unwrap()
    };
    // Both have over half of the stills that a recording can.
    let (short, long) = (peak_kib(12), peak_kib(120));
    assert!(long < 1.1 * short, "{short} KiB, and then {long} KiB");
}
