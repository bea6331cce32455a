//! Works out what a face depicts: a wall, a potion, an orc.
//!
//! The server sends only the names of pictures. The [`Atlas`] lists the known ones, and `guess`
//! infers the rest. Nothing here chooses a glyph, and only [`build`] does I/O.

mod atlas;
mod builder;
mod cache;
mod corrections;
pub mod cover;
pub mod facts;
pub mod guess;
mod likeness;
pub mod picture;
pub mod sightings;
#[cfg(test)]
mod tests;
pub mod things;

pub use self::atlas::{Atlas, BUILTIN_ATLAS};
pub use self::builder::build;
pub use self::cache::{Placement, SpriteCache};
pub use self::facts::{Class, Look};
pub use self::sightings::Sighting;
use crate::world::faces::{Faces, Sprite};
use crate::world::map::Map;

/// Says what sprites depict, and caches the answers.
#[derive(Clone, Default)]
pub struct Classifier {
    atlas: Atlas,
    cache: SpriteCache<Look>,
}

impl Classifier {
    pub fn new(atlas: Atlas) -> Self {
        Self { atlas, cache: SpriteCache::default() }
    }

    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    pub fn use_atlas(&mut self, atlas: Atlas) {
        *self = Self::new(atlas);
    }

    /// Call for each new connection, since each numbers its faces differently.
    pub fn forget_faces(&mut self) {
        self.cache.clear();
    }

    pub fn look(&mut self, faces: &Faces, sprite: Sprite, layer: usize) -> &Look {
        let placement = Placement::of_layer(faces, layer);
        self.cache.get(&self.atlas, faces, sprite, placement, |facts, _| facts.look())
    }

    /// What is in sight, nearest first.
    pub fn sightings(&mut self, map: &Map, faces: &Faces) -> Vec<Sighting> {
        sightings::find(map, faces, self, |this, sprite, layer| this.look(faces, sprite, layer))
    }
}
