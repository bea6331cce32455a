//! Turns faces into meanings, and meanings into characters.
//!
//! The server sends only the names of pictures. The [`Atlas`] says what each depicts, the [`Theme`]
//! says how that looks, and neither knows the other's business. Nothing here does I/O, except
//! [`build`].

mod atlas;
mod builder;
mod cover;
mod facts;
mod guess;
mod initials;
mod legend;
mod marks;
pub mod picture;
mod scene;
mod shapes;
mod sightings;
#[cfg(test)]
pub mod tests;
pub mod theme;

use std::collections::hash_map::Entry;

use ratatui::style::Color;
use rustc_hash::FxHashMap;

pub use self::atlas::{Atlas, BUILTIN_ATLAS};
pub use self::builder::build;
pub use self::facts::Class;
use self::facts::{Band, Facts};
use self::guess::stacked;
use self::initials::Initials;
pub use self::scene::Scene;
pub use self::sightings::Sighting;
use self::theme::{Special, Theme};
use crate::protocol::classic_map::ECHO_LAYER;
use crate::protocol::geometry::{Extent, Point};
use crate::text::Text;
use crate::world::faces::{Faces, Sprite};
use crate::world::map::{HEAD_MARGIN, Map};

/// The kind of a face that players wear.
const PLAYER_KIND: &str = "player";

/// One tile: two columns of ink, with no background.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Glyph {
    pub chars: [char; 2],
    pub colour: Color,
    pub bold: bool,
    pub dim: bool,
}

impl Glyph {
    pub const BLANK: Self = Self::new([' ', ' '], Color::Reset);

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
#[derive(Clone, Debug)]
struct Figure {
    look: Look,
    size: Extent,
    is_secret: bool,
    is_joined: bool,
    remembered: Glyph,
    in_poor_light: Glyph,
    /// Its face has not been announced yet.
    is_provisional: bool,
}

/// What `glyphs explain` prints. Keys may be added, but none changes or goes.
#[derive(serde::Serialize)]
pub struct Explanation {
    pub face: String,
    pub class: &'static str,
    pub kind: String,
    pub name: Text,
    pub glyph: String,
    pub color: String,
    pub width: u16,
    pub height: u16,
    pub source: &'static str,
}

#[derive(Clone, Debug)]
pub struct Glyphs {
    atlas: Atlas,
    theme: Theme,
    initials: Initials,
    known: Known,
    /// The map's visit and the faces' revision, for which `known` holds.
    known_for: (u32, u64),
}

type Known = FxHashMap<(Sprite, Setting), Figure>;

/// What a sprite's place says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Setting {
    Band(Option<Band>),
    /// These three are for classic maps.
    Bottom,
    Echo,
    Above,
}

impl Glyphs {
    pub fn new(atlas: Atlas, theme: Theme) -> Self {
        Self {
            atlas,
            theme,
            initials: Initials::default(),
            known: Known::default(),
            known_for: (0, 0),
        }
    }

    pub fn use_atlas(&mut self, atlas: Atlas) {
        self.atlas = atlas;
        self.forget_faces();
    }

    /// On another connection, a sprite's number is another face's.
    pub fn forget_faces(&mut self) {
        self.known.clear();
    }

    /// Draws the window of `size` tiles whose top left place is `origin`.
    pub fn paint(&mut self, map: &Map, faces: &Faces, origin: Point, size: Extent) -> Scene {
        self.paint_aimed(map, faces, size, |_| origin)
    }

    /// The same, for a window that is placed by what is in sight.
    pub fn paint_aimed(
        &mut self,
        map: &Map,
        faces: &Faces,
        size: Extent,
        aim: impl FnOnce(&[Sighting]) -> Point,
    ) -> Scene {
        self.initials.enter(map.visit());
        let mut figures = self.figures(faces);
        // First, so that creatures in sight get the best letters.
        let sightings = sightings::find(&mut figures, map);
        scene::paint(figures, map, aim(&sightings), size, sightings)
    }

    /// Nearest first.
    pub fn sightings(&mut self, map: &Map, faces: &Faces) -> Vec<Sighting> {
        self.initials.enter(map.visit());
        sightings::find(&mut self.figures(faces), map)
    }

    /// The ink of remembered tiles.
    pub fn remembered(&self) -> Glyph {
        marks::remembered(&self.theme, Glyph::BLANK)
    }

    /// Each mark in a scene that this has painted, and what it stands for.
    pub fn legend(&mut self, scene: &Scene, faces: &Faces) -> Vec<legend::Entry> {
        legend::explain(self.figures(faces), scene)
    }

    /// For an entry in a list of items, which tells no layer. What is fixed gets its commonest meaning.
    pub fn of_listed(&mut self, faces: &Faces, sprite: Sprite, can_be_lifted: bool) -> Glyph {
        let setting = Setting::Band(can_be_lifted.then_some(Band::Item));
        self.figures(faces).in_setting(sprite, setting).look.glyph
    }

    pub fn look(&mut self, faces: &Faces, sprite: Sprite, layer: usize) -> Look {
        self.figures(faces).get(sprite, layer).look.clone()
    }

    /// As the face would be drawn if it were alone on its map.
    pub fn explain(&self, face_name: &str, layer: Option<usize>) -> Explanation {
        let (facts, source) = self.atlas.meaning(face_name, layer.map(Band::of_layer));
        let glyph = draw(&self.theme, &mut Initials::default(), facts, face_name).look.glyph;
        let colour = theme::ink::rgb(glyph.colour).unwrap_or(self.theme.foreground);
        Explanation {
            face: face_name.into(),
            class: facts.class.name(),
            kind: facts.kind.into(),
            name: readable(facts.name),
            glyph: String::from_iter(glyph.chars),
            color: format!("#{}", hex::encode(colour)),
            width: facts.size.width,
            height: facts.size.height,
            source: source.name(),
        }
    }

    fn figures<'a>(&'a mut self, faces: &'a Faces) -> Figures<'a> {
        let valid_for = (self.initials.visit(), faces.revision());
        if std::mem::replace(&mut self.known_for, valid_for) != valid_for {
            self.known.clear();
        }
        let Self { atlas, theme, initials, known, .. } = self;
        Figures { atlas, theme, initials, known, faces }
    }
}

/// Resolves each sprite once.
struct Figures<'a> {
    atlas: &'a Atlas,
    theme: &'a Theme,
    initials: &'a mut Initials,
    known: &'a mut Known,
    faces: &'a Faces,
}

impl Figures<'_> {
    fn get(&mut self, sprite: Sprite, layer: usize) -> &Figure {
        let setting = match layer {
            _ if !self.faces.are_stacked() => Setting::Band(Some(Band::of_layer(layer))),
            0 => Setting::Bottom,
            ECHO_LAYER => Setting::Echo,
            _ => Setting::Above,
        };
        self.in_setting(sprite, setting)
    }

    fn in_setting(&mut self, sprite: Sprite, setting: Setting) -> &Figure {
        match self.known.entry((sprite, setting)) {
            Entry::Occupied(known) if !known.get().is_provisional => known.into_mut(),
            entry => {
                let figure =
                    resolve(self.atlas, self.theme, self.initials, self.faces, sprite, setting);
                entry.insert_entry(figure).into_mut()
            }
        }
    }
}

#[cold]
fn resolve(
    atlas: &Atlas,
    theme: &Theme,
    initials: &mut Initials,
    faces: &Faces,
    sprite: Sprite,
    setting: Setting,
) -> Figure {
    let face = faces.of_sprite(sprite);
    let name = face.map_or("", |face| face.name.as_str());
    let picture = faces.outline(sprite).zip(face.and_then(|face| face.colour));
    let mut facts = match setting {
        Setting::Band(band) => atlas.meaning(name, band).0,
        _ => stacked::meaning(atlas, name, picture, setting != Setting::Above),
    };
    if setting == Setting::Echo {
        (facts.class, facts.kind, facts.blocks) = (Class::Effect, facts::UNDRAWN, false);
    }
    if let Some(face) = face {
        // A head is never sent from further away, so a larger face could not be drawn whole.
        let side = |tiles: u16| tiles.clamp(1, HEAD_MARGIN + 1);
        facts.size = Extent::new(side(face.size.width), side(face.size.height));
        facts.colour = face.colour.unwrap_or(facts.colour);
    }
    Figure { is_provisional: face.is_none(), ..draw(theme, initials, facts, name) }
}

fn draw(theme: &Theme, initials: &mut Initials, mut facts: Facts, face_name: &str) -> Figure {
    let mut letters = ['?'; 2];
    if facts.class == Class::Creature {
        (letters, facts.colour) = initials.of(facts.name, facts::stem(face_name), facts.colour);
    }
    // Capitals tell one large creature from a pack of small ones.
    if facts.size != Extent::ONE {
        letters = letters.map(|letter| letter.to_ascii_uppercase());
    }
    if marks::is_secret(&facts) {
        facts.name = "wall";
    }
    let mut glyph = marks::glyph(theme, &facts, face_name, letters);
    // Without a label this may as well be a monster that shares the face, so it keeps its letters.
    if facts.kind == PLAYER_KIND && glyph.chars == letters {
        let chars = [letters[0].to_ascii_uppercase(), letters[1]];
        glyph = Glyph { chars, ..marks::special(theme, Special::OtherPlayer, glyph) };
    }
    let Facts { class, kind, name, blocks, size, joins, .. } = facts;
    Figure {
        look: Look {
            class,
            kind,
            name: readable(name),
            blocks,
            drawn: kind != facts::UNDRAWN,
            glyph,
        },
        size,
        is_secret: marks::is_secret(&facts),
        is_joined: joins.is_some(),
        remembered: marks::remembered(theme, glyph),
        in_poor_light: marks::in_poor_light(theme, glyph, &facts),
        is_provisional: false,
    }
}

/// A guessed name is part of a face's name, which has underscores for spaces.
fn readable(name: &str) -> Text {
    Text::clean(&name.replace('_', " "))
}
