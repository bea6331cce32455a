//! The chosen row of a list, and the part of the list that is shown.

use std::ops::Range;

use crate::action::Motion;

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub index: usize,
    top: usize,
    page: usize,
}

impl Selection {
    /// Single steps wrap around the ends.
    pub fn handle(&mut self, motion: Motion, length: usize) {
        let last = length.saturating_sub(1);
        self.index = match motion {
            Motion::Previous => self.index.checked_sub(1).unwrap_or(last),
            Motion::Next if self.index >= last => 0,
            Motion::Next => self.index + 1,
            Motion::PageUp => self.index.saturating_sub(self.page),
            Motion::PageDown => self.index + self.page,
            Motion::First => 0,
            Motion::Last => last,
        }
        .min(last);
    }

    /// Scrolls as little as it takes to show the chosen row among `rows`.
    pub fn visible(&mut self, length: usize, rows: u16) -> Range<usize> {
        self.page = usize::from(rows).max(1);
        self.index = self.index.min(length.saturating_sub(1));
        let lowest_top = (self.index + 1).saturating_sub(self.page);
        self.top = self.top.min(length.saturating_sub(self.page)).clamp(lowest_top, self.index);
        self.top..length.min(self.top + self.page)
    }
}
