//! `motewatch evaluate`: how well a model labels rows.

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};
use cpu_time::ProcessTime;
use motewatch_learn::svm::Svm;
use motewatch_learn::{Classifier, Evaluation, Model, table};
use serde::Serialize;

use super::options::EvaluateOptions;
use super::{accept, bad_input, print, report_time};

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    evaluation: Evaluation,
    features: Vec<String>,
    /// 0 for an SVM.
    rules: usize,
    support_vectors: Option<usize>,
    components: Option<usize>,
    /// The size of a compact SVM.
    bytes: Option<usize>,
}

pub(crate) fn evaluate(options: &EvaluateOptions) -> Result<()> {
    let model = Model::read(&options.model)
        .map_err(|why| bad_input(format!("`{}`, {why}", options.model.display())))?;
    let samples = accept(table::read_like(&options.data, &model.schema))?.samples;
    let start = ProcessTime::now();
    let evaluation = Evaluation::new(&samples, |row| model.predict(row));
    report_time("predicted", start);
    let features = model.features_used();
    let mut report = Report {
        evaluation,
        features,
        rules: 0,
        support_vectors: None,
        components: None,
        bytes: None,
    };
    match &model.classifier {
        Classifier::Rules(rules) => report.rules = rules.rule_count(),
        Classifier::Svm(svm) => report.support_vectors = Some(svm.vector_count()),
        Classifier::Pca(pca) => report.components = Some(pca.component_count()),
    }
    if let Classifier::Svm(Svm::Compact(compact)) = &model.classifier {
        report.bytes = Some(compact.to_bytes().len());
    }
    if options.json {
        return print(&serde_json::to_string_pretty(&report)?);
    }
    let it = &report.evaluation;
    let known = model.schema.classes().len();
    print(&[headline(&report), confusion(it, known), class_rates(it)].join("\n\n"))
}

fn headline(report: &Report) -> String {
    let it = &report.evaluation;
    let size = match (report.support_vectors, report.components) {
        (Some(vectors), _) => format!("{vectors} support vectors"),
        (_, Some(components)) => format!("{components} components"),
        _ => format!("{} rules", report.rules),
    };
    let mut text = format!(
        "{} rows, {size}\nAccuracy {}, detection {}, false positives {}, macro-F1 {}",
        it.rows,
        percent(it.accuracy),
        percent(it.detection_rate),
        percent(it.false_positive_rate),
        percent(it.macro_f1)
    );
    if let Some(doubt) = &it.indeterminacy {
        text += &format!(
            "\nIndeterminacy {:.3} on average; unsure of {} of rows; accuracy {} when sure, {} when not",
            doubt.mean,
            percent(Some(doubt.unsure)),
            percent(doubt.accuracy_when_sure),
            percent(doubt.accuracy_when_unsure)
        );
    }
    text
}

/// Only the `known` classes can be predicted, so only they have columns.
fn confusion(it: &Evaluation, known: usize) -> String {
    let names = || it.classes.iter().map(|class| class.name.clone());
    let header = ["True \\ predicted".into()].into_iter().chain(names().take(known));
    let lines = names().zip(&it.confusion).map(|(name, counts)| {
        [name].into_iter().chain(counts.iter().take(known).map(usize::to_string)).collect()
    });
    figures(header.collect(), lines)
}

fn class_rates(it: &Evaluation) -> String {
    let header = ["Class", "Rows", "Recall", "Precision", "F1", "False positives"];
    let lines = it.classes.iter().map(|it| {
        let rates = [it.recall, it.precision, it.f1, it.false_positive_rate].map(percent);
        [it.name.clone(), it.rows.to_string()].into_iter().chain(rates).collect()
    });
    figures(header.map(String::from).into(), lines)
}

fn figures(header: Vec<String>, lines: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(lines);
    table.column_iter_mut().skip(1).for_each(|it| it.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}

fn percent(rate: Option<f64>) -> String {
    rate.map_or_else(|| "-".into(), |rate| format!("{:.3}%", 100.0 * rate))
}
