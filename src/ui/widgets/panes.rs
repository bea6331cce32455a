//! What the last frame showed where, so that the next draws only what has changed.
//!
//! A pane is known by its area, and by a hash of all that it is drawn from. Panes must not overlap.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use ratatui::layout::Rect;

use super::Canvas;
use super::taps::Taps;

#[derive(Default)]
pub struct Panes {
    /// How the screen was divided; `None` if it was drawn as a whole.
    arrangement: Option<u64>,
    contents: Vec<(Rect, u64)>,
    pub taps: Taps,
}

fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl Canvas<'_> {
    /// Begins a frame that is drawn as a whole.
    pub fn wipe(&mut self) {
        self.buffer.reset();
        *self.panes = Panes::default();
        self.frame_hints.changed = None;
    }

    /// Begins a frame of panes. Returns whether their layout has changed, which clears the screen.
    pub fn arrange(&mut self, arrangement: impl Hash) -> bool {
        let arrangement = Some(fingerprint(arrangement));
        let is_new = self.panes.arrangement != arrangement;
        if is_new {
            self.wipe();
        } else {
            self.frame_hints.changed = Some(Vec::new());
        }
        self.panes.arrangement = arrangement;
        is_new
    }

    /// Returns whether the pane's contents have changed, and clears it for drawing if so.
    pub fn needs_redraw(&mut self, area: Rect, contents: impl Hash) -> bool {
        let pane = (area, fingerprint(contents));
        let is_stale = !area.is_empty() && !self.panes.contents.contains(&pane);
        if is_stale {
            self.reset_pane(area);
            self.panes.contents.push(pane);
        }
        is_stale
    }

    /// Clears a pane for drawing, without tracking its contents.
    pub fn reset_pane(&mut self, area: Rect) {
        self.panes.contents.retain(|&(other, _)| other != area);
        self.clear(area);
        self.mark_changed(area);
    }

    /// Tells the encoder of cells that have changed. Clearing a pane does so for all of it.
    pub fn mark_changed(&mut self, area: Rect) {
        self.frame_hints.changed.iter_mut().for_each(|changed| changed.push(area));
    }
}
