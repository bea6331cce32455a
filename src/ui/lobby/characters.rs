//! An account's characters.

use ratatui::text::Span;

use super::{draw_error, frame, label};
use crate::client::Client;
use crate::keymap::Mode;
use crate::keymap::action::{Action, Motion};
use crate::protocol::account::{Character, Failure};
use crate::ui::widgets::selection::Selection;
use crate::ui::widgets::{Canvas, after, row};
use crate::ui::{Context, Input, Intent, style};

#[derive(Default)]
pub struct Characters {
    selection: Selection,
    error: Option<String>,
}

impl Characters {
    /// Begins to play the character of this name, if the account has one.
    pub fn play_named(&mut self, name: &str, context: &mut Context) -> bool {
        let characters = context.client.characters();
        let exact = characters.iter().position(|character| character.name.as_str() == name);
        let found = exact.or_else(|| {
            characters.iter().position(|character| character.name.eq_ignore_ascii_case(name))
        });
        found.is_some_and(|index| {
            self.selection.index = index;
            self.play(context)
        })
    }

    fn play(&mut self, context: &mut Context) -> bool {
        let Some(character) = context.client.characters().get(self.selection.index).cloned() else {
            return false;
        };
        self.error = None;
        context.client.play(character, context.now);
        true
    }

    /// Whether the player asked for a new character.
    pub fn handle(&mut self, input: Input, context: &mut Context) -> bool {
        match input {
            Input::Action(Action::Accept) if !context.client.is_busy() => {
                return !self.play(context);
            }
            Input::Action(Action::Select(motion)) => {
                self.selection.handle(*motion, context.client.characters().len() + 1);
            }
            Input::Action(Action::Cancel) => context.intend(Intent::Exit),
            _ => {}
        }
        false
    }

    pub fn handle_refusal(&mut self, failure: &Failure) {
        self.error = Some(failure.reason.to_string());
    }

    pub fn draw(&mut self, canvas: &mut Canvas, client: &Client) {
        let hints = [
            (Action::Accept, "play"),
            (Action::Select(Motion::Next), "next"),
            (Action::News, "news and rules"),
            (Action::Cancel, "leave"),
        ];
        let body = frame(canvas, "Choose a character", &[Mode::Menu], &hints);
        let characters = client.characters();
        let visible = self.selection.visible(characters.len() + 1, body.height.saturating_sub(3));
        for (y, index) in (0..).zip(visible.clone()) {
            let chosen = index == self.selection.index;
            let line = match characters.get(index) {
                Some(Character { name, class, race, level, map }) => {
                    let about = format!("{name:<16} level {level} {race} {class}");
                    label(&about, chosen) + Span::styled(format!("  {map}"), style::QUIET)
                }
                None => label("Create a new character", chosen),
            };
            canvas.line(row(body, y), line);
        }
        if let Some(error) = &self.error {
            draw_error(canvas, after(body, 2, visible.len() as u16 + 1), error);
        }
    }
}
