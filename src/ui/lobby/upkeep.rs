//! Changing the account's password, and adding an old character to it.

use super::form::{Form, password_field};
use super::{frame, is_about_password};
use crate::action::{Action, Motion};
use crate::keymap::Mode;
use crate::protocol::account::Failure;
use crate::ui::widgets::Canvas;
use crate::ui::widgets::field::Field;
use crate::ui::{Context, Input};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chore {
    ChangePassword,
    AddCharacter,
}

impl Chore {
    pub fn title(self) -> &'static str {
        match self {
            Self::ChangePassword => "Change the account's password",
            Self::AddCharacter => "Add an old character to this account",
        }
    }

    pub fn success(self) -> &'static str {
        match self {
            Self::ChangePassword => "The password is changed.",
            Self::AddCharacter => "The character is added.",
        }
    }
}

pub struct Upkeep {
    pub chore: Chore,
    form: Form,
    /// The character that the server has offered to take from another account.
    may_force: Option<String>,
}

impl Upkeep {
    pub fn new(chore: Chore) -> Self {
        let fields = match chore {
            Chore::ChangePassword => ["Old password", "New password", "Once more"]
                .map(|name| (name, password_field("")))
                .into(),
            Chore::AddCharacter => {
                vec![("Character", Field::default()), ("Its password", password_field(""))]
            }
        };
        Self { chore, form: Form::new(fields, None), may_force: None }
    }

    pub fn handle(&mut self, input: Input, context: &mut Context) {
        let form = &mut self.form;
        if form.handle(input).is_none() || context.client.is_busy() {
            return;
        }
        match self.chore {
            Chore::ChangePassword
                if form.judge(form.check_password(0).and(form.check_new_password(1))) =>
            {
                context.client.change_password(form.secret(0), form.secret(1), context.now);
            }
            Chore::AddCharacter if form.judge(form.check_name(0).and(form.check_password(1))) => {
                let force = self.may_force.take().as_deref() == Some(form.value(0));
                context.client.add_character(
                    form.value(0).trim().into(),
                    form.secret(1),
                    force,
                    context.now,
                );
            }
            _ => {}
        }
    }

    pub fn handle_refusal(&mut self, failure: &Failure) {
        self.may_force = failure.can_force.then(|| self.form.value(0).into());
        let advice = if failure.can_force { " Confirm once more to move it here." } else { "" };
        let at_password =
            self.chore == Chore::AddCharacter && (failure.can_force || is_about_password(failure));
        self.form.judge(Err((at_password.into(), format!("{}{advice}", failure.reason))));
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let hints = [
            (Action::Accept, "go on"),
            (Action::Select(Motion::Next), "next row"),
            (Action::Cancel, "back"),
        ];
        let body = frame(canvas, self.chore.title(), &[Mode::Form], &hints);
        self.form.draw(canvas, body);
    }
}
