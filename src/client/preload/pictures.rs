//! The size and colour of each fetched picture, so that none is fetched twice.
//!
//! The cache is one file with a line for each picture, so no name from a server becomes a path.

use std::collections::HashMap;

use crate::faces::picture::{MAX_TILES_PER_SIDE, Picture};
use crate::protocol::Extent;
use crate::text::Text;

/// Eight times the faces of the stock game.
const MAX_PICTURES: usize = 50_000;

#[derive(Clone, Debug, Default)]
pub struct PictureCache(HashMap<(Text, u32), Picture>);

impl PictureCache {
    /// A damaged line only means that its picture is fetched again.
    pub fn parse(text: &str) -> Self {
        let entry = |line: &str| {
            let (name, checksum, width, height, colour): (String, u32, u16, u16, [u8; 3]) =
                serde_json::from_str(line).ok()?;
            let size = Extent::new(width, height);
            let is_valid = width.min(height) > 0 && width.max(height) <= MAX_TILES_PER_SIDE;
            is_valid.then(|| ((Text::clean(&name), checksum), Picture { size, colour }))
        };
        Self(text.lines().filter_map(entry).take(MAX_PICTURES).collect())
    }

    pub fn get(&self, name: &Text, checksum: u32) -> Option<Picture> {
        self.0.get(&(name.clone(), checksum)).copied()
    }

    /// Returns the line to append on disk, if the entry is new.
    pub fn insert(&mut self, name: &Text, checksum: u32, picture: Picture) -> Option<String> {
        let is_new = self.0.len() < MAX_PICTURES
            && self.0.insert((name.clone(), checksum), picture).is_none();
        let Picture { size: Extent { width, height }, colour } = picture;
        is_new.then(|| serde_json::json!([name, checksum, width, height, colour]).to_string())
    }
}
