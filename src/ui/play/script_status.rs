//! What the play screen shows of scripts and macros.

use itertools::{Itertools, chain};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::action::Action;
use crate::game::Game;
use crate::keymap::Mode;
use crate::script::Scripts;
use crate::text::Text;
use crate::ui::style;
use crate::ui::widgets::Canvas;

#[derive(Default, PartialEq, Eq, Hash)]
pub struct ScriptStatus {
    /// Lua's status lines, shown under the vitals.
    pub status: Vec<Text>,
    running: Vec<Text>,
    can_be_cancelled: bool,
}

impl ScriptStatus {
    pub fn of(game: &Game) -> Self {
        let Scripts { lua, programs } = game.scripts();
        // The scheduler rotates tasks, so their names are sorted to keep the line still.
        let tasks = lua.running().sorted_unstable().dedup();
        let recording = game.is_recording_macro().then_some("recording a macro");
        Self {
            status: lua.status().cloned().collect(),
            can_be_cancelled: lua.running().next().is_some(),
            running: chain!(recording, tasks, programs.running()).map(Text::clean).collect(),
        }
    }

    /// Draws the names of the running scripts at the right end of `rule`.
    pub fn draw_running(&self, canvas: &mut Canvas, rule: Rect) {
        if self.running.is_empty() {
            return;
        }
        let names = self.running.iter().join(", ");
        let mut line = Line::from(Span::styled(format!(" {names} "), style::HEADING));
        let key = canvas.keymap.key_for(&[Mode::Play], &Action::Cancel);
        if let Some(key) = key.filter(|_| self.can_be_cancelled) {
            line.extend([Span::styled(key, style::KEY), Span::styled(" cancels ", style::QUIET)]);
        }
        let width = u16::try_from(line.width()).unwrap_or(u16::MAX).min(rule.width * 2 / 3);
        let area = Rect { x: rule.right().saturating_sub(width + 1), width, ..rule };
        canvas.clear(area);
        canvas.line(area, line);
    }
}
