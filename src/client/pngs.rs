//! The server's pictures as they came, which are kept only while a front end draws them.
//!
//! A picture is known by its face's name and checksum, so it outlasts a connection, and serves for
//! remembered tiles and replays. The cache on disk has a line for each.

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::faces::picture;
use crate::text::Text;
use crate::world::faces::{Face, FaceId};

/// All of the stock game's pictures take 4.3 MB, counted in this way.
const MAX_BYTES: usize = 7 << 20;
const BYTES_PER_ENTRY: usize = 100;

/// A cache file of this size leaves room in memory for a game's new pictures. A larger one is begun anew.
pub const MAX_PNG_CACHE_LEN: u64 = 6 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PngId(u32);

#[derive(Default)]
pub struct Pngs {
    pub(super) are_kept: bool,
    files: IndexMap<(Text, u32), Box<[u8]>>,
    bytes: usize,
    /// The pictures that belie their checksums, and so serve only the connection that has brought them.
    doubtful: Vec<usize>,
    /// The most wanted last.
    wanted: Vec<FaceId>,
    asked: FxHashSet<FaceId>,
}

impl Pngs {
    /// A damaged line only means that its picture is fetched again.
    pub fn parse(text: &[u8]) -> Self {
        let entry = |line: &[u8]| {
            let (name, checksum, base64): (Text, u32, &str) = serde_json::from_slice(line).ok()?;
            let png = BASE64_STANDARD
                .decode(base64)
                .ok()
                .filter(|it| picture::checksum(it) == checksum)?;
            Some(((name, checksum), png.into()))
        };
        let mut pngs = Self::default();
        for (key, png) in text.split(|&byte| byte == b'\n').filter_map(entry) {
            pngs.add(key, png);
        }
        pngs
    }

    pub fn merge(&mut self, other: Self) {
        for (key, png) in other.files {
            self.add(key, png);
        }
    }

    /// Returns whether the picture is new, and there was room for it.
    fn add(&mut self, key: (Text, u32), png: Box<[u8]>) -> bool {
        let bytes = self.bytes + BYTES_PER_ENTRY + key.0.len() + png.len();
        let is_added = bytes <= MAX_BYTES && !self.files.contains_key(&key);
        if is_added {
            self.files.insert(key, png);
            self.bytes = bytes;
        }
        is_added
    }

    /// What is asked for while none are kept is lost, and must be asked for again.
    pub fn keep(&mut self, are_kept: bool) {
        if std::mem::replace(&mut self.are_kept, are_kept) != are_kept {
            (self.wanted, self.asked) = Default::default();
        }
    }

    /// Returns a line for the cache on disk.
    pub(super) fn insert(&mut self, face: &Face, png: &[u8]) -> Option<String> {
        let Face { name, checksum, .. } = face;
        if !self.are_kept || name.is_empty() || !self.add((name.clone(), *checksum), png.into()) {
            return None;
        } else if picture::checksum(png) != *checksum {
            self.doubtful.push(self.files.len() - 1);
            return None;
        }
        Some(serde_json::json!([name, checksum, BASE64_STANDARD.encode(png)]).to_string())
    }

    /// Rises with each picture that is added.
    pub fn revision(&self) -> usize {
        self.files.len()
    }

    pub fn find(&self, face: &Face) -> Option<PngId> {
        self.files
            .get_index_of(&(face.name.clone(), face.checksum))
            .map(|index| PngId(index as u32))
    }

    pub fn get(&self, PngId(index): PngId) -> &[u8] {
        self.files.get_index(index as usize).map_or(&[], |(_, png)| png)
    }

    /// Replaces the faces whose pictures are to be fetched, the most wanted first.
    pub fn want(&mut self, faces: Vec<FaceId>) {
        self.wanted = faces.into_iter().rev().collect();
    }

    pub fn has_asked_for(&self, face: FaceId) -> bool {
        self.asked.contains(&face)
    }

    pub(super) fn poll_wanted(&mut self) -> Option<FaceId> {
        std::iter::from_fn(|| self.wanted.pop()).find(|&face| self.asked.insert(face))
    }

    /// Another connection numbers its faces anew.
    pub(super) fn fresh(mut self) -> Self {
        // The entries stay, under keys that no face has, so that the others keep their ids.
        for index in self.doubtful.drain(..) {
            let _old_key = self.files.replace_index(index, (Text::EMPTY, !(index as u32)));
        }
        Self { wanted: Vec::new(), asked: FxHashSet::default(), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Extent;

    #[test]
    fn picture_that_belies_its_checksum_reaches_neither_the_disk_nor_the_next_server() {
        let face = |name: &str, checksum| Face {
            name: name.into(),
            checksum,
            size: Extent::ONE,
            colour: None,
        };
        let (forged, true_one) = (face("moth.111", 1), face("newt.111", picture::checksum(b"art")));
        let mut pngs = Pngs { are_kept: true, ..Pngs::default() };
        assert!(pngs.insert(&forged, b"art").is_none() && pngs.insert(&true_one, b"art").is_some());
        assert_eq!(pngs.find(&forged), Some(PngId(0)));
        let pngs = pngs.fresh();
        assert_eq!([&forged, &true_one].map(|it| pngs.find(it)), [None, Some(PngId(1))]);
    }

    #[test]
    fn picture_that_was_asked_for_before_a_switch_can_be_asked_for_again() {
        let mut pngs = Pngs { are_kept: true, ..Pngs::default() };
        pngs.want(vec![FaceId(1), FaceId(2)]);
        assert_eq!(pngs.poll_wanted(), Some(FaceId(1)));
        pngs.keep(false);
        assert!(pngs.poll_wanted().is_none() && !pngs.has_asked_for(FaceId(1)));
    }
}
