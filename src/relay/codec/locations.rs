//! The array of a partial screen's changed locations, as runs.

use super::{LinkError, Result};
use crate::protocol::Reader;

/// What happens at one location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept,
    /// It goes out of sight, or comes back as it was.
    Flipped,
    /// It gets the tile in this slot of the palette.
    Known(u8),
    /// Its terrain record and its objects follow.
    Spelled,
}

pub fn write(fates: &[Fate], out: &mut Vec<u8>) {
    for run in fates.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(64)) {
        let count = run.len() as u8 - 1;
        match run[0] {
            Fate::Kept => out.push(count),
            Fate::Flipped => out.push(0x40 | count),
            Fate::Known(slot) => out.extend([0x80 | count, slot]),
            Fate::Spelled => out.push(0xc0 | count),
        }
    }
}

pub fn read(body: &mut Reader, count: usize) -> Result<Vec<Fate>> {
    let mut fates = Vec::new();
    while fates.len() < count {
        let code = body.u8()?;
        let fate = match code >> 6 {
            0 => Fate::Kept,
            1 => Fate::Flipped,
            2 => Fate::Known(body.u8()?),
            _ => Fate::Spelled,
        };
        fates.extend(std::iter::repeat_n(fate, usize::from(code & 0x3f) + 1));
    }
    if fates.len() == count { Ok(fates) } else { Err(LinkError::Garbled) }
}
