//! A short piece, byte by byte. Each step brings nearly the same pieces in the same order.

use super::model::{Model, Question, context, joined};
use crate::relay::codec::{FIRST_PATCH, LinkError, PACKET, Result};

pub struct Bytes {
    /// The first bytes of the last pieces, the latest lowest.
    tags: u32,
    /// For each first byte, the hash of the last piece that had it.
    last_with_tag: [u32; 256],
}

impl Default for Bytes {
    fn default() -> Self {
        Self { tags: 0, last_with_tag: [0; _] }
    }
}

impl Bytes {
    /// Names the last two pieces.
    pub fn latest(&self) -> [u32; 2] {
        [self.tags & 0xff, self.tags & 0xffff]
    }

    /// A piece of this kind has passed.
    pub fn note(&mut self, tag: u8) {
        self.tags = self.tags << 8 | u32::from(tag);
    }

    /// `wanted` has from 1 to `limit` bytes when writing, and is ignored when reading.
    pub fn code(&mut self, model: &mut Model, wanted: &[u8], limit: usize) -> Result<Vec<u8>> {
        let (mut bytes, mut so_far, mut recent) = (Vec::new(), 0, 0u32);
        while bytes.len() < limit {
            model.check()?;
            let byte = wanted.get(bytes.len()).copied().unwrap_or(0);
            let contexts = self.contexts(&bytes, so_far, recent);
            let byte = model.bits(Question::Byte, contexts, 8, byte.into());
            bytes.push(byte as u8);
            (so_far, recent) = (joined(so_far, byte), recent << 8 | byte);
            let contexts = self.contexts(&bytes, so_far, recent);
            if model.bit(Question::IsLastByte, &contexts, bytes.len() == wanted.len()) {
                self.note(bytes[0]);
                self.last_with_tag[usize::from(bytes[0])] = so_far;
                return Ok(bytes);
            }
        }
        Err(LinkError::TooLarge)
    }

    fn contexts(&self, bytes: &[u8], so_far: u32, recent: u32) -> [u32; 7] {
        let (length, [last_tag, last_tags]) = (bytes.len() as u32, self.latest());
        let (tag, like) = bytes
            .first()
            .map_or((0, last_tags), |&tag| (tag.into(), self.last_with_tag[usize::from(tag)]));
        // The second byte is the length of a message or a packet, or a patch's count.
        let size = bytes.get(1).copied().map_or(0, u32::from);
        let is_sized = tag <= PACKET.into();
        let left = if is_sized { size.wrapping_sub(length) } else { context([size, length]) };
        [
            so_far,
            context([so_far, last_tag]),
            context([so_far, like]),
            context([tag.min(FIRST_PATCH.into()), left]),
            context([length.min(4), recent & 0xff]),
            context([length.min(4), recent & 0xffff]),
            if length < 4 { context([tag, length]) } else { recent },
        ]
    }
}
