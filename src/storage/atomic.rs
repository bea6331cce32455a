//! The one way to replace a file: under a lock, whole or not at all, and synced to disk.
//!
//! These calls block, so the event loop makes them on its worker thread.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::text::user_file;

use super::private;

/// The client's wait for a lock. It is short because other files wait meanwhile.
pub const LOCK_TIMEOUT: Duration = Duration::from_millis(250);

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// A failure that may pass, such as a full disk or a held lock, so the write is worth retrying.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}", .0.display())]
pub struct WriteError(pub PathBuf);

/// Locks the file `path`, which is made if need be, until the handle is dropped.
pub fn lock(path: &Path, timeout: Duration) -> io::Result<File> {
    wait_for_lock(private::open(path)?, path, timeout)
}

/// Locks the folder that holds `file`. A lock on the file would be lost when the file is replaced.
pub fn lock_folder(file: &Path) -> io::Result<Option<File>> {
    let folder = file.parent().unwrap_or(file);
    private::make_folder(folder)?;
    match wait_for_lock(File::open(folder)?, folder, LOCK_TIMEOUT) {
        // Some network file systems cannot lock a folder, which is no reason to lose the change.
        Err(error) if error.kind() != ErrorKind::TimedOut => Ok(None),
        lock => lock.map(Some),
    }
}

fn wait_for_lock(file: File, path: &Path, timeout: Duration) -> io::Result<File> {
    let deadline = Instant::now() + timeout;
    while let Err(error) = file.try_lock() {
        match error {
            TryLockError::Error(error) => return Err(error),
            _ if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
            _ => {
                let cause = format!("another program holds the lock on {}", path.display());
                return Err(io::Error::new(ErrorKind::TimedOut, cause));
            }
        }
    }
    Ok(file)
}

/// Replaces `path` with a file of mode 0600, never through a link. The caller must hold a lock.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    write(path, content, None)
}

/// Edits a file that the user also edits. Links are followed, and the mode and owner are kept.
///
/// `change` gets the text, or `None` if there is no file. It returns `None` to write nothing.
pub fn edit(
    path: &Path,
    change: impl FnOnce(Option<&str>) -> Result<Option<String>>,
) -> Result<()> {
    let target = follow_links(path).with_context(|| format!("cannot find {}", path.display()))?;
    let _lock = lock_folder(&target).context(WriteError(path.into()))?;
    let old = match user_file::read_to_string(&target) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        text => Some(text.with_context(|| format!("cannot read {}", path.display()))?),
    };
    let Some(new) = change(old.as_deref())? else { return Ok(()) };
    // A rename would replace a read-only file without complaint.
    let metadata = fs::metadata(&target).ok();
    let is_read_only = metadata.as_ref().is_some_and(|file| file.permissions().readonly());
    ensure!(!is_read_only, "{} is read-only; allow writing with `chmod u+w`", path.display());
    write(&target, new.as_bytes(), metadata).context(WriteError(path.into()))
}

/// The temporary file has a fixed name, so a killed process leaves at most one behind.
fn write(path: &Path, content: &[u8], old: Option<Metadata>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let name = format!(".{}.new", path.file_name().unwrap_or_default().display());
    let _usually_absent = fs::remove_file(folder.join(&name));
    let mut draft = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempfile_in(folder)?;
    let file = draft.as_file_mut();
    if let Some(old) = old {
        let _needs_root = fchown(&file, Some(old.uid()), Some(old.gid()));
        file.set_permissions(old.permissions())?;
    }
    file.write_all(content)?;
    file.sync_all()?;
    draft.persist(path)?;
    File::open(folder)?.sync_all()
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links form a loop"))
}
