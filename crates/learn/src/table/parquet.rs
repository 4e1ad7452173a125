//! Parquet files with flat columns. The library's own reader of rows takes several times as long.

use std::fmt::Write;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result as Parsed};
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;

use super::cell::Notation;
use super::limits::{MAX_LINE_BYTES, check_expansion};
use super::quote;
use super::source::{Row, Source, unreadable};

const BATCH_ROWS: usize = 1_024;

/// Gives a column's next value.
type NextField = Box<dyn FnMut() -> Parsed<Field>>;

pub(super) fn open(file: File) -> Result<Source, String> {
    let packed = file.metadata().map_err(unreadable)?.len();
    let file = guarded(|| SerializedFileReader::new(file))?;
    let groups = file.metadata().row_groups();
    let chunks = groups.iter().flat_map(|group| group.columns());
    check_expansion(packed, total(chunks.map(|chunk| chunk.uncompressed_size())))?;
    let row_count = total(groups.iter().map(|group| group.num_rows()));
    let fields = file.metadata().file_metadata().schema_descr().root_schema().get_fields();
    if let Some(nested) = fields.iter().find(|field| field.is_group()) {
        return Err(format!("column {} holds lists or records: flatten it", quote(nested.name())));
    }
    let names: Vec<_> = fields.iter().map(|field| field.name().trim().to_owned()).collect();
    let mut rows =
        Rows { file, next_group: 0, left: 0, columns: Vec::new(), number: 0, text: String::new() };
    Ok(Source {
        width: names.len(),
        names: Some(names),
        nominal: Vec::new(),
        notation: Notation::Plain,
        rows: row_count,
        unit: "row",
        next_row: Box::new(move |row| guarded(|| rows.next(row))),
    })
}

struct Rows {
    file: SerializedFileReader<File>,
    next_group: usize,
    /// How many rows `columns` still have.
    left: i64,
    columns: Vec<NextField>,
    number: u64,
    text: String,
}

impl Rows {
    fn next(&mut self, row: &mut Row) -> Parsed<Option<u64>> {
        while self.left <= 0 {
            if self.next_group == self.file.num_row_groups() {
                return Ok(None);
            }
            let group = self.file.get_row_group(self.next_group)?;
            self.columns =
                (0..group.num_columns()).map(|at| column(&*group, at)).collect::<Parsed<_>>()?;
            self.left = group.metadata().num_rows();
            self.next_group += 1;
        }
        self.left -= 1;
        self.number += 1;
        row.texts.clear();
        row.numbers.clear();
        for next_field in &mut self.columns {
            self.text.clear();
            row.numbers.push(match next_field()? {
                Field::Float(number) => Some(number),
                Field::Double(number) => Some(number as f32),
                other => spell(&other, &mut self.text).map(|()| None).expect("a string has room"),
            });
            row.texts.push_field(&self.text);
            if row.texts.as_slice().len() as u64 > MAX_LINE_BYTES {
                let why =
                    format!("row {} is over the limit of {MAX_LINE_BYTES} bytes", self.number);
                return Err(ParquetError::General(why));
            }
        }
        Ok(Some(self.number))
    }
}

fn column(group: &dyn RowGroupReader, index: usize) -> Parsed<NextField> {
    use ColumnReader::*;
    let kind = group.metadata().column(index).column_descr_ptr();
    Ok(match group.get_column_reader(index)? {
        BoolColumnReader(it) => fields(it, kind, |kind, it| Ok(Field::convert_bool(kind, it))),
        Int32ColumnReader(it) => fields(it, kind, |kind, it| Ok(Field::convert_int32(kind, it))),
        Int64ColumnReader(it) => fields(it, kind, |kind, it| Ok(Field::convert_int64(kind, it))),
        Int96ColumnReader(it) => fields(it, kind, |kind, it| Ok(Field::convert_int96(kind, it))),
        FloatColumnReader(it) => fields(it, kind, |_, it| Ok(Field::Float(it))),
        DoubleColumnReader(it) => fields(it, kind, |_, it| Ok(Field::Double(it))),
        ByteArrayColumnReader(it) => fields(it, kind, Field::convert_byte_array),
        FixedLenByteArrayColumnReader(it) => {
            fields(it, kind, |kind, it| Field::convert_byte_array(kind, it.into()))
        }
    })
}

fn fields<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    kind: ColumnDescPtr,
    convert: impl Fn(&ColumnDescPtr, T::T) -> Parsed<Field> + 'static,
) -> NextField {
    // A column that may have nulls has a level for each row, which is 0 where it has no value.
    let (mut levels, mut values) = (Vec::new().into_iter(), Vec::new().into_iter());
    Box::new(move || {
        if levels.len() + values.len() == 0 {
            let (mut new_levels, mut new_values) = (Vec::new(), Vec::new());
            reader.read_records(BATCH_ROWS, Some(&mut new_levels), None, &mut new_values)?;
            (levels, values) = (new_levels.into_iter(), new_values.into_iter());
        }
        if levels.next() == Some(0) {
            return Ok(Field::Null);
        }
        let ended = || ParquetError::EOF(format!("column {} ends early", quote(kind.name())));
        convert(&kind, values.next().ok_or_else(ended)?)
    })
}

fn spell(field: &Field, text: &mut String) -> std::fmt::Result {
    match field {
        Field::Null => Ok(()),
        Field::Str(word) => text.write_str(word),
        Field::Bytes(bytes) => text.write_str(&String::from_utf8_lossy(bytes.data())),
        Field::Date(days) => write!(text, "{days}"),
        Field::TimestampMillis(time) | Field::TimestampMicros(time) => write!(text, "{time}"),
        other => write!(text, "{other}"),
    }
}

/// A damaged file may give any counts.
fn total(counts: impl Iterator<Item = i64>) -> u64 {
    counts.map(|count| count.max(0)).fold(0, i64::saturating_add).unsigned_abs()
}

/// The library panics on some damaged files and on column types that it does not support.
fn guarded<T>(read: impl FnOnce() -> Parsed<T>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(read))
        .map_err(|_| "it is damaged, or has a type of column that cannot be read".to_owned())?
        .map_err(unreadable)
}
