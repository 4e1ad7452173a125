//! One file of any format, as rows of text cells.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use csv::StringRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::cell::Notation;
use super::{MAX_COLUMNS, arff, delimited, parquet};

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const PARQUET_MAGIC: &[u8] = b"PAR1";
/// How much of a text is looked at to tell its format, separator and header.
const OPENING_BYTES: u64 = 256 << 10;

/// Fills in the next row and returns its line number, if there is a row left.
pub(super) type NextRow = Box<dyn FnMut(&mut StringRecord) -> Result<Option<u64>, String>>;

pub(super) struct Source {
    pub(super) names: Option<Vec<String>>,
    pub(super) width: usize,
    /// The columns that the file says are symbolic, whatever their values look like.
    pub(super) nominal: Vec<usize>,
    pub(super) notation: Notation,
    /// What the numbers from `next_row` count.
    pub(super) unit: &'static str,
    pub(super) next_row: NextRow,
}

impl Source {
    pub(super) fn open(path: &Path) -> Result<Self, String> {
        let mut file = File::open(path).map(BufReader::new).map_err(unreadable)?;
        let start = file.fill_buf().map_err(unreadable)?;
        let source = if start.starts_with(PARQUET_MAGIC) {
            parquet::open(file.into_inner())
        } else if start.starts_with(GZIP_MAGIC) {
            Self::from_text(MultiGzDecoder::new(file))
        } else {
            Self::from_text(file)
        }?;
        if source.width > MAX_COLUMNS {
            return Err(format!("it has {} columns; the limit is {MAX_COLUMNS}", source.width));
        }
        Ok(source)
    }

    fn from_text(bytes: impl Read + 'static) -> Result<Self, String> {
        let mut text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(bytes);
        let mut opening = Vec::new();
        text.by_ref().take(OPENING_BYTES).read_to_end(&mut opening).map_err(unreadable)?;
        let sample = String::from_utf8_lossy(&opening).into_owned();
        if sample.contains('\0') {
            return Err("it is not a table in CSV, ARFF or Parquet".into());
        }
        let whole = Cursor::new(opening).chain(text);
        if arff::starts(&sample) {
            arff::open(BufReader::new(whole))
        } else {
            delimited::open(&sample, whole)
        }
    }
}

pub(super) fn unreadable(error: io::Error) -> String {
    format!("cannot read it: {error}")
}
