//! Files as bytes, and bytes as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// A file's bytes, and the text that they spell in UTF-8 or as a byte-order mark says.
pub(crate) fn read(path: &Path, most_megabytes: u64) -> io::Result<(Vec<u8>, String)> {
    let most_bytes = most_megabytes << 20;
    let mut bytes = Vec::new();
    File::open(path)?.take(most_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most_bytes {
        return Err(io::Error::other(format!("it is over the limit of {most_megabytes} MB")));
    }
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true);
    let text = io::read_to_string(decoder.build(bytes.as_slice()))?;
    Ok((bytes, text))
}
