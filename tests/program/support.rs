//! Writes scenarios, runs the program on them, and reads the results.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// Settings under which only what a test adds can lose a reading.
pub(crate) const QUIET: &str = "radio.model = 'disk'\nids.detector = 'none'\n";

/// A folder with a `scenario.toml` in it.
pub(crate) struct Lab(TempDir);

impl Lab {
    pub(crate) fn new(scenario: &str) -> Self {
        let lab = Self(TempDir::new().unwrap());
        lab.write("scenario.toml", scenario);
        lab
    }

    /// Motes at `points`, numbered from 0, the sink.
    pub(crate) fn at(points: &[(f64, f64)], scenario: &str) -> Self {
        let lab = Self::new(&format!("field.layout = 'motes.csv'\n{scenario}"));
        let rows = points.iter().enumerate().map(|(id, (x, y))| format!("{id},{x},{y}\n"));
        lab.write("motes.csv", &format!("id,x,y\n{}", rows.collect::<String>()));
        lab
    }

    /// Motes 40 m apart, so that at the default range each hears only the next.
    pub(crate) fn line(motes: u32, scenario: &str) -> Self {
        Self::at(&(0..motes).map(|id| (40.0 * f64::from(id), 0.0)).collect::<Vec<_>>(), scenario)
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn rows(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// The program, with `arguments` split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_motewatch"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    pub(crate) fn call(&self, arguments: &str) -> Reply {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs the scenario, which must succeed and account for every reading and joule.
    pub(crate) fn run(&self, options: &str) -> Run {
        self.run_named("scenario.toml", options)
    }

    pub(crate) fn run_named(&self, scenario: &str, options: &str) -> Run {
        self.finished(self.call(&format!("run {scenario} --out out --force {options}")))
    }

    /// The run that gave `reply` and wrote to `out`.
    pub(crate) fn finished(&self, reply: Reply) -> Run {
        assert_eq!(reply.status, Some(0), "{}", reply.stderr);
        let run = Run::read(&self.path("out"), reply);
        run.assert_conservation();
        run
    }
}

pub(crate) struct Reply {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Reply {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

pub(crate) struct Run {
    pub(crate) reply: Reply,
    /// The text of `summary.json` and `nodes.csv`.
    pub(crate) exact: [String; 2],
    pub(crate) summary: Value,
    pub(crate) nodes: Vec<BTreeMap<String, String>>,
    /// `run.json`.
    pub(crate) circumstances: Value,
}

impl Run {
    fn read(folder: &Path, reply: Reply) -> Self {
        let text = |name| fs::read_to_string(folder.join(name)).unwrap();
        let exact = [text("summary.json"), text("nodes.csv")];
        Self {
            reply,
            summary: serde_json::from_str(&exact[0]).unwrap(),
            nodes: csv::Reader::from_reader(exact[1].as_bytes())
                .deserialize()
                .map(Result::unwrap)
                .collect(),
            circumstances: serde_json::from_str(&text("run.json")).unwrap(),
            exact,
        }
    }

    /// A number of the summary, by a path such as `traffic.pdr`.
    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> f64 {
        let value = path.split('.').fold(&self.summary, |value, key| &value[key]);
        value.as_f64().unwrap_or_else(|| panic!("{path} is {value}"))
    }

    #[track_caller]
    pub(crate) fn node(&self, id: usize, column: &str) -> f64 {
        self.nodes[id][column].parse().unwrap()
    }

    /// The share of one mote's readings that arrived.
    pub(crate) fn delivery(&self, id: usize) -> f64 {
        self.node(id, "delivered") / self.node(id, "generated")
    }

    fn assert_conservation(&self) {
        let sum = |parts: &Value| {
            parts.as_object().unwrap().values().map(|it| it.as_f64().unwrap()).sum::<f64>()
        };
        let column = |name| (0..self.nodes.len()).map(|id| self.node(id, name)).sum::<f64>();
        let (generated, delivered) = (self.get("traffic.generated"), self.get("traffic.delivered"));
        assert_eq!(
            generated,
            delivered + self.get("traffic.in_flight") + sum(&self.summary["traffic"]["lost"])
        );
        assert_eq!((generated, delivered), (column("generated"), column("delivered")));
        let spent = self.get("energy.spent_j");
        assert_near(sum(&self.summary["energy"]["by_state_j"]), spent, 1e-9 * spent);
        assert_near(column("spent_j"), spent, 1e-9 * spent);
        assert!(self.get("energy.ids_j") <= spent);
    }
}

#[track_caller]
pub(crate) fn assert_near(value: f64, wanted: f64, tolerance: f64) {
    assert!((value - wanted).abs() <= tolerance, "{value} is not within {tolerance} of {wanted}");
}

pub(crate) const ATTACKS: [&str; 5] = ["sybil", "sinkhole", "blackhole", "hello-flood", "wormhole"];

/// An `[[attack]]` block of each kind, with the same further `keys`.
pub(crate) fn all_attacks(keys: &str) -> String {
    ATTACKS.map(|kind| format!("[[attack]]\nkind = '{kind}'\n{keys}\n")).concat()
}

/// One line of a CSV file, by column.
pub(crate) type Row = std::collections::BTreeMap<String, String>;

pub(crate) fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}
