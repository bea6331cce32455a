//! A packet as a patch to a recent one of the same length.
//!
//! Most packets of a step differ from those of the last in a serial, a tag or a face. A patch adds
//! to the old bytes, so a counter gives the same patch every time, and deflate finds that again.

use super::varint::{put_varint, varint};
use super::{LinkError, Result};
use crate::protocol::Reader;

const SLOTS: usize = 128;
const MAX_PACKET_LEN: usize = 1024;

#[derive(Default)]
pub struct Recent {
    packets: Vec<Vec<u8>>,
    inserted: usize,
}

impl Recent {
    /// Keeps a packet that was sent whole, in place of the oldest.
    pub fn insert(&mut self, packet: &[u8]) {
        if packet.len() > MAX_PACKET_LEN {
            return;
        }
        match self.packets.get_mut(self.inserted) {
            Some(oldest) => packet.clone_into(oldest),
            None => self.packets.push(packet.to_vec()),
        }
        self.inserted = (self.inserted + 1) % SLOTS;
    }

    /// The slot of the most similar packet and the patch to it, if that pays.
    pub fn shorten(&mut self, packet: &[u8]) -> Option<(u8, Vec<u8>)> {
        let (count, slot, old) = (self.packets.iter_mut().zip(0..))
            .filter(|(old, _)| old.len() == packet.len())
            .map(|(old, slot)| (differences(old, packet).count(), slot, old))
            .min_by_key(|&(count, ..)| count)
            .filter(|&(count, ..)| count <= 2 + packet.len() / 24)?;
        let mut patch = Vec::new();
        put_varint(&mut patch, count);
        for (index, addend) in differences(old, packet) {
            put_varint(&mut patch, index);
            patch.push(addend);
        }
        old.copy_from_slice(packet);
        Some((slot, patch))
    }

    pub fn expand(&mut self, slot: u8, patch: &mut Reader) -> Result<Vec<u8>> {
        let packet = self.packets.get_mut(usize::from(slot)).ok_or(LinkError::Garbled)?;
        for _ in 0..varint(patch)? {
            let byte = packet.get_mut(varint(patch)?).ok_or(LinkError::Garbled)?;
            *byte = byte.wrapping_add(patch.u8()?);
        }
        Ok(packet.clone())
    }
}

fn differences(old: &[u8], new: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let addends = new.iter().zip(old).map(|(new, old)| new.wrapping_sub(*old));
    addends.enumerate().filter(|&(_, addend)| addend != 0)
}
