//! Files that only their owner may read. On Windows a file takes its folder's permissions.

use std::fs::File;
use std::io;
use std::path::Path;

/// Fails if the file exists.
pub(crate) fn create(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

#[cfg(unix)]
pub(crate) fn is_exposed(file: &File) -> bool {
    file.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o077 != 0)
}

#[cfg(not(unix))]
pub(crate) fn is_exposed(_: &File) -> bool {
    false
}
