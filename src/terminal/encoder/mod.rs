//! Turns each frame into the fewest bytes that change the previous one into it.
//!
//! Nothing here touches the terminal, so tests can replay the output in an emulator. Cursor and pen
//! carry over between frames, and an unchanged frame costs no bytes. Line wrap must be off.

mod edits;
mod grid;
mod order;
mod screen;
mod shift;
#[cfg(test)]
mod tests;

use edits::Edit;
use grid::Grid;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Offset, Position, Rect};
use ratatui::style::{Modifier, Style};
use screen::Screen;
pub use shift::Shift;

use super::colour::{ColourDepth, Pen};

/// A smaller frame arrives in one piece anyway, so synchronised output would waste 16 bytes.
const MIN_SYNCHRONISED_LEN: usize = 1_000;

/// An estimate: the character, plus a share of the cursor moves and style changes.
const BYTES_PER_EDIT: usize = 3;

/// Each frame makes this many edits whatever its budget, so that drawing always finishes.
const MIN_EDITS: usize = 8;

/// What the terminal is known to have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities {
    /// Inserting, deleting and erasing lines and characters.
    pub edits_lines: bool,
    pub repeats: bool,
    pub has_margins: bool,
    pub synchronises: bool,
}

/// What goes with a frame. The hints only make it cheaper, and the output is correct without them.
#[derive(Clone, Debug, Default)]
pub struct FrameHints {
    /// The areas that may differ from the last frame, if known. None may cut a wide character.
    pub changed: Option<Vec<Rect>>,
    pub cursor: Option<Position>,
    pub shifts: Vec<Shift>,
    /// On a tight budget, cells in or near these areas go first.
    pub urgent: Vec<Rect>,
    pub deferrable: Deferrable,
    /// Graphics commands to be sent ahead of the frame, and whether more are waiting for room.
    pub images: Vec<u8>,
    pub has_more_images: bool,
}

/// Where a cell that has only faded, or stopped being faded, may be left as it is until a later frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deferrable {
    pub area: Rect,
    /// What a faded cell looks like.
    pub faded: Style,
}

pub struct Encoder {
    pub abilities: Capabilities,
    depth: ColourDepth,
    /// `None` while the terminal's contents are unknown.
    screen: Option<Screen>,
    wanted: Grid,
    cursor_visible: bool,
}

impl Encoder {
    pub fn new(depth: ColourDepth, abilities: Capabilities) -> Self {
        Self { abilities, depth, screen: None, wanted: Grid::default(), cursor_visible: false }
    }

    /// Makes the next frame a full repaint.
    pub fn forget_screen(&mut self) {
        self.screen = None;
    }

    /// Stops soon after `budget` bytes, if there is one. Returns whether the frame is whole.
    pub fn encode(
        &mut self,
        frame: &Buffer,
        hints: &FrameHints,
        budget: Option<usize>,
        out: &mut Vec<u8>,
    ) -> bool {
        if frame.area.is_empty() {
            out.extend(&hints.images);
            return true;
        }
        self.wanted.read(frame, hints.changed.as_deref(), self.depth);
        let size = self.wanted.size;
        let mut screen =
            self.screen.take().filter(|screen| screen.grid.size == size).unwrap_or_else(|| {
                self.cursor_visible = false;
                let out = b"\x1b[?25l\x1b[m\x1b[H\x1b[2J".to_vec();
                Screen { grid: Grid::blank(size), column: Some(0), out, ..Screen::default() }
            });
        // Clearing the screen makes kitty drop an image that has only partly come.
        if !hints.images.is_empty() {
            out.append(&mut screen.out);
            out.extend(&hints.images);
        }
        let mut edits = self.edits(&screen, hints);
        for &Shift { area, by } in hints.shifts.iter().filter(|_| self.abilities.edits_lines) {
            if let Some(shifted) = self.shifted(&screen, area.intersection(frame.area), by) {
                let left = self.edits(&shifted, hints);
                if shifted.out.len() + BYTES_PER_EDIT * left.len()
                    < screen.out.len() + BYTES_PER_EDIT * edits.len()
                {
                    (screen, edits) = (shifted, left);
                }
            }
        }

        let (mut edits, bytes) = cheapest_order(&mut screen, edits);
        // The budget is for the edits alone: a shift without its repairs leaves a torn picture.
        let fitting = budget
            .map_or(usize::MAX, |budget| (edits.len() * budget / bytes.max(1)).max(MIN_EDITS));
        let is_whole = fitting >= edits.len();
        if !is_whole {
            let urgent = keep_urgent(edits, fitting, &hints.urgent, &screen.grid);
            (edits, _) = cheapest_order(&mut screen, urgent);
        }
        edits.iter().for_each(|edit| edit.apply(&mut screen));

        let cursor = hints.cursor.filter(|&cursor| frame.area.contains(cursor));
        if let Some(cursor) = cursor {
            screen.move_to(cursor.x, cursor.y);
        }
        if std::mem::replace(&mut self.cursor_visible, cursor.is_some()) != cursor.is_some() {
            screen.out.extend(if cursor.is_some() { b"\x1b[?25h" } else { b"\x1b[?25l" });
        }
        let bytes = std::mem::take(&mut screen.out);
        match self.abilities.synchronises && budget.is_none() && bytes.len() >= MIN_SYNCHRONISED_LEN
        {
            true => out.extend([b"\x1b[?2026h", &bytes[..], b"\x1b[?2026l"].concat()),
            false => out.extend(bytes),
        }
        self.screen = Some(screen);
        is_whole
    }

    fn edits(&self, screen: &Screen, hints: &FrameHints) -> Vec<Edit> {
        let Deferrable { area, faded } = hints.deferrable;
        let faded = Pen::of(Cell::default().set_style(faded), self.depth);
        edits::between(&screen.grid, &self.wanted, self.abilities, |place, old, new| {
            let is_highlighted =
                new.pen.attributes().intersects(Modifier::UNDERLINED | Modifier::REVERSED);
            old.symbol == new.symbol
                && !is_highlighted
                && (new.pen == faded || old.pen == faded)
                && area.contains(place)
        })
    }

    fn shifted(&self, screen: &Screen, area: Rect, by: Option<Offset>) -> Option<Screen> {
        if area.is_empty() {
            return None;
        }
        let find = || shift::find(&screen.grid, &self.wanted, area);
        let by = by.or_else(find).filter(|&by| by != Offset::ZERO)?;
        let mut shifted = screen.clone();
        shift::apply(&mut shifted, &self.wanted, area, by, self.abilities);
        Some(shifted)
    }
}

/// Reading order is kept where it is as cheap. Returns the edits and their length in bytes.
fn cheapest_order(screen: &mut Screen, edits: Vec<Edit>) -> (Vec<Edit>, usize) {
    let mut rows: Vec<u16> = edits.iter().map(|edit| edit.position().y).collect();
    rows.dedup();
    let [reordered, by_row] = [order::cheap(&edits, screen), edits].map(|edits| {
        let bytes =
            screen.measure(&rows, |screen| edits.iter().for_each(|edit| edit.apply(screen)));
        (edits, bytes)
    });
    std::cmp::min_by_key(by_row, reordered, |&(_, bytes)| bytes)
}

/// The `count` most urgent edits, in reading order.
fn keep_urgent(mut edits: Vec<Edit>, count: usize, urgent: &[Rect], shown: &Grid) -> Vec<Edit> {
    let distance = |Position { x, y }: Position, area: &Rect| {
        let outside = |place: u16, start: u16, end: u16| {
            start.saturating_sub(place).max((place + 1).saturating_sub(end))
        };
        // A row is about twice as high as a column is wide.
        (outside(x, area.left(), area.right()) / 2).max(outside(y, area.top(), area.bottom()))
    };
    edits.sort_by_cached_key(|edit| {
        let nearest = urgent.iter().map(|area| distance(edit.position(), area)).min()?;
        Some(match edit.touches_highlight(shown) {
            true => (false, nearest.min(1)),
            false => (edit.is_embellishment(shown), nearest),
        })
    });
    edits.truncate(count);
    edits.sort_by_key(|edit| (edit.position().y, edit.position().x));
    edits
}
