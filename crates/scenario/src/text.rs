//! Files as bytes, and bytes as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use motewatch_learn::table::{GZIP_MAGIC, decoded};

use crate::wording::clipped;

/// A file's bytes, and the text that they spell. The limit holds for both.
pub(crate) fn read(path: &Path, most_megabytes: u64) -> io::Result<(Vec<u8>, String)> {
    let bytes = read_bytes(path, most_megabytes)?;
    let text = if bytes.starts_with(GZIP_MAGIC) {
        read_at_most(decoded(MultiGzDecoder::new(bytes.as_slice())), most_megabytes)
            .map_err(|why| io::Error::other(format!("on unpacking it: {why}")))?
    } else {
        read_at_most(decoded(bytes.as_slice()), most_megabytes)?
    };
    let text = String::from_utf8(text).map_err(io::Error::other)?;
    // One may be a stray in a cell.
    if clipped(&text, 100).matches('\0').count() > 1 {
        return Err(io::Error::other("it is not text; save it as UTF-8, and a workbook as CSV"));
    }
    Ok((bytes, text))
}

pub(crate) fn read_bytes(path: &Path, most_megabytes: u64) -> io::Result<Vec<u8>> {
    read_at_most(File::open(path)?, most_megabytes)
}

fn read_at_most(source: impl Read, megabytes: u64) -> io::Result<Vec<u8>> {
    let most_bytes = megabytes << 20;
    let mut bytes = Vec::new();
    source.take(most_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most_bytes {
        return Err(io::Error::other(format!("it is over the limit of {megabytes} MB")));
    }
    bytes.shrink_to_fit();
    Ok(bytes)
}
