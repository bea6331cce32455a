//! A `face2` packet as a row of the built-in atlas, which has the face's name and checksum.

use std::sync::LazyLock;

use super::varint::{put_signed, put_word, signed, word};
use super::{LinkError, Result};
use crate::faces::BUILTIN_ATLAS;
use crate::protocol::Reader;
use crate::relay::wire::{Hash, hash};

const COMMAND: &[u8] = b"face2 ";
const CLASS_COLUMN: usize = 4;

/// Where each face's first line starts in the atlas.
static ROWS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let starts = BUILTIN_ATLAS.match_indices('\n').map(|(end, _)| end as u32 + 1);
    let mut rows: Vec<u32> = starts.filter(|&start| face_at(start).is_some()).collect();
    rows.dedup_by_key(|start| face_at(*start));
    rows
});

/// Two ends with the same hash number the atlas's rows alike.
pub fn builtin_atlas_hash() -> Hash {
    hash(BUILTIN_ATLAS.as_bytes())
}

/// The name and checksum on a line, unless it is a comment.
fn face_at(start: u32) -> Option<(&'static str, u32)> {
    let mut columns = BUILTIN_ATLAS.get(start as usize..)?.split(['\t', '\n']);
    let name = columns.next().filter(|name| !name.starts_with('#'))?;
    Some((name, u32::from_str_radix(columns.next()?, 16).ok()?))
}

fn packet(id: u16, row: usize) -> Option<Vec<u8>> {
    let (name, checksum) = face_at(*ROWS.get(row)?)?;
    Some([COMMAND, &id.to_be_bytes(), &[0], &checksum.to_be_bytes(), name.as_bytes()].concat())
}

fn row_named(name: &[u8]) -> Option<usize> {
    let name_at = |&start: &u32| face_at(start).map(|(name, _)| name.as_bytes());
    ROWS.binary_search_by_key(&Some(name), name_at).ok()
}

pub fn is_item(name: &str) -> bool {
    let line = row_named(name.as_bytes()).and_then(|row| BUILTIN_ATLAS.get(ROWS[row] as usize..));
    line.and_then(|line| line.split('\t').nth(CLASS_COLUMN)) == Some("item")
}

/// The last character of a face's name counts its frames.
pub fn has_other_frames(name: &str) -> bool {
    name.strip_suffix('1').is_none_or(|stem| row_named(format!("{stem}2").as_bytes()).is_some())
}

/// `None` unless the atlas gives back exactly these bytes.
pub fn shorten(whole: &[u8]) -> Option<Vec<u8>> {
    let body = whole.strip_prefix(COMMAND)?;
    let (id, name) = (u16::from_be_bytes(*body.first_chunk()?), body.get(7..)?);
    let row = row_named(name)?;
    (packet(id, row)? == whole).then(|| {
        let mut short = Vec::new();
        put_word(&mut short, id);
        // Servers number their faces in about the atlas's order.
        put_signed(&mut short, row as i32 - i32::from(id));
        short
    })
}

pub fn expand(body: &mut Reader) -> Result<Vec<u8>> {
    let id = word(body)?;
    let row = usize::try_from(i32::from(id) + signed(body)?).ok();
    row.and_then(|row| packet(id, row)).ok_or(LinkError::Garbled)
}
