//! Files as bytes, and bytes as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use motewatch_learn::table::decoded;

use crate::wording::clipped;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

/// A file's bytes, and the text that they spell. The limit holds for both.
pub(crate) fn read(path: &Path, most_megabytes: u64) -> io::Result<(Vec<u8>, String)> {
    let bytes = read_bytes(path, most_megabytes)?;
    let unpacked: &mut dyn Read = match bytes.starts_with(GZIP_MAGIC) {
        true => &mut MultiGzDecoder::new(bytes.as_slice()),
        false => &mut bytes.as_slice(),
    };
    let text = read_at_most(decoded(unpacked), most_megabytes)
        .map_err(|why| io::Error::other(format!("on unpacking it: {why}")))?;
    let text = String::from_utf8(text).map_err(io::Error::other)?;
    if clipped(&text, 100).contains('\0') {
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
