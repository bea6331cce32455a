//! Reads and writes the bindings that are synced: those of a character's own layer.

use std::cmp::Reverse;
use std::io::ErrorKind;

use anyhow::{Context, Result, ensure};

use super::{KeyFiles, is_blank};
use crate::game::profile::Owner;
use crate::keymap::Scope;
use crate::keymap::document::portable::{Bindings, Portable};
use crate::keymap::document::{BLANK, Document};
use crate::text::toml_file::TomlFile;

/// Importing takes quadratic time, so a space full of bindings would hold up all saving.
const MAX_IMPORTS: usize = 1000;

/// The state of a character's keymap file.
#[derive(Default, PartialEq, Eq)]
pub enum CharacterFile {
    /// A kiosk has no keymap files.
    #[default]
    Unavailable,
    /// The file is missing or blank.
    Lost,
    Unreadable(String),
    Text(String),
}

impl KeyFiles {
    pub fn character_file(&self, owner: &Owner) -> CharacterFile {
        let Some(path) = self.config.as_ref().and(self.layer(Scope::Character, Some(owner))) else {
            return CharacterFile::Unavailable;
        };
        match self.read(&path) {
            Ok(text) if is_blank(&text) => CharacterFile::Lost,
            Ok(text) => CharacterFile::Text(text),
            Err(error) if error.kind() == ErrorKind::NotFound => CharacterFile::Lost,
            Err(error) => {
                CharacterFile::Unreadable(format!("cannot read {}: {error}", path.display()))
            }
        }
    }

    /// Fails if the keymap does not load. Otherwise a misspelt `[play]` would read as no bindings.
    pub fn own_bindings(&self, owner: &Owner, file: &CharacterFile) -> Result<Option<Bindings>> {
        const FAULTY: &str = "a keymap needs mending";
        let source = match file {
            CharacterFile::Unavailable => return Ok(None),
            CharacterFile::Unreadable(reason) => anyhow::bail!("{reason}"),
            CharacterFile::Lost => BLANK,
            CharacterFile::Text(text) => text,
        };
        self.load(Some(owner)).context(FAULTY)?;
        Ok(Some(Document::parse(TomlFile { name: "", source }).context(FAULTY)?.bindings()))
    }

    /// Saves all the `changes` or none. Fails if the file's bindings are no longer `merged`.
    pub fn import_bindings(
        &self,
        owner: &Owner,
        merged: &Bindings,
        mut changes: Vec<(String, Option<Portable>)>,
    ) -> Result<()> {
        ensure!(changes.len() <= MAX_IMPORTS, "there are more than {MAX_IMPORTS}");
        // Later entries win, so unbindings are written first, and longer sequences before shorter.
        changes.sort_by_key(|(keys, new)| (matches!(new, Some(Some(_))), Reverse(keys.len())));
        let path = self.layer(Scope::Character, Some(owner)).context("there is no keymap file")?;
        self.change(&path, Scope::Character, Some(owner), |document| {
            ensure!(document.bindings() == *merged, "{} has just changed", path.display());
            changes.iter().for_each(|(keys, binding)| document.copy_in(keys, binding.as_ref()));
            Ok(())
        })
    }
}
