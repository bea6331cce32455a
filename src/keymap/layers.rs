//! Loads keymap files as layers, each overriding those under it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{self, Entry};
use super::{Binding, Keymap, Mode, Scope, UserEntry};
use crate::text::toml_file::{Diagnostic, LayeredFiles, ReadFile, Source};

pub(super) const KEYMAPS: LayeredFiles = LayeredFiles {
    noun: "keymap",
    shipped: &[
        ("default", include_str!("../../keymaps/default.toml")),
        ("roguelike", include_str!("../../keymaps/roguelike.toml")),
        ("wasd", include_str!("../../keymaps/wasd.toml")),
        ("laptop", include_str!("../../keymaps/laptop.toml")),
    ],
};

pub fn is_shipped(name: &str) -> bool {
    KEYMAPS.find_shipped(name).is_some()
}

/// `name` is a shipped keymap's, or a path relative to `folder`.
pub fn load(name: &str, folder: &Path, read: ReadFile) -> anyhow::Result<Keymap> {
    load_layers(name, folder, &[], read)
}

/// Loads the keymap `name` above the global `layers` and below the others. A layer's file may be missing.
///
/// Shipped keymaps go to the very bottom, whichever file extends them: anywhere else they would
/// undo the player's own bindings.
pub fn load_layers(
    name: &str,
    folder: &Path,
    layers: &[(Scope, PathBuf)],
    read: ReadFile,
) -> anyhow::Result<Keymap> {
    let mut chains = Vec::new();
    for (scope, path) in layers.iter().filter(|(_, path)| exists(path, read)) {
        if let (Some(folder), Some(name)) = (path.parent(), path.file_name()) {
            chains.push((*scope, KEYMAPS.chain(&name.to_string_lossy(), folder, read)?));
        }
    }
    chains.push((Scope::Global, KEYMAPS.chain(name, folder, read)?));
    chains.sort_by_key(|(scope, _)| *scope);

    let mut keymap = Keymap::default();
    let bottoms =
        chains.iter().map(|(_, chain)| &chain[..chain.partition_point(|it| it.is_shipped)]);
    // Every chain includes `default`, so the highest chain with another shipped keymap wins.
    for source in bottoms.max_by_key(|shipped| shipped.len() > 1).unwrap_or_default() {
        keymap.apply_file(source, None, read)?;
    }
    for (scope, chain) in &chains {
        for (index, source) in chain.iter().enumerate().filter(|(_, it)| !it.is_shipped) {
            // A file that is only extended may be somebody else's, so it is never edited.
            keymap.apply_file(source, (index + 1 == chain.len()).then_some(*scope), read)?;
        }
    }
    Ok(keymap)
}

/// An unreadable file counts as existing, so that its error is reported.
fn exists(path: &Path, read: ReadFile) -> bool {
    use ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    !read(path)
        .is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory | InvalidFilename))
}

impl Keymap {
    /// `scope` is given if the file is one of the player's own.
    pub(super) fn apply_file(
        &mut self,
        source: &Source,
        scope: Option<Scope>,
        read: ReadFile,
    ) -> Result<(), Diagnostic> {
        let contents = file::parse(source, read)?;
        for script in contents.scripts {
            // Sources are compared, since two paths may lead to one file.
            if self.scripts.iter().all(|known| known.source != script.source) {
                self.scripts.push(script);
            }
        }
        let file: Option<Arc<Path>> = (!source.is_shipped).then(|| source.path.as_path().into());
        for entry in &contents.entries {
            let binding = self.apply(entry, file.clone());
            if let Some(scope) = scope.filter(|_| entry.mode == Mode::Play) {
                let (keys, text) = (entry.keys.clone(), binding.map(|binding| binding.label()));
                self.own.push(UserEntry { scope, keys, text, file: source.path.clone() });
            }
        }
        Ok(())
    }

    pub(super) fn apply(&mut self, entry: &Entry, file: Option<Arc<Path>>) -> Option<Arc<Binding>> {
        let Some(binding) = entry.binding.clone() else {
            self.unbind(entry.mode, &entry.keys);
            return None;
        };
        Some(self.bind(entry.mode, entry.keys.clone(), binding, file))
    }
}
