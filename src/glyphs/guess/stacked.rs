//! Faces on a classic map, where a layer tells only whether a face lies at the bottom.

use super::{Verdict, facts_of, unknown};
use crate::glyphs::atlas::{Atlas, Source};
use crate::glyphs::facts::joins::{EAST, NORTH, SOUTH, WEST};
use crate::glyphs::facts::{Band, Class, Facts, PLAIN, UNDRAWN};
use crate::world::faces::Outline;

const ALL_SIDES: u8 = NORTH | EAST | SOUTH | WEST;

/// In percent of the tile's height. What is lower is taken to lie on the ground.
const LOWEST_CREATURE: u8 = 75;

pub fn by_name<'a>(atlas: &'a Atlas, face_name: &'a str, is_bottom: bool) -> Facts<'a> {
    let like = atlas.uses(face_name).next().map(|_| face_name);
    let like = like.or_else(|| atlas.other_frame(crate::glyphs::facts::stem(face_name)));
    let uses = || like.into_iter().flat_map(|face| atlas.uses(face));
    // A wall or a creature may stand where there is no floor, so the bottom forces no meaning.
    let fitting = uses().find(|facts| (facts.band == Band::Floor) == is_bottom);
    fitting.or_else(|| uses().next()).unwrap_or_else(|| match unknown(atlas, face_name, None) {
        (_, Source::Layer) if is_bottom => unknown(atlas, face_name, Some(Band::Floor)).0,
        (_, Source::Layer) => unknown(atlas, face_name, Some(Band::Living)).0,
        (facts, _) => facts,
    })
}

/// For a face with no name. What stands upright may be a creature, and so counts as one.
pub fn by_picture(outline: Outline, colour: [u8; 3], is_bottom: bool) -> Facts<'static> {
    let [red, green, blue] = colour.map(u16::from);
    let leads = |one: u16, others: u16| one * 4 > others * 5;
    let (is_green, is_blue) = (leads(green, red.max(blue)), leads(blue, red.max(green)));
    let is_black = red.max(green).max(blue) < 16;
    let Outline { cover, height, sides } = outline;
    let (class, kind, name) = match sides {
        _ if cover == 0 && !is_bottom => (Class::Effect, UNDRAWN, "nothing"),
        ALL_SIDES if is_black && cover == 100 => (Class::Wall, "void", "darkness"),
        ALL_SIDES if is_black && !is_bottom => (Class::Effect, UNDRAWN, "shade"),
        _ if is_bottom && is_blue => (Class::Water, PLAIN, "water"),
        _ if is_bottom && is_green => (Class::Floor, "grass", "ground"),
        _ if is_bottom && red > 3 * green.max(blue) => (Class::Floor, "lava", "ground"),
        _ if is_bottom => (Class::Floor, PLAIN, "ground"),
        _ if sides.count_ones() >= 2 && !is_green => (Class::Wall, PLAIN, "wall"),
        _ if height < LOWEST_CREATURE => (Class::Item, PLAIN, "something"),
        _ if is_green && cover >= 40 => (Class::Scenery, "tree", "something green"),
        _ => (Class::Creature, PLAIN, "something"),
    };
    let joins = Some(sides).filter(|&sides| class == Class::Wall && sides != ALL_SIDES);
    Facts { joins, colour, ..facts_of(Verdict { class, kind }, name, None) }
}
