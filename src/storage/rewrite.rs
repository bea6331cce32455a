//! Replaces a file that its owner also edits, and may keep elsewhere behind a link.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use atomic_write_file::AtomicWriteFile;

use crate::storage::private;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// `change` gets the text, if there is a file, and gives the new text, if there is to be any.
/// The file is replaced whole or not at all, and keeps its mode. A new one is private.
pub fn rewrite(
    path: &Path,
    change: impl FnOnce(Option<&str>) -> anyhow::Result<Option<String>>,
) -> anyhow::Result<()> {
    let cannot = |verb: &str| format!("cannot {verb} {}", path.display());
    let target = behind_links(path).with_context(|| cannot("find"))?;
    let _lock = lock_folder(&target).with_context(|| cannot("write"))?;
    let old = match fs::read_to_string(&target) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        text => Some(text.with_context(|| cannot("read"))?),
    };
    let Some(new) = change(old.as_deref())? else { return Ok(()) };
    // Renaming would succeed all the same.
    let is_read_only = fs::metadata(&target).is_ok_and(|file| file.permissions().readonly());
    ensure!(!is_read_only, "{} is read-only; allow writing with `chmod u+w`", path.display());
    let write = || {
        let mut file = AtomicWriteFile::options().mode(private::FILE_MODE).open(&target)?;
        file.write_all(new.as_bytes())?;
        file.commit()
    };
    write().with_context(|| cannot("write"))
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links form a loop"))
}

/// Keeps a second client waiting. A lock on the file itself would be lost when that is replaced.
fn lock_folder(file: &Path) -> io::Result<File> {
    let folder = file.parent().unwrap_or(file);
    private::make_folder(folder)?;
    let lock = File::open(folder)?;
    // Some network file systems cannot lock a folder, which is no reason to lose the change.
    if let Err(error) = lock.lock() {
        log::info!("cannot lock {}: {error}", folder.display());
    }
    Ok(lock)
}
