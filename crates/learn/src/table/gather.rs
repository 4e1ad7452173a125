//! Collects the rows of several files into one matrix.

use rustc_hash::FxHashMap;

use super::column::Tally;
use super::labels::Labels;
use super::source::{Row, Source};
use super::{Column, MAX_SYMBOLS, Options, Role, Schema, Table, limits, quote, some_of};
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
        self.make_room(source.rows)?;
        let (mut row, mut unlabelled, mut first_unlabelled) = (Row::default(), 0, None);
        while let Some(number) = (source.next_row)(&mut row)? {
            if row.texts.len() != width {
                return Err(format!("{unit} {number} has {} cells, not {width}", row.texts.len()));
            }
            let label = self.label_set.index(&row.text(label_place));
            let blame = |why: String| format!("{unit} {number}: {}", self.about_label(&why));
            let Some(label) = label.map_err(blame)? else {
                unlabelled += 1;
                first_unlabelled.get_or_insert(number);
                continue;
            };
            self.make_room(1)?;
            self.labels.push(label);
            self.values.extend(self.tallies.iter_mut().zip(&places).map(|(tally, &place)| {
                tally.store(row.cell(place, notation), || format!("{file}, {unit} {number}"))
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

    fn make_room(&mut self, more_rows: u64) -> Result<(), String> {
        let (rows, width) = (self.labels.len() as u64 + more_rows, self.tallies.len());
        limits::check_rows(rows, width)?;
        let more_rows = more_rows as usize;
        let room =
            self.values.try_reserve(more_rows * width).and(self.labels.try_reserve(more_rows));
        room.map_err(|_| format!("there is not enough memory for {rows} rows: use a sample"))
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
                self.warnings.extend(respelt_symbols(&name, &symbols));
                column.role = Role::Symbolic(symbols);
            } else {
                self.warnings.push(format!(
                    "column {name} is left out, as it has over {MAX_SYMBOLS} different words{}",
                    tally.example()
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
                self.warnings.extend(respelt_symbols(&name, tally.words()).filter(|_| unseen > 0));
                self.warnings.extend((unseen > 0).then(|| {
                    format!(
                        "column {name}: symbols not seen in training count as missing: {unseen}{}",
                        tally.example()
                    )
                }));
            } else if tally.is_mostly_words() {
                return Err(format!(
                    "the columns differ from those of the training data: {name} held numbers, but \
                     here holds words{}",
                    tally.example()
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

/// They may be one symbol typed in two ways, but flags such as Zeek's `history` do go by case.
fn respelt_symbols(name: &str, symbols: &[String]) -> Option<String> {
    let mut by_lower_case = FxHashMap::default();
    symbols.iter().find_map(|symbol| {
        let earlier = by_lower_case.insert(symbol.to_lowercase(), symbol)?;
        Some(format!(
            "column {name}: {} and {} count as different symbols, since case matters",
            quote(earlier),
            quote(symbol)
        ))
    })
}

/// Numbers with units, brackets or thousands separators would otherwise lose their order unnoticed.
fn numbers_as_words(name: &str, symbols: &[String]) -> Option<String> {
    let holds_number = |symbol: &&String| {
        let bare = symbol.trim_start_matches(|it: char| !it.is_alphanumeric());
        let bare = bare.trim_end_matches(|it: char| !it.is_ascii_digit());
        bare.replace([',', ' ', '\u{a0}', '\u{202f}', '\''], "").parse::<f32>().is_ok()
    };
    let numbers: Vec<_> = symbols.iter().filter(holds_number).collect();
    let example = quote(numbers.iter().find(|symbol| symbol.parse::<f32>().is_err())?);
    (2 * numbers.len() > symbols.len())
        .then(|| format!("column {name} is read as symbols, since {example} is not a plain number"))
}
