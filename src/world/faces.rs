//! The faces and animations that the server has announced on this connection.

use arrayvec::ArrayVec;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::protocol::Extent;
pub use crate::protocol::face::FaceId;
use crate::protocol::handshake::MapCommand;
pub use crate::protocol::map::Sprite;
use crate::text::Text;

/// No face on the server's map has this number or a higher one, so these are free for recalled faces.
const FIRST_RECALLED: u16 = 0x8000;

/// The rest of a longer animation is left out.
const MAX_FRAMES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Face {
    /// The name, such as `grass.111`, is the same on every server. Empty if only a picture came.
    pub name: Text,
    pub checksum: u32,
    /// One tile, until the atlas or the picture says otherwise.
    pub size: Extent,
    /// The picture's colour, if the picture had to be fetched.
    pub colour: Option<[u8; 3]>,
}

/// How a picture fills its tile. A nameless face is guessed from this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// `cover`, `width` and `height` are percentages of the tile's area, width and height.
    pub cover: u8,
    pub width: u8,
    pub height: u8,
    /// The sides that the picture touches broadly: 1 north, 2 east, 4 south and 8 west.
    pub sides: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Faces {
    /// `None` for `map2`.
    classic_map: Option<MapCommand>,
    outlines: FxHashMap<FaceId, Outline>,
    faces: FxHashMap<FaceId, Face>,
    /// None is empty. Glyphs show only the first frame.
    animations: FxHashMap<u16, ArrayVec<FaceId, MAX_FRAMES>>,
    /// The faces of tiles from earlier visits, which this connection may not have announced.
    recalled: IndexSet<Face, FxBuildHasher>,
    revision: u64,
}

impl Faces {
    pub fn use_map_command(&mut self, command: MapCommand) {
        let classic = Some(command).filter(|&command| command != MapCommand::Map2);
        self.revision += u64::from(std::mem::replace(&mut self.classic_map, classic) != classic);
    }

    /// Whether this is a classic map, whose layers give only the stacking order.
    pub fn has_classic_layers(&self) -> bool {
        self.classic_map.is_some()
    }

    /// Whether the server uses `map`, which repeats a large face in each of its tiles.
    pub fn repeats_large_faces(&self) -> bool {
        self.classic_map == Some(MapCommand::Map)
    }

    pub fn insert_nameless(&mut self, id: FaceId, face: Face, outline: Outline) {
        self.insert(id, face);
        self.outlines.insert(id, outline);
    }

    /// Names a nameless face after the first item that has it.
    pub fn name_if_nameless(&mut self, id: FaceId, name: &Text) {
        if let Some(face) = self.faces.get_mut(&id).filter(|face| face.name.is_empty()) {
            face.name = name.replace([' ', '.'], "_").into();
            self.revision += 1;
        }
    }

    pub fn outline(&self, sprite: Sprite) -> Option<Outline> {
        self.outlines.get(&self.resolve(sprite)?).copied()
    }

    /// The light level, if this is one of the faces with which `map` shows darkness.
    pub fn shade(&self, sprite: Sprite) -> Option<u8> {
        match self.of_sprite(sprite)?.name.as_str() {
            "dark1.111" => Some(191),
            "dark2.111" => Some(127),
            "dark3.111" => Some(63),
            _ => None,
        }
    }

    /// Whether two sprites may be frames of one animation.
    pub fn are_alike(&self, one: Sprite, other: Sprite) -> bool {
        let stem = |sprite| Some(self.of_sprite(sprite)?.name.split_once('.')?.0);
        one == other || stem(one).is_some_and(|stem_of_one| Some(stem_of_one) == stem(other))
    }

    pub fn insert(&mut self, id: FaceId, mut face: Face) {
        if self.repeats_large_faces() {
            face.size = Extent::ONE;
        }
        self.outlines.remove(&id);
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
        if !frames.is_empty() {
            let frames = frames.iter().copied().take(MAX_FRAMES).collect();
            self.revision += u64::from(self.animations.insert(id, frames).is_some());
        }
    }

    pub fn is_announced(&self, id: FaceId) -> bool {
        self.faces.contains_key(&id)
    }

    pub fn get(&self, id: FaceId) -> Option<&Face> {
        let recalled = || self.recalled.get_index(id.0.checked_sub(FIRST_RECALLED)?.into());
        self.faces.get(&id).or_else(recalled)
    }

    /// Gives a face from an earlier visit a number, unless all are taken.
    pub fn recall(&mut self, face: Face) -> Option<Sprite> {
        let index = self.recalled.get_index_of(&face).unwrap_or(self.recalled.len());
        let id = FIRST_RECALLED.checked_add(index.try_into().ok()?)?;
        self.recalled.insert(face);
        Some(Sprite::Face(FaceId(id)))
    }

    /// How the server sends `sprite` on this connection, if it has announced it. A recalled face
    /// that begins an animation is taken for that animation.
    pub fn announced(&self, sprite: Sprite) -> Option<Sprite> {
        let Sprite::Face(id @ FaceId(FIRST_RECALLED..)) = sprite else { return Some(sprite) };
        let name = &self.get(id)?.name;
        let id = *self.faces.iter().find(|(_, face)| face.name == *name)?.0;
        let animations = self.animations.iter().filter(|(_, frames)| frames.first() == Some(&id));
        Some(animations.map(|(&id, _)| id).min().map_or(Sprite::Face(id), Sprite::Animation))
    }

    /// The face that stands for `sprite`.
    pub fn resolve(&self, sprite: Sprite) -> Option<FaceId> {
        self.frame(sprite, 0)
    }

    /// An animation goes round, and a face is the same in every frame.
    pub fn frame(&self, sprite: Sprite, number: usize) -> Option<FaceId> {
        match sprite {
            Sprite::Face(id) => Some(id),
            Sprite::Animation(id) => {
                self.animations.get(&id).map(|frames| frames[number % frames.len()])
            }
        }
    }

    pub fn frame_count(&self, sprite: Sprite) -> usize {
        let Sprite::Animation(id) = sprite else { return 1 };
        self.animations.get(&id).map_or(1, |frames| frames.len())
    }

    pub fn of_sprite(&self, sprite: Sprite) -> Option<&Face> {
        self.get(self.resolve(sprite)?)
    }

    pub fn is_large(&self, sprite: Sprite) -> bool {
        self.of_sprite(sprite).is_some_and(|face| face.size != Extent::ONE)
    }
}
