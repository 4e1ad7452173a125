//! A data set's file, in either format, written from rows of text.

use std::io::{self, Write};

use csv::StringRecord;

use super::columnar::ParquetWriter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Parquet,
}

impl Format {
    pub const fn file_name(self) -> &'static str {
        match self {
            Self::Csv => "dataset.csv",
            Self::Parquet => "dataset.parquet",
        }
    }
}

/// Its memory does not grow with its rows, and its bytes depend on them alone.
pub struct Table<W: Write + Send>(Writer<W>);

enum Writer<W: Write + Send> {
    Csv(Box<csv::Writer<W>>),
    Parquet(Box<ParquetWriter<W>>),
}

impl<W: Write + Send> Table<W> {
    pub fn new(out: W, format: Format, header: &StringRecord) -> io::Result<Self> {
        Ok(Self(match format {
            Format::Csv => {
                let mut writer = csv::Writer::from_writer(out);
                writer.write_record(header)?;
                Writer::Csv(Box::new(writer))
            }
            Format::Parquet => Writer::Parquet(Box::new(ParquetWriter::new(out, header)?)),
        }))
    }

    pub fn push(&mut self, row: &StringRecord) -> io::Result<()> {
        match &mut self.0 {
            Writer::Csv(writer) => Ok(writer.write_byte_record(row.as_byte_record())?),
            Writer::Parquet(writer) => writer.push(row),
        }
    }

    pub fn finish(self) -> io::Result<W> {
        match self.0 {
            Writer::Csv(writer) => writer.into_inner().map_err(csv::IntoInnerError::into_error),
            Writer::Parquet(writer) => writer.finish(),
        }
    }
}
