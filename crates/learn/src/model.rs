//! A trained model with the columns that it reads, and the file that holds it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Prediction;
use crate::lines::{self, Fault};
use crate::pca::Pca;
use crate::rules::RuleBase;
use crate::svm::Svm;
use crate::table::{Column, MAX_CLASSES, MAX_COLUMNS, MAX_SYMBOLS, Role, Schema, decoded};

const MAGIC: &str = "motewatch-model";
const FORMAT: &str = "1";
const RULES_HEADING: &str = "[rules]";
const SVM_HEADING: &str = "[svm]";
const PCA_HEADING: &str = "[pca]";
const HEADINGS: [&str; 3] = [RULES_HEADING, SVM_HEADING, PCA_HEADING];
const MAX_MEGABYTES: u64 = 200;

#[derive(Clone, Debug)]
pub struct Model {
    pub schema: Schema,
    pub classifier: Classifier,
}

#[derive(Clone, Debug)]
pub enum Classifier {
    Svm(Svm),
    Rules(RuleBase),
    Pca(Pca),
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read it: {0}")]
    Unreadable(#[from] io::Error),
    #[error("it is over the limit of {MAX_MEGABYTES} MB for a model")]
    TooLarge,
    #[error(transparent)]
    Fault(#[from] Fault),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Header(bool),
    Binary(bool),
    Labels(Vec<String>),
    Column(Column),
}

impl Model {
    /// `row` has a value for each of the schema's features.
    pub fn predict(&self, row: &[f32]) -> Prediction {
        match &self.classifier {
            Classifier::Svm(svm) => svm.predict(row),
            Classifier::Rules(rules) => rules.predict(row),
            Classifier::Pca(pca) => pca.predict(row),
        }
    }

    /// The names of the features that it reads.
    pub fn features_used(&self) -> Vec<String> {
        let used = match &self.classifier {
            Classifier::Svm(svm) => svm.features(),
            Classifier::Rules(rules) => rules.features_used(),
            Classifier::Pca(pca) => pca.features(),
        };
        let features = self.schema.features();
        used.into_iter().map(|feature| features[feature].name.clone()).collect()
    }

    pub fn to_text(&self) -> String {
        let Schema { columns, named, labels, binary } = self.schema.clone();
        let head = [Line::Header(named), Line::Binary(binary), Line::Labels(labels)];
        let head = lines::write(head.into_iter().chain(columns.into_iter().map(Line::Column)));
        let (heading, body) = match &self.classifier {
            Classifier::Svm(svm) => (SVM_HEADING, svm.to_text()),
            Classifier::Pca(pca) => (PCA_HEADING, pca.to_text()),
            Classifier::Rules(rules) => {
                (RULES_HEADING, rules.to_text(&self.schema.features(), &self.schema.classes()))
            }
        };
        format!("{MAGIC} {FORMAT}\n{head}\n{heading}\n{body}")
    }

    /// Whether `bytes` start a model, in any version of the format.
    pub fn starts(bytes: impl Read) -> io::Result<bool> {
        let mut start = Vec::new();
        decoded(bytes).take(MAGIC.len() as u64).read_to_end(&mut start)?;
        Ok(start == MAGIC.as_bytes())
    }

    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let mut text = decoded(File::open(path)?).take(MAX_MEGABYTES * 1_000_000 + 1);
        let mut whole = String::new();
        text.read_to_string(&mut whole)?;
        if text.limit() == 0 {
            return Err(ReadError::TooLarge);
        }
        Ok(Self::from_text(&whole)?)
    }

    pub fn from_text(text: &str) -> Result<Self, Fault> {
        if text.contains('\r') {
            return Self::from_text(&text.replace("\r\n", "\n").replace('\r', "\n"));
        }
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        match first.strip_prefix(MAGIC).map(str::trim) {
            Some(FORMAT) => {}
            Some(other) => {
                let why =
                    format!("it is in format {other:.20}, and this version reads only {FORMAT}");
                return Err(Fault::new(1, why));
            }
            None => {
                return Err(Fault::new(1, format!("it is no model: those start with `{MAGIC}`")));
            }
        }
        let (head, heading, body) = split_at_heading(rest).ok_or_else(|| {
            Fault::new(
                text.lines().count(),
                format!("it has no `{}` line", HEADINGS.join("` or `")),
            )
        })?;
        let after = |lines: usize| move |fault: Fault| Fault { line: fault.line + lines, ..fault };
        let schema = read_schema(head).map_err(after(1))?;
        let (features, classes) = (schema.features(), schema.classes());
        let classifier = match heading {
            SVM_HEADING => Svm::from_text(body, &features, classes.len()).map(Classifier::Svm),
            PCA_HEADING => Pca::from_text(body, &features, classes.len()).map(Classifier::Pca),
            _ => RuleBase::from_text(body, &features, &classes).map(Classifier::Rules),
        };
        Ok(Self { schema, classifier: classifier.map_err(after(head.lines().count() + 2))? })
    }
}

/// The text before the first heading, the heading, and the text after it.
fn split_at_heading(text: &str) -> Option<(&str, &str, &str)> {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if HEADINGS.contains(&line.trim()) {
            return Some((&text[..start], line.trim(), &text[start + line.len()..]));
        }
        start += line.len();
    }
    None
}

fn read_schema(text: &str) -> Result<Schema, Fault> {
    let mut schema = Schema::default();
    for entry in lines::read(text) {
        match entry? {
            (_, Line::Header(named)) => schema.named = named,
            (_, Line::Binary(binary)) => schema.binary = binary,
            (_, Line::Labels(labels)) => schema.labels = labels,
            (number, Line::Column(Column { role: Role::Symbolic(symbols), .. }))
                if symbols.len() > MAX_SYMBOLS =>
            {
                return Err(Fault::new(number, format!("the limit is {MAX_SYMBOLS} symbols")));
            }
            (number, Line::Column(_)) if schema.columns.len() == MAX_COLUMNS => {
                return Err(Fault::new(number, format!("the limit is {MAX_COLUMNS} columns")));
            }
            (_, Line::Column(column)) => schema.columns.push(column),
        }
    }
    let labels = schema.columns.iter().filter(|column| column.role == Role::Label).count();
    let why = if !(2..=MAX_CLASSES).contains(&schema.labels.len()) {
        format!("a `labels` line with 2 to {MAX_CLASSES} labels must come before here")
    } else if labels != 1 || schema.features().is_empty() {
        "the columns must be one label and at least one feature".into()
    } else {
        return Ok(schema);
    };
    Err(Fault::new(text.lines().count() + 1, why))
}
