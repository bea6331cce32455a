//! Recovers from glyphfire's output the screens that it showed, for its peers to draw.

use std::time::{Duration, Instant};

use avt::Color;

pub type Read = (Instant, Vec<u8>);

/// A pty hands over a long write in pieces of about this size.
const PTY_PIECE: usize = 2048;
const WITHIN_ONE_WRITE: Duration = Duration::from_millis(4);

/// In the order of the bits of [`Cell::attributes`], which `ncurses.c` shares.
const ATTRIBUTES: [fn(&avt::Pen) -> bool; 5] = [
    avt::Pen::is_bold,
    avt::Pen::is_faint,
    avt::Pen::is_italic,
    avt::Pen::is_underline,
    avt::Pen::is_inverse,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub character: char,
    pub ink: Option<u8>,
    pub paper: Option<u8>,
    pub attributes: u8,
}

impl Cell {
    fn of(cell: &avt::Cell) -> Self {
        assert_eq!(cell.width(), 1, "the peers are given only narrow characters");
        let index = |colour| match colour {
            Color::Indexed(index) => index,
            Color::RGB(_) => panic!("xterm-256color has no direct colour"),
        };
        let pen = cell.pen();
        let paper = pen.background().map(index);
        // A blank keeps the pen that happened to write it. No peer should pay for that.
        if cell.char() == ' ' && !pen.is_inverse() && !pen.is_underline() {
            return Self { character: ' ', ink: None, paper, attributes: 0 };
        }
        let attributes = (0..).zip(ATTRIBUTES).map(|(bit, has)| u8::from(has(pen)) << bit).sum();
        Self { character: cell.char(), ink: pen.foreground().map(index), paper, attributes }
    }
}

/// Joins the pieces of each write, so that no peer is made to draw half a frame. In doubt it joins
/// two frames, which can only save the peers bytes.
pub fn writes(reads: &[Read]) -> Vec<Vec<u8>> {
    let same_write = |(earlier, piece): &Read, (later, _): &Read| {
        let is_cut = piece.len() >= PTY_PIECE && matches!(piece.len() % PTY_PIECE, 0 | 2047);
        is_cut || *later - *earlier < WITHIN_ONE_WRITE
    };
    let join = |pieces: &[Read]| pieces.iter().flat_map(|(_, piece)| piece).copied().collect();
    reads.chunk_by(same_write).map(join).collect()
}

struct Emulator {
    terminal: avt::Terminal,
    unfinished: Vec<u8>,
}

impl Emulator {
    fn new((columns, rows): (u16, u16)) -> Self {
        let terminal = avt::Terminal::new(columns.into(), rows.into()).unwrap();
        Self { terminal, unfinished: Vec::new() }
    }

    fn feed(&mut self, bytes: &[u8]) {
        self.unfinished.extend(bytes);
        let whole = self.unfinished.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        self.terminal.feed(whole);
        self.unfinished.drain(..whole.len());
    }

    fn cells(&self) -> Vec<Cell> {
        self.terminal.screen().visible_rows().flat_map(avt::Row::cells).map(Cell::of).collect()
    }
}

pub struct Frames {
    pub size: (u16, u16),
    /// Row by row. The first is the screen before the scenario, and each differs from the last.
    pub screens: Vec<Vec<Cell>>,
}

impl Frames {
    pub fn shown_by(before: &[Vec<u8>], during: &[Vec<u8>], size: (u16, u16)) -> Self {
        let mut emulator = Emulator::new(size);
        emulator.feed(&before.concat());
        let mut screens = vec![emulator.cells()];
        for write in during {
            emulator.feed(write);
            screens.push(emulator.cells());
        }
        screens.dedup();
        Self { size, screens }
    }

    /// A peer that draws less than glyphfire did, or more, is no measure of it.
    pub fn assert_reproduced_by(&self, peer: &str, writes: &[Vec<u8>]) {
        assert_eq!(writes.len(), self.screens.len(), "{peer} drew another number of frames");
        let (mut emulator, columns) = (Emulator::new(self.size), usize::from(self.size.0));
        for (frame, (write, screen)) in writes.iter().zip(&self.screens).enumerate() {
            emulator.feed(write);
            for (place, (shown, wanted)) in emulator.cells().iter().zip(screen).enumerate() {
                let (x, y) = (place % columns, place / columns);
                assert_eq!(shown, wanted, "{peer} differs in frame {frame} at {x},{y}");
            }
        }
    }
}

/// The bytes of the write that first shows `text`, and of all after it.
pub fn bytes_from_first_showing(text: &str, writes: &[Vec<u8>], size: (u16, u16)) -> usize {
    let mut emulator = Emulator::new(size);
    let first = writes.iter().position(|write| {
        emulator.feed(write);
        emulator.terminal.screen().visible_rows().any(|row| row.text().contains(text))
    });
    writes[first.expect("the play screen never came")..].iter().map(Vec::len).sum()
}
