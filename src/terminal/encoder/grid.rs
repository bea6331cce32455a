//! A screen's cells, as the terminal shows them.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Size;
use ratatui::style::Color;
use unicode_width::UnicodeWidthChar;

use crate::terminal::colour::{ColourDepth, Pen};

/// One character a cell: terminals disagree on the width of anything longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shown {
    pub symbol: char,
    pub pen: Pen,
}

impl Shown {
    pub const BLANK: Self = Self { symbol: ' ', pen: Pen::PLAIN };

    /// The symbol of the cell that a wide character covers.
    pub const COVERED: char = '\0';

    fn of(cell: &Cell, depth: ColourDepth) -> Self {
        let symbol = match cell.symbol().as_bytes() {
            &[ascii @ b' '..=b'~'] => Some(ascii.into()),
            _ => cell
                .symbol()
                .chars()
                .next()
                .filter(|symbol| symbol.width() > Some(0) && !symbol.is_control()),
        };
        match symbol.unwrap_or(' ') {
            ' ' if cell.bg == Color::Reset && cell.modifier.is_empty() => Self::BLANK,
            symbol => match Pen::of(cell, depth) {
                // All blanks are equal, so that none is redrawn for a colour that cannot be seen.
                pen if symbol == ' ' && pen.leaves_spaces_blank() => Self::BLANK,
                pen => Self { symbol, pen },
            },
        }
    }

    pub fn is_blank(&self) -> bool {
        *self == Self::BLANK
    }

    pub fn is_wide(&self) -> bool {
        // Most of the map is box drawing, which is narrow.
        self.symbol > '\u{10ff}'
            && !('\u{2500}'..'\u{25fd}').contains(&self.symbol)
            && self.symbol.width() == Some(2)
    }

    pub fn can_be_drawn_with(&self, pen: Pen) -> bool {
        self.pen == pen || (self.is_blank() && pen.leaves_spaces_blank())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub size: Size,
    cells: Vec<Shown>,
}

impl Grid {
    pub fn blank(size: Size) -> Self {
        Self { size, cells: vec![Shown::BLANK; usize::from(size.width) * usize::from(size.height)] }
    }

    pub fn read(&mut self, frame: &Buffer, depth: ColourDepth) {
        self.size = frame.area.as_size();
        self.cells.clear();
        let mut has_wide = false;
        self.cells.extend(
            frame
                .content
                .iter()
                .map(|cell| Shown::of(cell, depth))
                .inspect(|cell| has_wide |= cell.is_wide()),
        );
        for row in self.cells.chunks_mut(self.size.width.into()).filter(|_| has_wide) {
            for x in 0..row.len() {
                match row.get_mut(x..) {
                    Some([wide, next, ..]) if wide.is_wide() => {
                        *next = Shown { symbol: Shown::COVERED, ..*wide }
                    }
                    Some([last]) if last.is_wide() => *last = Shown::BLANK,
                    _ => {}
                }
            }
        }
    }

    pub fn row(&self, y: u16) -> &[Shown] {
        let width = usize::from(self.size.width);
        &self.cells[usize::from(y) * width..][..width]
    }

    pub fn row_mut(&mut self, y: u16) -> &mut [Shown] {
        let width = usize::from(self.size.width);
        &mut self.cells[usize::from(y) * width..][..width]
    }
}
