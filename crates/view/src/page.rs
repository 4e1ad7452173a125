//! The front end and its data, as one file that needs no other.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::recording::Recording;

pub const REPORT: &str = "report.html";

macro_rules! assets {
    ($folder:literal: $($name:literal)*) => {
        concat!($(include_str!(concat!("../assets/", $folder, "/", $name)), "\n"),*)
    };
}

const HEAD: &str = include_str!("../assets/head.html");
const STYLE: &str = assets!("style": "theme.css" "page.css" "field.css" "figures.css");
/// The scripts share one scope. Only the last does anything as it is read.
const SCRIPT: &str = assets!("script":
    "dom.js" "format.js" "download.js" "shapes.js" "recording.js" "verdicts.js" "moment.js"
    "view.js" "selection.js" "clock.js" "transport.js" "figure.js" "chart.js" "viewport.js" "shading.js"
    "layers.js" "map.js" "field.js" "story.js" "inspector.js" "answer.js" "trends.js"
    "detection.js" "cluster.js" "frame.js" "run-page.js" "compare-page.js" "sweep-page.js"
    "live.js" "main.js"
);
const DATA_OPENS: &str = r#"<script type="application/json" id="data">"#;
const SCRIPT_CLOSES: &str = "</script>";

pub enum Page<'a> {
    Run(&'a Recording),
    /// It asks for `events`, beside its own address, and is sent excerpts of a recording.
    Live,
    /// Each run's folder, and its recording.
    Comparison(&'a [(String, Box<RawValue>)]),
    /// In the form that `script/sweep-page.js` reads.
    Sweep(&'a Value),
}

impl Page<'_> {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{HEAD}<style>\n{STYLE}</style>\n<body>\n{DATA_OPENS}")?;
        match self {
            Self::Run(recording) => embed("run", recording.whole(), out),
            Self::Live => embed("live", "events", out),
            Self::Comparison(runs) => embed("comparison", runs, out),
            Self::Sweep(sweep) => embed("sweep", sweep, out),
        }?;
        writeln!(out, "{SCRIPT_CLOSES}\n<noscript>This page needs JavaScript.</noscript>")?;
        writeln!(out, "<script type=\"module\">\n{SCRIPT}{SCRIPT_CLOSES}")
    }
}

fn embed(kind: &str, data: impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(WithoutTags(out));
    serde_json::to_writer(&mut out, &BTreeMap::from([(kind, data)]))?;
    out.flush()
}

/// Writes JSON with no `<` in it, so that no text of a user's can end the element that holds it.
struct WithoutTags<'a>(&'a mut dyn Write);

impl Write for WithoutTags<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match bytes {
            [b'<', ..] => self.0.write_all(br"\u003c").map(|()| 1),
            _ if !bytes.contains(&b'<') => self.0.write(bytes),
            _ => self.0.write(bytes.split(|&byte| byte == b'<').next().unwrap_or_default()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The JSON that a page was written with.
pub(crate) fn data_in(page: &str) -> Option<&str> {
    Some(page.split_once(DATA_OPENS)?.1.split_once(SCRIPT_CLOSES)?.0)
}
