//! Changing the account's password, and adding an old character to it.

use super::form::{Form, password_field};
use super::frame;
use crate::action::{Action, Motion};
use crate::client::AccountRequest;
use crate::keymap::Mode;
use crate::protocol::Failure;
use crate::ui::Input;
use crate::ui::widgets::Canvas;
use crate::ui::widgets::field::Field;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    ChangePassword,
    AddCharacter,
}

impl Task {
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

pub struct AccountForm {
    pub task: Task,
    form: Form,
    /// The character that the server has offered to take from another account.
    may_force: Option<String>,
}

impl AccountForm {
    pub fn new(task: Task) -> Self {
        let fields = match task {
            Task::ChangePassword => ["Old password", "New password", "Once more"]
                .map(|name| (name, password_field("")))
                .into(),
            Task::AddCharacter => {
                vec![("Character", Field::default()), ("Its password", password_field(""))]
            }
        };
        Self { task, form: Form::new(fields, None), may_force: None }
    }

    pub fn handle(&mut self, input: Input) -> Option<AccountRequest> {
        let form = &mut self.form;
        form.handle(input)?;
        match self.task {
            Task::ChangePassword => {
                form.judge(form.check_password(0).and(form.check_new_password(1))).then(|| {
                    AccountRequest::ChangePassword { old: form.secret(0), new: form.secret(1) }
                })
            }
            Task::AddCharacter => {
                form.judge(form.check_name(0).and(form.check_password(1))).then(|| {
                    let force = self.may_force.take().as_deref() == Some(form.value(0));
                    AccountRequest::AddCharacter {
                        name: form.value(0).trim().into(),
                        password: form.secret(1),
                        force,
                    }
                })
            }
        }
    }

    pub fn handle_refusal(&mut self, failure: &Failure) {
        self.may_force = failure.can_force.then(|| self.form.value(0).into());
        let advice = if failure.can_force { " Confirm once more to move it here." } else { "" };
        let at_password =
            self.task == Task::AddCharacter && (failure.can_force || failure.is_about_password());
        self.form.judge(Err((at_password.into(), format!("{}{advice}", failure.reason))));
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let hints = [
            (Action::Accept, "go on"),
            (Action::Select(Motion::Next), "next row"),
            (Action::Cancel, "back"),
        ];
        let body = frame(canvas, self.task.title(), &[Mode::Form], &hints);
        self.form.draw(canvas, body);
    }
}
