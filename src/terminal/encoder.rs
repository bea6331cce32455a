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

/// One thing to do to the screen.
#[derive(Clone, Copy)]
struct Edit {
    x: u16,
    y: u16,
    cell: Shown,
    /// The cells that it sets: two for a wide character, and for an erase the rest of the row.
    width: u16,
    is_erase: bool,
}

#[derive(Clone)]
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
        let (mut wanted, mut edits) = (Vec::new(), Vec::new());
        for (y, cells) in (0..).zip(frame.content.chunks(size.width.into())) {
            self.read_row(cells, &mut wanted);
            self.compare_row(y, &wanted, &mut edits);
        }
        if !edits.is_empty() {
            // Reading order saves cursor moves, and going pen by pen saves changes of colour.
            let mut rival = self.clone();
            let (by_rows, by_pens) = (self.make(&edits), rival.make(&grouped_by_pen(&edits)));
            if by_pens.len() < by_rows.len() {
                *self = rival;
            }
            out.extend(std::cmp::min_by_key(by_rows, by_pens, Vec::len));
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

    fn compare_row(&self, y: u16, wanted: &[Shown], edits: &mut Vec<Edit>) {
        let shown = self.shown_row(y);
        if shown == wanted {
            return;
        }
        let ink_ends = |row: &[Shown]| {
            row.iter().rposition(|cell| *cell != Shown::blank()).map_or(0, |last| last + 1)
        };
        let (wanted_end, shown_end) = (ink_ends(wanted), ink_ends(shown));
        for (x, (index, &cell)) in (0..).zip(wanted.iter().enumerate()) {
            if shown[index] == cell || cell.symbol == COVERED {
                continue;
            }
            if index >= wanted_end && shown_end > index + ERASE_TO_END_OF_LINE.len() {
                return edits.push(Edit { x, y, cell, width: self.size.width - x, is_erase: true });
            }
            let is_wide = wanted.get(index + 1).is_some_and(|next| next.symbol == COVERED);
            edits.push(Edit { x, y, cell, width: 1 + u16::from(is_wide), is_erase: false });
        }
    }

    fn make(&mut self, edits: &[Edit]) -> Vec<u8> {
        let mut out = Vec::new();
        for &Edit { x, y, cell, width, is_erase } in edits {
            self.move_to(x, y, &mut out);
            if !cell.can_be_drawn_with(self.pen) {
                self.pen.write_change(cell.pen, &mut out);
                self.pen = cell.pen;
            }
            let start = usize::from(y) * usize::from(self.size.width) + usize::from(x);
            let cells = &mut self.screen[start..][..width.into()];
            if is_erase {
                out.extend(ERASE_TO_END_OF_LINE);
                cells.fill(cell);
            } else {
                out.extend(cell.symbol.as_bytes());
                cells.fill(Shown { symbol: COVERED, ..cell });
                cells[0] = cell;
                let predictable = width == 1 && cell.symbol.chars().count() == 1;
                self.column = Some(x + 1).filter(|&next| predictable && next < self.size.width);
            }
        }
        out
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

/// A blank needs no pen of its own, so it goes along with the edit before it.
fn grouped_by_pen(edits: &[Edit]) -> Vec<Edit> {
    let mut runs: Vec<&[Edit]> = edits.chunk_by(|_, next| next.cell == Shown::blank()).collect();
    runs.sort_by_key(|run| run.first().map(|edit| edit.cell.pen.order()));
    runs.concat()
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
