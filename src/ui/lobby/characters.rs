//! An account's characters.

use itertools::Itertools;
use ratatui::text::Span;

use super::account::Task;
use super::{BACK, NEWS, draw_error, frame, label, mark_row};
use crate::action::{Action, Motion};
use crate::client::Client;
use crate::keymap::{Keymap, Mode};
use crate::protocol::{Character, Failure};
use crate::ui::page::{self, Page, plain};
use crate::ui::widgets::field::Field;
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
    /// The number of a row, or how it begins.
    typed: Field,
    error: Option<String>,
}

fn rows(client: &Client) -> Vec<String> {
    let characters =
        client.characters().iter().map(|Character { name, class, race, level, .. }| {
            format!("{name:<16} level {level} {race} {class}")
        });
    let choices = CHOICES.map(|choice| match choice {
        Choice::Do(task) => task.title().into(),
        _ => "Create a new character".into(),
    });
    characters.chain(choices).collect()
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
        if self.typed.handle(input) {
            // A key that does not go on with the last ones begins again.
            if !self.select_typed(client) {
                self.typed = Field::default();
                if self.typed.handle(input) && !self.select_typed(client) {
                    self.typed = Field::default();
                }
            }
            return None;
        }
        self.typed = Field::default();
        if let Input::Row(index) = input {
            self.selection.index = index as usize;
        }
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

    pub fn page(&self, client: &Client, keymap: &Keymap) -> Page {
        let rows = rows(client).into_iter().zip(1..).filter(|(row, _)| self.is_match(row));
        let lines =
            rows.map(|(row, number)| (number, format!("{number}. {}", plain(row)))).collect_vec();
        let chosen = lines.iter().find(|(number, _)| *number == self.selection.index + 1);
        let hints = page::hints(keymap, &[Mode::Form], &[(Action::Accept, "play"), NEWS, BACK]);
        Page {
            title: "Choose a character".into(),
            hints: format!("Type a number or a name. {hints}"),
            notice: self.error.clone().unwrap_or(self.notice.into()),
            chosen: chosen.map(|(_, line)| line.clone()).unwrap_or_default(),
            lines: lines.into_iter().map(|(_, line)| line).collect(),
            ..Page::default()
        }
    }

    fn is_match(&self, row: &str) -> bool {
        let typed = self.typed.value().to_lowercase();
        typed.parse::<usize>().is_ok() || row.to_lowercase().starts_with(&typed)
    }

    /// Selects the row whose number or beginning has been typed. Returns whether there is one.
    fn select_typed(&mut self, client: &Client) -> bool {
        let rows = rows(client);
        let index = match self.typed.value().parse::<usize>() {
            Ok(number) => number.checked_sub(1).filter(|&index| index < rows.len()),
            Err(_) => rows.iter().position(|row| self.is_match(row)),
        };
        index.inspect(|&index| self.selection.index = index).is_some()
    }

    pub fn draw(&mut self, canvas: &mut Canvas, client: &Client) {
        let hints = [(Action::Accept, "play"), (Action::Select(Motion::Next), "next"), NEWS, BACK];
        let body = frame(canvas, "Choose a character", &[Mode::Menu], &hints);
        let (characters, rows) = (client.characters(), rows(client));
        let visible = self.selection.visible(rows.len(), body.height.saturating_sub(3));
        for (y, index) in (0..).zip(visible.clone()) {
            let focused = index == self.selection.index;
            let mut line = match canvas.is_narrow() {
                true => label(&plain(&rows[index]), focused),
                false => label(&rows[index], focused),
            };
            let map = characters.get(index).map(|it| format!("  {}", it.map));
            line.extend(map.map(|map| Span::styled(map, style::QUIET)));
            canvas.cut_line(row(body, y), line);
            mark_row(canvas, row(body, y), index, focused, Some(Action::Accept));
        }
        let below = after(body, 2, visible.len() as u16 + 1);
        match &self.error {
            Some(error) => _ = draw_error(canvas, below, error),
            None => canvas.cut_text(below, &[self.notice.into()]),
        }
    }
}
