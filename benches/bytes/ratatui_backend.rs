//! The frames as any ratatui program would send them: `Terminal::draw` over the crossterm backend.

use std::cell::RefCell;
use std::io::{self, Write};

use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};
use ratatui::{Terminal, TerminalOptions, Viewport};
use ratatui_crossterm::CrosstermBackend;

use crate::frames::{Cell, Frames};

/// In the order of the bits of [`Cell::attributes`].
const MODIFIERS: [Modifier; 5] =
    [Modifier::BOLD, Modifier::DIM, Modifier::ITALIC, Modifier::UNDERLINED, Modifier::REVERSED];

/// The backend does not lend its writer back.
struct Shared<'a>(&'a RefCell<Vec<u8>>);

impl Write for Shared<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn paint(target: &mut ratatui::buffer::Cell, cell: &Cell) {
    let colour = |index: Option<u8>| index.map_or(Color::Reset, Color::Indexed);
    target.set_char(cell.character).set_fg(colour(cell.ink)).set_bg(colour(cell.paper));
    for (bit, modifier) in MODIFIERS.into_iter().enumerate() {
        target.modifier.set(modifier, cell.attributes >> bit & 1 == 1);
    }
}

/// One write for each screen.
pub fn draw(frames: &Frames) -> Vec<Vec<u8>> {
    // Whatever NO_COLOR says where the benchmark is run.
    crossterm::style::force_color_output(true);
    let output = RefCell::default();
    let viewport = Viewport::Fixed(Rect::new(0, 0, frames.size.0, frames.size.1));
    let backend = CrosstermBackend::new(Shared(&output));
    let mut terminal = Terminal::with_options(backend, TerminalOptions { viewport }).unwrap();
    let draw_screen = |screen: &Vec<Cell>| {
        let render = |frame: &mut ratatui::Frame| {
            let targets = frame.buffer_mut().content.iter_mut();
            targets.zip(screen).for_each(|(target, cell)| paint(target, cell));
        };
        terminal.draw(render).unwrap();
        output.take()
    };
    frames.screens.iter().map(draw_screen).collect()
}
