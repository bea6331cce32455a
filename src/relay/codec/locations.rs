//! The array of a partial screen's changed locations, as runs.

use super::{LinkError, Result};
use crate::protocol::Reader;

/// How the tile at one location changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Kept,
    /// The tile goes out of sight, or comes back as it was.
    Flipped,
    /// The tile is the one in this slot of the palette.
    Known(u8),
    /// The tile's terrain record and objects follow.
    Literal,
}

pub fn write(updates: &[Update], out: &mut Vec<u8>) {
    for run in updates.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(64)) {
        let count = run.len() as u8 - 1;
        match run[0] {
            Update::Kept => out.push(count),
            Update::Flipped => out.push(0x40 | count),
            Update::Known(slot) => out.extend([0x80 | count, slot]),
            Update::Literal => out.push(0xc0 | count),
        }
    }
}

pub fn read(body: &mut Reader, count: usize) -> Result<Vec<Update>> {
    let mut updates = Vec::new();
    while updates.len() < count {
        let code = body.u8()?;
        let update = match code >> 6 {
            0 => Update::Kept,
            1 => Update::Flipped,
            2 => Update::Known(body.u8()?),
            _ => Update::Literal,
        };
        updates.extend(std::iter::repeat_n(update, usize::from(code & 0x3f) + 1));
    }
    if updates.len() == count { Ok(updates) } else { Err(LinkError::Garbled) }
}
