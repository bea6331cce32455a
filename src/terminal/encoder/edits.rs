//! The differences between two screens.

use ratatui::layout::Position;
use ratatui::style::Modifier;

use super::Capabilities;
use super::grid::{Grid, GridCell, first_difference};
use super::screen::{Screen, csi_length};
use crate::terminal::colour::Pen;
use crate::terminal::graphics::placeholder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Method {
    Write,
    Repeat,
    Erase,
    EraseToEnd,
}

/// Sets `width` cells of a row to `cell`.
#[derive(Clone, Copy, Debug)]
pub struct Edit {
    x: u16,
    y: u16,
    width: u16,
    cell: GridCell,
    method: Method,
}

impl Edit {
    pub fn position(&self) -> Position {
        Position::new(self.x, self.y)
    }

    /// Bold or reversed cells show creatures, questions and selections, which must not be stale.
    pub fn touches_highlight(&self, shown: &Grid) -> bool {
        const HIGHLIGHT: Modifier = Modifier::BOLD.union(Modifier::REVERSED);
        let replaced = &shown.row(self.y)[usize::from(self.x)..][..self.width.into()];
        let is_highlight = |cell: &GridCell| cell.pen.attributes().intersects(HIGHLIGHT);
        is_highlight(&self.cell) || replaced.iter().any(is_highlight)
    }

    /// Whether it only replaces a glyph by its picture.
    pub fn is_embellishment(&self, shown: &Grid) -> bool {
        // A tile's second cell is often blank, so the first one decides for both.
        let first = usize::from(self.x).saturating_sub(placeholder::column(self.cell.symbol));
        let replaced = shown.row(self.y)[first];
        self.cell.is_picture() && !replaced.is_picture() && !replaced.is_blank()
    }

    /// `None` for a blank, which needs no pen of its own.
    pub fn pen(&self) -> Option<Pen> {
        (!self.cell.is_blank()).then_some(self.cell.pen)
    }

    /// Whether at most one cell lies between `earlier` and this edit.
    pub fn follows(&self, earlier: &Self) -> bool {
        self.y == earlier.y && self.x - earlier.x - earlier.width <= 1
    }

    /// The column and row where the edit leaves the cursor.
    pub fn end(&self) -> (Option<u16>, u16) {
        let advances = matches!(self.method, Method::Write | Method::Repeat);
        let column = if advances { self.x + self.width } else { self.x };
        (Some(column).filter(|_| !self.cell.is_wide()), self.y)
    }

    pub fn apply(&self, screen: &mut Screen) {
        screen.move_to(self.x, self.y);
        screen.set_pen_for(self.cell);
        match self.method {
            Method::Write if self.cell.is_picture() => {
                placeholder::unpack(self.cell.symbol).for_each(|it| screen.push_char(it))
            }
            Method::Write => screen.push_char(self.cell.symbol),
            Method::Repeat => {
                screen.push_char(self.cell.symbol);
                screen.csi_count(self.width - 1, 'b');
            }
            Method::Erase => screen.csi_count(self.width, 'X'),
            Method::EraseToEnd => screen.csi_count(1, 'K'),
        }
        let (is_wide, width) = (self.cell.is_wide(), screen.grid.size.width);
        let (row, start, end) =
            (screen.grid.row_mut(self.y), usize::from(self.x), usize::from(self.x + self.width));
        // Overwriting half of a wide character leaves the other half undefined, so it is redrawn.
        let broken = GridCell { symbol: char::REPLACEMENT_CHARACTER, pen: Pen::UNKNOWN };
        if row[start].symbol == GridCell::COVERED && start > 0 {
            row[start - 1] = broken;
        }
        if let Some(rest) = row.get_mut(end).filter(|cell| cell.symbol == GridCell::COVERED) {
            *rest = broken;
        }
        row[start..end].fill(self.cell);
        if is_wide {
            row[start + 1].symbol = GridCell::COVERED;
        }
        screen.column = self.end().0.filter(|&next| next < width);
    }
}

/// The edits that turn `shown` into `wanted`, except for cells that `can_wait`.
pub fn between(
    shown: &Grid,
    wanted: &Grid,
    abilities: Capabilities,
    can_wait: impl Fn(Position, GridCell, GridCell) -> bool,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for y in 0..wanted.size.height {
        let (shown, wanted) = (shown.row(y), wanted.row(y));
        let differs = |x: usize| {
            let (old, new) = (shown[x], wanted[x]);
            old != new
                && new.symbol != GridCell::COVERED
                && !can_wait(Position::new(x as u16, y), old, new)
        };
        let mut x = 0;
        while let Some(same) = first_difference(&shown[x..], &wanted[x..]) {
            x += same;
            if !differs(x) {
                x += 1;
                continue;
            }
            let cell = wanted[x];
            let equal = wanted[x..].iter().take_while(|&&next| next == cell).count();
            let run = (0..equal).rfind(|along| differs(x + along)).unwrap_or(0) + 1;
            let changed = (0..run).filter(|along| differs(x + along)).count();
            let length = csi_length(run as u16);
            let repeat_pays =
                run > 2 && !cell.is_picture() && (changed - 1) * cell.symbol.len_utf8() > length;
            // Erasing leaves the cursor behind, so a move must be paid for too.
            let erase_pays = cell.is_blank() && run > length + 3 && changed > 2;
            let (method, width) = if cell.is_blank() && x + equal == wanted.len() && run > 3 {
                (Method::EraseToEnd, equal)
            } else if abilities.repeats && repeat_pays {
                // WezTerm wraps after a repeat into the last column, even with wrapping off.
                (Method::Repeat, run.min(wanted.len() - 1 - x))
            } else if abilities.edits_lines && erase_pays {
                (Method::Erase, run)
            } else {
                (Method::Write, 1 + usize::from(cell.is_wide()))
            };
            edits.push(Edit { x: x as u16, y, width: width as u16, cell, method });
            x += width;
        }
    }
    edits
}
