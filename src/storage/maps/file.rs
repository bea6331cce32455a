//! A server's file as `glyphfire maps` uses it: outside play, and perhaps while a client plays.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;

use super::database::{Database, LOCK_TIMEOUT};
use super::export::{Piece, export};
use super::forget::{Forgotten, forget};
use super::rows::nearest_map;
use super::{EXTENSION, explain, path_for};
use crate::world::MapName;

pub struct MapFile {
    path: PathBuf,
}

impl MapFile {
    /// `None` if the server has no file, or an empty one.
    pub fn of(folder: &Path, server: &str) -> Option<Self> {
        let is_there = |path: &PathBuf| match fs::metadata(path) {
            Ok(metadata) => metadata.len() > 0,
            Err(error) => error.kind() == io::ErrorKind::PermissionDenied,
        };
        path_for(folder, server).filter(is_there).map(|path| Self { path })
    }

    /// Each server that has a file, in order of name.
    pub fn all(folder: &Path) -> Result<Vec<(String, Self)>> {
        let entries: Vec<_> = match fs::read_dir(folder).and_then(Iterator::collect) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            entries => entries.with_context(|| format!("cannot read {}", folder.display()))?,
        };
        let files = entries.into_iter().filter_map(|entry| {
            // Of an address, `file_name` encodes only a dot and the start of `global`.
            let name = entry.file_name().to_str()?.replace("%2E", ".").replace("%67", "g");
            let server = name.strip_suffix(EXTENSION)?;
            Some((server.to_string(), Self::of(folder, server)?))
        });
        Ok(files.sorted_by(|a, b| a.0.cmp(&b.0)).collect())
    }

    /// Each map with its number of notes, in order of path.
    pub fn maps(&self) -> Result<Vec<(MapName, usize)>> {
        self.read(|database| {
            let rows = database.maps("true", [])?;
            let by_piece = rows.iter().into_group_map_by(|row| row.piece);
            let notes = database.marks("mark = 'note'", [])?.into_iter().filter_map(|(at, ..)| {
                nearest_map(by_piece.get(&at.piece)?.iter().copied(), at.place)
            });
            let notes = notes.counts_by(|map| &map.path);
            let maps = rows.iter().map(|row| &row.map).unique_by(|map| &map.path);
            let maps = maps.sorted_by_key(|map| &map.path);
            Ok(maps.map(|map| (map.clone(), notes.get(&map.path).copied().unwrap_or(0))).collect())
        })
    }

    /// The pieces of the map with this path, or of all maps.
    pub fn export(&self, path: Option<&str>) -> Result<Vec<Piece>> {
        self.read(|database| export(database, path))
    }

    /// Forgets the map with this path, or all maps. The file stays, since a client may have it open.
    pub fn forget(&self, path: Option<&str>, with_notes: bool) -> Result<Forgotten> {
        let forgotten = Database::open(&self.path, LOCK_TIMEOUT).and_then(|database| {
            let forgotten = database.transact(true, || forget(&database, path, with_notes))?;
            if path.is_none() && forgotten == Forgotten::Done {
                // It only gives the space back, and may fail while a client plays.
                let _ = database.0.execute_batch("VACUUM");
            }
            Ok(forgotten)
        });
        forgotten.map_err(|error| self.failure("change", &error))
    }

    fn read<T>(&self, work: impl FnOnce(&Database) -> Result<T>) -> Result<T> {
        let database = Database::read_only(&self.path);
        let result = database.and_then(|database| database.transact(false, || work(&database)));
        result.map_err(|error| self.failure("read", &error))
    }

    fn failure(&self, verb: &str, error: &anyhow::Error) -> anyhow::Error {
        anyhow!("cannot {verb} {}: {}", self.path.display(), explain(error))
    }
}
