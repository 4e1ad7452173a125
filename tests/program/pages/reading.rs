//! Finished pages, read in a browser.

use std::fs;

use super::browser::{Browser, END, ENTER, ESCAPE, HOME, RIGHT, file_url};
use super::{attacked, succeed, text};
use crate::support::{Lab, Row, assert_near, number};
use crate::sweep::wait_until;

const SLIDER: &str = "input[type=range]";
const MOTES: &str = ".map .sink";

fn open(lab: &Lab, page: &str, drawn: &str) -> (Browser, String) {
    let (browser, url) = (Browser::start(), file_url(lab, page));
    browser.open(&url, drawn);
    (browser, url)
}

fn total(rows: &[Row], column: &str) -> f64 {
    rows.iter().map(|row| number(row, column)).sum()
}

/// The names of its elements, if it is well-formed.
fn elements_of(browser: &Browser, svg: &str) -> String {
    let names = "[...new DOMParser().parseFromString(it, 'image/svg+xml').querySelectorAll('*')]\
                 .map((one) => one.tagName).join(' ')";
    let names = browser.evaluate(names, svg).as_str().unwrap().to_owned();
    assert!(names.starts_with("svg") && !names.contains("parsererror"), "{svg}");
    names
}

#[test]
#[ignore = "needs Chromium"]
fn a_report_is_scrubbed_played_and_clicked() {
    let lab = attacked();
    let run = lab.run("");
    let (browser, url) = open(&lab, "out/report.html", MOTES);
    browser.assert_says(".headline", "The attacker was caught in");
    browser.assert_says(
        ".tiles",
        &format!("Wrongly accused {} of 48", run.get("detection.honest_accused")),
    );

    browser.press(SLIDER, HOME);
    let drawn = |style: &str| browser.count(&format!(".map .{style}")) > 0;
    assert!(drawn("attacker.idle") && !drawn("route") && !drawn("patrol"));
    browser.drag(SLIDER, 0.1, 0.25);
    browser.assert_says(".time b", "4:");
    assert!(["route", "patrol", "head", "cluster", "agent"].into_iter().all(drawn));
    assert!(!drawn("captured") && !drawn("caught"));
    browser.click("[data-layer=routes]");
    assert!(!drawn("route"));
    browser.click("[data-layer=routes]");

    browser.click("#first-attack");
    browser.assert_says(".time b", "5:0");
    assert!(drawn("captured") && !drawn("attacker.idle"));
    browser.click("#play");
    wait_until("the attacker is caught", || drawn("caught"));
    browser.press(SLIDER, END);
    browser.assert_says("#play", "Play");

    browser.click(".map .attacker");
    let verdicts = lab.rows("out/verdicts.csv");
    let verdict = verdicts.iter().find(|it| it["attack"] == "blackhole").unwrap();
    let evidence: Vec<_> = verdict["evidence"].split(' ').take(12).collect();
    browser.assert_says(".inspector h3", &format!("Mote {}", verdict["subject"]));
    browser.assert_says(".verdict blockquote", &evidence.join(" "));
    browser.assert_says(".cluster-table", "Cluster head");
    browser.assert_quiet(&url);
}

#[test]
#[ignore = "needs Chromium"]
fn what_a_report_shows_and_saves_agrees_with_the_results() {
    let lab = attacked();
    let options =
        "--workers 2 --set duration=7m --set mote.hardware=airtime --set mote.battery=0.06";
    let run = lab.run(options);
    let (browser, url) = open(&lab, "out/report.html", MOTES);
    browser.press(SLIDER, END);
    let map = browser.download_rows("scenario map", "scenario-map.csv");
    assert!(map.len() == 50 && total(&map, "down") > 0.0);
    for (shown, node) in map.iter().zip(&run.nodes) {
        for column in ["id", "role", "attack", "generated", "delivered"] {
            assert_eq!(shown[column], node[column], "{column}");
        }
        assert_near(number(shown, "spent_j"), number(node, "spent_j"), 1e-4);
        assert_eq!(shown["down"] == "0", node["died_s"].is_empty());
    }
    let delivery = browser.download_rows("Delivery", "delivery.csv");
    assert_eq!(total(&delivery, "delivered"), run.get("traffic.delivered"));
    let losses = browser.download_rows("Losses by cause", "losses-by-cause.csv");
    for (cause, lost) in run.summary["traffic"]["lost"].as_object().unwrap() {
        assert_eq!(total(&losses, cause), lost.as_f64().unwrap(), "{cause}");
    }
    let energy = browser.download_rows("Energy", "energy.csv").pop().unwrap();
    assert_near(number(&energy, "spent_j"), run.get("energy.spent_j"), 1e-6);
    assert_near(number(&energy, "ids_j"), run.get("energy.ids_j"), 1e-6);
    let live = browser.download_rows("Live motes", "live-motes.csv").pop().unwrap();
    assert_eq!(number(&live, "running"), run.get("energy.alive"));
    for (title, name) in [("scenario map", "scenario-map.svg"), ("Delivery", "delivery.svg")] {
        let svg = browser.download(title, name);
        assert!(elements_of(&browser, &svg).contains("path") && !svg.contains("var("));
    }

    // By keyboard alone.
    browser.press("[data-layer=regions]", ENTER);
    assert_eq!(browser.count(".map .region-name"), 2);
    browser.press("input[type=search]", &format!("7{ENTER}"));
    let readings = format!("{} of {}", run.nodes[7]["delivered"], run.nodes[7]["generated"]);
    browser.assert_says(".inspector", &readings);
    browser.press(".map", ESCAPE);
    assert_eq!(browser.count(".inspector"), 0);
    browser.press(".map", RIGHT);
    let middle = browser.text(".inspector h3");
    browser.press(".map", RIGHT);
    let x_of = |heading: &str| run.node(heading["Mote ".len()..].parse().unwrap(), "x");
    assert!(x_of(&browser.text(".inspector h3")) > x_of(&middle));
    browser.assert_quiet(&url);
}

#[test]
#[ignore = "needs Chromium"]
fn wrong_verdicts_are_shown_until_they_are_lifted() {
    let lab = attacked();
    let believed = "--set attack.0.kind=liar --set ids.without=[agreement,second-looks]";
    let run = lab.run(&format!("{believed} --set attack.0.stop=7m --set ids.term=2m"));
    let (browser, url) = open(&lab, "out/report.html", MOTES);
    let accused = run.get("detection.honest_accused");
    assert!(accused > 0.0);
    browser.assert_says(".tiles", &format!("Wrongly accused {accused} of 48"));
    browser.click(".tile .link");
    let first = &lab.rows("out/verdicts.csv")[0];
    browser.assert_says(".verdict", &format!("Wrong verdict on mote {}", first["subject"]));
    browser.assert_says(".verdict", "lifted at");
    assert_eq!(browser.count(".map .accused"), 1);
    browser.press(SLIDER, END);
    assert_eq!(browser.count(".map .accused"), 0);
    browser.assert_quiet(&url);
}

#[test]
#[ignore = "needs Chromium"]
fn a_clusters_slice_of_the_ontology_is_shown() {
    let lab = attacked();
    let run = lab.run("--set ids.detector=owids --set duration=4m");
    let (browser, url) = open(&lab, "out/report.html", ".graph .node");
    browser.assert_says(".card:has(.graph)", "The ontology of a cluster");
    let facts = browser.download_rows("Cluster", "cluster.csv");
    let related =
        |relation: &'static str| facts.iter().filter(move |it| it["relation"] == relation);
    let role_of = |id: &String| &run.nodes[id.parse::<usize>().unwrap()]["role"];
    assert!(related("equal").count() > 0 && related("membership").count() > 0);
    assert_eq!(related("head").count() as u64, browser.count(".cluster-table tbody tr"));
    assert!(related("head").all(|it| role_of(&it["object"]) == "head"));
    assert!(related("watches").all(|it| role_of(&it["subject"]) == "patrol"));
    browser.assert_quiet(&url);
}

#[test]
#[ignore = "needs Chromium"]
fn a_users_text_stays_text() {
    let ids = ["</script><img src=x onerror=alert(1)>", "=1+1", "<!--<script>", "a,\"b\" & é"];
    let lab = Lab::new("duration = '3m'\nfield.layout = '<b>.csv'\nradio.model = 'disk'");
    let mut layout = csv::Writer::from_path(lab.path("<b>.csv")).unwrap();
    layout.write_record(["id", "x", "y"]).unwrap();
    for (id, x) in ids.iter().zip(["0", "30", "60", "90"]) {
        layout.write_record([id, x, "0"]).unwrap();
    }
    layout.flush().unwrap();
    fs::copy(lab.path("scenario.toml"), lab.path("<i>.toml")).unwrap();
    lab.run_named("<i>.toml", "");
    let (browser, url) = open(&lab, "out/report.html", MOTES);
    browser.assert_says("h1", "<i>");
    browser.click(MOTES);
    browser.assert_says(".inspector h3", ids[0]);
    assert!(!elements_of(&browser, &browser.download("<i> map", "i-map.svg")).contains("img"));
    let rows = browser.download_rows("<i> map", "i-map.csv");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["id"])),
        [ids[0], "'=1+1", ids[2], ids[3]]
    );
    assert_eq!((browser.count("img"), browser.count("script")), (0, 2));
    browser.assert_quiet(&url);

    succeed(&lab, "sweep <i>.toml --seeds 1 --vary field.layout=<b>.csv --out sweep");
    let url = file_url(&lab, "sweep/report.html");
    browser.open(&url, ".imported svg");
    browser.assert_says("tbody", "<b>.csv");
    browser.assert_quiet(&url);
}

#[test]
#[ignore = "needs Chromium"]
fn a_large_field_is_summed_up_in_cells_and_followed_near_its_attackers() {
    let lab = attacked();
    let run = lab.run(
        "--set field.nodes=6000 --set duration=1m --set attack.0.start=20s --set ids.detector=none \
         --set routing.protocol=static --set radio.model=disk",
    );
    let (browser, url) = open(&lab, "out/report.html", ".map .cell");
    browser.press(SLIDER, END);
    let mut rows = browser.download_rows("scenario map", "scenario-map.csv");
    rows.retain(|row| row["role"] == "cell");
    assert_eq!(total(&rows, "delivered"), run.get("traffic.delivered"));
    assert_eq!(
        total(&rows, "motes"),
        run.nodes.iter().filter(|it| it["role"] != "sink").count() as f64
    );
    browser.drag(".map", 0.3, 0.0);
    browser.assert_says(".inspector h3", "A cell of");
    assert_eq!(browser.count(".map .route"), 0);
    browser.click(".map .attacker");
    assert!(browser.count(".map .captured") > 0);
    browser.assert_quiet(&url);
}

#[test]
#[ignore = "needs Chromium"]
fn comparisons_and_sweeps_are_shown_and_every_page_fits_a_phone() {
    let lab = attacked();
    succeed(&lab, "run scenario.toml --out bare --set ids.detector=none");
    succeed(&lab, "run scenario.toml --out guarded");
    succeed(&lab, "run scenario.toml --out unrecorded --no-report --set ids.patrols=0.3");
    succeed(&lab, "compare bare guarded unrecorded --out both");
    let (browser, url) = open(&lab, "both/comparison.html", MOTES);
    browser.assert_says(".tiles", "With no IDS, 1 attacker destroyed");
    browser.assert_says("[aria-label='Settings that differ']", "ids.detector none fusion fusion");
    browser.assert_says(".field", "unrecorded has no report of its own");
    browser.press(SLIDER, END);
    assert_eq!(
        [MOTES, ".map:has(.captured)", ".map:has(.caught)"].map(|it| browser.count(it)),
        [3, 1, 2]
    );
    browser.click(".map .attacker");
    assert_eq!(browser.count(".inspector"), 3);
    browser.assert_quiet(&url);

    succeed(&lab, "sweep scenario.toml --seeds 2 --vary ids.detector=none,fusion --out sweep");
    let url = file_url(&lab, "sweep/report.html");
    browser.open(&url, ".imported svg");
    let title = "Readings delivered (%)";
    assert_eq!(browser.download(title, "delivery.svg"), text(&lab, "sweep/delivery.svg"));
    let (saved, summary) =
        (browser.download_rows(title, "delivery.csv"), lab.rows("sweep/summary.csv"));
    for column in ["traffic.pdr", "traffic.pdr.ci95_low", "traffic.pdr.n"] {
        assert_near(total(&saved, column), total(&summary, column), 1e-8);
    }
    browser.assert_quiet(&url);

    for page in ["guarded/report.html", "both/comparison.html", "sweep/report.html"] {
        let url = file_url(&lab, page);
        browser.resize(360, "dark");
        browser.open(&url, ".card");
        let overflow =
            "document.documentElement.scrollWidth - document.documentElement.clientWidth";
        assert_eq!(browser.evaluate(overflow, ""), 0, "{page}");
        let paper = || browser.evaluate("getComputedStyle(document.body).backgroundColor", "");
        let dark = paper();
        browser.resize(360, "light");
        assert_ne!(paper(), dark);
        browser.click("#theme");
        assert_eq!(paper(), dark);
        browser.assert_quiet(&url);
    }
}
