//! One line of text being typed.

use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Paragraph, Widget};
use tui_input::InputRequest;

use super::Canvas;
use crate::action::Action;
use crate::text::Text;
use crate::ui::Input;

/// Several times the server's limit, so that a long paste can be edited down.
const MAX_LEN: usize = 4_000;

#[derive(Default)]
pub struct Field {
    input: tui_input::Input,
    hidden: bool,
}

impl Field {
    pub fn new(text: &str) -> Self {
        Self { input: tui_input::Input::new(Text::clean(text).to_string()), hidden: false }
    }

    pub fn hidden(self, hidden: bool) -> Self {
        Self { hidden, ..self }
    }

    pub fn value(&self) -> &str {
        self.input.value()
    }

    /// Applies typed text or an edit. Returns false for any other input.
    pub fn handle(&mut self, input: Input) -> bool {
        match input {
            Input::Action(Action::Edit(request)) => drop(self.input.handle(*request)),
            Input::Text(text) => {
                let room = MAX_LEN.saturating_sub(self.value().chars().count());
                for character in text.chars().take(room) {
                    self.input.handle(InputRequest::InsertChar(character));
                }
            }
            Input::Action(_) | Input::Row(_) => return false,
        }
        true
    }

    /// The field as a [`Page`](crate::ui::Page) has it.
    pub fn labelled(&self, label: &str) -> Option<(String, String)> {
        let stars = self.hidden.then(|| "*".repeat(self.value().chars().count()));
        Some((label.into(), stars.unwrap_or_else(|| self.value().into())))
    }

    /// Draws a form's field, which shows its extent even when it is empty.
    pub fn draw_underlined(&self, canvas: &mut Canvas, area: Rect, focused: bool) {
        canvas.buffer.set_style(area, Style::new().underlined());
        self.draw(canvas, area, focused);
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, focused: bool) {
        let masked;
        let input = if self.hidden {
            let stars = "*".repeat(self.value().chars().count());
            masked = tui_input::Input::new(stars).with_cursor(self.input.cursor());
            &masked
        } else {
            &self.input
        };
        let scroll = input.visual_scroll(area.width.saturating_sub(1).into());
        let columns = |count: usize| u16::try_from(count).unwrap_or(u16::MAX);
        Paragraph::new(input.value()).scroll((0, columns(scroll))).render(area, canvas.buffer);
        if focused {
            let x = area.x.saturating_add(columns(input.visual_cursor().saturating_sub(scroll)));
            canvas.frame_hints.cursor = Some(Position::new(x, area.y));
            canvas.frame_hints.urgent.push(area);
        }
    }
}
