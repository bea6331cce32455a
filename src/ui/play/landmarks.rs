//! The notes, buildings and exits that the overview marks and names.

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::faces::things::{Survey, real_name};
use crate::game::maps::Kind;
use crate::protocol::{Area, Point};
use crate::text::Text;
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::ui::style;
use crate::ui::widgets::{Canvas, after};
use crate::world::World;
use crate::world::map_name::is_overworld;
use crate::world::marks::Mark;

const MAX_NAME_COLUMNS: u16 = 22;

/// Names may cover at most one in this many of the pane's cells.
const CELLS_PER_LETTER: u32 = 5;

pub struct Landmark {
    pub area: Area,
    /// The middle of `area`.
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
            let leads_to = map.marks().get(thing.head, Mark::LeadsTo);
            let leads_to = leads_to.filter(|map| !is_overworld(map));
            let name = real_name(map, thing.head, thing.look).or(leads_to).cloned();
            entrances.push((thing.area(), thing.sprite, thing.layer, name, kind));
        }
    });
    let notes = map.marks().iter().filter(|&(_, mark, _)| mark == Mark::Note);
    let notes = notes.filter_map(|(place, mark, text)| {
        let (glyph, name) = (glyphs.of_mark(mark)?, Some(text.clone()));
        Some(Landmark { area: place.into(), place, glyph, name, kind: None })
    });
    let mut landmarks: Vec<_> = notes.collect();
    landmarks.extend(entrances.into_iter().map(|(area, sprite, layer, name, kind)| {
        let glyph = glyphs.of_sprite(&world.faces, sprite, layer);
        Landmark { area, place: area.centre(), glyph, name, kind: Some(kind) }
    }));
    landmarks.retain(|it| window.contains(it.place));
    landmarks.sort_by_key(|Landmark { place, name, kind, .. }| {
        (kind.is_some(), name.is_none(), place.distance(map.player()), place.y, place.x)
    });
    landmarks
}

/// Writes each name to the right or left of its mark, if it covers no other name and nothing `taken`.
pub fn draw_names(canvas: &mut Canvas, pane: Rect, names: &[(Rect, &Text)], mut taken: Vec<Rect>) {
    let mut room = pane.area() / CELLS_PER_LETTER;
    for &(mark, name) in names {
        let name = Span::styled(name.as_str(), style::HEADING);
        let width = u16::try_from(name.width()).unwrap_or(u16::MAX).min(MAX_NAME_COLUMNS);
        // One end points at the mark, and a blank sets the other off from the map.
        let left = mark.x.checked_sub(width + 2).map(|x| (x, width + 1, "›"));
        let sides = [(mark.right(), 0, "‹")].into_iter().chain(left);
        let mut sides = sides.map(|(x, end, sign)| (Rect::new(x, mark.y, width + 2, 1), end, sign));
        let is_free = |area: Rect| {
            area.intersection(pane) == area && !taken.iter().any(|it| it.intersects(area))
        };
        if let Some((area, end, sign)) = sides.find(|it| it.0.area() <= room && is_free(it.0)) {
            canvas.clear(area);
            canvas.line(Rect { x: area.x + 1, width, ..area }, name);
            canvas.line(after(area, end, 0), sign);
            room -= area.area();
            taken.push(area);
        }
    }
}
