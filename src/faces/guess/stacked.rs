//! Faces on a classic map, where a layer tells only whether a face lies at the bottom.

use super::{Category, Source, facts_of, unknown};
use crate::faces::atlas::Atlas;
use crate::faces::facts::joins::{EAST, NORTH, SOUTH, WEST};
use crate::faces::facts::{self, Band, Class, Facts, PLAIN, UNDRAWN};
use crate::world::faces::Outline;

const ALL_SIDES: u8 = NORTH | EAST | SOUTH | WEST;

/// `None` if neither the atlas nor a guess recognises the name.
fn by_name<'a>(atlas: &Atlas, face_name: &'a str, is_bottom: bool) -> Option<Facts<'a>> {
    let same = atlas.uses(face_name).next().map(|_| face_name);
    let like = same.or_else(|| atlas.other_frame(facts::stem(face_name)));
    let uses = || like.into_iter().flat_map(|face| atlas.uses(face));
    // The bottom face need not be a floor: a wall or a creature may have none under it.
    let fitting = uses().find(|facts| (facts.band == Band::Floor) == is_bottom);
    fitting.or_else(|| uses().next()).or_else(|| {
        let (facts, source) = unknown(atlas, face_name, None);
        (source != Source::Layer).then_some(facts)
    })
}

pub fn meaning<'a>(
    atlas: &Atlas,
    face_name: &'a str,
    picture: Option<(Outline, [u8; 3])>,
    is_bottom: bool,
) -> Facts<'a> {
    let band = if is_bottom { Band::Floor } else { Band::Living };
    by_name(atlas, face_name, is_bottom).unwrap_or_else(|| match picture {
        Some((outline, colour)) => by_picture(face_name, outline, colour, is_bottom),
        None => unknown(atlas, face_name, Some(band)).0,
    })
}

/// Guesses from colour and outline. Any tall shape counts as a creature, to be safe.
fn by_picture(face_name: &str, outline: Outline, colour: [u8; 3], is_bottom: bool) -> Facts<'_> {
    let [red, green, blue] = colour.map(u16::from);
    let is_blue = blue * 4 > red.max(green) * 5;
    let is_fiery = red > 180 && red > 2 * green.max(blue);
    let is_black = red.max(green).max(blue) < 32;
    let is_green = green > 2 * red && green > blue && !is_black;
    let Outline { cover, width, height, sides } = outline;
    let (class, kind, name) = match sides {
        _ if cover == 0 && !is_bottom => (Class::Effect, UNDRAWN, "nothing"),
        ALL_SIDES if is_black && cover == 100 => (Class::Wall, "void", "darkness"),
        ALL_SIDES if is_black && !is_bottom => (Class::Effect, UNDRAWN, "shade"),
        _ if is_bottom && is_blue => (Class::Water, PLAIN, "water"),
        _ if is_bottom && is_green => (Class::Floor, "grass", "ground"),
        _ if is_bottom && is_fiery => (Class::Floor, "lava", "ground"),
        _ if is_bottom => (Class::Floor, PLAIN, "ground"),
        _ if is_green && height >= 90 => (Class::Scenery, "tree", "something green"),
        _ if sides.count_ones() >= 2 => (Class::Wall, PLAIN, "wall"),
        _ if is_black => (Class::Scenery, PLAIN, "something"),
        _ if height >= 70 && height > width && cover >= 15 => (Class::Creature, PLAIN, "something"),
        _ if sides != 0 => (Class::Scenery, PLAIN, "something"),
        _ => (Class::Item, PLAIN, "something"),
    };
    let name = if face_name.is_empty() { name } else { face_name };
    let joins = Some(sides).filter(|&sides| class == Class::Wall && sides != ALL_SIDES);
    Facts { joins, colour, ..facts_of(Category { class, kind }, name, None) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nameless_pictures_are_told_apart_by_place_colour_and_outline() {
        let class = |(cover, width, height, sides), colour, is_bottom| {
            let picture = (Outline { cover, width, height, sides }, colour);
            meaning(&Atlas::builtin(), "", Some(picture), is_bottom).class
        };
        let (whole, grey) = ((100, 100, 100, ALL_SIDES), [150; 3]);
        assert_eq!(class(whole, grey, true), Class::Floor);
        assert_eq!(class(whole, [40, 80, 170], true), Class::Water);
        assert_eq!(class((20, 30, 100, NORTH | SOUTH), grey, false), Class::Wall);
        assert_eq!(class((25, 60, 90, 0), grey, false), Class::Creature);
        assert_eq!(class((8, 80, 30, 0), grey, false), Class::Item);
    }

    #[test]
    fn known_face_keeps_its_meaning_at_any_depth() {
        let atlas = Atlas::builtin();
        for is_bottom in [true, false] {
            assert_eq!(meaning(&atlas, "orc.111", None, is_bottom).class, Class::Creature);
            assert_eq!(meaning(&atlas, "wall_5.111", None, is_bottom).class, Class::Wall);
        }
    }
}
