//! Chooses the two characters and the colour of each map tile.
//!
//! [`crate::faces`] says what a face depicts, and the [`Theme`] says how that looks.

mod initials;
mod legend;
mod marks;
mod scene;
mod shapes;
#[cfg(test)]
pub mod tests;
pub mod theme;

use ratatui::style::Color;

use self::initials::Initials;
pub use self::scene::{POOR_LIGHT, Scene};
use self::scene::{Rank, is_danger};
use self::theme::{Special, Theme};
use crate::faces::facts::{self, Band, Facts};
use crate::faces::{Atlas, Class, Classifier, Look, Placement, Sighting, SpriteCache, guess};
use crate::protocol::Extent;
use crate::text::Text;
use crate::world::faces::{Faces, Sprite};
use crate::world::marks::Mark;

/// The kind of the faces that player characters use.
const PLAYER_KIND: &str = "player";

/// One tile: two characters and their style, with no background.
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

/// What a sprite depicts, and its glyph in each kind of light.
#[derive(Clone, Debug)]
struct Appearance {
    look: Look,
    rank: Rank,
    is_danger: bool,
    is_secret: bool,
    is_joined: bool,
    glyph: Glyph,
    remembered: Glyph,
    in_poor_light: Glyph,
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

#[derive(Clone, Default)]
pub struct Glyphs {
    pub classifier: Classifier,
    theme: Theme,
    initials: Initials,
    cache: SpriteCache<Appearance>,
    /// The visit to a map for which `initials` and `cache` hold.
    visit: u32,
}

impl Glyphs {
    pub fn new(atlas: Atlas, theme: Theme) -> Self {
        Self { classifier: Classifier::new(atlas), theme, ..Self::default() }
    }

    pub fn use_atlas(&mut self, atlas: Atlas) {
        self.classifier.use_atlas(atlas);
        self.cache.clear();
    }

    pub fn use_ascii(&mut self) {
        self.theme.limits.ascii = true;
        self.cache.clear();
    }

    pub fn suit_background(&mut self, background: [u8; 3]) {
        if let Some(theme) = self.theme.on(background) {
            self.theme = theme;
            self.cache.clear();
        }
    }

    /// Call for each new connection, since each numbers its faces differently.
    pub fn forget_faces(&mut self) {
        self.classifier.forget_faces();
        self.cache.clear();
    }

    /// A blank glyph in the style of remembered tiles.
    pub fn remembered(&self) -> Glyph {
        marks::remembered(&self.theme, Glyph::BLANK)
    }

    /// The glyph for an entry in an item list. Lists have no layers, so an item that cannot be
    /// lifted gets its face's commonest meaning.
    pub fn of_item(&mut self, faces: &Faces, sprite: Sprite, can_be_lifted: bool) -> Glyph {
        self.appearance(faces, sprite, Placement::Band(can_be_lifted.then_some(Band::Item))).glyph
    }

    pub fn of_sighting(&mut self, faces: &Faces, seen: &Sighting) -> Glyph {
        let glyph = self.of_sprite(faces, seen.sprite, seen.layer);
        match seen.class {
            _ if seen.is_player => marks::other_player(&self.theme, seen),
            Class::Creature => marks::with_attitude(&self.theme, glyph, seen.attitude),
            _ => glyph,
        }
    }

    /// `None` for a mark that is not drawn.
    pub fn of_mark(&self, mark: Mark) -> Option<Glyph> {
        let special = match mark {
            Mark::Note => Special::Note,
            Mark::Avoid => Special::Avoid,
            _ => return None,
        };
        Some(marks::special(&self.theme, special, Glyph::BLANK))
    }

    /// Describes the face as it would be drawn alone on a map.
    pub fn explain(&self, face_name: &str, layer: Option<usize>) -> Explanation {
        let (facts, source) =
            guess::meaning(self.classifier.atlas(), face_name, layer.map(Band::of_layer));
        let glyph = draw(&self.theme, &mut Initials::default(), facts, face_name).glyph;
        let colour = theme::ink::rgb(glyph.colour).unwrap_or(self.theme.foreground);
        Explanation {
            face: face_name.into(),
            class: facts.class.name(),
            kind: facts.kind.into(),
            name: facts.readable_name(),
            glyph: String::from_iter(glyph.chars),
            color: format!("#{}", hex::encode(colour)),
            width: facts.size.width,
            height: facts.size.height,
            source: source.into(),
        }
    }

    pub fn of_sprite(&mut self, faces: &Faces, sprite: Sprite, layer: usize) -> Glyph {
        self.on_layer(faces, sprite, layer).glyph
    }

    fn on_layer(&mut self, faces: &Faces, sprite: Sprite, layer: usize) -> &Appearance {
        self.appearance(faces, sprite, Placement::of_layer(faces, layer))
    }

    fn appearance(&mut self, faces: &Faces, sprite: Sprite, placement: Placement) -> &Appearance {
        self.cache.get(self.classifier.atlas(), faces, sprite, placement, |facts, name| {
            draw(&self.theme, &mut self.initials, facts, name)
        })
    }
}

#[cold]
fn draw(theme: &Theme, initials: &mut Initials, mut facts: Facts, face_name: &str) -> Appearance {
    let mut letters = ['?'; 2];
    if facts.class == Class::Creature {
        (letters, facts.colour) = initials.of(facts.name, facts::stem(face_name), facts.colour);
    }
    // Capitals tell one large creature from a pack of small ones.
    if facts.size != Extent::ONE {
        letters = letters.map(|letter| letter.to_ascii_uppercase());
    }
    let mut glyph = marks::glyph(theme, &facts, face_name, letters);
    // An unlabelled player face may be a monster's, so it keeps its letters instead of `@`.
    if facts.kind == PLAYER_KIND && glyph.chars == letters {
        let chars = [letters[0].to_ascii_uppercase(), letters[1]];
        glyph = Glyph { chars, ..marks::special(theme, Special::OtherPlayer, glyph) };
    }
    let look = facts.look();
    Appearance {
        rank: Rank::of(&look),
        is_danger: is_danger(&look),
        look,
        is_secret: facts.is_secret(),
        is_joined: facts.joins.is_some(),
        glyph,
        remembered: marks::remembered(theme, glyph),
        in_poor_light: marks::in_poor_light(theme, glyph, &facts),
    }
}
