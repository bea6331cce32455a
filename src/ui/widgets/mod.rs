//! Parts that several screens are built from.

pub mod field;
pub mod gauge;
pub mod item;
pub mod item_facts;
pub mod pager;
pub mod panes;
pub mod place;
pub mod prose;
pub mod selection;
pub mod taps;

use panes::Panes;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};
use taps::Tap;
use unicode_width::UnicodeWidthStr;

use super::{Pictures, style};
use crate::action::{Action, Motion};
use crate::client::Client;
use crate::keymap::{Keymap, Mode};
use crate::terminal::graphics::ImageId;
use crate::terminal::{FrameHints, Shift};
use crate::world::faces::Sprite;

/// What a frame is drawn on. The buffer still holds the last frame. Drawing outside it is ignored.
pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub frame_hints: FrameHints,
    pub keymap: &'a Keymap,
    pub panes: &'a mut Panes,
    pub pictures: &'a mut Pictures,
    /// Only as the source of pictures.
    pub client: &'a Client,
    /// Where the player's attention is, for a magnifier or a braille display to follow.
    pub focus: Option<Position>,
}

/// Whether a window is as narrow as a phone's, so that what stands side by side must be stacked.
pub fn is_narrow(width: u16) -> bool {
    width < 60
}

/// The rows at the foot of a screen, which hold its hints.
pub fn hint_rows(width: u16) -> u16 {
    1 + u16::from(is_narrow(width))
}

/// Cuts `rows` off the bottom of `area`.
pub fn cut(area: &mut Rect, rows: u16) -> Rect {
    let piece = after(*area, 0, area.height.saturating_sub(rows));
    area.height -= piece.height;
    piece
}

/// The `index`th row of `area`; empty if there is none.
pub fn row(area: Rect, index: u16) -> Rect {
    Rect { y: area.y.saturating_add(index), height: 1, ..area }.intersection(area)
}

/// What is left of `area` after its first `columns` and `rows`.
pub fn after(area: Rect, columns: u16, rows: u16) -> Rect {
    let (x, y) = (area.x.saturating_add(columns), area.y.saturating_add(rows));
    Rect::new(x, y, area.width.saturating_sub(columns), area.height.saturating_sub(rows))
}

impl Canvas<'_> {
    pub fn is_narrow(&self) -> bool {
        is_narrow(self.buffer.area.width)
    }

    /// Tells the encoder that the rows of `area` may have moved up or down.
    pub fn may_scroll(&mut self, area: Rect) {
        let area = Rect { x: 0, width: self.buffer.area.width, ..area };
        self.frame_hints.shifts.push(Shift { area, by: None });
    }

    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
        self.panes.taps.forget_within(area);
    }

    pub fn line<'l>(&mut self, area: Rect, line: impl Into<Line<'l>>) {
        let line = line.into();
        // ratatui would otherwise restyle every cell of the row, however short the line.
        let width = u16::try_from(line.width()).ok().filter(|_| line.alignment.is_none());
        line.render(Rect { width: area.width.min(width.unwrap_or(u16::MAX)), ..area }, self.buffer);
    }

    pub fn lines<'l>(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'l>>) {
        for (row, line) in area.rows().zip(lines) {
            self.line(row, line);
        }
    }

    /// Draws text at both ends of a row. `right` is never cut; `left` gets the rest.
    pub fn ends<'l>(&mut self, area: Rect, left: impl Into<Line<'l>>, right: impl Into<Line<'l>>) {
        let right = right.into();
        let taken = match right.width() {
            0 => 0,
            width => u16::try_from(width + 1).unwrap_or(u16::MAX),
        };
        self.cut_line(Rect { width: area.width.saturating_sub(taken), ..area }, left);
        self.line(area, right.right_aligned());
    }

    /// Draws a line, which ends in `…` if its words do not fit.
    pub fn cut_line<'l>(&mut self, area: Rect, line: impl Into<Line<'l>>) {
        let line = line.into();
        let width = usize::from(area.width);
        if line.width() <= width || line.to_string().trim_end().width() <= width {
            return self.line(area, line);
        }
        let kept = area.width.saturating_sub(1);
        self.line(Rect { width: kept, ..area }, line);
        self.line(after(area, kept, 0), "…");
    }

    /// Wraps a text, which ends in `…` if it needs more rows than there are.
    pub fn cut_text(&mut self, area: Rect, text: &[Line]) {
        let rows = prose::wrap(text, area.width);
        let is_cut = rows.len() > area.height.into();
        for (area_row, mut line) in area.rows().zip(rows) {
            line.extend((is_cut && area_row.bottom() == area.bottom()).then(|| Span::raw("…")));
            self.cut_line(area_row, line);
        }
    }

    /// The image of a portrait of this many rows, if it can be shown now.
    pub fn portrait(&mut self, sprite: Option<Sprite>, rows: u16) -> Option<(ImageId, u16)> {
        Some((self.pictures.portrait(sprite.filter(|_| rows > 0)?, rows, self.client)?, rows))
    }

    /// Draws a portrait at the left of `area`, and returns what is left of that.
    pub fn draw_portrait(&mut self, area: Rect, portrait: Option<(ImageId, u16)>) -> Rect {
        let Some((image, rows)) = portrait.filter(|&(_, rows)| rows <= area.height) else {
            return area;
        };
        image.draw(Rect { width: 2 * rows, height: rows, ..area }.intersection(area), self.buffer);
        after(area, 2 * rows + 1, 0)
    }

    /// Fills `area` with a border character.
    pub fn fill(&mut self, area: Rect, character: char) {
        for place in area.intersection(self.buffer.area).positions() {
            self.buffer[place].set_char(character).set_style(style::QUIET);
        }
    }

    /// A horizontal rule, with a title unless that is empty.
    pub fn rule(&mut self, area: Rect, title: &str) {
        self.fill(row(area, 0), '─');
        self.title(area, title);
    }

    /// Writes on a rule that is there.
    pub fn title(&mut self, area: Rect, title: &str) {
        if !title.is_empty() {
            self.cut_line(
                after(row(area, 0), 1, 0),
                Span::styled(format!(" {title} "), style::PLAIN),
            );
        }
    }

    /// Names the keys of as many actions as fit, as the live keymap has them. A tap on one performs it.
    pub fn hints(&mut self, area: Rect, modes: &[Mode], hints: &[(Action, &str)]) {
        let gap = if self.is_narrow() { "  " } else { "   " };
        let mut free: Vec<_> = area.rows().collect();
        for (action, label) in hints {
            let Some(key) = self.keymap.key_for(modes, action) else { continue };
            let width = u16::try_from(key.width() + 1 + label.len()).unwrap_or(u16::MAX);
            let Some(room) = free.iter_mut().find(|room| width <= room.width) else { continue };
            let label = Span::styled(format!(" {label}{gap}"), style::QUIET);
            self.line(*room, Span::styled(key, style::KEY) + label);
            self.on_tap(Rect { width, ..*room }, Tap::Perform(action.clone()));
            *room = after(*room, width + gap.len() as u16, 0);
        }
    }

    /// Writes how far a list or a text is scrolled at the right end of `area`, and returns the columns
    /// that this takes. A tap on its left or right half turns the page.
    pub fn page_number(&mut self, area: Rect, number: usize, total: usize) -> u16 {
        let text = match self.is_narrow() {
            true => format!("‹ {number}/{total} ›"),
            false => format!("{number}/{total}"),
        };
        let width = (text.width() as u16).min(area.width);
        let area = after(row(area, 0), area.width - width, 0);
        self.line(area, Span::styled(text, style::QUIET));
        self.on_tap(area, Tap::Perform(Action::Select(Motion::PageUp)));
        self.on_tap(after(area, width / 2, 0), Tap::Perform(Action::Select(Motion::PageDown)));
        width
    }
}
