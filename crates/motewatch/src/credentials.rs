//! `motewatch credentials`, and the file that it writes.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use motewatch_transport::{Authority, Credentials};

use crate::{BadInput, private};

/// Many times the size of a real one.
const MOST_BYTES: u64 = 1 << 16;

/// The authority's key is thrown away, so this file is the only way into the runs that use it.
pub(crate) fn create(path: &Path) -> Result<()> {
    let (text, shown) = (Authority::new()?.issue()?.to_pem(), path.display());
    let mut file = private::create(path)
        .map_err(|error| BadInput(format!("cannot create `{shown}`: {error}")))?;
    if let Err(error) = file.write_all(text.as_bytes()).and_then(|()| file.sync_all()) {
        fs::remove_file(path).with_context(|| format!("`{shown}` is cut short: {error}"))?;
        return Err(error).with_context(|| format!("cannot write `{shown}`"));
    }
    Ok(writeln!(
        std::io::stdout(),
        "Wrote {shown}. It holds a private key: give it only to the coordinator and the workers."
    )?)
}

pub(crate) fn read(path: &Path) -> Result<Credentials, BadInput> {
    let shown = path.display();
    let attempt = || {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        (&file).take(MOST_BYTES).read_to_end(&mut bytes)?;
        let credentials = Credentials::from_pem(&bytes)?;
        if private::is_exposed(&file) {
            eprintln!("warning: other users can read the key in `{shown}`; chmod 600 stops that");
        }
        anyhow::Ok(credentials)
    };
    attempt().map_err(|error| {
        BadInput(format!("cannot read `{shown}`: {error}; `motewatch credentials FILE` makes one"))
    })
}
