//! What the layer alone says about a face.

use super::facts::{self, Band, Class, Facts, PLAIN, UNDRAWN};
use crate::geometry::Extent;

const UNKNOWN_COLOUR: [u8; 3] = [128; 3];

pub fn unknown(face_name: &str, band: Band) -> Facts<'_> {
    let stem = facts::stem(face_name);
    let is_overlay = stem == "speech" || stem.starts_with("hpbar_");
    let class = match band {
        _ if is_overlay => Class::Effect,
        Band::Floor => Class::Floor,
        Band::Fixed => Class::Scenery,
        Band::Item => Class::Item,
        // A spell taken for a creature does less harm than a bat taken for a spell.
        Band::Living | Band::Flying => Class::Creature,
    };
    Facts {
        band,
        class,
        kind: if is_overlay { UNDRAWN } else { PLAIN },
        name: if stem.is_empty() { "something" } else { stem },
        size: Extent::ONE,
        blocks: class == Class::Creature,
        joins: None,
        colour: UNKNOWN_COLOUR,
    }
}

/// Maps lend faces to other things: a sword that fights, or a statue of a troll. Generators,
/// and townsfolk who cannot be harmed, come on the item layers and stay what they are.
pub fn moved_to(band: Band, known: Facts<'_>) -> Facts<'_> {
    if known.band == band || known.kind == UNDRAWN {
        return known;
    }
    let (class, kind) = match (known.class, band) {
        (Class::Item | Class::Scenery | Class::Effect, Band::Living) => (Class::Creature, PLAIN),
        (Class::Item, Band::Flying) => (Class::Effect, known.kind),
        (Class::Item, Band::Floor | Band::Fixed) => (Class::Scenery, known.kind),
        (Class::Creature, Band::Floor | Band::Fixed) => (Class::Scenery, "statue"),
        (Class::Effect, Band::Item) => (Class::Item, PLAIN),
        _ => return known,
    };
    Facts { band, class, kind, blocks: class == Class::Creature, ..known }
}
