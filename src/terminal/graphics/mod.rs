//! The images that the terminal holds, by kitty's graphics protocol.
//!
//! An image is known by a hash of its pixels, so none is sent twice. It is sent in chunks, as few
//! in each frame as the link has room for, and gets its id only when the last has gone.

mod bitmap;
pub mod placeholder;
mod probe;

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use base64::prelude::{BASE64_STANDARD, Engine};
pub use bitmap::Bitmap;
pub use placeholder::ImageId;
pub use probe::{Probe, TerminalName};
use ratatui::layout::Size;
use rustc_hash::FxHashMap;

/// Colours under 16 are left out, since tmux may rewrite them.
const LOW_BYTES: RangeInclusive<u8> = 16..=255;
const HIGH_BYTES_PER_BANK: u8 = 8;
const BANKS: u32 = (placeholder::MARKS.len() as u32 - 1) / HIGH_BYTES_PER_BANK as u32;

/// About 8 MB of tiles in the terminal.
pub const MAX_IMAGES: usize = 240 * HIGH_BYTES_PER_BANK as usize;

/// In bytes of base64. The upper bound is the protocol's.
const CHUNK_LEN: RangeInclusive<usize> = 96..=4096;

const FRAME_MILLISECONDS: u32 = 360;

struct Slot {
    hash: u64,
    /// The last frame that has shown it.
    used: u64,
    has_arrived: bool,
    is_animated: bool,
}

/// A command whose keys go with the first chunk of its data.
struct Upload {
    keys: String,
    base64: String,
    /// The slot that has arrived once this is sent.
    slot: Option<usize>,
}

#[derive(Default)]
pub struct Graphics {
    pub probe: Probe,
    /// What goes ahead of the next frame.
    pub output: Vec<u8>,
    bank: u8,
    slots: Vec<Slot>,
    by_hash: FxHashMap<u64, usize>,
    uploads: VecDeque<Upload>,
    frame: u64,
    /// How many more bytes this frame may take.
    room: usize,
}

impl Graphics {
    /// Programs in one tmux share the terminal's ids. Each `instance` keeps to a range of its own, of eight.
    pub fn new(instance: u32) -> Self {
        Self { bank: (instance % BANKS) as u8, ..Self::default() }
    }

    fn id(&self, slot: usize) -> ImageId {
        let (high, low) = (slot / LOW_BYTES.len(), slot % LOW_BYTES.len());
        ImageId {
            high: 1 + self.bank * HIGH_BYTES_PER_BANK + high as u8,
            low: LOW_BYTES.start() + low as u8,
        }
    }

    pub fn begin_frame(&mut self, room: usize) {
        (self.frame, self.room) = (self.frame + 1, room);
        self.send_chunks();
    }

    pub fn has_room(&self) -> bool {
        self.room > 0 && !self.is_sending()
    }

    pub fn is_sending(&self) -> bool {
        !self.uploads.is_empty()
    }

    pub fn holds(&self, hash: u64) -> bool {
        self.by_hash.contains_key(&hash)
    }

    /// The image's id, if it has arrived. This frame then counts as showing it.
    pub fn show(&mut self, hash: u64) -> Option<ImageId> {
        let index = *self.by_hash.get(&hash)?;
        self.slots[index].used = self.frame;
        self.slots[index].has_arrived.then(|| self.id(index))
    }

    /// A slot that is free, or else the one that has not been shown for longest. `None` if all are on the screen.
    fn free_slot(&self) -> Option<usize> {
        if self.slots.len() < MAX_IMAGES {
            return Some(self.slots.len());
        }
        let slots = self.slots.iter().enumerate().filter(|(_, slot)| slot.used + 1 < self.frame);
        slots.min_by_key(|(_, slot)| slot.used).map(|(index, _)| index)
    }

    pub fn is_full(&self) -> bool {
        self.free_slot().is_none()
    }

    /// Begins to send an image that is to fill this many cells.
    pub fn send(&mut self, hash: u64, bitmap: &Bitmap, cells: Size) {
        let Some(index) = self.free_slot().filter(|_| !self.holds(hash)) else { return };
        let slot = Slot { hash, used: self.frame, has_arrived: false, is_animated: false };
        match self.slots.get_mut(index) {
            Some(old) => drop(self.by_hash.remove(&std::mem::replace(old, slot).hash)),
            None => self.slots.push(slot),
        }
        self.by_hash.insert(hash, index);
        let keys = format!(
            "a=T,U=1,f=100,i={},c={},r={},",
            self.id(index).number(),
            cells.width,
            cells.height
        );
        self.upload(keys, Some(bitmap), Some(index));
    }

    /// Whether the terminal could play more frames of this image by itself. Only kitty does.
    pub fn can_animate(&self, hash: u64) -> bool {
        self.probe.name == Some(TerminalName::Kitty)
            && self.by_hash.get(&hash).is_some_and(|&index| !self.slots[index].is_animated)
    }

    /// Has the terminal loop over the image and these later frames, which then costs no bytes or wake-ups.
    pub fn animate(&mut self, hash: u64, frames: &[Bitmap]) {
        let Some(&index) = self.by_hash.get(&hash) else { return };
        self.slots[index].is_animated = true;
        let keys = format!("i={},z={FRAME_MILLISECONDS},", self.id(index).number());
        frames.iter().for_each(|frame| self.upload(format!("a=f,f=100,{keys}"), Some(frame), None));
        if !frames.is_empty() {
            self.upload(format!("a=a,r=1,s=3,v=1,{keys}"), None, None);
        }
    }

    fn upload(&mut self, keys: String, bitmap: Option<&Bitmap>, slot: Option<usize>) {
        match bitmap.map(Bitmap::to_png).transpose() {
            Ok(png) => {
                let base64 = BASE64_STANDARD.encode(png.unwrap_or_default());
                self.uploads.push_back(Upload { keys, base64, slot });
                self.send_chunks();
            }
            Err(error) => log::info!("cannot encode a picture: {error}"),
        }
    }

    fn send_chunks(&mut self) {
        while self.room > 0
            && let Some(mut upload) = self.uploads.pop_front()
        {
            let length = (self.room / 4 * 4).clamp(*CHUNK_LEN.start(), *CHUNK_LEN.end());
            let chunk: String = upload.base64.drain(..length.min(upload.base64.len())).collect();
            let is_last = upload.base64.is_empty();
            // The later chunks of an animation's frame must say so again.
            let again = if upload.keys.starts_with("a=f") { "a=f," } else { "" };
            let keys = std::mem::replace(&mut upload.keys, again.into());
            let command =
                format!("\x1b_G{keys}q=2{};{chunk}\x1b\\", if is_last { "" } else { ",m=1" });
            self.probe.pass(command.as_bytes(), &mut self.output);
            self.room = self.room.saturating_sub(command.len());
            match upload.slot {
                _ if !is_last => self.uploads.push_front(upload),
                Some(index) => self.slots[index].has_arrived = true,
                None => {}
            }
        }
    }

    /// The commands that delete all that this instance can have sent. They first end an unfinished upload.
    pub fn deletion(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.probe.pass(b"\x1b_Gq=2,m=0;\x1b\\", &mut out);
        for first in (0..MAX_IMAGES).step_by(LOW_BYTES.len()) {
            let [from, to] =
                [first, first + LOW_BYTES.len() - 1].map(|slot| self.id(slot).number());
            self.probe
                .pass(format!("\x1b_Ga=d,d=R,x={from},y={to},q=2\x1b\\").as_bytes(), &mut out);
        }
        out
    }

    pub fn delete_all(&mut self) {
        if !self.slots.is_empty() {
            self.output.extend(self.deletion());
        }
        (self.slots, self.by_hash, self.uploads) = Default::default();
    }

    /// The terminal has been given back, which has deleted the images, and may be another one now.
    pub fn forget_terminal(&mut self) {
        *self = Self { bank: self.bank, ..Self::default() };
    }
}
