//! Removes a map, or all maps, from a file.

use anyhow::Result;
use itertools::Itertools;

use super::chunk::{CHUNK, Chunks, Stack, chunks_of, corner};
use super::database::{Database, TABLES};
use super::rows::{Location, MapRow, nearest_map};
use crate::text::Text;

#[derive(Debug, PartialEq, Eq)]
pub enum Forgotten {
    Done,
    /// Nothing was forgotten, since these notes would have gone too.
    NotWithNotes(Vec<Text>),
}

pub fn forget(database: &Database, path: Option<&str>, with_notes: bool) -> Result<Forgotten> {
    let pieces = database.maps("true", [])?.into_iter().into_group_map_by(|row| row.piece);
    // The server never says where one of two adjoining maps ends.
    let goes = |at: Location| {
        let map = pieces.get(&at.piece).and_then(|rows| nearest_map(rows, at.place));
        path.is_none_or(|path| map.is_some_and(|map| map.path.as_str() == path))
    };
    let notes = database.marks("mark = 'note'", [])?.into_iter().filter(|note| goes(note.0));
    let notes = notes.map(|(.., text)| text).collect_vec();
    if !with_notes && !notes.is_empty() {
        return Ok(Forgotten::NotWithNotes(notes));
    }
    let Some(path) = path else {
        // The objects stay: a running client's random maps refer to them.
        for table in TABLES.into_iter().chain(["pieces"]) {
            database.execute(&format!("DELETE FROM main.{table}"), [])?;
        }
        return Ok(Forgotten::Done);
    };
    for row in database.maps("path = ?", [path])? {
        match pieces.get(&row.piece).map(Vec::len) {
            Some(2..) => cut_out(database, &row, goes)?,
            _ => database.remove_piece(row.piece)?,
        }
    }
    Ok(Forgotten::Done)
}

/// Takes a map out of a piece that holds others too, as the overworld does.
fn cut_out(database: &Database, row: &MapRow, goes: impl Fn(Location) -> bool) -> Result<()> {
    let (mut chunks, piece) = (Chunks::new(database), row.piece);
    for (at, mut chunk) in chunks.read(piece, chunks_of(row.surroundings()))? {
        for within in CHUNK.points().filter(|&it| goes(Location { piece, place: corner(at) + it }))
        {
            chunk.set(within, &Stack::default());
        }
        chunks.write(piece, at, &chunk)?;
    }
    for (at, mark, _) in database.marks("piece = ?", [piece])?.into_iter().filter(|it| goes(it.0)) {
        database.set_mark(at, mark, None)?;
    }
    let links = database.links("piece = ?1 OR to_piece = ?1", [piece])?.into_iter();
    for link in links.filter(|link| goes(link.from) || goes(link.to)) {
        database.remove_link(link)?;
    }
    let sql = "DELETE FROM main.maps WHERE (piece, path) = (?, ?)";
    database.execute(sql, (piece, row.map.path.as_str()))
}
