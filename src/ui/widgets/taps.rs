//! What a tap or a click means at each place of the screen. Whatever draws a thing says so.

use ratatui::layout::{Position, Rect};

use super::Canvas;
use crate::action::Action;
use crate::terminal::key::Key;

#[derive(Clone)]
pub enum Tap {
    Perform(Action),
    /// Does nothing unless the map has the focus.
    OnMap(Action),
    /// Chooses the row with this id, and then performs the action.
    Row(u32, Option<Action>),
    Press(Key),
}

/// Outlasts a frame, as the panes that are not drawn again do.
#[derive(Default)]
pub struct Taps(Vec<(Rect, Tap)>);

impl Taps {
    /// What was drawn last is on top.
    pub fn at(&self, position: Position) -> Option<Tap> {
        self.0.iter().rev().find(|(area, _)| area.contains(position)).map(|(_, tap)| tap.clone())
    }

    pub fn forget_within(&mut self, cleared: Rect) {
        self.0.retain(|&(area, _)| area.intersection(cleared) != area);
    }
}

impl Canvas<'_> {
    /// Lasts until all of `area` is cleared at once.
    pub fn on_tap(&mut self, area: Rect, tap: Tap) {
        self.panes.taps.0.extend((!area.is_empty()).then_some((area, tap)));
    }
}
