//! How each meaning looks. The files in `themes/` are the only source of the stock marks.

mod file;
pub mod ink;
#[cfg(test)]
mod tests;

pub use file::{choose, load};
use itertools::chain;
use ratatui::style::Color;
use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use crate::faces::Class;

/// Marks for a state or a role, not for a kind of face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Special {
    Player,
    OtherPlayer,
    PartyMember,
    Peaceful,
    Pet,
    SignedBuilding,
    OpenDoor,
    Dark,
    Remembered,
    Note,
    Avoid,
}

/// What the terminal can show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub ascii: bool,
    /// With 16 colours or none, shades of grey cannot be relied on.
    pub few_colours: bool,
    /// Draws poor light as full light, to save redrawing a ring of tiles at every step.
    pub ignores_darkness: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Paint {
    /// An index into [`Theme::palette`].
    Palette(usize),
    Picture,
}

/// One rule of a theme. Fields that are `None` come from the rules under it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    glyph: Option<[char; 2]>,
    ascii: Option<[char; 2]>,
    paint: Option<Paint>,
    pub bold: Option<bool>,
}

impl Mark {
    fn over(self, under: Self) -> Self {
        Self {
            glyph: self.glyph.or(under.glyph),
            ascii: self.ascii.or(under.ascii),
            paint: self.paint.or(under.paint),
            bold: self.bold.or(under.bold),
        }
    }
}

/// The rules of one file.
#[derive(Clone, Debug, Default)]
struct Layer {
    classes: FxHashMap<Class, Mark>,
    kinds: FxHashMap<String, Mark>,
    faces: Vec<(WildMatch, Mark)>,
}

#[derive(Clone, Debug)]
struct PaletteEntry {
    name: String,
    colour: Color,
    for_creatures: Color,
}

#[derive(Clone, Debug, Default)]
pub struct Theme {
    pub limits: Limits,
    pub background: [u8; 3],
    /// The assumed colour of the terminal's default text.
    pub foreground: [u8; 3],
    /// Starts with [`ink::HUES`].
    palette: Vec<PaletteEntry>,
    specials: FxHashMap<Special, Mark>,
    layers: Vec<Layer>,
    /// If this follows the terminal, the shipped themes for a dark and for a light background.
    pair: Option<[&'static str; 2]>,
}

impl Theme {
    /// Within a file a face beats a kind, which beats a class. Any rule beats the files under it.
    pub fn mark(&self, class: Class, kind: &str, face_name: &str) -> Mark {
        let rules = self.layers.iter().flat_map(|layer| {
            let faces = layer.faces.iter().filter(|(pattern, _)| pattern.matches(face_name));
            chain!(layer.classes.get(&class), layer.kinds.get(kind), faces.map(|(_, mark)| mark))
        });
        rules.fold(Mark::default(), |under, mark| mark.over(under))
    }

    pub fn special(&self, special: Special) -> Mark {
        self.specials.get(&special).copied().unwrap_or_default()
    }

    pub fn chars(&self, mark: Mark) -> Option<[char; 2]> {
        if self.limits.ascii { mark.ascii } else { mark.glyph }
    }

    pub fn colour(&self, mark: Mark, picture: [u8; 3], is_creature: bool) -> Option<Color> {
        let entry = self.palette.get(match mark.paint? {
            Paint::Palette(index) => index,
            Paint::Picture => ink::hue(picture),
        })?;
        Some(if is_creature { entry.for_creatures } else { entry.colour })
    }

    pub fn knows_kind(&self, kind: &str) -> bool {
        self.layers.iter().any(|layer| layer.kinds.contains_key(kind))
    }
}
