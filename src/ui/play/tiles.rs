//! The map pane, in which a frame rewrites only the tiles that differ from the last one's.

use ratatui::layout::Rect;

use crate::protocol::Point;
use crate::terminal::graphics::ImageId;
use crate::ui::glyphs::Glyph;
use crate::ui::style;
use crate::ui::widgets::Canvas;

#[derive(Clone, Copy, PartialEq)]
pub enum Tile {
    Glyph(Glyph),
    Picture(ImageId),
}

#[derive(Default)]
pub struct Tiles {
    area: Rect,
    /// The tiles on the screen, row by row; `None` where something else has been drawn.
    shown: Vec<Option<Tile>>,
}

impl Tiles {
    pub fn forget(&mut self) {
        self.shown.clear();
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        mut tile_at: impl FnMut(Point) -> Tile,
    ) {
        let width = usize::from(area.width / 2);
        self.area = area;
        self.shown.resize(width * usize::from(area.height), None);
        for ((y, row), shown) in (0..).zip(area.rows()).zip(self.shown.chunks_mut(width.max(1))) {
            let mut changed: Option<Rect> = None;
            for (x, shown) in (0_u16..).zip(shown) {
                let wanted = tile_at(Point::new(x.into(), y));
                if shown.replace(wanted) == Some(wanted) {
                    continue;
                }
                let tile = Rect { x: row.x + 2 * x, width: 2, ..row };
                match wanted {
                    Tile::Glyph(glyph) => draw_glyph(canvas, tile, glyph),
                    Tile::Picture(image) => image.draw(tile, canvas.buffer),
                }
                changed = Some(changed.map_or(tile, |earlier| earlier.union(tile)));
            }
            changed.into_iter().for_each(|changed| canvas.mark_changed(changed));
        }
    }

    /// Marks the tiles in `covered` as drawn over, so that the next frame restores them.
    pub fn cover(&mut self, canvas: &mut Canvas, covered: Rect) {
        canvas.mark_changed(covered);
        let width = usize::from(self.area.width / 2);
        for place in covered.intersection(self.area).positions() {
            let (x, y) = (usize::from(place.x - self.area.x), usize::from(place.y - self.area.y));
            self.shown.get_mut(y * width + x / 2).map(Option::take);
        }
    }
}

fn draw_glyph(canvas: &mut Canvas, tile: Rect, glyph: Glyph) {
    for (place, character) in tile.positions().zip(glyph.chars) {
        let cell = &mut canvas.buffer[place];
        cell.reset();
        if character != ' ' {
            cell.set_char(character).set_style(style::glyph(glyph));
        }
    }
}
