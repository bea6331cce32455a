//! Infers what a face depicts when the atlas does not say.
//!
//! Evidence is tried from the most specific to the least: another frame of the picture, a face of
//! the same family, English words in the name, words shared with known faces, and the layer.
//! Missing a creature can be fatal, so a face on the living or flying layers counts as one unless
//! its name clearly says otherwise.

mod lexicon;
pub mod stacked;
#[cfg(test)]
mod tests;

use super::atlas::{Atlas, ROLLS};
use super::facts::{self, Band, Category, Class, Facts, PLAIN, UNDRAWN, words};
use crate::protocol::Extent;

const UNKNOWN_COLOUR: [u8; 3] = [128; 3];

/// Bounds the work that a long name can cause.
const MAX_STEM_LEN: usize = 48;

/// The evidence for a meaning, from the surest to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Source {
    Atlas,
    /// Known faces with the same stem, family or words.
    Likeness,
    /// English words in the name.
    Words,
    /// Nothing but the layer, if even that.
    Layer,
}

/// What the face depicts on `band`, or in its commonest use if no layer is known.
pub fn meaning<'a>(atlas: &Atlas, face_name: &'a str, band: Option<Band>) -> (Facts<'a>, Source) {
    let listed = known(atlas, face_name, band).map(|facts| (facts, Source::Atlas));
    listed.unwrap_or_else(|| unknown(atlas, face_name, band))
}

/// The face's use on `band`, or else its commonest use adapted to that band.
fn known(atlas: &Atlas, face_name: &str, band: Option<Band>) -> Option<Facts<'static>> {
    let mut uses = atlas.uses(face_name);
    let commonest = uses.next()?;
    let Some(band) = band.filter(|&band| band != commonest.band) else { return Some(commonest) };
    // Servers of 2026 send what can be rolled among the living.
    if band == Band::Living && commonest.class != Class::Wall && atlas.has_trait(ROLLS, face_name) {
        let (class, kind) = (Class::Scenery, "boulder");
        return Some(Facts { band, class, kind, blocks: true, joins: None, ..commonest });
    }
    uses.find(|facts| facts.band == band).or_else(|| Some(moved_to(band, commonest)))
}

fn unknown<'a>(atlas: &Atlas, face_name: &'a str, band: Option<Band>) -> (Facts<'a>, Source) {
    let stem = facts::stem(face_name);
    if stem == "speech" || stem.starts_with("hpbar_") {
        let overlay = Category { class: Class::Effect, kind: UNDRAWN };
        return (facts_of(overlay, stem, band), Source::Words);
    }
    if let Some(frame) = atlas.other_frame(stem).and_then(|face| known(atlas, face, band))
        && is_safe(frame.class, band)
    {
        return (frame, Source::Likeness);
    }
    let short = stem.get(..stem.floor_char_boundary(MAX_STEM_LEN)).unwrap_or(stem);
    let words = words(short);
    let index = atlas.index();
    let is_allowed = |category: &Category| is_safe(category.class, band);
    let (category, source) = if band == Some(Band::Living) && lexicon::rolls(&words) {
        (Category { class: Class::Scenery, kind: "boulder" }, Source::Words)
    } else if let Some(family) = index.family(&words, band).filter(is_allowed) {
        (family, Source::Likeness)
    } else if let Some(named) = lexicon::read(&words, band) {
        (named, Source::Words)
    } else if band == Some(Band::Fixed) && has_wall_suffix(short) {
        (Category { class: Class::Wall, kind: PLAIN }, Source::Words)
    } else if let Some(alike) = index.shared_words(&words, band) {
        (alike, Source::Likeness)
    } else {
        (Category { class: usual_class(band), kind: PLAIN }, Source::Layer)
    };
    (facts_of(category, stem, band), source)
}

/// Whether a similar name is enough evidence for `class`. A possible creature is never taken for
/// something harmless.
fn is_safe(class: Class, band: Option<Band>) -> bool {
    match band {
        Some(Band::Living) => matches!(class, Class::Creature | Class::Generator | Class::Door),
        Some(Band::Flying) => matches!(class, Class::Creature | Class::Generator | Class::Effect),
        _ => true,
    }
}

/// Anything may be numbered 1 or 2, but few things besides walls come in sixteen pieces.
fn has_wall_suffix(stem: &str) -> bool {
    facts::joins_in(stem).is_some_and(|joins| !matches!(joins, 1 | 2))
}

fn usual_class(band: Option<Band>) -> Class {
    match band {
        Some(Band::Floor) => Class::Floor,
        Some(Band::Fixed) | None => Class::Scenery,
        Some(Band::Item) => Class::Item,
        Some(Band::Living | Band::Flying) => Class::Creature,
    }
}

fn facts_of(Category { class, kind }: Category, stem: &str, band: Option<Band>) -> Facts<'_> {
    let is_line = class == Class::Wall && matches!(kind, PLAIN | "weak");
    Facts {
        band: band.unwrap_or(match class {
            Class::Floor | Class::Water => Band::Floor,
            Class::Item | Class::Generator => Band::Item,
            Class::Creature => Band::Living,
            Class::Effect => Band::Flying,
            _ => Band::Fixed,
        }),
        class,
        kind,
        name: if stem.is_empty() { "something" } else { stem },
        size: Extent::ONE,
        blocks: match class {
            Class::Water => kind != "shallows",
            Class::Door => !stem.contains("open"),
            Class::Wall | Class::Creature | Class::Generator => true,
            _ => kind == "boulder",
        },
        joins: facts::joins_in(stem).filter(|_| is_line),
        colour: UNKNOWN_COLOUR,
        is_peaceful: false,
        delay: 0,
        entrances: None,
    }
}

/// The class of a face on a band where the atlas has no row for it. Maps reuse faces, as for a
/// sword that fights or a statue of a troll. Generators, doors and invulnerable townsfolk appear on
/// several layers and keep their class.
pub fn class_on(band: Band, class: Class) -> Class {
    match (class, band) {
        (Class::Generator | Class::Door, Band::Living) => class,
        (_, Band::Living) => Class::Creature,
        (Class::Item, Band::Flying) => Class::Effect,
        (Class::Water | Class::Exit | Class::Building, Band::Floor) => class,
        (_, Band::Floor) => Class::Floor,
        (Class::Item | Class::Creature, Band::Fixed) => Class::Scenery,
        (Class::Effect | Class::Scenery, Band::Item) => Class::Item,
        _ => class,
    }
}

fn moved_to(band: Band, known: Facts<'_>) -> Facts<'_> {
    let class = class_on(band, known.class);
    if known.band == band || known.kind == UNDRAWN || class == known.class {
        return known;
    }
    let kind = match (known.class, class) {
        (Class::Creature, _) => "statue",
        (_, Class::Creature) | (Class::Generator | Class::Effect, _) => PLAIN,
        _ => known.kind,
    };
    Facts { band, class, kind, blocks: class == Class::Creature, joins: None, ..known }
}
