//! Files as bytes, and bytes as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// A file's bytes, and the text that they spell in UTF-8 or as a byte-order mark says. The limit
/// holds for a gzipped file both before and after it is unpacked.
pub(crate) fn read(path: &Path, most_megabytes: u64) -> io::Result<(Vec<u8>, String)> {
    let bytes = read_at_most(File::open(path)?, most_megabytes)?;
    let unpack = || {
        read_at_most(MultiGzDecoder::new(bytes.as_slice()), most_megabytes)
            .map_err(|why| io::Error::other(format!("on unpacking it: {why}")))
    };
    let unpacked = bytes.starts_with(&GZIP_MAGIC).then(unpack).transpose()?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true);
    let text = io::read_to_string(decoder.build(unpacked.as_deref().unwrap_or(&bytes)))?;
    Ok((bytes, text))
}

fn read_at_most(source: impl Read, megabytes: u64) -> io::Result<Vec<u8>> {
    let most_bytes = megabytes << 20;
    let mut bytes = Vec::new();
    source.take(most_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most_bytes {
        return Err(io::Error::other(format!("it is over the limit of {megabytes} MB")));
    }
    Ok(bytes)
}
