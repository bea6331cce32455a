//! The faces and animations that the server has announced on this connection.

use rustc_hash::FxHashMap;

use crate::geometry::Extent;
pub use crate::protocol::face::FaceId;
pub use crate::protocol::map::Sprite;
use crate::text::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Face {
    /// Such as `grass.111`. Unlike the number, it is the same on every server.
    pub name: Text,
    pub checksum: u32,
    /// One tile, until the atlas or the picture says otherwise.
    pub size: Extent,
    /// The picture's colour, if the picture had to be fetched.
    pub colour: Option<[u8; 3]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Faces {
    faces: FxHashMap<FaceId, Face>,
    /// Animation is decoration, so only a first frame is kept, and it is never redrawn.
    first_frames: FxHashMap<u16, FaceId>,
    revision: u64,
}

impl Faces {
    pub fn insert(&mut self, id: FaceId, face: Face) {
        self.revision += u64::from(self.faces.insert(id, face).is_some());
    }

    pub fn len(&self) -> usize {
        self.faces.len()
    }

    /// Rises whenever a sprite that was known may have changed its meaning.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn insert_animation(&mut self, id: u16, frames: &[FaceId]) {
        if let Some(&first) = frames.first() {
            self.revision += u64::from(self.first_frames.insert(id, first).is_some());
        }
    }

    pub fn get(&self, id: FaceId) -> Option<&Face> {
        self.faces.get(&id)
    }

    /// The face that stands for `sprite`.
    pub fn resolve(&self, sprite: Sprite) -> Option<FaceId> {
        match sprite {
            Sprite::Face(id) => Some(id),
            Sprite::Animation(id) => self.first_frames.get(&id).copied(),
        }
    }

    pub fn of_sprite(&self, sprite: Sprite) -> Option<&Face> {
        self.get(self.resolve(sprite)?)
    }

    pub fn is_large(&self, sprite: Sprite) -> bool {
        self.of_sprite(sprite).is_some_and(|face| face.size != Extent::ONE)
    }
}
