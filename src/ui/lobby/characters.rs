//! An account's characters.

use ratatui::text::Span;

use super::upkeep::Chore;
use super::{draw_error, frame, label};
use crate::action::{Action, Motion, Panel};
use crate::client::Client;
use crate::keymap::Mode;
use crate::protocol::account::{Character, Failure};
use crate::ui::widgets::selection::Selection;
use crate::ui::widgets::{Canvas, after, row};
use crate::ui::{Context, Input, style};

/// The rows under the characters.
#[derive(Clone, Copy)]
pub enum Choice {
    Create,
    Do(Chore),
}

const CHOICES: [Choice; 3] =
    [Choice::Create, Choice::Do(Chore::AddCharacter), Choice::Do(Chore::ChangePassword)];

#[derive(Default)]
pub struct Characters {
    notice: &'static str,
    selection: Selection,
    error: Option<String>,
}

impl Characters {
    pub fn with_notice(notice: &'static str) -> Self {
        Self { notice, ..Self::default() }
    }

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

    pub fn handle(&mut self, input: Input, context: &mut Context) -> Option<Choice> {
        let characters = context.client.characters().len();
        match input {
            Input::Action(Action::Accept) if !context.client.is_busy() && !self.play(context) => {
                return CHOICES.get(self.selection.index - characters).copied();
            }
            Input::Action(Action::Select(motion)) => {
                self.selection.handle(*motion, characters + CHOICES.len())
            }
            _ => {}
        }
        None
    }

    pub fn handle_refusal(&mut self, failure: &Failure) {
        self.error = Some(failure.reason.to_string());
    }

    pub fn draw(&mut self, canvas: &mut Canvas, client: &Client) {
        let hints = [
            (Action::Accept, "play"),
            (Action::Select(Motion::Next), "next"),
            (Action::Open(Panel::News), "news and rules"),
            (Action::Cancel, "back"),
        ];
        let body = frame(canvas, "Choose a character", &[Mode::Menu], &hints);
        let characters = client.characters();
        let visible =
            self.selection.visible(characters.len() + CHOICES.len(), body.height.saturating_sub(3));
        for (y, index) in (0..).zip(visible.clone()) {
            let chosen = index == self.selection.index;
            let line = match characters.get(index) {
                Some(Character { name, class, race, level, map }) => {
                    let about = format!("{name:<16} level {level} {race} {class}");
                    label(&about, chosen) + Span::styled(format!("  {map}"), style::QUIET)
                }
                None => match CHOICES[index - characters.len()] {
                    Choice::Create => label("Create a new character", chosen),
                    Choice::Do(chore) => label(chore.title(), chosen),
                },
            };
            canvas.line(row(body, y), line);
        }
        let below = after(body, 2, visible.len() as u16 + 1);
        match &self.error {
            Some(error) => draw_error(canvas, below, error),
            None => canvas.line(below, self.notice),
        }
    }
}
