//! What the terminal's bytes can mean.

use ratatui::layout::Position;

use crate::terminal::graphics::TerminalName;
use crate::terminal::key::{Key, Stroke};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The last is the same key on a US keyboard, if it has typed a letter of another alphabet.
    Key(Key, Stroke, Option<Key>),
    Paste(String),
    Click(Position),
    WheelUp,
    WheelDown,
    FocusLost,
    FocusGained,
    Report(Report),
}

/// The terminal's answers to what [`modes`](super::modes) asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    Pong,
    /// The kitty keyboard protocol is in force.
    Releases,
    Repeats,
    Margins,
    Synchronises,
    Background([u8; 3]),
    /// Characters of ambiguous width, such as box drawing, take two columns.
    WideSymbols,
    Name(TerminalName),
    /// Whether a trial of the graphics protocol has worked.
    Graphics(bool),
}
