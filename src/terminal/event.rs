//! What the terminal's bytes can mean.

use ratatui::layout::Position;

use crate::terminal::key::{Key, Stroke};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Key(Key, Stroke),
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
}
