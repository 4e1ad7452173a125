//! Parquet files with flat columns.

use std::fmt::Write;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use csv::StringRecord;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::cell::Notation;
use super::quote;
use super::source::Source;

pub(super) fn open(file: File) -> Result<Source, String> {
    let reader = guarded(|| SerializedFileReader::new(file))?;
    let fields = reader.metadata().file_metadata().schema_descr().root_schema().get_fields();
    if let Some(nested) = fields.iter().find(|field| field.is_group()) {
        return Err(format!("column {} holds lists or records: flatten it", quote(nested.name())));
    }
    let names: Vec<_> = fields.iter().map(|field| field.name().trim().to_owned()).collect();
    let mut rows = guarded(|| Ok(reader.into_iter()))?;
    let (mut number, mut text) = (0, String::new());
    let next_row = Box::new(move |row: &mut StringRecord| {
        let Some(fields) = guarded(|| rows.next().transpose())? else { return Ok(None) };
        row.clear();
        for (_, field) in fields.get_column_iter() {
            text.clear();
            spell(field, &mut text).map_err(|error| error.to_string())?;
            row.push_field(&text);
        }
        number += 1;
        Ok(Some(number))
    });
    let (width, nominal) = (names.len(), Vec::new());
    Ok(Source {
        names: Some(names),
        width,
        nominal,
        notation: Notation::Plain,
        unit: "row",
        next_row,
    })
}

fn spell(field: &Field, text: &mut String) -> std::fmt::Result {
    match field {
        Field::Null => Ok(()),
        Field::Str(word) => text.write_str(word),
        Field::Bytes(bytes) => text.write_str(&String::from_utf8_lossy(bytes.data())),
        Field::Float(number) => write!(text, "{number}"),
        Field::Double(number) => write!(text, "{number}"),
        Field::Date(days) => write!(text, "{days}"),
        Field::TimestampMillis(time) | Field::TimestampMicros(time) => write!(text, "{time}"),
        other => write!(text, "{other}"),
    }
}

/// The library panics on some damaged files and on column types that it does not support.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(read))
        .map_err(|_| "it is damaged, or has a type of column that cannot be read".to_owned())?
        .map_err(|error| format!("cannot read it: {error}"))
}
