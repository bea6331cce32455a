//! What has been learnt from pictures, so that none is fetched twice.
//!
//! On disk it is one line for each picture. No name from a server ever becomes a file's name.

use std::collections::HashMap;

use crate::faces::picture::{MAX_TILES_A_SIDE, Picture};
use crate::protocol::geometry::Extent;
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
            [width, height]
                .iter()
                .all(|side| (1..=MAX_TILES_A_SIDE).contains(side))
                .then_some(())?;
            Some((
                (Text::clean(&name), checksum),
                Picture { size: Extent::new(width, height), colour },
            ))
        };
        Self(text.lines().filter_map(entry).take(MAX_PICTURES).collect())
    }

    pub fn get(&self, name: &Text, checksum: u32) -> Option<Picture> {
        self.0.get(&(name.clone(), checksum)).copied()
    }

    /// Gives the line to append on disk, if there is anything new to keep.
    pub fn insert(&mut self, name: &Text, checksum: u32, picture: Picture) -> Option<String> {
        let is_new = self.0.len() < MAX_PICTURES
            && self.0.insert((name.clone(), checksum), picture).is_none();
        is_new.then(|| {
            serde_json::json!([
                name,
                checksum,
                picture.size.width,
                picture.size.height,
                picture.colour
            ])
            .to_string()
        })
    }
}
