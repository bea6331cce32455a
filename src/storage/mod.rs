//! The files that are written during play.
//!
//! The event loop puts each change in the [`Queue`], and runs one [`Batch`] of them at a time on its
//! worker thread. What cannot be written goes back into the queue, to be retried.

pub mod atomic;
mod batch;
pub mod key_files;
pub mod maps;
pub mod private;
pub mod profile_file;
mod queue;
pub mod recording;
#[cfg(test)]
pub mod tests;

use std::path::{Path, PathBuf};

pub use batch::{Batch, Outcome};
pub use key_files::KeyFiles;
pub use key_files::tasks::{KeyOutcome, KeyTask};
pub use queue::{Queue, Request};

use crate::client::{MAX_PNG_CACHE_LEN, Pngs};
use crate::text::toml_file::{Diagnostic, TomlFile};

/// A value of `config.toml` that is saved from within the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Switch(bool),
    Number(u8),
}

/// Gives the text of `config.toml` with these settings changed.
pub type EditConfig = fn(TomlFile, &[(&str, Setting)]) -> Result<String, Diagnostic>;

/// Where things are saved. What has no path is not saved, as in a kiosk or a replay.
#[derive(Clone, Default)]
pub struct Files {
    pub keys: KeyFiles,
    pub config: Option<(PathBuf, EditConfig)>,
    pub profile: Option<PathBuf>,
    pub chat_log: Option<PathBuf>,
    pub picture_cache: Option<PathBuf>,
    pub png_cache: Option<PathBuf>,
    /// The folder for map memory, which has a [`maps::MapStore`] in place of the queue.
    pub maps: Option<PathBuf>,
}

/// A cache that cannot be read is as good as empty. One that has grown too large is removed.
pub fn read_png_cache(path: &Path) -> Pngs {
    if path.metadata().is_ok_and(|file| file.len() > MAX_PNG_CACHE_LEN) {
        let _is_tried_again_next_time = std::fs::remove_file(path);
        return Pngs::default();
    }
    Pngs::parse(&std::fs::read(path).unwrap_or_default())
}
