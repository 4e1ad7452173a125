//! Turns rows of text into Parquet. A column's name decides its type, and an empty cell is null.

use std::error::Error;
use std::io::{self, Write};
use std::str::FromStr;
use std::sync::Arc;

use csv::StringRecord;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl};
use parquet::data_type::DataType;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

/// As many as are ever held in memory.
const ROWS_PER_GROUP: usize = 16_384;

pub(super) struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    /// The current group's cells, a record for each column.
    columns: Vec<StringRecord>,
    rows: usize,
}

impl<W: Write + Send> ParquetWriter<W> {
    pub(super) fn new(out: W, header: &StringRecord) -> io::Result<Self> {
        let fields = header.iter().map(|name| field(name).map(Arc::new));
        let schema = Type::group_type_builder("dataset")
            .with_fields(fields.collect::<Result<_, _>>()?)
            .build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Self {
            file: SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?,
            columns: vec![StringRecord::new(); header.len()],
            rows: 0,
        })
    }

    pub(super) fn push(&mut self, row: &StringRecord) -> io::Result<()> {
        if row.len() != self.columns.len() {
            let (cells, columns) = (row.len(), self.columns.len());
            return Err(io::Error::other(format!("a row has {cells} cells for {columns} columns")));
        }
        self.columns.iter_mut().zip(row).for_each(|(column, cell)| column.push_field(cell));
        self.rows += 1;
        if self.rows == ROWS_PER_GROUP { self.write_group() } else { Ok(()) }
    }

    pub(super) fn finish(mut self) -> io::Result<W> {
        if self.rows > 0 {
            self.write_group()?;
        }
        Ok(self.file.into_inner()?)
    }

    fn write_group(&mut self) -> io::Result<()> {
        let mut group = self.file.next_row_group()?;
        for cells in &mut self.columns {
            let mut column = group.next_column()?.expect("the schema has every column");
            match column.untyped() {
                ColumnWriter::Int64ColumnWriter(it) => write_cells(it, cells, number),
                ColumnWriter::FloatColumnWriter(it) => write_cells(it, cells, number),
                ColumnWriter::DoubleColumnWriter(it) => write_cells(it, cells, number),
                ColumnWriter::ByteArrayColumnWriter(it) => {
                    write_cells(it, cells, |text| Ok(text.into()))
                }
                _ => unreachable!("no field has another type"),
            }?;
            column.close()?;
            cells.clear();
        }
        group.close()?;
        self.rows = 0;
        Ok(())
    }
}

fn field(name: &str) -> parquet::errors::Result<Type> {
    let (physical, logical) = match name {
        "meta_run" => (Physical::INT64, None),
        "meta_time_s" => (Physical::DOUBLE, None),
        "meta_score" => (Physical::FLOAT, None),
        _ if name == "label" || name.starts_with("meta_") => {
            (Physical::BYTE_ARRAY, Some(LogicalType::String))
        }
        _ => (Physical::FLOAT, None),
    };
    Type::primitive_type_builder(name, physical)
        .with_logical_type(logical)
        .with_repetition(Repetition::OPTIONAL)
        .build()
}

fn write_cells<T: DataType>(
    column: &mut ColumnWriterImpl<T>,
    cells: &StringRecord,
    parse: impl Fn(&str) -> io::Result<T::T>,
) -> io::Result<()> {
    let is_present: Vec<_> = cells.iter().map(|cell| i16::from(!cell.is_empty())).collect();
    let values = cells.iter().filter(|cell| !cell.is_empty()).map(parse);
    column.write_batch(&values.collect::<io::Result<Vec<_>>>()?, Some(&is_present), None)?;
    Ok(())
}

fn number<T: FromStr<Err: Error>>(cell: &str) -> io::Result<T> {
    cell.parse().map_err(|error| io::Error::other(format!("the cell `{cell}`: {error}")))
}

#[cfg(test)]
mod tests {
    use parquet::file::reader::{FileReader, SerializedFileReader};

    use super::*;

    #[test]
    fn rows_come_back_typed_across_groups() {
        let header = ["meta_run", "meta_subject", "meta_score", "margin", "label"];
        let mut writer = ParquetWriter::new(Vec::new(), &header.into_iter().collect()).unwrap();
        for run in 0..=ROWS_PER_GROUP {
            let row = [&run.to_string(), "17", "", "-1.5", "sybil"];
            writer.push(&row.into_iter().collect()).unwrap();
        }
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&writer.finish().unwrap()).unwrap();
        let reader = SerializedFileReader::new(file).unwrap();
        assert_eq!(reader.num_row_groups(), 2);
        assert_eq!(
            reader.into_iter().last().unwrap().unwrap().to_string(),
            r#"{meta_run: 16384, meta_subject: "17", meta_score: null, margin: -1.5E0, label: "sybil"}"#
        );
    }
}
