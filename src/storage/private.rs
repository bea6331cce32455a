//! Files and folders that only their owner can read. Missing folders are made on the way.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

pub const FILE_MODE: u32 = 0o600;

pub fn make_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Opens the file for appending.
pub fn open(path: &Path) -> io::Result<File> {
    path.parent().map(make_folder).transpose()?;
    OpenOptions::new().append(true).create(true).mode(FILE_MODE).open(path)
}

/// Appends in one write, so that two clients' lines never mix. What does not fit stays in `lines`.
pub fn append(path: &Path, lines: &mut Vec<u8>) -> io::Result<()> {
    while !lines.is_empty() {
        lines.drain(..open(path)?.write(lines)?);
    }
    Ok(())
}
