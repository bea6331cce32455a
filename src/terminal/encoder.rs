//! Turns each frame into the bytes that change the previous one into it.
//!
//! Nothing here touches the terminal, so tests can replay the output in an emulator. Cursor and pen
//! carry over between frames, and an unchanged frame costs no bytes. Line wrap must be off.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Size};
use unicode_width::UnicodeWidthStr;

use super::colour::{ColourDepth, Pen};

const ERASE_TO_END_OF_LINE: &[u8] = b"\x1b[K";

/// The symbol of the cell that a wide character covers.
const COVERED: Symbol = Symbol::new_const();

type Symbol = arrayvec::ArrayString<15>;

/// A cell as the terminal shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Shown {
    symbol: Symbol,
    pen: Pen,
}

impl Shown {
    fn blank() -> Self {
        let mut symbol = Symbol::new();
        symbol.push(' ');
        Self { symbol, pen: Pen::default() }
    }

    fn of(cell: &Cell, depth: ColourDepth) -> Self {
        let pen = Pen::of(cell, depth);
        match Symbol::from(cell.symbol()) {
            // All blanks are equal, so that none is redrawn for a colour that cannot be seen.
            Ok(symbol) if &symbol == " " && pen.leaves_spaces_blank() => Self::blank(),
            Ok(symbol) if !symbol.contains(char::is_control) && symbol.width() > 0 => {
                Self { symbol, pen }
            }
            _ => Self { pen, ..Self::blank() },
        }
    }

    fn can_be_drawn_with(&self, pen: Pen) -> bool {
        self.pen == pen || (*self == Self::blank() && pen.leaves_spaces_blank())
    }
}

pub struct Encoder {
    depth: ColourDepth,
    size: Size,
    /// Row by row; empty while the terminal's contents are unknown.
    screen: Vec<Shown>,
    pen: Pen,
    row: u16,
    /// Unknown after the last column, or a character whose width terminals disagree on.
    column: Option<u16>,
    cursor_visible: bool,
}

impl Encoder {
    pub fn new(depth: ColourDepth) -> Self {
        Self {
            depth,
            size: Size::ZERO,
            screen: Vec::new(),
            pen: Pen::default(),
            row: 0,
            column: None,
            cursor_visible: false,
        }
    }

    /// Makes the next frame a full repaint.
    pub fn forget_screen(&mut self) {
        self.screen.clear();
    }

    pub fn encode(&mut self, frame: &Buffer, cursor: Option<Position>, out: &mut Vec<u8>) {
        let size = frame.area.as_size();
        if frame.area.is_empty() {
            return;
        }
        if self.screen.is_empty() || self.size != size {
            out.extend(b"\x1b[?25l\x1b[m\x1b[H\x1b[2J");
            let screen = vec![Shown::blank(); frame.content.len()];
            *self = Self { size, screen, column: Some(0), ..Self::new(self.depth) };
        }
        let mut wanted = Vec::new();
        for (y, cells) in (0..).zip(frame.content.chunks(size.width.into())) {
            self.read_row(cells, &mut wanted);
            self.draw_row(y, &wanted, out);
        }
        let cursor = cursor.filter(|&cursor| frame.area.contains(cursor));
        if let Some(cursor) = cursor {
            self.move_to(cursor.x, cursor.y, out);
        }
        if self.cursor_visible != cursor.is_some() {
            self.cursor_visible = cursor.is_some();
            out.extend(if self.cursor_visible { b"\x1b[?25h" } else { b"\x1b[?25l" });
        }
    }

    fn read_row(&self, cells: &[Cell], row: &mut Vec<Shown>) {
        row.clear();
        while let Some(cell) = cells.get(row.len()) {
            let shown = Shown::of(cell, self.depth);
            match if shown.symbol.len() == 1 { 1 } else { shown.symbol.width() } {
                1 => row.push(shown),
                2 if row.len() + 1 < cells.len() => {
                    row.extend([shown, Shown { symbol: COVERED, ..shown }])
                }
                _ => row.push(Shown::blank()),
            }
        }
    }

    fn shown_row(&self, y: u16) -> &[Shown] {
        let width = usize::from(self.size.width);
        &self.screen[usize::from(y) * width..][..width]
    }

    fn draw_row(&mut self, y: u16, wanted: &[Shown], out: &mut Vec<u8>) {
        if self.shown_row(y) == wanted {
            return;
        }
        let start = usize::from(y) * wanted.len();
        let blank_from =
            wanted.iter().rposition(|cell| *cell != Shown::blank()).map_or(0, |last| last + 1);
        for (column, (x, cell)) in (0..).zip(wanted.iter().enumerate()) {
            if self.screen[start + x] == *cell || cell.symbol == COVERED {
                continue;
            }
            self.move_to(column, y, out);
            let stale = self.shown_row(y).iter().rposition(|cell| *cell != Shown::blank());
            if x >= blank_from && stale.is_some_and(|last| last - x >= ERASE_TO_END_OF_LINE.len()) {
                self.take_pen_for(cell, out);
                out.extend(ERASE_TO_END_OF_LINE);
                self.screen[start + x..start + wanted.len()].fill(Shown::blank());
                return;
            }
            let width =
                if wanted.get(x + 1).is_some_and(|next| next.symbol == COVERED) { 2 } else { 1 };
            self.take_pen_for(cell, out);
            out.extend(cell.symbol.as_bytes());
            self.screen[start + x..][..width].copy_from_slice(&wanted[x..][..width]);
            let predictable = width == 1 && cell.symbol.chars().count() == 1;
            self.column = Some(column + 1).filter(|&next| predictable && next < self.size.width);
        }
    }

    fn take_pen_for(&mut self, cell: &Shown, out: &mut Vec<u8>) {
        if !cell.can_be_drawn_with(self.pen) {
            self.pen.write_change(cell.pen, out);
            self.pen = cell.pen;
        }
    }

    /// Takes the shortest of an absolute move, a relative one, and one from the start of the line.
    fn move_to(&mut self, x: u16, y: u16, out: &mut Vec<u8>) {
        if (self.column, self.row) == (Some(x), y) {
            return;
        }
        let absolute = match (x, y) {
            (0, _) => counted(y + 1, 'H'),
            _ => format!("\x1b[{};{}H", y + 1, x + 1),
        };
        // In raw mode a line feed keeps the column.
        let vertical = match y.checked_sub(self.row) {
            Some(down @ 0..=3) => "\n".repeat(down.into()),
            Some(down) => counted(down, 'B'),
            None => counted(self.row - y, 'A'),
        };
        let relative =
            self.column.map(|column| format!("{vertical}{}", self.along_row(column, x, y)));
        let from_margin = format!("\r{vertical}{}", self.along_row(0, x, y));
        let ways = relative.into_iter().chain([from_margin, absolute]);
        out.extend(ways.min_by_key(String::len).unwrap_or_default().as_bytes());
        (self.column, self.row) = (Some(x), y);
    }

    fn along_row(&self, from: u16, to: u16, y: u16) -> String {
        match to.checked_sub(from) {
            Some(0) => String::new(),
            // Writing a few cells again is shorter than jumping over them.
            Some(1..=3)
                if let gap = &self.shown_row(y)[from.into()..to.into()]
                    && gap
                        .iter()
                        .all(|cell| cell.symbol.len() == 1 && cell.can_be_drawn_with(self.pen)) =>
            {
                gap.iter().map(|cell| cell.symbol.as_str()).collect()
            }
            Some(right) => counted(right, 'C'),
            None if from - to <= 3 => "\x08".repeat((from - to).into()),
            None => counted(from - to, 'D'),
        }
    }
}

/// A control sequence whose one parameter defaults to 1.
fn counted(count: u16, function: char) -> String {
    match count {
        1 => format!("\x1b[{function}"),
        _ => format!("\x1b[{count}{function}"),
    }
}

#[cfg(test)]
mod tests;
