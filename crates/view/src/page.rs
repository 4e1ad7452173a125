//! The front end and its data, as one file that needs no other.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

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
        #[derive(Serialize)]
        #[serde(rename_all = "snake_case")]
        enum Data<T> {
            Run(T),
            Comparison(T),
            Sweep(T),
        }
        let data = match self {
            Self::Run(recording) => serde_json::to_string(&Data::Run(recording.whole())),
            Self::Live => serde_json::to_string(&json!({ "live": "events" })),
            Self::Comparison(runs) => serde_json::to_string(&Data::Comparison(runs)),
            Self::Sweep(sweep) => serde_json::to_string(&Data::Sweep(sweep)),
        }?;
        // With no `<` in it, no text of a user's can end the element.
        let data = data.replace('<', "\\u003c");
        writeln!(out, "{HEAD}<style>\n{STYLE}</style>\n<body>\n{DATA_OPENS}{data}{SCRIPT_CLOSES}")?;
        writeln!(out, "<noscript>This page needs JavaScript.</noscript>")?;
        writeln!(out, "<script type=\"module\">\n{SCRIPT}{SCRIPT_CLOSES}")
    }
}

/// The JSON that a page was written with.
pub(crate) fn data_in(page: &str) -> Option<&str> {
    Some(page.split_once(DATA_OPENS)?.1.split_once(SCRIPT_CLOSES)?.0)
}
