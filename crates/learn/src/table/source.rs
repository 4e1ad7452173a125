//! One file of any format, as rows of cells.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Take};
use std::path::Path;

use csv::StringRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::cell::{Cell, Notation};
use super::{arff, delimited, limits, parquet};

pub const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const PARQUET_MAGIC: &[u8] = b"PAR1";
/// How much of a text is looked at to tell its format, separator and header.
const OPENING_BYTES: u64 = 256 << 10;

/// Fills in the next row and returns its line number, if there is a row left.
pub(super) type NextRow = Box<dyn FnMut(&mut Row) -> Result<Option<u64>, String>>;

pub(super) struct Source {
    pub(super) names: Option<Vec<String>>,
    pub(super) width: usize,
    /// The columns that the file says are symbolic, whatever their values look like.
    pub(super) nominal: Vec<usize>,
    pub(super) notation: Notation,
    /// How many rows the file says that it has, or else 0.
    pub(super) rows: u64,
    /// What the numbers from `next_row` count.
    pub(super) unit: &'static str,
    pub(super) next_row: NextRow,
}

#[derive(Default)]
pub(super) struct Row {
    pub(super) texts: StringRecord,
    /// In a format that has types, the numbers that stand in place of their cells' texts.
    pub(super) numbers: Vec<Option<f32>>,
}

impl Row {
    pub(super) fn cell(&self, column: usize, notation: Notation) -> Cell<'_> {
        self.number(column).map_or_else(|| Cell::parse(&self.texts[column], notation), Cell::number)
    }

    pub(super) fn text(&self, column: usize) -> Cow<'_, str> {
        self.number(column).map_or(self.texts[column].into(), |number| number.to_string().into())
    }

    fn number(&self, column: usize) -> Option<f32> {
        *self.numbers.get(column)?
    }
}

impl Source {
    pub(super) fn open(path: &Path) -> Result<Self, String> {
        let mut file = File::open(path).map(BufReader::new).map_err(unreadable)?;
        let start = file.fill_buf().map_err(unreadable)?;
        let source = if start.starts_with(PARQUET_MAGIC) {
            parquet::open(file.into_inner())
        } else if start.starts_with(GZIP_MAGIC) {
            Self::from_text(Unpacker::new(file))
        } else {
            Self::from_text(file)
        }?;
        limits::check_columns(source.width)?;
        Ok(source)
    }

    fn from_text(bytes: impl Read + 'static) -> Result<Self, String> {
        // The last line gets an end like the others.
        let mut text = LineFeeds { text: decoded(bytes).chain(&b"\n"[..]), follows_return: false };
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

/// Gzip that stops as soon as it has unpacked to too much for what it has read.
struct Unpacker<R>(Take<MultiGzDecoder<Take<R>>>);

impl<R: BufRead> Unpacker<R> {
    fn new(packed: R) -> Self {
        // These limits are never reached: they count the bytes on either side.
        Self(MultiGzDecoder::new(packed.take(u64::MAX)).take(u64::MAX))
    }
}

impl<R: BufRead> Read for Unpacker<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let packed = u64::MAX - self.0.get_ref().get_ref().limit();
        limits::check_expansion(packed, u64::MAX - self.0.limit()).map_err(io::Error::other)?;
        self.0.read(buffer)
    }
}

/// Ends every line with LF, which is the only end that `csv` and `read_line` count.
struct LineFeeds<R> {
    text: R,
    follows_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.text.read(buffer)?;
        if length == 0 || !(self.follows_return || buffer[..length].contains(&b'\r')) {
            return Ok(length);
        }
        let mut kept = 0;
        for at in 0..length {
            let byte = buffer[at];
            buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
            kept += usize::from(!(self.follows_return && byte == b'\n'));
            self.follows_return = byte == b'\r';
        }
        if kept == 0 { self.read(buffer) } else { Ok(kept) }
    }
}

/// UTF-8, from UTF-8 or from UTF-16 with a byte-order mark.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(bytes)
}

pub(super) fn unreadable(error: impl Display) -> String {
    format!("cannot read it: {error}")
}
