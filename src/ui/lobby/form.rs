//! A few text fields, each with room for a refusal beside or under it, and perhaps a button under them.

use ratatui::layout::Rect;
use tui_input::InputRequest;

use super::{BACK, NEXT_ROW, draw_error, label, mark_row};
use crate::action::{Action, Motion};
use crate::client::check_name;
use crate::keymap::{Keymap, Mode};
use crate::text::Secret;
use crate::ui::Input;
use crate::ui::page::{self, Page};
use crate::ui::widgets::field::Field;
use crate::ui::widgets::{Canvas, after, row};

const LABEL_WIDTH: u16 = 16;
const FIELD_WIDTH: u16 = 17;

/// A field's index, and what is wrong with it.
pub type Refusal = (usize, String);

#[derive(PartialEq, Eq)]
pub enum Pressed {
    Submit,
    Button,
}

pub struct Form {
    fields: Vec<(&'static str, Field)>,
    button: Option<&'static str>,
    pub focus: usize,
    error: Option<Refusal>,
}

impl Form {
    /// The first empty field gets the focus.
    pub fn new(fields: Vec<(&'static str, Field)>, button: Option<&'static str>) -> Self {
        let empty = fields.iter().position(|(_, field)| field.value().is_empty());
        let focus = empty.unwrap_or(fields.len() - 1);
        Self { fields, button, focus, error: None }
    }

    pub fn value(&self, index: usize) -> &str {
        self.fields.get(index).map_or("", |(_, field)| field.value())
    }

    pub fn secret(&self, index: usize) -> Secret {
        Secret::new(self.value(index))
    }

    pub fn handle(&mut self, input: Input) -> Option<Pressed> {
        if self.fields.get_mut(self.focus).is_some_and(|(_, field)| field.handle(input)) {
            return None;
        }
        let rows = self.fields.len() + usize::from(self.button.is_some());
        if let Input::Row(index) = input {
            self.focus = (index as usize).min(rows - 1);
        }
        let Input::Action(action) = input else { return None };
        match action {
            Action::Accept if self.focus == self.fields.len() => return Some(Pressed::Button),
            Action::Accept if self.focus + 1 == self.fields.len() => return Some(Pressed::Submit),
            Action::Accept | Action::Select(Motion::Next) => self.focus = (self.focus + 1) % rows,
            Action::Select(Motion::Previous) => self.focus = (self.focus + rows - 1) % rows,
            _ => {}
        }
        None
    }

    /// Shows the error of `verdict`, or clears the last one. Returns whether the form is valid.
    pub fn validate(&mut self, verdict: Result<(), Refusal>) -> bool {
        self.error = verdict.err();
        self.focus = self.error.as_ref().map_or(self.focus, |&(index, _)| index);
        self.error.is_none()
    }

    pub fn check_name(&self, index: usize) -> Result<(), Refusal> {
        check_name(self.value(index).trim()).map_err(|error| (index, error))
    }

    pub fn check_password(&self, index: usize) -> Result<(), Refusal> {
        if self.value(index).is_empty() { Err((index, "Type a password.".into())) } else { Ok(()) }
    }

    /// Checks a new password, and its repetition in the next field.
    pub fn check_new_password(&self, index: usize) -> Result<(), Refusal> {
        self.check_password(index)?;
        // The rule's own message would quote a character of the password.
        let rule = "Use ASCII without : ; / ' [ and begin with a letter or a digit.";
        check_name(self.value(index)).map_err(|_| (index, rule.into()))?;
        let is_same = self.value(index) == self.value(index + 1);
        if is_same { Ok(()) } else { Err((index + 1, "The two passwords differ.".into())) }
    }

    pub fn page(&self, title: &str, keymap: &Keymap) -> Page {
        let field = self.fields.get(self.focus);
        let next = match self.button {
            Some(button) => format!("next row; the last is: {button}"),
            None => NEXT_ROW.1.into(),
        };
        let hints = [(Action::Accept, "go on"), (NEXT_ROW.0, &*next), BACK];
        let clear = [(Action::Edit(InputRequest::DeleteFromStart), "empty the field")];
        let clear = page::hints(keymap, &[Mode::Line], &clear);
        Page {
            title: title.into(),
            lines: vec![page::hints(keymap, &[Mode::Form], &hints)],
            notice: self
                .error
                .as_ref()
                .map(|(_, error)| format!("{error} {clear}"))
                .unwrap_or_default(),
            chosen: self.button.filter(|_| field.is_none()).unwrap_or_default().into(),
            field: field.and_then(|(label, field)| field.labelled(label)),
            ..Page::default()
        }
    }

    /// Returns the rows that it takes.
    pub fn draw(&self, canvas: &mut Canvas, whole: Rect) -> u16 {
        let mut area = whole;
        for (index, (name, field)) in self.fields.iter().enumerate() {
            let (focused, mut rows) = (index == self.focus, 2);
            canvas.line(area, label(name, focused));
            mark_row(canvas, row(area, 0), index, focused, None);
            let value = after(row(area, 0), LABEL_WIDTH, 0);
            let value = Rect { width: value.width.min(FIELD_WIDTH), ..value };
            field.draw_underlined(canvas, value, focused);
            match self.error.as_ref().filter(|&&(faulty, _)| faulty == index) {
                Some((_, error)) if canvas.is_narrow() => {
                    rows = rows.max(1 + draw_error(canvas, after(area, 2, 1), error))
                }
                Some((_, error)) => {
                    draw_error(canvas, after(area, LABEL_WIDTH + FIELD_WIDTH + 2, 0), error);
                }
                None => {}
            }
            area = after(area, 0, rows);
        }
        if let Some(button) = self.button {
            let index = self.fields.len();
            canvas.line(row(area, 0), label(button, self.focus == index));
            mark_row(canvas, row(area, 0), index, self.focus == index, Some(Action::Accept));
        }
        area.y - whole.y + 1
    }
}

pub fn password_field(text: &str) -> Field {
    Field::new(text).hidden(true)
}
