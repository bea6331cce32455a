//! avt lacks left and right margins (DECSLRM), so these tests bring a small emulator.
//!
//! It shares no code with the encoder, shows only text, and never wraps. It panics on whatever
//! terminals disagree about, such as an edit outside the margins.

use std::ops::Range;

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

use super::*;

#[derive(Default)]
struct Terminal {
    cells: Vec<Vec<char>>,
    x: usize,
    y: usize,
    last_printed: char,
    allows_margins: bool,
    /// Within the margins.
    columns: Range<usize>,
    rows: Range<usize>,
}

/// Inserts blanks at the start of `cells`, or deletes there and fills the end with blanks.
fn shift(mut cells: Vec<&mut char>, count: usize, inserts: bool) {
    if inserts {
        cells.reverse();
    }
    for index in 0..cells.len() {
        *cells[index] = cells.get(index + count).map_or(' ', |cell| **cell);
    }
}

impl Perform for Terminal {
    fn print(&mut self, symbol: char) {
        (self.cells[self.y][self.x], self.last_printed) = (symbol, symbol);
        self.x = (self.x + 1).min(self.columns.end - 1);
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' => self.x = self.columns.start,
            b'\n' if self.y + 1 < self.rows.end => self.y += 1,
            b'\x08' if self.x > self.columns.start => self.x -= 1,
            _ => panic!("unexpected byte {byte}"),
        }
    }

    fn esc_dispatch(&mut self, _: &[u8], _: bool, byte: u8) {
        assert!(byte == b'M' && self.y > self.rows.start);
        self.y -= 1;
    }

    fn csi_dispatch(&mut self, params: &Params, _: &[u8], _: bool, action: u8) {
        let param = |index| params.iter().nth(index).map(|p| usize::from(p[0])).filter(|&n| n > 0);
        let (count, width, height) = (param(0).unwrap_or(1), self.cells[0].len(), self.cells.len());
        let (x, y) = (self.x, self.y);
        let is_inside = self.columns.contains(&x) && self.rows.contains(&y);
        match action {
            b'A' => self.y = (y - count).max(self.rows.start),
            b'B' => self.y = (y + count).min(self.rows.end - 1),
            b'C' => self.x = (x + count).min(self.columns.end - 1),
            b'D' => self.x = (x - count).max(self.columns.start),
            b'H' => (self.y, self.x) = (count - 1, param(1).unwrap_or(1) - 1),
            b'J' => self.cells.iter_mut().for_each(|row| row.fill(' ')),
            b'K' => self.cells[y][x..].fill(' '),
            b'X' => self.cells[y][x..x + count].fill(' '),
            b'b' => (0..count).for_each(|_| self.print(self.last_printed)),
            b'@' | b'P' if is_inside => shift(
                self.cells[y][x..self.columns.end].iter_mut().collect(),
                count,
                action == b'@',
            ),
            b'L' | b'M' if is_inside => {
                for x in self.columns.clone() {
                    let column = self.cells[y..self.rows.end].iter_mut().map(|row| &mut row[x]);
                    shift(column.collect(), count, action == b'L');
                }
                self.x = self.columns.start;
            }
            b'r' => (self.rows, self.x, self.y) = (count - 1..param(1).unwrap_or(height), 0, 0),
            b's' if self.allows_margins => {
                (self.columns, self.x, self.y) = (count - 1..param(1).unwrap_or(width), 0, 0)
            }
            b'h' | b'l' if count == 69 => self.allows_margins = action == b'h',
            b'h' | b'l' | b'm' => {}
            _ => panic!("unexpected sequence {params:?}{}", char::from(action)),
        }
        assert!(self.columns.len() > 1 && self.rows.len() > 1, "terminals ignore such margins");
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(1000))]

    #[test]
    fn emulator_with_margins_always_shows_the_intended_text(size in (2..28u16, 2..9u16), steps in vec(step(), 1..8)) {
        let (width, height) = (size.0.into(), size.1.into());
        let mut terminal = Terminal { cells: vec![vec!['#'; width]; height], columns: 0..width, rows: 0..height, ..Terminal::default() };
        let mut parser = Parser::<DefaultCharAccumulator>::new();
        let narrow = |mut step: Step| {
            step.strokes.retain(|stroke| !stroke.text.contains('界'));
            step
        };
        play(size, Capabilities { has_margins: true, ..ALL_BUT_MARGINS }, steps.into_iter().map(narrow).collect(), |bytes, frame, _| {
            bytes.bytes().for_each(|byte| parser.advance(&mut terminal, byte));
            for (line, row) in terminal.cells.iter().zip(frame.area.rows()) {
                let wanted: String = row.positions().map(|place| frame[place].symbol()).collect();
                assert_eq!(String::from_iter(line).trim_end(), wanted.trim_end(), "after {bytes:?}");
            }
        });
    }
}
