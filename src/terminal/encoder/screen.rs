//! A model of the terminal's state, and the shortest ways to move its cursor and set its pen.

use ratatui::layout::Position;

use super::grid::{Grid, GridCell};
use crate::terminal::colour::Pen;

#[derive(Clone, Debug, Default)]
pub struct Screen {
    pub grid: Grid,
    pub pen: Pen,
    pub row: u16,
    /// Unknown after the last column, or a character whose width terminals disagree on.
    pub column: Option<u16>,
    /// The bytes of the frame that is being encoded.
    pub out: Vec<u8>,
}

fn digits(number: u16) -> usize {
    number.checked_ilog10().unwrap_or(0) as usize + 1
}

/// The length of a control sequence whose one parameter defaults to 1.
pub fn csi_length(count: u16) -> usize {
    if count == 1 { 3 } else { 3 + digits(count) }
}

fn vertical_length(from: u16, to: u16) -> usize {
    match to.checked_sub(from) {
        Some(down @ 0..=3) => down.into(),
        None if from - to == 1 => 2,
        _ => csi_length(from.abs_diff(to)),
    }
}

fn horizontal_length(from: u16, to: u16) -> usize {
    match from.checked_sub(to) {
        Some(left @ 0..=3) => left.into(),
        _ => csi_length(from.abs_diff(to)),
    }
}

fn absolute_length((x, y): (u16, u16)) -> usize {
    if x == 0 { csi_length(y + 1) } else { 4 + digits(y + 1) + digits(x + 1) }
}

impl Screen {
    /// Counts the bytes that `act` writes, and undoes it. `act` may change only `rows`.
    pub fn measure(&mut self, rows: &[u16], act: impl FnOnce(&mut Self)) -> usize {
        let cells: Vec<Vec<GridCell>> = rows.iter().map(|&y| self.grid.row(y).to_vec()).collect();
        let (start, before) = (self.out.len(), (self.pen, self.row, self.column));
        act(self);
        (self.pen, self.row, self.column) = before;
        rows.iter().zip(cells).for_each(|(&y, cells)| self.grid.row_mut(y).copy_from_slice(&cells));
        self.out.drain(start..).len()
    }

    pub fn csi_count(&mut self, count: u16, function: char) {
        self.sequence(if count == 1 { &[] } else { std::slice::from_ref(&count) }, function);
    }

    pub fn csi_pair(&mut self, first: u16, second: u16, function: char) {
        self.sequence(&[first, second], function);
    }

    fn sequence(&mut self, parameters: &[u16], function: char) {
        self.out.extend(b"\x1b[");
        for (index, &parameter) in parameters.iter().enumerate() {
            self.out.extend((index > 0).then_some(b';'));
            self.out.extend(itoa::Buffer::new().format(parameter).bytes());
        }
        self.push_char(function);
    }

    pub fn push_char(&mut self, symbol: char) {
        self.out.extend_from_slice(symbol.encode_utf8(&mut [0; 4]).as_bytes());
    }

    pub fn set_pen_for(&mut self, cell: GridCell) {
        if !cell.can_be_drawn_with(self.pen) {
            self.pen.write_change(cell.pen, &mut self.out);
            self.pen = cell.pen;
        }
    }

    /// What [`Self::move_to`] would take from this column and row, with this pen.
    pub fn move_length(&self, from: (Option<u16>, u16), to: Position, pen: Pen) -> usize {
        let (relative, from_margin) = self.lengths_along(from.0, to, pen);
        (vertical_length(from.1, to.y) + relative.min(from_margin)).min(absolute_length(to.into()))
    }

    /// The bytes to reach a column from `column`, and from the start of the line.
    fn lengths_along(&self, column: Option<u16>, to: Position, pen: Pen) -> (usize, usize) {
        let along = |from: u16| {
            self.rewriting_length(from, to, pen).unwrap_or_else(|| horizontal_length(from, to.x))
        };
        let column = column.filter(|&column| column < self.grid.size.width);
        (column.map_or(usize::MAX, along), 1 + along(0))
    }

    /// Takes the shortest of an absolute move, a relative one, and one from the start of the line.
    pub fn move_to(&mut self, x: u16, y: u16) {
        if (self.column, self.row) == (Some(x), y) {
            return;
        }
        let (relative, from_margin) = self.lengths_along(self.column, Position { x, y }, self.pen);
        if absolute_length((x, y)) <= vertical_length(self.row, y) + relative.min(from_margin) {
            if x == 0 { self.csi_count(y + 1, 'H') } else { self.csi_pair(y + 1, x + 1, 'H') }
        } else {
            if from_margin < relative {
                self.out.push(b'\r');
                self.column = Some(0);
            }
            self.move_vertically(y);
            self.move_horizontally(self.column.unwrap_or(0), x, y);
        }
        (self.column, self.row) = (Some(x), y);
    }

    fn move_vertically(&mut self, y: u16) {
        match y.checked_sub(self.row) {
            // In raw mode a line feed keeps the column.
            Some(down @ 0..=3) => self.out.extend(std::iter::repeat_n(b'\n', down.into())),
            Some(down) => self.csi_count(down, 'B'),
            None if self.row - y == 1 => self.out.extend(b"\x1bM"),
            None => self.csi_count(self.row - y, 'A'),
        }
    }

    fn move_horizontally(&mut self, from: u16, to: u16, y: u16) {
        match from.checked_sub(to) {
            Some(left @ 0..=3) => self.out.extend(std::iter::repeat_n(b'\x08', left.into())),
            Some(left) => self.csi_count(left, 'D'),
            None if self.rewriting_length(from, Position::new(to, y), self.pen).is_some() => {
                (from..to).for_each(|x| self.push_char(self.grid.row(y)[usize::from(x)].symbol));
            }
            None => self.csi_count(to - from, 'C'),
        }
    }

    /// Writing a few cells again can be shorter than jumping over them.
    fn rewriting_length(&self, from: u16, to: Position, pen: Pen) -> Option<usize> {
        to.x.checked_sub(from).filter(|&cells| cells <= 3)?;
        let gap = self.grid.row(to.y).get(from.into()..to.x.into())?;
        let is_safe = |cell: &GridCell| {
            cell.symbol != GridCell::COVERED
                && cell.symbol.is_ascii()
                && cell.can_be_drawn_with(pen)
        };
        gap.iter().all(is_safe).then_some(gap.len())
    }
}
