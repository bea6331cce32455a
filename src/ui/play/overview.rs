//! A zoomed-out view of the whole remembered map, or of the magic map.

use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::action::Action;
use crate::protocol::magic_map::{MagicMap, Square};
use crate::protocol::{Area, Extent, Point};
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::ui::style;
use crate::ui::widgets::Canvas;
use crate::world::World;

const MAX_SCALE: i32 = 8;

pub struct Overview {
    pub is_magic: bool,
    /// The centre, and the scale in tiles per cell. `None` until the first frame fits the map in.
    view: Option<(Point, i32)>,
    was_panned: bool,
}

impl Overview {
    pub fn new(is_magic: bool) -> Self {
        Self { is_magic, view: None, was_panned: false }
    }

    pub fn handle(&mut self, action: &Action, world: &World) {
        match (action, &mut self.view) {
            (Action::Select(_), _) => {
                *self = Self::new(!self.is_magic && world.magic_map.is_some())
            }
            (Action::Move(direction), Some((centre, scale))) => {
                self.was_panned = true;
                let Point { x, y } = direction.offset();
                *centre = *centre + Point::new(x * 4 * *scale, y * 4 * *scale);
            }
            (Action::ZoomIn, Some((centre, scale))) => {
                let magic = world.magic_map.as_ref().filter(|_| self.is_magic);
                if !self.was_panned {
                    *centre = magic.map_or(world.map.player(), |map| map.player);
                }
                *scale = (*scale - 1).max(1);
            }
            (Action::ZoomOut, Some((_, scale))) => *scale = (*scale + 1).min(MAX_SCALE),
            _ => {}
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, world: &World, glyphs: &mut Glyphs) {
        let magic = world.magic_map.as_ref().filter(|_| self.is_magic);
        let cells = Extent::new(area.width, area.height);
        let (centre, scale) = *self.view.get_or_insert_with(|| match magic {
            Some(&MagicMap { size, player, .. }) => {
                let size = Point::new(size.width.into(), size.height.into());
                fit(Point::default(), size, player, cells)
            }
            None => {
                let Area { low, high } = world.map.remembered_bounds();
                fit(low, high - low + Point::new(1, 1), world.map.player(), cells)
            }
        });
        let scaled = |point: Point| Point::new(point.x * scale, point.y * scale);
        let origin = centre - scaled(cells.centre());
        let block = Extent::new(scale as u16, scale as u16);
        let tiles = Extent::new(cells.width * block.width, cells.height * block.height);
        let scene = magic.is_none().then(|| glyphs.paint(&world.map, &world.faces, origin, tiles));

        for cell in cells.points() {
            let marks = block.points().map(|within| scaled(cell) + within).filter_map(|offset| {
                match (&scene, magic) {
                    (Some(scene), _) => remembered_mark(scene.glyph(offset)),
                    (_, magic) => magic_mark(magic?, origin + offset),
                }
            });
            if let Some((_, character, ink)) = marks.max_by_key(|&(weight, ..)| weight) {
                let place = (area.x + cell.x as u16, area.y + cell.y as u16);
                canvas.buffer[place].set_char(character).set_style(ink);
            }
        }
    }
}

/// Shows all of a region if a scale allows that, and else the part around the player.
fn fit(corner: Point, size: Point, player: Point, cells: Extent) -> (Point, i32) {
    let fits = |scale: &i32| {
        size.x <= i32::from(cells.width) * scale && size.y <= i32::from(cells.height) * scale
    };
    let middle = corner + Point::new(size.x / 2, size.y / 2);
    (1..=MAX_SCALE).find(fits).map_or((player, MAX_SCALE), |scale| (middle, scale))
}

/// Of the tiles that share a cell, the one with the greatest weight is shown.
type Mark = (u8, char, Style);

fn remembered_mark(glyph: Glyph) -> Option<Mark> {
    let weight = match glyph.chars[0] {
        ' ' => return None,
        '@' => 4,
        '<' | '>' => 3,
        '.' | ',' | '"' => 1,
        _ => 2,
    };
    Some((weight, glyph.chars[0], style::glyph(glyph)))
}

fn magic_mark(map: &MagicMap, place: Point) -> Option<Mark> {
    match map.square(place) {
        _ if place == map.player => Some((4, '@', style::HEADING)),
        Some(Square { colour, is_wall: true }) => Some((2, '#', style::message(colour))),
        Some(Square { colour, .. }) => Some((1, '.', style::message(colour))),
        None => None,
    }
}
