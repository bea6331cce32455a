//! Files and folders that only their owner can read. Missing folders are made on the way.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

pub const FILE_MODE: u32 = 0o600;

pub fn make_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// For appending.
pub fn open(path: &Path) -> io::Result<File> {
    path.parent().map(make_folder).transpose()?;
    OpenOptions::new().append(true).create(true).mode(FILE_MODE).open(path)
}

/// Waits for the lock, which lasts as long as the handle.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = open(path)?;
    file.lock()?;
    Ok(file)
}

/// In one write, so that two clients' lines never mix.
pub fn append_line(path: &Path, line: &str) -> io::Result<()> {
    open(path)?.write_all(format!("{line}\n").as_bytes())
}

/// Whole or not at all, and never through a link.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    make_folder(folder)?;
    // tempfile's errors name the draft, which would make each complaint a new one.
    let mut file = tempfile::NamedTempFile::new_in(folder).map_err(|error| error.kind())?;
    file.as_file_mut().write_all(content)?;
    file.persist(path)?;
    Ok(())
}
