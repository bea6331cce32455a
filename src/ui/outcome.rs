//! What a dialog wants done after an input.

use super::widgets::pager::Pager;
use crate::action::Action;
use crate::protocol::geometry::Point;

/// All but `Stay` close it.
pub enum Outcome {
    Stay,
    Close,
    /// It has asked the server something, and the answer may be long.
    Asked,
    /// What was to be confirmed is.
    Yes,
    Perform(Action),
    PerformAll(Vec<Action>),
    Read(Pager),
    Travel(Point),
}

impl Outcome {
    /// A command line that ends in a space still needs its argument, so it is opened for editing.
    pub fn of_command(line: &str) -> Self {
        let edit = || Action::Command(line.into());
        Self::Perform(
            Action::parse(line).ok().filter(|_| !line.ends_with(' ')).unwrap_or_else(edit),
        )
    }
}
