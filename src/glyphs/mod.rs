//! Turns faces into meanings, and meanings into characters.
//!
//! The server sends only the names of pictures. The [`Atlas`] says what each depicts, `marks` and
//! `ink` say how that looks, and neither knows the other's business. Nothing here does I/O, except
//! [`build`].

mod atlas;
mod builder;
mod facts;
mod guess;
mod initials;
mod ink;
mod marks;
pub mod picture;
mod scene;
mod shapes;
#[cfg(test)]
mod tests;

use ratatui::style::Color;

pub use self::atlas::Atlas;
pub use self::builder::build;
pub use self::facts::Class;
use self::facts::{Band, Facts};
use self::initials::Initials;
pub use self::scene::{Scene, Sighting};
use crate::geometry::{Extent, Point};
use crate::text::Text;
use crate::world::faces::{Faces, Sprite};
use crate::world::map::{HEAD_MARGIN, Map};

/// One tile: two columns of ink, with no background.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Glyph {
    pub chars: [char; 2],
    pub colour: Color,
    pub bold: bool,
    pub dim: bool,
}

impl Glyph {
    pub const BLANK: Self = Self::new([' ', ' '], Color::Reset);
    pub const PLAYER: Self = Self { bold: true, ..Self::new(['@', ' '], Color::Reset) };

    const fn new(chars: [char; 2], colour: Color) -> Self {
        Self { chars, colour, bold: false, dim: false }
    }
}

/// What one sprite is, and how it is drawn in a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Look {
    pub class: Class,
    pub kind: &'static str,
    pub name: Text,
    /// Whether it stops a walker. A map may override this unseen.
    pub blocks: bool,
    /// False for what is no object, such as a speech bubble or a health bar.
    pub drawn: bool,
    pub glyph: Glyph,
}

/// A sprite, resolved as far as it can be without knowing where it stands.
#[derive(Clone, Copy, Debug)]
struct Figure<'a> {
    facts: Facts<'a>,
    glyph: Glyph,
    drawn: bool,
}

#[derive(Clone, Debug)]
pub struct Glyphs {
    atlas: Atlas,
    ascii: bool,
    initials: Initials,
}

impl Glyphs {
    pub fn new(atlas: Atlas, ascii: bool) -> Self {
        Self { atlas, ascii, initials: Initials::default() }
    }

    /// Draws the window of `size` tiles whose top left place is `origin`.
    pub fn paint(&mut self, map: &Map, faces: &Faces, origin: Point, size: Extent) -> Scene {
        self.initials.enter(map.visit());
        scene::paint(self, map, faces, origin, size)
    }

    /// For things that are carried, and so are on no layer, pass an item layer: 3 to 5.
    pub fn look(&mut self, faces: &Faces, sprite: Sprite, layer: usize) -> Look {
        let Figure { facts, glyph, drawn } = self.figure(faces, sprite, Band::of_layer(layer));
        let Facts { class, kind, name, blocks, .. } = facts;
        Look { class, kind, name: readable(name), blocks, drawn, glyph }
    }

    fn figure<'a>(&mut self, faces: &'a Faces, sprite: Sprite, band: Band) -> Figure<'a> {
        let face = faces.resolve(sprite).and_then(|id| faces.get(id));
        let name = face.map_or("", |face| face.name.as_str());
        let mut facts = match self.atlas.facts(name, band) {
            Some(known) => guess::moved_to(band, known),
            None => guess::unknown(name, band),
        };
        if let Some(face) = face {
            // A head is never sent from further away, so a larger face could not be drawn whole.
            let side = |tiles: u16| tiles.clamp(1, HEAD_MARGIN + 1);
            facts.size = Extent::new(side(face.size.width), side(face.size.height));
            facts.colour = face.colour.unwrap_or(facts.colour);
        }
        let mut glyph = marks::glyph(&facts, self.ascii);
        if facts.class == Class::Creature {
            glyph.chars = self.initials.of(facts.name);
            // Capitals tell one large creature from a pack of small ones.
            if facts.size != Extent::ONE {
                glyph.chars = glyph.chars.map(|letter| letter.to_ascii_uppercase());
            }
        }
        Figure { facts, glyph, drawn: facts.kind != facts::UNDRAWN }
    }
}

/// A guessed name is part of a face's name, which has underscores for spaces.
fn readable(name: &str) -> Text {
    Text::clean(&name.replace('_', " "))
}
