//! How each meaning looks. This is all that a theme would replace, with `ink` and `shapes`.

use ratatui::style::Color;

use super::facts::{self, Class, Facts};
use super::ink::{self, BLUE, BROWN, GOLD, GREEN, GREY, MAGENTA, ORANGE, PLAIN, RED, TEAL};
use super::{Glyph, initials, shapes};

/// A kind, its Unicode and ASCII characters, and its ink. With no ink, the picture decides.
type Mark = (&'static str, &'static str, &'static str, Option<Color>);

/// A thing is drawn by its kind if that is listed, and otherwise by its class.
const KINDS: &[Mark] = &[
    // Ground
    ("grass", ". ", ". ", Some(GREEN)),
    ("earth", ". ", ". ", Some(BROWN)),
    ("road", "∙∙", "..", Some(BROWN)),
    ("bridge", "══", "==", Some(BROWN)),
    ("ice", ". ", ". ", Some(TEAL)),
    ("brush", "\" ", "\" ", Some(GREEN)),
    ("swamp", "\"~", "\"~", Some(GREEN)),
    ("tree", "♣ ", "T ", Some(GREEN)),
    ("hills", "∩ ", "n ", Some(BROWN)),
    ("mountain", "▲ ", "A ", Some(GREY)),
    ("peak", "▲▲", "AA", Some(GREY)),
    ("stones", ", ", ", ", Some(GREY)),
    ("shallows", "~ ", "~ ", Some(TEAL)),
    ("lava", "≈≈", "^~", Some(RED)),
    // Walls that do not join
    ("rock", "▒▒", "##", Some(GREY)),
    ("void", "░░", "##", Some(GREY)),
    ("hedge", "♣♣", "TT", Some(GREEN)),
    ("earthwall", "▒▒", "%#", Some(BROWN)),
    ("turret", "╬╬", "#!", Some(RED)),
    // Doors, when shut
    ("locked", "+ ", "+ ", Some(RED)),
    ("gate", "##", "++", Some(GOLD)),
    ("spikes", "^^", "^^", Some(GOLD)),
    // Exits
    ("down", "> ", "> ", Some(MAGENTA)),
    ("up", "< ", "< ", Some(MAGENTA)),
    ("portal", "◊ ", "<>", Some(MAGENTA)),
    ("pit", "○ ", "0 ", Some(MAGENTA)),
    ("mat", "$>", "$>", Some(MAGENTA)),
    // Things to use
    ("lever", "╱•", "/o", Some(TEAL)),
    ("lever-pulled", "╲•", "\\o", Some(TEAL)),
    ("button", "□ ", "o ", Some(TEAL)),
    ("sign", "¶ ", "P ", Some(TEAL)),
    ("altar", "╥ ", "_ ", Some(TEAL)),
    ("save-bed", "Zz", "Zz", Some(TEAL)),
    ("service", "¤ ", "&$", Some(TEAL)),
    ("trap", "^ ", "^ ", Some(RED)),
    ("fire", "^^", "^^", Some(ORANGE)),
    // Other scenery
    ("table", "╤═", "TT", Some(BROWN)),
    ("furniture", "π ", "h ", Some(BROWN)),
    ("shelf", "≡ ", "E ", Some(BROWN)),
    ("statue", "& ", "& ", Some(GREY)),
    ("grave", "† ", "t ", Some(GREY)),
    ("boulder", "● ", "O ", Some(GREY)),
    ("fountain", "{}", "{}", Some(BLUE)),
    ("lamp", "☼ ", "Y ", Some(GREY)),
    ("roof", "▒▒", "##", Some(BROWN)),
    ("fog", "::", "::", Some(GREY)),
    ("web", "╳ ", "X ", Some(GREY)),
    ("hatch", "∘ ", ".o", Some(GREY)),
    // Items
    ("weapon", ") ", ") ", Some(TEAL)),
    ("bow", "} ", "} ", Some(TEAL)),
    ("missile", "↑ ", "| ", Some(TEAL)),
    ("armour", "[ ", "[ ", Some(TEAL)),
    ("potion", "! ", "! ", None),
    ("scroll", "? ", "? ", Some(PLAIN)),
    ("book", "? ", "? ", Some(ORANGE)),
    ("wand", "/ ", "/ ", Some(MAGENTA)),
    ("ring", "= ", "= ", Some(GOLD)),
    ("amulet", "♀ ", "\" ", Some(GOLD)),
    ("money", "$ ", "$ ", Some(GOLD)),
    ("gem", "♦ ", "* ", None),
    ("food", "% ", "% ", Some(ORANGE)),
    ("flesh", "% ", "% ", Some(RED)),
    ("key", "⌐ ", "- ", Some(GOLD)),
    ("container", "[]", "[]", Some(ORANGE)),
];

fn mark_of_class(class: Class) -> Mark {
    match class {
        Class::Floor => ("", ". ", ". ", Some(GREY)),
        Class::Water => ("", "≈≈", "~~", Some(BLUE)),
        Class::Wall => ("", "▒▒", "##", Some(PLAIN)),
        Class::Door => ("", "+ ", "+ ", Some(GOLD)),
        Class::Exit => ("", "> ", "> ", Some(MAGENTA)),
        Class::Building => ("", "⌂ ", "/\\", Some(GOLD)),
        Class::Scenery => ("", "; ", "; ", Some(GREY)),
        Class::Item => ("", "( ", "( ", None),
        Class::Creature => ("", "??", "??", None),
        Class::Generator => ("", "Ω ", "& ", Some(RED)),
        Class::Effect => ("", "* ", "* ", None),
    }
}

fn mark_of_kind(facts: &Facts) -> Option<Mark> {
    // These kinds are free words, which might happen to be in the table.
    if matches!(facts.class, Class::Building | Class::Generator) {
        return None;
    }
    KINDS.iter().find(|(kind, ..)| *kind == facts.kind).copied()
}

/// The glyph of one tile of a thing. A creature's letters are left to the caller.
pub fn glyph(facts: &Facts, ascii: bool) -> Glyph {
    let (_, unicode, plain, ink) = mark_of_kind(facts).unwrap_or(mark_of_class(facts.class));
    let mut chars = if ascii { plain } else { unicode }.chars();
    let chars = [(); 2].map(|()| chars.next().unwrap_or(' '));
    let mut glyph = Glyph::new(chars, ink.unwrap_or_else(|| ink::vivid(facts.colour)));
    let line = |joins| shapes::wall(joins, facts.kind == "weak", ascii);
    match (facts.class, facts.joins) {
        (Class::Door, _) if !facts.blocks => glyph = Glyph::new(['\'', ' '], GOLD),
        // A door that joins walls is a secret one.
        (Class::Wall | Class::Door, Some(joins)) => return Glyph::new(line(joins), PLAIN),
        (Class::Generator, _) => glyph.chars[1] = initials::first_letter(facts.kind),
        _ => {}
    }
    glyph.bold = match facts.class {
        Class::Exit | Class::Item | Class::Creature | Class::Generator => true,
        Class::Building => facts.kind != facts::PLAIN,
        Class::Door => facts.blocks && facts.kind != "rock",
        _ => false,
    };
    glyph
}

#[cfg(test)]
pub fn knows(facts: &Facts) -> bool {
    matches!(facts.class, Class::Building | Class::Generator)
        || [facts::PLAIN, facts::UNDRAWN, "weak"].contains(&facts.kind)
        || mark_of_kind(facts).is_some()
}

#[cfg(test)]
mod tests {
    use unicode_width::UnicodeWidthChar;

    use super::*;

    #[test]
    fn every_mark_is_two_narrow_characters() {
        for (_, unicode, ascii, _) in KINDS.iter().copied().chain(Class::ALL.map(mark_of_class)) {
            let widths: Vec<_> = unicode.chars().map(UnicodeWidthChar::width).collect();
            assert_eq!(widths, [Some(1); 2], "{unicode:?}");
            assert!(ascii.is_ascii() && ascii.len() == 2, "{ascii:?}");
        }
    }
}
