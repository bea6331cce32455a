//! A screen's cells, as the terminal shows them.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Rect, Size};
use unicode_width::UnicodeWidthChar;

use crate::terminal::colour::{ColourDepth, Pen};
use crate::terminal::graphics::placeholder;

/// One character a cell: terminals disagree on the width of anything longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridCell {
    pub symbol: char,
    pub pen: Pen,
}

/// Where two rows first differ. A block is compared without branches, and so several cells at once.
pub fn first_difference(one: &[GridCell], other: &[GridCell]) -> Option<usize> {
    const BLOCK: usize = 8;
    let is_same = |(one, other): &(&[GridCell; BLOCK], &[GridCell; BLOCK])| {
        let pairs = one.iter().zip(*other);
        pairs.fold(true, |same, (one, other)| {
            same & (one.symbol == other.symbol) & (one.pen == other.pen)
        })
    };
    let start =
        BLOCK * one.as_chunks().0.iter().zip(other.as_chunks().0).take_while(is_same).count();
    Some(start + one[start..].iter().zip(&other[start..]).position(|(one, other)| one != other)?)
}

impl GridCell {
    pub const BLANK: Self = Self { symbol: ' ', pen: Pen::PLAIN };

    /// The symbol of the cell that a wide character covers.
    pub const COVERED: char = '\0';

    fn of(cell: &Cell, depth: ColourDepth) -> Self {
        let symbol = match cell.symbol().as_bytes() {
            &[ascii @ b' '..=b'~'] => Some(ascii.into()),
            _ => cell.symbol().chars().next().filter(|it| it.width() > Some(0) && !it.is_control()),
        };
        match symbol.unwrap_or(' ') {
            symbol if placeholder::is_in_plane(symbol) => match placeholder::is_picture(cell) {
                // The colour is an image's id, and must not be reduced.
                true => Self { symbol, pen: Pen::of(cell, ColourDepth::Indexed) },
                false => Self { symbol: '?', pen: Pen::of(cell, depth) },
            },
            ' ' if cell.modifier.is_empty() => Self::BLANK,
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

    pub fn is_picture(&self) -> bool {
        placeholder::is_in_plane(self.symbol)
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
    cells: Vec<GridCell>,
}

impl Grid {
    pub fn blank(size: Size) -> Self {
        let area = usize::from(size.width) * usize::from(size.height);
        Self { size, cells: vec![GridCell::BLANK; area] }
    }

    pub fn read(&mut self, frame: &Buffer, changed: Option<&[Rect]>, depth: ColourDepth) {
        let changed = changed.filter(|_| self.size == frame.area.as_size());
        self.size = frame.area.as_size();
        self.cells.resize(frame.content.len(), GridCell::BLANK);
        let areas = changed.unwrap_or(std::slice::from_ref(&frame.area));
        // An area that lies beside the frame is cut to no width, but keeps its rows and its place.
        let areas =
            areas.iter().map(|area| area.intersection(frame.area)).filter(|area| !area.is_empty());
        for span in areas.flat_map(Rect::rows) {
            let start = usize::from(span.y) * usize::from(self.size.width) + usize::from(span.x);
            let span = start..start + usize::from(span.width);
            let mut pairs = self.cells[span.clone()].iter_mut().zip(&frame.content[span]);
            while let Some((shown, cell)) = pairs.next() {
                *shown = GridCell::of(cell, depth);
                if shown.is_wide() {
                    match pairs.next() {
                        Some((next, _)) => *next = GridCell { symbol: GridCell::COVERED, ..*shown },
                        None => *shown = GridCell::BLANK,
                    }
                }
            }
        }
    }

    pub fn row(&self, y: u16) -> &[GridCell] {
        let width = usize::from(self.size.width);
        &self.cells[usize::from(y) * width..][..width]
    }

    pub fn row_mut(&mut self, y: u16) -> &mut [GridCell] {
        let width = usize::from(self.size.width);
        &mut self.cells[usize::from(y) * width..][..width]
    }
}
