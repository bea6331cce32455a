//! The notes, buildings and exits that the overview marks and names.

use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use crate::faces::things::{Survey, real_name};
use crate::game::maps::Kind;
use crate::protocol::{Area, Point};
use crate::text::Text;
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::ui::style;
use crate::ui::widgets::Canvas;
use crate::world::World;
use crate::world::marks::Mark;

const MAX_NAME_COLUMNS: u16 = 22;

/// Names may cover at most one in this many of the pane's cells.
const CELLS_PER_LETTER: u32 = 5;

pub struct Landmark {
    pub place: Point,
    pub glyph: Glyph,
    /// A note's text or a real name. The name of a picture says too little to be worth its room.
    pub name: Option<Text>,
    /// `None` for a note.
    pub kind: Option<Kind>,
}

/// Notes, then what has a name, and then the rest; each nearest first.
pub fn find(window: Area, glyphs: &mut Glyphs, world: &World) -> Vec<Landmark> {
    let (map, mut entrances) = (&world.map, Vec::new());
    Survey::new(world, &mut glyphs.classifier).visit(window.low, window.size(), |thing| {
        if let Some(kind) = Kind::of(thing.look).filter(|kind| kind.is_entrance()) {
            let leads_to = || map.marks().get(thing.head, Mark::LeadsTo);
            let name = real_name(map, thing.head, thing.look).or_else(leads_to).cloned();
            entrances.push((thing.area().centre(), thing.sprite, thing.layer, name, kind));
        }
    });
    let notes = map.marks().iter().filter(|&(_, mark, _)| mark == Mark::Note);
    let notes = notes.filter_map(|(place, mark, text)| {
        Some(Landmark { place, glyph: glyphs.of_mark(mark)?, name: Some(text.clone()), kind: None })
    });
    let mut landmarks: Vec<_> = notes.collect();
    landmarks.extend(entrances.into_iter().map(|(place, sprite, layer, name, kind)| {
        let glyph = glyphs.of_sprite(&world.faces, sprite, layer);
        Landmark { place, glyph, name, kind: Some(kind) }
    }));
    landmarks.retain(|it| window.contains(it.place));
    landmarks.sort_by_key(|Landmark { place, name, kind, .. }| {
        (kind.is_some(), name.is_none(), place.distance(map.player()), place.y, place.x)
    });
    landmarks
}

/// Writes each name to the right or left of its mark, if it covers no other name, named mark or `player`.
pub fn draw_names(
    canvas: &mut Canvas,
    pane: Rect,
    names: &[(Position, &Text)],
    player: Option<Position>,
) {
    let marks = names.iter().map(|&(mark, _)| mark).chain(player);
    let mut taken: Vec<_> = marks.map(|mark| Rect::new(mark.x, mark.y, 1, 1)).collect();
    let mut room = pane.area() / CELLS_PER_LETTER;
    for &(mark, name) in names {
        let name = Span::styled(name.as_str(), style::HEADING);
        let width = u16::try_from(name.width()).unwrap_or(u16::MAX).min(MAX_NAME_COLUMNS);
        // A blank column at each end sets the name off from the map.
        let sides = [mark.x.checked_add(1), mark.x.checked_sub(width + 2)];
        let mut areas = sides.into_iter().flatten().map(|x| Rect::new(x, mark.y, width + 2, 1));
        let is_free = |area: &Rect| {
            area.intersection(pane) == *area && !taken.iter().any(|it| it.intersects(*area))
        };
        if let Some(area) = areas.find(is_free).filter(|area| area.area() <= room) {
            canvas.clear(area);
            canvas.line(Rect { x: area.x + 1, width, ..area }, name);
            room -= area.area();
            taken.push(area);
        }
    }
}
