//! What each column is for, and how another file's columns line up with them.

use serde::{Deserialize, Serialize};

use super::source::Source;
use super::{Options, quote, some_of};
use crate::{Feature, FeatureKind};

/// Our own data sets' bookkeeping, and the row numbers that pandas saves.
const NOT_FEATURES: [&str; 3] = ["meta_", "__index_level_", "Unnamed: "];

/// What a model must remember of its training table in order to read others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    pub columns: Vec<Column>,
    /// Whether the columns' names came from a header.
    pub named: bool,
    /// The normal one first.
    pub labels: Vec<String>,
    /// Whether all attacks are one class.
    pub binary: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Label,
    Ignored,
    Numeric,
    Symbolic(Vec<String>),
}

impl Schema {
    pub fn features(&self) -> Vec<Feature> {
        let feature = |column: &Column| {
            let kind = match &column.role {
                Role::Label | Role::Ignored => return None,
                Role::Numeric => FeatureKind::Numeric,
                Role::Symbolic(symbols) => FeatureKind::Symbolic(symbols.clone()),
            };
            Some(Feature { name: column.name.clone(), kind })
        };
        self.columns.iter().filter_map(feature).collect()
    }

    pub fn classes(&self) -> Vec<String> {
        if self.binary { vec!["normal".into(), "attack".into()] } else { self.labels.clone() }
    }

    /// Gives the columns their roles. Which features are symbolic is settled once rows are read.
    pub(super) fn choose(source: &Source, options: &Options) -> Result<Self, String> {
        let names = names_of(source);
        let find = |option: &str, wanted: &str| {
            let wanted = wanted.trim();
            let by_number = || wanted.parse::<usize>().ok()?.checked_sub(1);
            let found = position(&names, wanted).or_else(by_number);
            found.filter(|&column| column < names.len()).ok_or_else(|| {
                let known = match source.names {
                    Some(_) => format!("its columns are {}", some_of(&names)),
                    None => "it has no header".into(),
                };
                format!(
                    "{option} {} names no column: {known}; their numbers run from 1 to {}",
                    quote(wanted),
                    names.len()
                )
            })
        };
        let role = |column| match column {
            _ if is_bookkeeping(source, column) => Role::Ignored,
            _ if source.nominal.contains(&column) => Role::Symbolic(Vec::new()),
            _ => Role::Numeric,
        };
        let mut roles: Vec<_> = (0..names.len()).map(role).collect();
        let label = options.label.as_ref().map(|it| find("--label", it)).transpose()?;
        for wanted in &options.ignore {
            let column = find("--ignore", wanted)?;
            if label == Some(column) {
                return Err(format!("{} is the label, and cannot be ignored", quote(wanted)));
            }
            roles[column] = Role::Ignored;
        }
        let label = label.or_else(|| roles.iter().rposition(|role| *role != Role::Ignored));
        roles[label.ok_or("no column is left to be the label")?] = Role::Label;
        let columns = names.into_iter().zip(roles).map(|(name, role)| Column { name, role });
        Ok(Self {
            columns: columns.collect(),
            named: source.names.is_some(),
            labels: Vec::new(),
            binary: options.binary,
        })
    }

    /// Where `source` has each column that is not ignored: by name if both sides have names.
    pub(super) fn locate(&self, source: &Source, reference: &str) -> Result<Vec<usize>, String> {
        let used = || self.columns.iter().enumerate().filter(|(_, it)| it.role != Role::Ignored);
        if !self.named || source.names.is_none() {
            return match source.width {
                width if width == self.columns.len() => Ok(used().map(|(at, _)| at).collect()),
                width if width == used().count() => Ok((0..width).collect()),
                width => Err(format!(
                    "it has {width} columns, but {reference} has {}",
                    self.columns.len()
                )),
            };
        }
        let names = names_of(source);
        let (mut places, mut lacking) = (Vec::new(), Vec::new());
        for (_, column) in used() {
            match position(&names, &column.name) {
                Some(place) => places.push(place),
                None => lacking.push(&column.name),
            }
        }
        let known: Vec<_> = self.columns.iter().map(|column| column.name.clone()).collect();
        let extra: Vec<_> = (0..names.len())
            .filter(|&at| !is_bookkeeping(source, at) && position(&known, &names[at]).is_none())
            .map(|at| &names[at])
            .collect();
        let differences: Vec<_> = [("lacks", lacking), ("adds", extra)]
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(verb, names)| format!("it {verb} {}", some_of(&names)))
            .collect();
        if differences.is_empty() {
            return Ok(places);
        }
        Err(format!("its columns differ from those of {reference}: {}", differences.join("; ")))
    }
}

fn is_bookkeeping(source: &Source, column: usize) -> bool {
    source.names.as_ref().map(|names| &names[column]).is_some_and(|name| {
        name.is_empty() || NOT_FEATURES.iter().any(|prefix| name.starts_with(prefix))
    })
}

/// A name for each column, no two the same, and each on one line.
fn names_of(source: &Source) -> Vec<String> {
    let mut names = Vec::new();
    for number in 1..=source.width {
        let given = source.names.as_ref().map(|it| &it[number - 1]).filter(|it| !it.is_empty());
        let mut name = given
            .map_or_else(|| format!("column_{number}"), |it| it.replace(char::is_control, " "));
        while names.contains(&name) {
            name = format!("{name}_{number}");
        }
        names.push(name);
    }
    names
}

/// Copies of a data set differ in case, and in spaces for underscores.
fn position(names: &[String], wanted: &str) -> Option<usize> {
    let loosely = |name: &str| name.to_lowercase().replace(' ', "_");
    let exact = names.iter().position(|name| name == wanted);
    exact.or_else(|| names.iter().position(|name| loosely(name) == loosely(wanted)))
}
