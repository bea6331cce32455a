//! What a dialog is given, and what it wants done in return.

use super::widgets::pager::Pager;
use crate::action::Action;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input<'a> {
    Action(&'a Action),
    /// A key that is not bound, or a paste.
    Text(&'a str),
    /// A tap on the row with this id.
    Row(u32),
}

pub enum Outcome {
    Stay,
    /// Performs the action, and leaves the dialog open.
    PerformAndStay(Action),
    /// Shows why the input is refused, and leaves the dialog open.
    Refuse(String),
    Close,
    /// The dialog's question is answered with yes.
    Yes,
    Perform(Vec<Action>),
    /// A line that was typed, with its actions.
    Submit(String, Vec<Action>),
    Read(Pager),
}

impl Outcome {
    pub fn closes(&self) -> bool {
        !matches!(self, Self::Stay | Self::PerformAndStay(_) | Self::Refuse(_))
    }
}
