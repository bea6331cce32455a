//! A key sequence that has been begun, and the popup that says how it can go on.

use std::time::{Duration, Instant};

use itertools::Itertools;
use ratatui::layout::{Rect, Size};
use ratatui::text::Span;

use super::style;
use super::widgets::taps::Tap;
use super::widgets::{Canvas, after, row};
use crate::keymap::{Binding, Keymap, Lookup, Mode, names};
use crate::terminal::key::Key;
use crate::text::Text;

/// The popup's delay. A player who knows the sequence is faster, and then the popup costs no bytes.
const HINT_DELAY: Duration = Duration::from_millis(200);

const MAX_COLUMN_WIDTH: usize = 38;

#[derive(Default)]
pub struct Sequence {
    keys: Vec<Key>,
    hint_at: Option<Instant>,
}

impl Sequence {
    pub fn press(&mut self, key: Key, keymap: &Keymap, modes: &[Mode], now: Instant) -> Lookup {
        self.keys.push(key);
        let lookup = keymap.lookup(modes, &self.keys);
        match lookup {
            Lookup::Pending if self.keys.len() == 1 => self.hint_at = Some(now + HINT_DELAY),
            Lookup::Pending => {}
            _ => *self = Self::default(),
        }
        lookup
    }

    pub fn goes_on_with(&self, key: Key, keymap: &Keymap, modes: &[Mode]) -> bool {
        !matches!(keymap.lookup(modes, &[&self.keys[..], &[key]].concat()), Lookup::Unbound)
    }

    pub fn is_hinted(&self) -> bool {
        !self.keys.is_empty() && self.hint_at.is_none()
    }

    /// Returns whether the popup has just come up.
    pub fn advance(&mut self, now: Instant) -> bool {
        self.hint_at.take_if(|at| *at <= now).is_some()
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.hint_at
    }

    pub fn hints(&self, keymap: &Keymap, modes: &[Mode], window: Size) -> Option<Hints> {
        if !self.is_hinted() {
            return None;
        }
        let entries: Vec<_> = (keymap.continuations(modes, &self.keys).into_iter())
            .map(|(key, binding)| {
                let does = binding.map_or("more keys follow".into(), Binding::label);
                (key, Text::clean(&does))
            })
            .collect();
        let widest =
            entries.iter().map(|(key, does)| key.to_string().len() + does.len() + 4).max()?;
        // In a small window, the columns narrow until every key has a place.
        let (width, rows) = (window.width.saturating_sub(1), window.height.saturating_sub(3));
        let least_columns = entries.len().div_ceil(rows.max(1).into());
        let column =
            widest.min(usize::from(width) / least_columns).clamp(4, MAX_COLUMN_WIDTH) as u16;
        let title = format!("{} …", names(&self.keys));
        Some(Hints { title, entries, column, columns: (width / column).max(1) })
    }
}

pub struct Hints {
    title: String,
    entries: Vec<(Key, Text)>,
    /// The width of each column.
    column: u16,
    columns: u16,
}

impl Hints {
    pub fn height(&self) -> u16 {
        u16::try_from(self.entries.len().div_ceil(self.columns.into()) + 1).unwrap_or(u16::MAX)
    }

    pub fn in_words(&self) -> String {
        self.entries.iter().map(|(key, does)| format!("{key}: {does}.")).join(" ")
    }

    /// Draws the popup at the bottom of `area`.
    pub fn draw(self, canvas: &mut Canvas, area: Rect) {
        let area = after(area, 0, area.height.saturating_sub(self.height()));
        canvas.clear(area);
        canvas.rule(row(area, 0), &self.title);
        canvas.focus = Some(after(area, 1, 1).as_position());
        for (index, (key, does)) in (0..u16::MAX).zip(self.entries) {
            let (x, y) = (1 + index % self.columns * self.column, 1 + index / self.columns);
            let cell = after(row(area, y), x, 0);
            let cell = Rect { width: cell.width.min(self.column - 2), ..cell };
            canvas
                .line(cell, Span::styled(key.to_string(), style::KEY) + format!(" {does}").into());
            canvas.on_tap(cell, Tap::Press(key));
        }
    }
}
