//! The panes beside the map.

use std::hash::Hash;

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::in_view::Row;
use super::layout::Layout;
use crate::action::{Action, Panel};
use crate::client::Client;
use crate::faces::Class;
use crate::game::combat::Ready;
use crate::protocol::{Item, Stat, Tag};
use crate::text::Text;
use crate::ui::glyphs::Glyphs;
use crate::ui::style;
use crate::ui::widgets::gauge::Gauge;
use crate::ui::widgets::taps::Tap;
use crate::ui::widgets::{Canvas, after, item, row};
use crate::world::World;
use crate::world::attitudes::Attitude;

const MAX_FOOD: i64 = 999;

/// The left and right ends of a row.
type Entry = (Line<'static>, String);

/// The lines between the panes, and what a tap on each opens. Only a new layout changes them.
pub fn draw_borders(canvas: &mut Canvas, layout: &Layout) {
    for column in [layout.side, layout.far_side] {
        canvas.fill(Rect { width: column.width.min(1), ..column }, '│');
    }
    for pane in [layout.in_view, layout.ground, layout.inventory, layout.resistances] {
        let corner = match pane.x {
            0 => '─',
            _ if canvas.is_narrow() => '┬',
            _ => '├',
        };
        canvas.fill(Rect { width: pane.width.min(1), ..row(pane, 0) }, corner);
    }
    for (area, panel) in [
        (layout.vitals, Panel::Character),
        (row(layout.in_view, 0), Panel::InView),
        (layout.ground, Panel::Ground),
        (layout.inventory, Panel::Inventory),
    ] {
        canvas.on_tap(area, Tap::OnMap(Action::Open(panel)));
    }
}

pub fn draw(
    canvas: &mut Canvas,
    layout: &Layout,
    client: &Client,
    in_view: &[Row],
    glyphs: &mut Glyphs,
    low_bandwidth: bool,
) {
    let world = &client.world;
    let area = inside(layout.vitals);
    let character = client.character();
    let supply = Ready::of(world).remark(world);
    let shown = (&world.stats, &world.player.name, &character.race, &character.class, supply);
    if canvas.needs_redraw(area, shown) {
        match canvas.is_narrow() {
            true => narrow_vitals(canvas, area, world),
            false => vitals(canvas, area, client, low_bandwidth),
        }
    }

    let (player, faces) = (world.map.player(), &world.faces);
    // A creature's letters depend on the map, and any glyph on what is known of its face.
    let looks = (faces.len(), faces.revision(), world.map.visit());
    list(canvas, layout.in_view, "In view", in_view, (player, looks), |row| {
        let seen = &row.seen;
        let name = item::named(glyphs.of_sighting(faces, seen), &row.name());
        let health = seen.health.map(|percent| format!("{percent}% ")).unwrap_or_default();
        let role = match seen.attitude {
            _ if seen.class != Class::Creature => "",
            Attitude::Pet => " pet",
            _ if seen.talks => " talks",
            _ => "",
        };
        (name + Span::styled(role, style::QUIET), health + &item::bearing(seen.place - player))
    });

    let mut item_entry = |&(thing, price): &(&Item, Option<u64>)| {
        let name = item::named(item::glyph(thing, faces, glyphs), &item::name(thing));
        (name, item::remark(thing, price))
    };
    let here: Vec<_> = world.items.at(Tag::GROUND).map(|it| (it, world.price(it))).collect();
    list(canvas, layout.ground, "Here", &here, looks, &mut item_entry);
    if !layout.inventory.is_empty() {
        let mut carried: Vec<_> = world.inventory().map(|it| (it, None)).collect();
        carried.sort_by_key(|(thing, _)| (item::group(thing, world).0, thing.kind));
        let title = format!("Carrying {}", item::kilograms(world.player.weight.into()));
        list(canvas, layout.inventory, &title, &carried, looks, &mut item_entry);
    }
    let resistances: Vec<_> = world.stats.resistances().collect();
    list(canvas, layout.resistances, "Resistances", &resistances, (), |(name, value)| {
        (Line::raw(*name), format!("{value:+}%"))
    });
}

pub fn draw_status(canvas: &mut Canvas, layout: &Layout, lines: &[Text]) {
    for (row, line) in inside(layout.status).rows().zip(lines) {
        if canvas.needs_redraw(row, line) {
            canvas.cut_line(row, line.as_str());
        }
    }
}

/// A pane at the window's edge has no border.
fn inside(area: Rect) -> Rect {
    let inside = after(area, if area.x == 0 { 1 } else { 2 }, 0);
    Rect { width: inside.width.saturating_sub(1), ..inside }
}

/// Draws a titled list, redrawing only changed rows. `also` is whatever else an entry depends on.
fn list<T: Hash>(
    canvas: &mut Canvas,
    area: Rect,
    title: &str,
    things: &[T],
    also: impl Hash,
    mut entry: impl FnMut(&T) -> Entry,
) {
    let (head, body) = (after(row(area, 0), 1, 0), after(inside(area), 0, 1));
    let hidden = things.len().saturating_sub(body.height.into());
    if canvas.needs_redraw(head, (title, hidden)) {
        let more = if canvas.is_narrow() { "" } else { " more" };
        canvas.rule(
            head,
            &if hidden == 0 { title.into() } else { format!("{title} +{hidden}{more}") },
        );
    }
    for (index, row) in body.rows().enumerate() {
        let thing = things.get(index);
        if canvas.needs_redraw(row, thing.map(|thing| (thing, &also)))
            && let Some((left, right)) = thing.map(&mut entry)
        {
            canvas.ends(row, left, right);
        }
    }
}

fn vitals(canvas: &mut Canvas, area: Rect, client: &Client, low_bandwidth: bool) {
    let (world, character) = (&client.world, client.character());
    let stat = |stat: Stat| world.stats.get(stat);
    let name = Span::styled(world.player.name.to_string(), style::HEADING);
    let calling = format!("{} {}", character.race, character.class).trim().to_lowercase();
    let calling = if calling.is_empty() { calling } else { format!(", {calling}") };
    canvas.ends(row(area, 0), name + Span::raw(calling), format!("Lv {}", stat(Stat::LEVEL)));

    let food = Gauge { value: stat(Stat::FOOD), max: MAX_FOOD, text: stat(Stat::FOOD).to_string() };
    let exp = Gauge::experience(stat(Stat::EXP), stat(Stat::LEVEL), &world.rules);
    let gauges = [
        ("HP", style::HEALTH, Gauge::pool(stat(Stat::HP), stat(Stat::MAX_HP))),
        ("Mana", style::MANA, Gauge::pool(stat(Stat::MANA), stat(Stat::MAX_MANA))),
        ("Grace", style::GRACE, Gauge::pool(stat(Stat::GRACE), stat(Stat::MAX_GRACE))),
        ("Food", style::FOOD, food),
        ("Exp", style::EXPERIENCE, exp),
    ];
    for (y, (label, ink, gauge)) in (1..).zip(gauges) {
        let mut line = Line::raw(format!("{label:<6}"));
        // This pane is sent again whenever the map scrolls up or down, and a block is three bytes.
        if !low_bandwidth || label == "HP" {
            line.extend(gauge.bar(area.width.saturating_sub(16).min(10), ink));
        }
        canvas.ends(row(area, y), line, gauge.text);
    }
    draw_ready(canvas, row(area, 6), "Ready", world);
}

/// Health is on the second row, because news of trouble covers the first.
fn narrow_vitals(canvas: &mut Canvas, area: Rect, world: &World) {
    let stat = |stat: Stat| world.stats.get(stat);
    let start = format!("Lv {}  Food {} ", stat(Stat::LEVEL), stat(Stat::FOOD));
    draw_ready(canvas, row(area, 0), &start, world);

    let pool = |value, max| Gauge::pool(stat(value), stat(max));
    let health = pool(Stat::HP, Stat::MAX_HP);
    let (mana, grace) = (pool(Stat::MANA, Stat::MAX_MANA), pool(Stat::GRACE, Stat::MAX_GRACE));
    let others = format!("Mana {} Grace {}", mana.text, grace.text);
    let mut line = Line::raw(format!("HP {} ", health.text));
    let room = usize::from(area.width).saturating_sub(line.width() + others.len() + 1).min(10);
    line.extend((room > 0).then(|| health.bar(room as u16, style::HEALTH)).into_iter().flatten());
    canvas.ends(row(area, 1), line, others);
}

fn draw_ready(canvas: &mut Canvas, area: Rect, start: &str, world: &World) {
    let ready = Ready::of(world);
    let remark = match world.stats.conditions().next() {
        Some(condition) => Span::styled(condition, style::ERROR),
        None => Span::raw(ready.remark(world)),
    };
    canvas.ends(area, format!("{start} {}", ready.name()), remark);
}
