//! Finds the GTK client's `keys` files, and merges each into the layer that matches it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::KeyFiles;
use crate::game::profile::Owner;
use crate::keymap::gtk::{Translated, Translation, translate};
use crate::keymap::{self, Keymap, Mode, Scope, UserEntry};
use crate::protocol::Address;

#[derive(Clone, Debug, PartialEq, Eq)]
enum FileOwner {
    Everyone,
    Character(Owner),
    /// The file's name does not say which server it is for.
    Unknown,
}

impl KeyFiles {
    /// The GTK client's files that hold bindings.
    pub fn importable(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.gtk_files().into_iter().map(|(path, _)| path).collect();
        if !paths.is_empty()
            && let Ok(default) = keymap::load_default()
        {
            paths.retain(|path| read(path, &default).is_ok_and(|it| !it.bindings.is_empty()));
        }
        paths
    }

    /// Merges the GTK client's files into the layers. Gives the lines of a report.
    pub fn import(&self) -> Result<Vec<String>> {
        ensure!(self.config.is_some(), "Guests cannot import keys here.");
        let (files, default) = (self.gtk_files(), keymap::load_default()?);
        let folders: Vec<_> = self.gtk_folders.iter().map(|it| it.display().to_string()).collect();
        ensure!(
            !files.is_empty(),
            "No `keys` file is in {}. Copy yours there, or use `glyphfire keys import FILE`.",
            folders.join(" or ")
        );
        let (mut report, mut global) = (Vec::new(), Vec::new());
        for (path, file_owner) in files {
            let merged = read(&path, &default).and_then(|translation| match &file_owner {
                FileOwner::Everyone => {
                    global = translation.bindings.clone();
                    self.merge(translation, None, &[])
                }
                FileOwner::Character(owner) => self.merge(translation, Some(owner), &global),
                FileOwner::Unknown => anyhow::bail!("rename it to SERVER.CHARACTER.keys"),
            });
            match merged {
                Ok((outcome, notes)) => {
                    report.push(format!("{}: {outcome}", path.display()));
                    report.extend(notes.iter().map(|(at, note)| format!("  line {at}: {note}")));
                }
                Err(error) => {
                    let failure = format!("{} was not imported: {error:#}", path.display());
                    report.extend(failure.lines().map(String::from));
                }
            }
        }
        Ok(report)
    }

    /// `global` holds the bindings of the GTK client's global file. Gives a summary, and notes by line.
    fn merge(
        &self,
        translation: Translation,
        owner: Option<&Owner>,
        global: &[Translated],
    ) -> Result<(String, Vec<(usize, String)>)> {
        let Translation { mut bindings, usual, mut notes } = translation;
        // A default binding is imported too where it overrides the global file.
        let is_changed =
            |it: &Translated| global.iter().any(|its| (its.mode, its.key) == (it.mode, it.key));
        bindings.extend(usual.into_iter().filter(is_changed));
        let scope = if owner.is_some() { Scope::Character } else { Scope::Global };
        let path = self.layer(scope, owner).context("its name gives no character")?;

        let keymap = self.load(owner)?;
        let was_imported = |own: &UserEntry| {
            own.scope < scope && global.iter().any(|binding| is_entry_for(own, binding))
        };
        let mut added = 0;
        self.change(&path, scope, owner, |document| {
            for binding @ Translated { line, mode, key, meaning } in &bindings {
                let mut own = keymap.own.iter().filter(|_| *mode == Mode::Play);
                match own.rfind(|own| own.keys.starts_with(&[*key]) && !was_imported(own)) {
                    Some(own) if is_entry_for(own, binding) => {}
                    Some(_) => {
                        notes.push((*line, format!("left out: you have bound `{key}` here")))
                    }
                    None if document.mentions(*mode, *key) => {}
                    None => {
                        document.set(*mode, *key, Some(meaning));
                        added += 1;
                    }
                }
            }
            Ok(())
        })?;
        notes.sort_by_key(|(line, _)| *line);
        let outcome = match added {
            0 => "nothing new.".into(),
            1 => format!("1 key was added to {}.", path.display()),
            _ => format!("{added} keys were added to {}.", path.display()),
        };
        Ok((outcome, notes))
    }

    /// Lists the global file first. A file is skipped if a newer folder has one for the same owner.
    fn gtk_files(&self) -> Vec<(PathBuf, FileOwner)> {
        let mut found: Vec<(PathBuf, FileOwner)> = Vec::new();
        for folder in self.gtk_folders.iter().filter(|_| self.config.is_some()) {
            let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
            let owned =
                |path: PathBuf| Some((path.clone(), file_owner(path.file_name()?.to_str()?)?));
            let mut files: Vec<_> = paths.filter(|path| path.is_file()).filter_map(owned).collect();
            files.retain(|(_, owner)| found.iter().all(|(_, known)| known != owner));
            files.sort_by(|one, other| one.0.cmp(&other.0));
            found.extend(files);
        }
        found.sort_by_key(|(_, file_owner)| *file_owner != FileOwner::Everyone);
        found
    }
}

fn read(path: &Path, default: &Keymap) -> Result<Translation> {
    Ok(translate(&fs::read(path)?, default))
}

fn is_entry_for(own: &UserEntry, binding: &Translated) -> bool {
    own.keys == [binding.key] && own.text == Some(binding.meaning.label())
}

/// Files are named `SERVER.CHARACTER.keys`, and some the other way round.
fn file_owner(file_name: &str) -> Option<FileOwner> {
    if file_name == "keys" {
        return Some(FileOwner::Everyone);
    }
    let stem = file_name.strip_suffix(".keys")?;
    let Some(((first, after), (before, last))) = stem.split_once('.').zip(stem.rsplit_once('.'))
    else {
        return Some(FileOwner::Unknown);
    };
    // A character's name has no dot, and most begin with a capital, which few hosts do.
    let is_capitalised = |part: &str| part.starts_with(char::is_uppercase);
    let ends_a_host = !last.starts_with(char::is_alphabetic)
        || last.contains(':')
        || last.len() == 2
        || ["com", "net", "org", "localhost"].contains(&last);
    let is_reversed = !is_capitalised(last) && (is_capitalised(first) || ends_a_host);
    let (server, character) = if is_reversed { (after, first) } else { (before, last) };
    Some(server.parse::<Address>().map_or(FileOwner::Unknown, |server| {
        FileOwner::Character(Owner { server: server.to_string(), character: character.into() })
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn server_and_character_are_told_apart_in_either_order() {
        for (name, server, character) in [
            ("play.example.org.Vera.keys", "play.example.org", "Vera"),
            ("Vera.play.example.test.keys", "play.example.test", "Vera"),
            ("Play.Example.org:13327.Al.keys", "play.example.org", "Al"),
            ("localhost.vera.keys", "localhost", "vera"),
            ("vera.10.0.0.1:99.keys", "10.0.0.1:99", "vera"),
        ] {
            let owner = Owner { server: server.into(), character: character.into() };
            assert_eq!(file_owner(name), Some(FileOwner::Character(owner)), "{name}");
        }
        assert_eq!(
            [file_owner("Vera.keys"), file_owner("client.ini")],
            [Some(FileOwner::Unknown), None]
        );
    }
}
