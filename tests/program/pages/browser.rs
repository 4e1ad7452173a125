//! Headless Chromium, driven over WebDriver by `chromedriver`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Lab, Row};
use crate::sweep::{Background, wait_until};

/// WebDriver's codes for keys.
pub(super) const HOME: &str = "\u{e011}";
pub(super) const END: &str = "\u{e010}";
pub(super) const RIGHT: &str = "\u{e014}";
pub(super) const ENTER: &str = "\u{e007}";
pub(super) const ESCAPE: &str = "\u{e00c}";

pub(super) struct Browser {
    http: ureq::Agent,
    /// Of the session, once there is one.
    url: String,
    downloads: TempDir,
    _driver: (Background, BufReader<std::process::ChildStdout>),
}

impl Browser {
    pub(super) fn start() -> Self {
        let mut command = Command::new("chromedriver");
        command.arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null());
        let mut driver = Background(command.spawn().expect("chromedriver must be installed"));
        let mut output = BufReader::new(driver.0.stdout.take().unwrap());
        let port = (&mut output).lines().map(Result::unwrap).find_map(|line| {
            Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        });
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let mut browser = Self {
            http: config.build().into(),
            url: format!("http://127.0.0.1:{}/session", port.expect("chromedriver gave no port")),
            downloads: TempDir::new().unwrap(),
            _driver: (driver, output),
        };
        let options = json!({
            "args": [
                "--headless=new",
                // Its sandbox does not start as root, or in a container.
                "--no-sandbox",
                "--window-size=1366,900",
                "--force-prefers-reduced-motion",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ],
            "prefs": {
                "download.default_directory": browser.downloads.path(),
                "profile.default_content_setting_values.automatic_downloads": 1,
            },
        });
        let logs = json!({ "browser": "ALL", "performance": "ALL" });
        let wanted = json!({ "goog:chromeOptions": options, "goog:loggingPrefs": logs });
        let session = browser.post("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.url += &format!("/{}", session["sessionId"].as_str().unwrap());
        // Whatever its own first page has done is not ours.
        browser.post("/url", json!({ "url": "about:blank" }));
        browser.complaints("");
        browser
    }

    /// Opens a page, and waits until it has drawn `selector`.
    pub(super) fn open(&self, url: &str, selector: &str) {
        self.post("/url", json!({ "url": url }));
        wait_until(&format!("the page has {selector}"), || self.count(selector) > 0);
    }

    pub(super) fn resize(&self, width: u32, scheme: &str) {
        let screen =
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        let media = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        for (name, params) in [("setDeviceMetricsOverride", screen), ("setEmulatedMedia", media)] {
            let command = json!({ "cmd": format!("Emulation.{name}"), "params": params });
            self.post("/goog/cdp/execute", command);
        }
    }

    /// The value of a JavaScript expression once the page has been drawn. `it` is the argument.
    pub(super) fn evaluate(&self, expression: &str, it: &str) -> Value {
        let script = format!(
            "const [it, done] = arguments;
             requestAnimationFrame(() => requestAnimationFrame(() => done({expression})));"
        );
        self.post("/execute/async", json!({ "script": script, "args": [it] }))
    }

    pub(super) fn count(&self, selector: &str) -> u64 {
        self.evaluate("document.querySelectorAll(it).length", selector).as_u64().unwrap()
    }

    /// Of all that matches, with single spaces between words.
    pub(super) fn text(&self, selector: &str) -> String {
        let all = "[...document.querySelectorAll(it)].map((one) => one.innerText).join(' ')";
        let text = self.evaluate(all, selector);
        text.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub(super) fn assert_says(&self, selector: &str, words: &str) {
        let text = self.text(selector);
        assert!(text.contains(words), "{selector} says `{text}`, without `{words}`");
    }

    /// Presses the mouse `part` of the way along an element, and lets go `further` along it.
    pub(super) fn drag(&self, selector: &str, part: f64, further: f64) {
        let shown = "(document.querySelector(it)?.scrollIntoView({ block: 'center' }), \
                     document.querySelector(it)?.getBoundingClientRect().toJSON())";
        let area = self.evaluate(shown, selector);
        let side = |name: &str| area[name].as_f64().unwrap_or_else(|| panic!("no {selector}"));
        let to = |part: f64| {
            let (x, y) = (side("x") + part * side("width"), side("y") + side("height") / 2.0);
            json!({ "type": "pointerMove", "x": x.round() as i64, "y": y.round() as i64 })
        };
        let button = |action| json!({ "type": action, "button": 0 });
        let actions = [to(part), button("pointerDown"), to(part + further), button("pointerUp")];
        let mouse = json!({ "type": "pointer", "id": "mouse", "actions": actions });
        self.post("/actions", json!({ "actions": [mouse] }));
    }

    pub(super) fn click(&self, selector: &str) {
        self.drag(selector, 0.5, 0.0);
    }

    pub(super) fn press(&self, selector: &str, keys: &str) {
        let found = self.post("/element", json!({ "using": "css selector", "value": selector }));
        let id = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("/element/{id}/value"), json!({ "text": keys }));
    }

    /// Presses the button that saves `title` as the file `name`, and returns what was saved.
    pub(super) fn download(&self, title: &str, name: &str) -> String {
        let format = name.rsplit_once('.').unwrap().1.to_uppercase();
        self.click(&format!("[aria-label='Download {title} as {format}']"));
        let path = self.downloads.path().join(name);
        let read = || std::fs::read_to_string(&path).ok().filter(|text| !text.is_empty());
        wait_until(&format!("{name} is saved"), || read().is_some());
        let text = read().unwrap();
        std::fs::remove_file(path).unwrap();
        text
    }

    pub(super) fn download_rows(&self, title: &str, name: &str) -> Vec<Row> {
        let text = self.download(title, name);
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
    }

    /// Since the last call: all that the console has said, and every request but for `own`.
    pub(super) fn complaints(&self, own: &str) -> Vec<String> {
        let log = |kind| -> Vec<String> {
            let entries = self.post("/se/log", json!({ "type": kind }));
            let entries = entries.as_array().unwrap().iter();
            entries.map(|entry| entry["message"].as_str().unwrap().to_owned()).collect()
        };
        let requests = log("performance").into_iter().filter_map(|entry| {
            let event: Value = serde_json::from_str(&entry).unwrap();
            let url = event["message"]["params"]["request"]["url"].as_str()?;
            let is_own = [own, "data:", "blob:"].iter().any(|start| url.starts_with(start));
            (!is_own).then(|| format!("request for {url}"))
        });
        log("browser").into_iter().chain(requests).collect()
    }

    #[track_caller]
    pub(super) fn assert_quiet(&self, own: &str) {
        assert_eq!(self.complaints(own), [""; 0]);
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let mut reply =
            self.http.post(format!("{}{path}", self.url)).send(body.to_string()).unwrap();
        let mut answer: Value = serde_json::from_reader(reply.body_mut().as_reader()).unwrap();
        assert!(reply.status().is_success(), "{path} {body}: {}", answer["value"]["message"]);
        answer["value"].take()
    }
}

impl Drop for Browser {
    /// Ending the driver alone would leave the browser running.
    fn drop(&mut self) {
        drop(self.http.delete(&self.url).call());
    }
}

pub(super) fn file_url(lab: &Lab, name: &str) -> String {
    format!("file://{}", lab.path(name).display())
}

#[test]
#[ignore = "needs Chromium"]
fn an_error_and_a_request_are_noticed() {
    let (lab, browser) = (Lab::new(""), Browser::start());
    lab.write("page.html", "<img src=other.png><script>undefinedFunction()</script>");
    let url = file_url(&lab, "page.html");
    browser.open(&url, "img");
    let complaints = browser.complaints(&url).join("\n");
    assert!(complaints.contains("undefinedFunction is not defined"), "{complaints}");
    assert!(complaints.contains(&format!("request for {}", file_url(&lab, "other.png"))));
}
