//! How items and other things are named in lists.

use ratatui::text::{Line, Span};

use crate::protocol::{Item, ItemFlags, Point};
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::ui::style;
use crate::world::faces::{Faces, Sprite};
use crate::world::{World, money};

pub fn glyph(item: &Item, faces: &Faces, glyphs: &mut Glyphs) -> Glyph {
    glyphs.of_item(faces, Sprite::Face(item.face), item.weight.is_some())
}

pub fn named(glyph: Glyph, name: &str) -> Line<'static> {
    Span::styled(String::from_iter(glyph.chars), style::glyph(glyph)) + format!(" {name}").into()
}

pub fn name(item: &Item) -> String {
    match item.is_next_page() {
        // The server's own wording asks for a mouse click.
        true => item.name.singular.replace("Click here to see", "Show"),
        false => item.counted_name(),
    }
}

/// The item's flags in words, so that none depends on colour.
pub fn state(item: &Item) -> String {
    let words: Vec<_> = item.flags.words().collect();
    if words.is_empty() { String::new() } else { format!("({})", words.join(", ")) }
}

pub fn weight(item: &Item) -> String {
    let grams = item.weight.map(|each| i64::from(each).saturating_mul(item.count.into()));
    grams.map(kilograms).unwrap_or_default()
}

pub fn kilograms(grams: i64) -> String {
    format!("{:.1} kg", grams as f64 / 1000.0)
}

/// The item's most important flag, or else its weight, for a narrow pane. Goods show their price.
pub fn remark(item: &Item, price: Option<u64>) -> String {
    if let Some(price) = price.filter(|_| item.flags.any_of(ItemFlags::UNPAID)) {
        return format!("costs {}", money::format(price));
    }
    let minor = ItemFlags::LOCKED.0 | ItemFlags::UNIDENTIFIED.0 | ItemFlags::READ.0;
    ItemFlags(item.flags.0 & !minor).words().next().map_or_else(|| weight(item), String::from)
}

/// The sort order and the name of the item's group.
pub fn group(item: &Item, world: &World) -> (u8, &'static str) {
    match item.kind {
        _ if world.is_container(item) => (6, "Bags"),
        100..200 => (0, "Weapons"),
        250..380 => (1, "Armour"),
        380..400 => (2, "Jewellery"),
        650..750 => (3, "Magic"),
        1000..1050 => (4, "Books"),
        600..640 => (5, "Food"),
        450..470 | 800..850 | 1100..1150 => (7, "Tools"),
        640..650 | 2000..2050 => (8, "Valuables"),
        _ => (9, "Other"),
    }
}

/// The steps to `offset` and the nearest of eight directions, such as ` 4 NW`.
pub fn bearing(offset: Point) -> String {
    let (east, south) = (i64::from(offset.x), i64::from(offset.y));
    let letter = |along: i64, across: i64, [back, forth]: [&'static str; 2]| match along {
        _ if along.abs() * 2 <= across.abs() => "",
        ..0 => back,
        _ => forth,
    };
    let way = [letter(south, east, ["N", "S"]), letter(east, south, ["W", "E"])].concat();
    let steps = offset.distance(Point::default());
    if steps == 0 { "here ".into() } else { format!("{steps:>2} {way:<2}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bearing_is_the_nearest_of_eight_directions() {
        let bearings = [(-2, -2), (-4, 1), (0, 12), (3, 2)].map(|(x, y)| bearing(Point::new(x, y)));
        assert_eq!(bearings, [" 2 NW", " 4 W ", "12 S ", " 3 SE"]);
    }
}
