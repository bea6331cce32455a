//! The pane beside the map: vitals, what is in view, and the ground.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::LEAST_TOP_ROWS;
use crate::client::Client;
use crate::geometry::Point;
use crate::glyphs::{Glyph, Glyphs, Sighting};
use crate::protocol::item::{Item, Tag};
use crate::protocol::map::Sprite;
use crate::protocol::stats::Stat;
use crate::ui::style;
use crate::ui::widgets::{Canvas, after, row};
use crate::world::World;

const FULL_STOMACH: i64 = 999;
const ITEM_LAYER: usize = 3;
const FIXED_LAYER: usize = 2;

/// The left and right ends of a row.
type Entry = (Line<'static>, String);

pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    client: &Client,
    in_view: &[Sighting],
    glyphs: &mut Glyphs,
) {
    canvas.lines(area, std::iter::repeat(Line::from(Span::styled("│", style::QUIET))));
    vitals(canvas, inside(area), client);

    // The split does not follow the lists' lengths, so that a step moves no heading.
    let lists = after(area, 0, LEAST_TOP_ROWS);
    let view_rows = if lists.height < 6 { 0 } else { lists.height - (lists.height * 2 / 5).max(4) };
    let world = &client.world;
    let in_view = in_view.iter().map(|sighting| {
        (named(sighting.glyph, &sighting.name), bearing(sighting.place - world.map.player()))
    });
    list(canvas, Rect { height: view_rows, ..lists }, "In view", in_view.collect());
    let ground = world.items.at(Tag::GROUND).map(|item| item_entry(item, world, glyphs));
    list(canvas, after(lists, 0, view_rows), "Here", ground.collect());
}

fn inside(area: Rect) -> Rect {
    let inside = after(area, 2, 0);
    Rect { width: inside.width.saturating_sub(1), ..inside }
}

fn list(canvas: &mut Canvas, area: Rect, title: &str, entries: Vec<Entry>) {
    let body = after(inside(area), 0, 1);
    let title = match entries.len().saturating_sub(body.height.into()) {
        0 => title.to_owned(),
        more => format!("{title} +{more}"),
    };
    canvas.line(row(area, 0), Span::styled("├", style::QUIET));
    canvas.rule(after(row(area, 0), 1, 0), &title);
    for (row, (left, right)) in body.rows().zip(entries) {
        canvas.ends(row, left, right);
    }
}

fn named(glyph: Glyph, name: &str) -> Line<'static> {
    Line::from_iter([
        Span::styled(String::from_iter(glyph.chars), style::glyph(glyph)),
        format!(" {name}").into(),
    ])
}

fn item_entry(item: &Item, world: &World, glyphs: &mut Glyphs) -> Entry {
    let layer = if item.weight.is_some() { ITEM_LAYER } else { FIXED_LAYER };
    let glyph = glyphs.look(&world.faces, Sprite::Face(item.face), layer).glyph;
    let name = match item.count {
        1 => item.name.singular.to_string(),
        count => format!("{count} {}", item.name.plural),
    };
    let grams = item.weight.map(|each| u64::from(each) * u64::from(item.count));
    (
        named(glyph, &name),
        grams.map(|grams| format!("{:.1} kg", grams as f64 / 1000.0)).unwrap_or_default(),
    )
}

/// Such as ` 4 NW`: the steps to get there, and the nearest of eight directions.
fn bearing(offset: Point) -> String {
    let (east, south) = (i64::from(offset.x), i64::from(offset.y));
    let letter = |along: i64, across: i64, [back, forth]: [&'static str; 2]| match along {
        _ if along.abs() * 2 <= across.abs() => "",
        ..0 => back,
        _ => forth,
    };
    let direction =
        format!("{}{}", letter(south, east, ["N", "S"]), letter(east, south, ["W", "E"]));
    format!("{:>2} {direction:<2}", offset.distance(Point::default()))
}

fn vitals(canvas: &mut Canvas, area: Rect, client: &Client) {
    let (world, character) = (&client.world, client.character());
    let stat = |stat: Stat| world.stats.get(stat);
    let name = Span::styled(world.player.name.to_string(), style::HEADING);
    let calling = format!("{} {}", character.race, character.class).trim().to_lowercase();
    let calling = if calling.is_empty() { calling } else { format!(", {calling}") };
    canvas.ends(row(area, 0), name + Span::raw(calling), format!("Lv {}", stat(Stat::LEVEL)));

    let pool =
        |now: Stat, most: Stat| (stat(now), stat(most), format!("{}/{}", stat(now), stat(most)));
    let exp = stat(Stat::EXP);
    let experience = match world.rules.level_span(stat(Stat::LEVEL)) {
        Some((from, to)) => {
            (exp.saturating_sub(from), to - from, format!("{}/{}", short(exp), short(to)))
        }
        None => (1, 1, short(exp)),
    };
    let gauges = [
        ("HP", style::HEALTH, pool(Stat::HP, Stat::MAX_HP)),
        ("Mana", style::MANA, pool(Stat::MANA, Stat::MAX_MANA)),
        ("Grace", style::GRACE, pool(Stat::GRACE, Stat::MAX_GRACE)),
        ("Food", style::FOOD, (stat(Stat::FOOD), FULL_STOMACH, stat(Stat::FOOD).to_string())),
        ("Exp", style::EXPERIENCE, experience),
    ];
    for (y, (label, ink, (value, most, text))) in (1..).zip(gauges) {
        let mut line = Line::raw(format!("{label:<6}"));
        line.extend(bar(value, most, area.width.saturating_sub(16).min(10), ink));
        canvas.ends(row(area, y), line, text);
    }
    let range = &world.stats.range;
    let ready =
        range.strip_prefix("spell (").and_then(|spell| spell.strip_suffix(')')).unwrap_or(range);
    canvas.line(row(area, 6), format!("Ready {ready}"));
}

/// Anything above nothing shows as at least one block.
fn bar(value: i64, most: i64, width: u16, ink: Style) -> [Span<'static>; 2] {
    let share = (value as f64 / most.max(1) as f64).clamp(0.0, 1.0);
    let filled = ((share * f64::from(width)).round() as usize).max(usize::from(value > 0));
    let empty = usize::from(width).saturating_sub(filled);
    [Span::styled("█".repeat(filled), ink), Span::styled("░".repeat(empty), style::QUIET)]
}

/// At most four characters. It rounds down, so that a level never looks reached before it is.
fn short(number: i64) -> String {
    let units = [(1_000_000_000_000, 'T'), (1_000_000_000, 'G'), (1_000_000, 'M'), (1_000, 'k')];
    match units.into_iter().find(|&(size, _)| number >= size) {
        Some((size, unit)) if number < size * 10 => {
            format!("{}.{}{unit}", number / size, number % size * 10 / size)
        }
        Some((size, unit)) => format!("{}{unit}", number / size),
        None => number.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bearing_is_the_nearest_of_eight_directions() {
        let bearings = [(-2, -2), (-4, 1), (0, 12), (3, 2)].map(|(x, y)| bearing(Point::new(x, y)));
        assert_eq!(bearings, [" 2 NW", " 4 W ", "12 S ", " 3 SE"]);
    }

    #[test]
    fn large_numbers_are_shortened_downward() {
        assert_eq!([999, 7_999, 52_300, 1_250_000].map(short), ["999", "7.9k", "52k", "1.2M"]);
    }
}
