//! Changing the account's password, and adding an old character to it.

use super::form::{Form, password_field};
use super::{BACK, NEXT_ROW, frame};
use crate::action::Action;
use crate::client::AccountRequest;
use crate::keymap::{Keymap, Mode};
use crate::protocol::Failure;
use crate::ui::Input;
use crate::ui::page::Page;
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
        let secret = |label| (label, password_field(""));
        let fields = match task {
            Task::ChangePassword => {
                ["Old password", "New password", "Once more"].map(secret).into()
            }
            Task::AddCharacter => vec![("Character", Field::default()), secret("Its password")],
        };
        Self { task, form: Form::new(fields, None), may_force: None }
    }

    pub fn handle(&mut self, input: Input) -> Option<AccountRequest> {
        let form = &mut self.form;
        form.handle(input)?;
        if self.task == Task::ChangePassword {
            let (old, new) = (form.secret(0), form.secret(1));
            let is_valid = form.validate(form.check_password(0).and(form.check_new_password(1)));
            return is_valid.then_some(AccountRequest::ChangePassword { old, new });
        }
        form.validate(form.check_name(0).and(form.check_password(1))).then(|| {
            let force = self.may_force.take().as_deref() == Some(form.value(0));
            let (name, password) = (form.value(0).trim().into(), form.secret(1));
            AccountRequest::AddCharacter { name, password, force }
        })
    }

    pub fn handle_refusal(&mut self, failure: &Failure) {
        self.may_force = failure.can_force.then(|| self.form.value(0).into());
        let advice = if failure.can_force { " Confirm once more to move it here." } else { "" };
        let at_password =
            self.task == Task::AddCharacter && (failure.can_force || failure.is_about_password());
        self.form.validate(Err((at_password.into(), format!("{}{advice}", failure.reason))));
    }

    pub fn page(&self, keymap: &Keymap) -> Page {
        self.form.page(self.task.title(), keymap)
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let hints = [(Action::Accept, "go on"), NEXT_ROW, BACK];
        let body = frame(canvas, self.task.title(), &[Mode::Form], &hints);
        self.form.draw(canvas, body);
    }
}
