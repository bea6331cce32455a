//! From a face's meaning to its glyph, by the theme.

use ratatui::style::Color;

use super::theme::{Special, Theme};
use super::{Glyph, initials, shapes};
use crate::faces::Sighting;
use crate::faces::facts::{self, Class, Facts};
use crate::world::attitudes::Attitude;

/// Applies a special mark on top of `under`.
pub fn special(theme: &Theme, special: Special, under: Glyph) -> Glyph {
    let mark = theme.special(special);
    let is_creature =
        matches!(special, Special::Player | Special::OtherPlayer | Special::PartyMember);
    Glyph {
        chars: theme.chars(mark).unwrap_or(under.chars),
        colour: theme.colour(mark, [0; 3], is_creature).unwrap_or(under.colour),
        bold: mark.bold.unwrap_or(false),
        dim: false,
    }
}

pub fn remembered(theme: &Theme, lit: Glyph) -> Glyph {
    match theme.limits.few_colours {
        true => Glyph { dim: true, ..Glyph::new(lit.chars, Color::Reset) },
        false => special(theme, Special::Remembered, lit),
    }
}

/// Plain floor changes its character too, so that darkness shows without colour.
pub fn in_poor_light(theme: &Theme, lit: Glyph, facts: &Facts) -> Glyph {
    let can_darken = facts.class == Class::Floor && !matches!(facts.kind, "lava" | "trap");
    if theme.limits.ignores_darkness || !can_darken {
        return lit;
    }
    let dark = special(theme, Special::Dark, lit);
    let is_plain = Some(lit.chars) == theme.chars(theme.mark(Class::Floor, facts::PLAIN, ""));
    if is_plain { dark } else { Glyph { chars: lit.chars, ..dark } }
}

/// The glyph of one tile. `letters` are used if the theme gives no characters, as for creatures.
pub fn glyph(theme: &Theme, facts: &Facts, face_name: &str, letters: [char; 2]) -> Glyph {
    let class = if facts.is_secret() { Class::Wall } else { facts.class };
    let joins = facts.joins.filter(|_| class == Class::Wall);
    // A building's or generator's kind is free text, which must not match a theme rule by chance.
    let is_by_class = joins.is_some() || matches!(class, Class::Building | Class::Generator);
    let mark = theme.mark(class, if is_by_class { facts::PLAIN } else { facts.kind }, face_name);
    let chars = theme.chars(mark).or_else(|| match (class, joins) {
        (_, Some(joins)) => Some(shapes::wall(joins, facts.kind == "weak", theme.limits.ascii)),
        (Class::Wall, None) => theme.chars(theme.mark(class, "rock", face_name)),
        _ => Some(letters),
    });
    let colour =
        theme.colour(mark, facts.colour, matches!(class, Class::Creature | Class::Generator));
    let (chars, bold) = (chars.unwrap_or(['?'; 2]), mark.bold.unwrap_or(false));
    let glyph = Glyph { chars, colour: colour.unwrap_or_default(), bold, dim: false };
    match (class, glyph.chars) {
        (Class::Door, _) if !facts.blocks => special(theme, Special::OpenDoor, glyph),
        (Class::Building, _) if facts.kind != facts::PLAIN => {
            special(theme, Special::SignedBuilding, glyph)
        }
        (Class::Generator, [sign, ' ']) => {
            Glyph { chars: [sign, initials::first_letter(facts.kind)], ..glyph }
        }
        _ => glyph,
    }
}

/// A creature's glyph. A capital tells its attitude where colour cannot.
pub fn with_attitude(theme: &Theme, hostile: Glyph, attitude: Attitude) -> Glyph {
    let [first, second] = hostile.chars.map(|letter| letter.to_ascii_lowercase());
    let (role, chars) = match attitude {
        Attitude::Hostile => return hostile,
        Attitude::Pet => (Special::Pet, [first, second.to_ascii_uppercase()]),
        _ => (Special::Peaceful, [first.to_ascii_uppercase(), second]),
    };
    special(theme, role, Glyph { chars, ..hostile })
}

/// `@`, and the first letter of the name.
pub fn other_player(theme: &Theme, player: &Sighting) -> Glyph {
    let role = if player.is_party_member { Special::PartyMember } else { Special::OtherPlayer };
    let glyph = special(theme, role, Glyph::BLANK);
    let letter = initials::first_letter(&player.name).to_ascii_uppercase();
    Glyph { chars: [glyph.chars[0], letter], ..glyph }
}
