//! Collects the rows of several files into one matrix.

use csv::StringRecord;

use super::cell::Cell;
use super::column::Tally;
use super::labels::Labels;
use super::source::Source;
use super::{Column, MAX_SYMBOLS, MAX_VALUES, Options, Role, Schema, Table, quote, some_of};
use crate::{NORMAL, Samples};

pub(super) struct Gatherer {
    schema: Schema,
    /// One for each feature.
    tallies: Vec<Tally>,
    values: Vec<f32>,
    label_set: Labels,
    labels: Vec<u16>,
    warnings: Vec<String>,
}

impl Gatherer {
    pub(super) fn new(schema: Schema) -> Self {
        let features = schema.columns.iter().filter(|column| is_feature(column));
        Self {
            tallies: features.map(|column| Tally::expecting(&column.role)).collect(),
            label_set: Labels::starting_with(&schema.labels),
            schema,
            values: Vec::new(),
            labels: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn add(
        &mut self,
        mut source: Source,
        file: &str,
        reference: &str,
    ) -> Result<(), String> {
        let mut places = self.schema.locate(&source, reference)?;
        let mut used = self.schema.columns.iter().filter(|column| column.role != Role::Ignored);
        let label = used.position(|column| column.role == Role::Label);
        let label_place = places.remove(label.ok_or("no column is the label")?);
        let Source { width, unit, notation, .. } = source;
        let rows_before = self.labels.len();
        let (mut row, mut unlabelled, mut first_unlabelled) = (StringRecord::new(), 0, None);
        while let Some(number) = (source.next_row)(&mut row)? {
            if row.len() != width {
                return Err(format!("{unit} {number} has {} cells, not {width}", row.len()));
            }
            let label = self.label_set.index(&row[label_place]);
            let Some(label) = label.map_err(|why| self.about_label(&why))? else {
                unlabelled += 1;
                first_unlabelled.get_or_insert(number);
                continue;
            };
            if self.values.len() + places.len() > MAX_VALUES {
                return Err(format!("the rows hold more than the limit of {MAX_VALUES} values"));
            }
            self.labels.push(label);
            self.values.extend(self.tallies.iter_mut().zip(&places).map(|(tally, &place)| {
                let cell = Cell::parse(&row[place], notation);
                tally.store(cell, || format!("{file}, {unit} {number}"))
            }));
        }
        if self.labels.len() == rows_before {
            return Err("it has no labelled rows".into());
        }
        self.warnings.extend(first_unlabelled.map(|first| {
            format!("{file}: rows without a label are skipped: {unlabelled}, from {unit} {first}")
        }));
        Ok(())
    }

    /// Settles which features are symbolic, and which class is normal.
    pub(super) fn into_training(mut self, options: &Options) -> Result<Table, String> {
        let ordered = self.label_set.ordered(options.normal.as_deref());
        self.schema.labels = ordered.map_err(|why| self.about_label(&why))?;
        if options.normal.is_none() && self.schema.labels[0] == "0" {
            self.warnings.push("label 0 is taken for normal; say so with --normal 0".into());
        }
        let place = |name| self.schema.labels.iter().position(|it| it == name).unwrap_or_default();
        let places: Vec<_> = self.label_set.names.iter().map(place).collect();
        self.labels.iter_mut().for_each(|label| *label = places[usize::from(*label)] as u16);

        let (width, mut kept) = (self.tallies.len(), Vec::new());
        let features = self.schema.columns.iter_mut().filter(|column| is_feature(column));
        for (at, (column, tally)) in features.zip(&self.tallies).enumerate() {
            let name = quote(&column.name);
            if column.role == Role::Numeric && !tally.is_mostly_words() {
                self.warnings.extend(stray_words(&name, tally));
            } else if let Some(symbols) =
                tally.symbols(self.values[at..].iter().step_by(width).copied())
            {
                tally.index(self.values[at..].iter_mut().step_by(width), &symbols);
                self.warnings.extend(numbers_as_words(&name, &symbols));
                column.role = Role::Symbolic(symbols);
            } else {
                self.warnings.push(format!(
                    "column {name} is left out, as it has over {MAX_SYMBOLS} different words"
                ));
                column.role = Role::Ignored;
            }
            kept.push(column.role != Role::Ignored);
        }
        if !kept.contains(&true) {
            return Err("no column is left to learn from".into());
        }
        if kept.contains(&false) {
            let mut kept = kept.iter().cycle();
            self.values.retain(|_| kept.next() == Some(&true));
        }
        let classes = self.schema.classes();
        Ok(self.into_table(classes))
    }

    /// Holds the rows to the kinds and symbols that training settled.
    pub(super) fn into_testing(mut self) -> Result<Table, String> {
        let width = self.tallies.len();
        let features = self.schema.columns.iter().filter(|column| is_feature(column));
        for (at, (column, tally)) in features.zip(&self.tallies).enumerate() {
            let name = quote(&column.name);
            if let Role::Symbolic(symbols) = &column.role {
                let unseen = tally.index(self.values[at..].iter_mut().step_by(width), symbols);
                let example = tally.first_word().map(|it| format!(", such as {it}"));
                self.warnings.extend((unseen > 0).then(|| {
                    format!(
                        "column {name}: symbols not seen in training count as missing: {unseen}{}",
                        example.unwrap_or_default()
                    )
                }));
            } else if let Some(word) = tally.first_word().filter(|_| tally.is_mostly_words()) {
                return Err(format!(
                    "the columns differ from those of the training data: {name} held numbers, but \
                     here holds words, such as {word}"
                ));
            } else {
                self.warnings.extend(stray_words(&name, tally));
            }
        }
        let unseen = &self.label_set.names[self.schema.labels.len()..];
        if !self.labels.contains(&NORMAL) && !unseen.is_empty() {
            return Err(self.about_label(&format!(
                "has no normal class: it has {}, and the model was trained with {}",
                some_of(unseen),
                quote(&self.schema.labels[0])
            )));
        }
        let classes =
            if self.schema.binary { self.schema.classes() } else { self.label_set.names.clone() };
        if !self.schema.binary && !unseen.is_empty() {
            self.warnings.push(format!(
                "classes not seen in training can be detected, but never named: {}",
                some_of(unseen)
            ));
        }
        Ok(self.into_table(classes))
    }

    fn into_table(self, classes: Vec<String>) -> Table {
        let Self { schema, mut values, mut labels, warnings, .. } = self;
        if schema.binary {
            labels.iter_mut().for_each(|label| *label = u16::from(*label != NORMAL));
        }
        values.shrink_to_fit();
        let samples = Samples { features: schema.features(), values, classes, labels };
        Table { samples, schema, warnings }
    }

    fn about_label(&self, why: &str) -> String {
        let label = self.schema.columns.iter().find(|column| column.role == Role::Label);
        format!("the label column {} {why}", quote(label.map_or("", |column| &column.name)))
    }
}

fn is_feature(column: &Column) -> bool {
    matches!(column.role, Role::Numeric | Role::Symbolic(_))
}

fn stray_words(name: &str, tally: &Tally) -> Option<String> {
    let (count, first) = (tally.word_cells(), tally.first_word()?);
    Some(format!("column {name}: cells that are no number count as missing: {count}, from {first}"))
}

/// Numbers with units or thousands separators would otherwise lose their order unnoticed.
fn numbers_as_words(name: &str, symbols: &[String]) -> Option<String> {
    let is_dressed_number = |symbol: &&String| {
        let bare = symbol.replace([',', ' ', '\u{a0}', '\u{202f}', '\'', '%', '$', '€'], "");
        symbol.parse::<f32>().is_err() && bare.parse::<f32>().is_ok()
    };
    let example = quote(symbols.iter().find(is_dressed_number)?);
    Some(format!("column {name} is read as symbols, since {example} is not a plain number"))
}
