//! The panes beside the map.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::layout::{Layout, VITALS_ROWS};
use crate::client::Client;
use crate::glyphs::{Glyphs, Sighting};
use crate::protocol::item::{Item, Tag};
use crate::protocol::stats::Stat;
use crate::ui::style;
use crate::ui::widgets::gauge::Gauge;
use crate::ui::widgets::{Canvas, after, item, row};

const FULL_STOMACH: i64 = 999;

/// The left and right ends of a row.
type Entry = (Line<'static>, String);

pub fn draw(
    canvas: &mut Canvas,
    layout: &Layout,
    client: &Client,
    in_view: &[Sighting],
    glyphs: &mut Glyphs,
    frugal: bool,
) {
    for column in [layout.side, layout.far_side] {
        for place in column.columns().take(1).flat_map(Rect::positions) {
            canvas.buffer[place].set_char('│').set_style(style::QUIET);
        }
    }
    vitals(canvas, inside(Rect { height: VITALS_ROWS, ..layout.side }), client, frugal);

    let world = &client.world;
    list(canvas, layout.in_view, "In view", in_view, |seen| {
        let health = seen.health.map(|percent| format!("{percent}% ")).unwrap_or_default();
        let talks = Span::styled(if seen.talks { " talks" } else { "" }, style::QUIET);
        (
            item::named(seen.glyph, &seen.name) + talks,
            health + &item::bearing(seen.place - world.map.player()),
        )
    });
    let mut item_entry = |thing: &&Item| {
        (
            item::named(item::glyph(thing, &world.faces, glyphs), &item::name(thing)),
            item::remark(thing),
        )
    };
    list(
        canvas,
        layout.ground,
        "Here",
        &world.items.at(Tag::GROUND).collect::<Vec<_>>(),
        &mut item_entry,
    );
    if !layout.inventory.is_empty() {
        let mut carried: Vec<&Item> = world.inventory().collect();
        carried.sort_by_key(|thing| (item::group(thing).0, thing.kind));
        let title = format!("Carrying {}", item::kilograms(world.player.weight.into()));
        list(canvas, layout.inventory, &title, &carried, &mut item_entry);
    }
    list(
        canvas,
        layout.resistances,
        "Resistances",
        &world.stats.resistances().collect::<Vec<_>>(),
        |(name, value)| (Line::raw(*name), format!("{value:+}%")),
    );
}

fn inside(area: Rect) -> Rect {
    let inside = after(area, 2, 0);
    Rect { width: inside.width.saturating_sub(1), ..inside }
}

fn list<T>(
    canvas: &mut Canvas,
    area: Rect,
    title: &str,
    things: &[T],
    mut entry: impl FnMut(&T) -> Entry,
) {
    let body = after(inside(area), 0, 1);
    let title = match things.len().saturating_sub(body.height.into()) {
        0 => title.to_owned(),
        more => format!("{title} +{more}"),
    };
    canvas.line(row(area, 0), Span::styled("├", style::QUIET));
    canvas.rule(after(row(area, 0), 1, 0), &title);
    for (row, thing) in body.rows().zip(things) {
        let (left, right) = entry(thing);
        canvas.ends(row, left, right);
    }
}

fn vitals(canvas: &mut Canvas, area: Rect, client: &Client, frugal: bool) {
    let (world, character) = (&client.world, client.character());
    let stat = |stat: Stat| world.stats.get(stat);
    let name = Span::styled(world.player.name.to_string(), style::HEADING);
    let calling = format!("{} {}", character.race, character.class).trim().to_lowercase();
    let calling = if calling.is_empty() { calling } else { format!(", {calling}") };
    canvas.ends(row(area, 0), name + Span::raw(calling), format!("Lv {}", stat(Stat::LEVEL)));

    let food =
        Gauge { value: stat(Stat::FOOD), most: FULL_STOMACH, text: stat(Stat::FOOD).to_string() };
    let gauges = [
        ("HP", style::HEALTH, Gauge::pool(stat(Stat::HP), stat(Stat::MAX_HP))),
        ("Mana", style::MANA, Gauge::pool(stat(Stat::MANA), stat(Stat::MAX_MANA))),
        ("Grace", style::GRACE, Gauge::pool(stat(Stat::GRACE), stat(Stat::MAX_GRACE))),
        ("Food", style::FOOD, food),
        (
            "Exp",
            style::EXPERIENCE,
            Gauge::experience(stat(Stat::EXP), stat(Stat::LEVEL), &world.rules),
        ),
    ];
    for (y, (label, ink, gauge)) in (1..).zip(gauges) {
        let mut line = Line::raw(format!("{label:<6}"));
        // This pane is sent again whenever the map scrolls up or down, and a block is three bytes.
        if !frugal || label == "HP" {
            line.extend(gauge.bar(area.width.saturating_sub(16).min(10), ink));
        }
        canvas.ends(row(area, y), line, gauge.text);
    }
    let range = &world.stats.range;
    let ready =
        range.strip_prefix("spell (").and_then(|spell| spell.strip_suffix(')')).unwrap_or(range);
    let condition = Span::styled(world.stats.conditions().next().unwrap_or_default(), style::ERROR);
    canvas.ends(row(area, 6), format!("Ready {ready}"), condition);
}
