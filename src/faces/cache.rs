//! Resolves each sprite on the map once, since every frame asks about all of them.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use super::facts::{Band, Class, Facts, UNDRAWN};
use super::guess::{self, stacked};
use crate::protocol::Extent;
use crate::protocol::classic_map::ECHO_LAYER;
use crate::world::faces::{Faces, Sprite};
use crate::world::map::HEAD_MARGIN;

/// What a sprite's layer says about it. All but `Band` are for classic maps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Placement {
    Band(Option<Band>),
    Bottom,
    Echo,
    Above,
}

impl Placement {
    pub fn of_layer(faces: &Faces, layer: usize) -> Self {
        match layer {
            _ if !faces.has_classic_layers() => Self::Band(Some(Band::of_layer(layer))),
            0 => Self::Bottom,
            ECHO_LAYER => Self::Echo,
            _ => Self::Above,
        }
    }
}

#[derive(Clone, Debug)]
pub struct SpriteCache<T> {
    /// Each value, and whether the sprite's face had been announced when it was made.
    entries: FxHashMap<(Sprite, Placement), (T, bool)>,
    faces_revision: u64,
}

impl<T> Default for SpriteCache<T> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), faces_revision: 0 }
    }
}

impl<T> SpriteCache<T> {
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// On a miss, `make` is given the sprite's facts and the name of its face.
    pub fn get(
        &mut self,
        atlas: &Atlas,
        faces: &Faces,
        sprite: Sprite,
        placement: Placement,
        make: impl FnOnce(Facts, &str) -> T,
    ) -> &T {
        if self.faces_revision != faces.revision() {
            self.faces_revision = faces.revision();
            self.clear();
        }
        match self.entries.entry((sprite, placement)) {
            Entry::Occupied(entry) if entry.get().1 => &entry.into_mut().0,
            entry => {
                let name = faces.of_sprite(sprite).map(|face| face.name.as_str());
                let facts = resolve(atlas, faces, sprite, placement);
                let value = (make(facts, name.unwrap_or_default()), name.is_some());
                &entry.insert_entry(value).into_mut().0
            }
        }
    }
}

#[cold]
fn resolve<'a>(atlas: &Atlas, faces: &'a Faces, sprite: Sprite, placement: Placement) -> Facts<'a> {
    let face = faces.of_sprite(sprite);
    let name = face.map_or("", |face| face.name.as_str());
    let picture = faces.outline(sprite).zip(face.and_then(|face| face.colour));
    let mut facts = match placement {
        Placement::Band(band) => guess::meaning(atlas, name, band).0,
        _ => stacked::meaning(atlas, name, picture, placement != Placement::Above),
    };
    if placement == Placement::Echo {
        (facts.class, facts.kind, facts.blocks) = (Class::Effect, UNDRAWN, false);
    }
    if let Some(face) = face {
        // The server sends no head beyond the margin, so a larger face could not be drawn whole.
        let side = |tiles: u16| tiles.clamp(1, HEAD_MARGIN + 1);
        facts.size = Extent::new(side(face.size.width), side(face.size.height));
        facts.colour = face.colour.unwrap_or(facts.colour);
    }
    facts
}
