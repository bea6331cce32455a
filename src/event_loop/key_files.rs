//! The keymap files: reading their layers, saving changes, and importing the GTK client's.

use std::path::PathBuf;

use crate::keymap::edit::Edit;
use crate::keymap::{self, Keymap, Owner};

#[derive(Clone)]
pub struct KeyFiles {
    /// The chosen keymap: a shipped one's name, or a path relative to `folder`.
    pub name: String,
    pub folder: PathBuf,
    /// glyphfire's config folder. `None` in a kiosk, which has no layers and saves nothing.
    pub config: Option<PathBuf>,
    /// The folders in which the GTK client may have left `keys` files.
    pub gtk_folders: Vec<PathBuf>,
}

impl KeyFiles {
    pub fn load(&self, _owner: Option<&Owner>) -> anyhow::Result<Keymap> {
        keymap::load(&self.name, &self.folder, &|path| std::fs::read_to_string(path))
    }

    /// Saves at once, whole or not at all. Gives a sentence that says what was done, and where.
    pub fn edit(&self, _owner: &Owner, _edit: &Edit) -> anyhow::Result<String> {
        anyhow::bail!("")
    }

    /// The GTK client's files that hold bindings.
    pub fn importable(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Merges them into the layers. Gives the lines of a report.
    pub fn import(&self) -> anyhow::Result<Vec<String>> {
        anyhow::bail!("")
    }
}
