//! The keymap files: reading their layers, saving changes, and importing the GTK client's.

mod import;
pub mod synced;
pub mod tasks;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use anyhow::{Context, Result};

use super::atomic;
use crate::game::profile::Owner;
use crate::keymap::document::{BLANK, Document};
use crate::keymap::edit::Edit;
use crate::keymap::{self, Keymap, Scope};
use crate::text::toml_file::{ReadFile, TomlFile};
use crate::text::user_file;

#[derive(Clone, Default)]
pub struct KeyFiles {
    /// The chosen keymap: a shipped one's name, or a path relative to `folder`.
    pub name: String,
    pub folder: PathBuf,
    /// glyphfire's config folder. `None` in a kiosk, which keeps its layers in `unsaved`.
    pub config: Option<PathBuf>,
    /// The folders in which the GTK client may have left `keys` files, the newest first.
    pub gtk_folders: Vec<PathBuf>,
    /// The texts of the files that a guest has changed.
    pub unsaved: Arc<Mutex<HashMap<PathBuf, String>>>,
}

/// Stands for the config folder in the paths of a guest's layers, which are never on disk.
const GUEST_FOLDER: &str = "(guest)";

const SCOPES: [Scope; 3] = [Scope::Global, Scope::Server, Scope::Character];

impl KeyFiles {
    pub fn load(&self, owner: Option<&Owner>) -> Result<Keymap> {
        self.load_up_to(Scope::Character, owner, &|path| self.read(path))
    }

    fn unsaved(&self) -> MutexGuard<'_, HashMap<PathBuf, String>> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        match self.unsaved().get(path) {
            Some(text) => Ok(text.clone()),
            None if path.starts_with(GUEST_FOLDER) => Err(io::ErrorKind::NotFound.into()),
            None => user_file::read_to_string(path),
        }
    }

    fn load_up_to(&self, highest: Scope, owner: Option<&Owner>, read: ReadFile) -> Result<Keymap> {
        let scopes = SCOPES.into_iter().filter(|&scope| scope <= highest);
        let mut layers: Vec<_> =
            scopes.filter_map(|scope| Some((scope, self.layer(scope, owner)?))).collect();
        if let Some(chosen) = self.chosen_file() {
            layers.retain(|(_, path)| !is_same_file(path, &chosen));
        }
        // A blank file of NULs is not valid TOML, but must load so that sync can fill it again.
        let character = self.layer(Scope::Character, owner);
        let read = |path: &Path| match read(path)? {
            text if character.as_deref() == Some(path) && is_blank(&text) => Ok(String::new()),
            text => Ok(text),
        };
        keymap::load_layers(&self.name, &self.folder, &layers, &read)
    }

    fn chosen_file(&self) -> Option<PathBuf> {
        (!keymap::is_shipped(&self.name)).then(|| user_file::resolve(&self.folder, &self.name))
    }

    fn layer(&self, scope: Scope, owner: Option<&Owner>) -> Option<PathBuf> {
        let folder = self.config.as_deref().unwrap_or(Path::new(GUEST_FOLDER)).join("keys");
        let toml = |name: &str| Some(file_name(name)? + ".toml");
        Some(match scope {
            Scope::Global => folder.join("global.toml"),
            Scope::Server => folder.join(toml(&owner?.server)?),
            Scope::Character => {
                folder.join(file_name(&owner?.server)?).join(toml(&owner?.character)?)
            }
        })
    }

    pub fn path_for(&self, owner: &Owner, edit: &Edit) -> Option<PathBuf> {
        let chosen = self.chosen_file().filter(|_| edit.scope == Scope::Global);
        edit.file.clone().or(chosen).or_else(|| self.layer(edit.scope, Some(owner)))
    }

    /// Saves the edit, and gives a sentence that says what was done and in which file.
    pub fn edit(&self, owner: &Owner, edit: &Edit) -> Result<String> {
        let advice = "No character is in play. Log in, or bind for all characters with -g.";
        let path = self.path_for(owner, edit).context(advice)?;
        self.change(&path, edit.scope, Some(owner), |document| {
            edit.apply(document).map_err(anyhow::Error::msg)
        })?;
        Ok(edit.report(self.config.as_ref().and(Some(&path))))
    }

    /// Refuses a change after which any affected keymap would not load, or would have no key for
    /// the command line.
    fn change(
        &self,
        path: &Path,
        scope: Scope,
        owner: Option<&Owner>,
        change: impl FnOnce(&mut Document) -> Result<()>,
    ) -> Result<()> {
        let change = |old: Option<&str>| {
            const FAULTY: &str = "nothing was saved, because a keymap needs mending first";
            let load = |highest: Scope, text: &str| {
                let read = |other: &Path| match other == path || is_same_file(other, path) {
                    true => Ok(text.to_owned()),
                    false => self.read(other),
                };
                self.load_up_to(highest, owner, &read)
            };
            let old = old.filter(|old| !is_blank(old)).unwrap_or(BLANK);
            let file = TomlFile { name: &path.to_string_lossy(), source: old };
            let mut document = Document::parse(file).context(FAULTY)?;
            let unchanged = document.to_string();
            change(&mut document)?;
            // A blank file counts as lost, so removing the last binding must leave some text.
            let new = Some(document.to_string()).filter(|new| !is_blank(new));
            let new = new.unwrap_or(BLANK.into());
            for highest in SCOPES.into_iter().filter(|&highest| highest >= scope) {
                let before = load(highest, old).context(FAULTY)?;
                let after = load(highest, &new).context("that cannot be saved in a keymap")?;
                before.check_command_line_stays(&after).map_err(anyhow::Error::msg)?;
            }
            Ok((new != unchanged).then_some(new))
        };
        if self.config.is_some() {
            return atomic::edit(path, change);
        }
        let new = change(self.read(path).ok().as_deref())?;
        self.unsaved().extend(new.map(|new| (path.into(), new)));
        Ok(())
    }
}

/// Whether a crash or an editor may have cut the file to nothing.
fn is_blank(text: &str) -> bool {
    text.chars().all(|it| it.is_whitespace() || matches!(it, '\0' | '\u{feff}'))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}

/// Percent-encodes a server's or character's name, so that it cannot lead out of the folder, or
/// collide with `global.toml` or with another server's file.
pub(super) fn file_name(name: &str) -> Option<String> {
    let mut safe = String::new();
    for (index, character) in name.char_indices() {
        let is_plain = match character {
            _ if index == 0 && name.eq_ignore_ascii_case("global") => false,
            '.' => index > 0 && !name[index..].eq_ignore_ascii_case(".toml"),
            _ => character.is_alphanumeric() || "-_ ':[]".contains(character),
        };
        match is_plain {
            true => safe.push(character),
            false => safe.extend(character.to_string().bytes().map(|byte| format!("%{byte:02X}"))),
        }
    }
    (!safe.is_empty()).then_some(safe)
}
