//! Counts the objects that a server's maps place.
//!
//! The stock maps are 270 MB of text, so lines are found with plain loops over bytes, which are
//! quick even in a debug build.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// How often each object is placed. A key is the archetype's name, followed by a line for each of
/// the [`RELEVANT_FIELDS`] that the map overrides.
pub type ObjectCounts = BTreeMap<Vec<u8>, u64>;

#[rustfmt::skip]
const RELEVANT_FIELDS: [&[u8]; 18] = [
    b"face", b"animation", b"is_animated", b"type", b"invisible", b"alive", b"monster",
    b"generator", b"other_arch", b"is_floor", b"is_water", b"no_pick", b"move_block", b"move_type",
    b"map_layer", b"unaggressive", b"friendly", b"can_roll",
];

pub fn count_folder(folder: &Path, counts: &mut ObjectCounts) -> Result<()> {
    let unreadable = |path: &Path| format!("cannot read {}", path.display());
    for entry in fs::read_dir(folder).with_context(|| unreadable(folder))? {
        let entry = entry.with_context(|| unreadable(folder))?;
        // Links are not followed, since they may loop.
        let (path, file_type) = (entry.path(), entry.file_type()?);
        if file_type.is_dir() {
            count_folder(&path, counts)?;
        } else if file_type.is_file() {
            count_map(&fs::read(&path).with_context(|| unreadable(&path))?, counts);
        }
    }
    Ok(())
}

/// Ignores files that are not maps, such as scripts and notes.
pub fn count_map(text: &[u8], counts: &mut ObjectCounts) {
    if !text.starts_with(b"arch map") {
        return;
    }
    let (mut object, mut previous, mut repeats) = (Vec::new(), Vec::new(), 0);
    // Deeper than 1 is inside something that the object carries.
    let (mut depth, mut in_prose) = (0_usize, false);
    let (mut start, length) = (0, text.len());
    while start < length {
        let mut end = start;
        while end < length && text[end] != b'\n' {
            end += 1;
        }
        let line = &text[start..if end > start && text[end - 1] == b'\r' { end - 1 } else { end }];
        start = end + 1;
        match line {
            [b'x' | b'y', b' ', ..] | [b'e', b'l', ..] => {}
            b"endmsg" | b"endlore" | b"endmaplore" => in_prose = false,
            _ if in_prose => {}
            b"msg" | b"lore" | b"maplore" => in_prose = true,
            [b'a', b'r', b'c', b'h', b' ', name @ ..] => {
                depth += 1;
                if depth == 1 {
                    object.clear();
                    object.extend_from_slice(name);
                }
            }
            b"end" if depth == 1 => {
                depth = 0;
                if object != previous {
                    add(counts, &previous, repeats);
                    std::mem::swap(&mut object, &mut previous);
                    repeats = 0;
                }
                repeats += 1;
            }
            b"end" => depth = depth.saturating_sub(1),
            _ if depth == 1 && is_relevant(line) => {
                object.push(b'\n');
                object.extend_from_slice(line);
            }
            _ => {}
        }
    }
    add(counts, &previous, repeats);
}

fn is_relevant(line: &[u8]) -> bool {
    let key = line.split(|&byte| byte == b' ').next().unwrap_or(line);
    RELEVANT_FIELDS.contains(&key)
}

fn add(counts: &mut ObjectCounts, object: &[u8], placements: u64) {
    match counts.get_mut(object) {
        Some(count) => *count += placements,
        None => _ = counts.insert(object.to_vec(), placements),
    }
}
