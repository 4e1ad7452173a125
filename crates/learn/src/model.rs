//! A trained model with the columns that it reads, and the file that holds it.

use serde::{Deserialize, Serialize};

use crate::Prediction;
use crate::lines::{self, Fault};
use crate::pca::Pca;
use crate::rules::RuleBase;
use crate::svm::Svm;
use crate::table::{Column, MAX_CLASSES, MAX_COLUMNS, MAX_SYMBOLS, Role, Schema};

const MAGIC: &str = "motewatch-model";
const FORMAT: &str = "1";
const RULES_HEADING: &str = "[rules]";
const SVM_HEADING: &str = "[svm]";
const PCA_HEADING: &str = "[pca]";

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

    /// Whether a file that starts with `text` is a model, in any format.
    pub fn starts(text: &[u8]) -> bool {
        text.starts_with(MAGIC.as_bytes())
    }

    pub fn from_text(text: &str) -> Result<Self, Fault> {
        let all: Vec<_> = text.lines().collect();
        match all.first().and_then(|line| line.strip_prefix(MAGIC)).map(str::trim) {
            Some(FORMAT) => {}
            Some(other) => {
                let why = format!("it is in format {other}, and this version reads only {FORMAT}");
                return Err(Fault::new(1, why));
            }
            None => {
                return Err(Fault::new(1, format!("it is no model: those start with `{MAGIC}`")));
            }
        }
        let headings = [RULES_HEADING, SVM_HEADING, PCA_HEADING];
        let heading = all.iter().position(|it| headings.contains(&it.trim()));
        let heading = heading.ok_or_else(|| {
            Fault::new(all.len(), format!("it has no `{}` line", headings.join("` or `")))
        })?;
        let after = |lines: usize| move |fault: Fault| Fault { line: fault.line + lines, ..fault };
        let schema = read_schema(&all[1..heading].join("\n")).map_err(after(1))?;
        let (features, classes) = (schema.features(), schema.classes());
        let body = all[heading + 1..].join("\n");
        let classifier = if all[heading].trim() == SVM_HEADING {
            Svm::from_text(&body, &features, classes.len()).map(Classifier::Svm)
        } else if all[heading].trim() == PCA_HEADING {
            Pca::from_text(&body, &features, classes.len()).map(Classifier::Pca)
        } else {
            let rules = RuleBase::from_text(&body, &features, &classes);
            rules.map(Classifier::Rules).map_err(|error| Fault::new(error.line, error.message))
        };
        Ok(Self { schema, classifier: classifier.map_err(after(heading + 1))? })
    }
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
            (_, Line::Column(column)) => schema.columns.push(column),
        }
    }
    let labels = schema.columns.iter().filter(|column| column.role == Role::Label).count();
    let why = if !(2..=MAX_CLASSES).contains(&schema.labels.len()) {
        format!("a `labels` line with 2 to {MAX_CLASSES} labels must come before here")
    } else if labels != 1 || !(1..MAX_COLUMNS).contains(&schema.features().len()) {
        format!("the columns must be one label and 1 to {} features", MAX_COLUMNS - 1)
    } else {
        return Ok(schema);
    };
    Err(Fault::new(text.lines().count() + 1, why))
}
