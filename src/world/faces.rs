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
}

impl Faces {
    pub fn insert(&mut self, id: FaceId, face: Face) {
        self.faces.insert(id, face);
    }

    pub fn insert_animation(&mut self, id: u16, frames: &[FaceId]) {
        if let Some(&first) = frames.first() {
            self.first_frames.insert(id, first);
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

    pub fn is_large(&self, sprite: Sprite) -> bool {
        let face = self.resolve(sprite).and_then(|id| self.get(id));
        face.is_some_and(|face| face.size != Extent::ONE)
    }
}
