//! An account's characters.

use ratatui::text::Span;

use super::account::Task;
use super::{BACK, NEWS, draw_error, frame, label};
use crate::action::{Action, Motion};
use crate::client::Client;
use crate::keymap::Mode;
use crate::protocol::{Character, Failure};
use crate::ui::widgets::selection::Selection;
use crate::ui::widgets::{Canvas, after, row};
use crate::ui::{Input, style};

pub enum Choice {
    Play(Character),
    Create,
    Do(Task),
}

/// The rows under the characters.
const CHOICES: [Choice; 3] =
    [Choice::Create, Choice::Do(Task::AddCharacter), Choice::Do(Task::ChangePassword)];

#[derive(Default)]
pub struct Characters {
    notice: &'static str,
    selection: Selection,
    error: Option<String>,
}

impl Characters {
    /// The row of the character that was asked for last is selected.
    pub fn new(notice: &'static str, client: &Client) -> Self {
        let mut list = Self { notice, ..Self::default() };
        let is_latest = |character: &Character| character.name == client.character().name;
        list.selection.index = client.characters().iter().position(is_latest).unwrap_or(0);
        list
    }

    pub fn handle(&mut self, input: Input, client: &Client) -> Option<Choice> {
        let characters = client.characters();
        let Input::Action(action) = input else { return None };
        match action {
            Action::Accept if !client.is_busy() => {
                self.error = None;
                let choices = characters.iter().cloned().map(Choice::Play);
                return choices.chain(CHOICES).nth(self.selection.index);
            }
            Action::Select(to) => self.selection.handle(*to, characters.len() + CHOICES.len()),
            _ => {}
        }
        None
    }

    pub fn handle_refusal(&mut self, failure: &Failure) {
        self.error = Some(failure.reason.to_string());
    }

    pub fn draw(&mut self, canvas: &mut Canvas, client: &Client) {
        let hints = [(Action::Accept, "play"), (Action::Select(Motion::Next), "next"), NEWS, BACK];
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
                    Choice::Do(task) => label(task.title(), chosen),
                    _ => label("Create a new character", chosen),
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
