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
    pub are_kept: bool,
    files: IndexMap<(Text, u32), Box<[u8]>>,
    bytes: usize,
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
        let bytes = self.bytes + BYTES_PER_ENTRY + png.len();
        let is_added = bytes <= MAX_BYTES && !self.files.contains_key(&key);
        if is_added {
            self.files.insert(key, png);
            self.bytes = bytes;
        }
        is_added
    }

    /// Returns a line for the cache on disk. A picture that belies its checksum is not kept for other servers.
    pub(super) fn insert(&mut self, face: &Face, png: &[u8]) -> Option<String> {
        let Face { name, checksum, .. } = face;
        let is_new =
            self.are_kept && !name.is_empty() && self.add((name.clone(), *checksum), png.into());
        (is_new && picture::checksum(png) == *checksum)
            .then(|| serde_json::json!([name, checksum, BASE64_STANDARD.encode(png)]).to_string())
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
    pub(super) fn fresh(self) -> Self {
        Self { wanted: Vec::new(), asked: FxHashSet::default(), ..self }
    }
}
