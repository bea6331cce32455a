//! Logging in to an account, or making one.

use ratatui::text::Span;

use super::form::{Form, Pressed, password_field};
use super::{BACK, NEWS, NEXT_ROW, draw_progress, frame};
use crate::action::Action;
use crate::client::{AccountRequest, Client, Phase};
use crate::game::Credentials;
use crate::keymap::{Keymap, Mode};
use crate::protocol::Failure;
use crate::ui::page::Page;
use crate::ui::widgets::field::Field;
use crate::ui::widgets::{Canvas, after, prose, row};
use crate::ui::{Input, style};

const ACCOUNT: usize = 0;
const PASSWORD: usize = 1;

pub struct Login {
    pub creating: bool,
    /// Whether the player has typed anything on this screen.
    pub has_input: bool,
    form: Form,
    /// Whether the form was submitted before the server's data had loaded.
    is_waiting: bool,
}

fn form(creating: bool, account: &str, password: &str) -> Form {
    let mut fields = vec![("Account", Field::new(account)), ("Password", password_field(password))];
    fields.extend(creating.then(|| ("Once more", password_field(""))));
    let button = if creating { "I have an account already" } else { "Create a new account" };
    Form::new(fields, Some(button))
}

impl Login {
    pub fn new(given: &Credentials) -> Self {
        let (account, password) = (given.account.clone(), given.password.clone());
        let mut form =
            form(false, &account.unwrap_or_default(), password.unwrap_or_default().expose());
        if given.password.is_some() && !form.value(ACCOUNT).is_empty() {
            form.validate(form.check_name(ACCOUNT));
        }
        Self { creating: false, has_input: false, is_waiting: false, form }
    }

    pub fn handle(&mut self, input: Input, client: &Client) -> Option<AccountRequest> {
        let pressed = self.form.handle(input);
        if pressed == Some(Pressed::Button) || input == Input::Action(&Action::Cancel) {
            self.creating = !self.creating;
            self.form = form(self.creating, self.form.value(ACCOUNT), self.form.value(PASSWORD));
        }
        let check_password =
            if self.creating { Form::check_new_password } else { Form::check_password };
        self.has_input = true;
        let verdict = self.form.check_name(ACCOUNT).and(check_password(&self.form, PASSWORD));
        self.is_waiting = pressed == Some(Pressed::Submit) && self.form.validate(verdict);
        self.poll_request(client)
    }

    /// Gives the form's request once the player has submitted it and the server's data has loaded.
    pub fn poll_request(&mut self, client: &Client) -> Option<AccountRequest> {
        let is_due = client.phase() == Phase::LoggedOut && std::mem::take(&mut self.is_waiting);
        let request =
            if self.creating { AccountRequest::CreateAccount } else { AccountRequest::LogIn };
        is_due.then(|| request(self.form.value(ACCOUNT).trim().into(), self.form.secret(PASSWORD)))
    }

    pub fn handle_refusal(&mut self, failure: &Failure) {
        let field = if failure.is_about_password() { PASSWORD } else { ACCOUNT };
        self.form.validate(Err((field, failure.reason.to_string())));
    }

    fn title(&self, server: &str) -> String {
        format!("{} {server}", if self.creating { "New account on" } else { "Log in to" })
    }

    pub fn page(&self, server: &str, keymap: &Keymap) -> Page {
        self.form.page(&self.title(server), keymap)
    }

    pub fn draw(&self, canvas: &mut Canvas, server: &str, client: &Client) {
        let hints = [(Action::Accept, "go on"), NEXT_ROW, NEWS, BACK];
        let body = frame(canvas, &self.title(server), &[Mode::Form], &hints);
        let below = after(body, 0, self.form.draw(canvas, body).max(7));
        let is_loaded = client.phase() == Phase::LoggedOut;
        if self.is_waiting || is_loaded && client.is_busy() {
            canvas.line(row(below, 0), Span::styled("Waiting for the server…", style::QUIET));
        }
        if !is_loaded && client.phase() != Phase::Closed {
            return draw_progress(canvas, after(below, 0, 1), server, client);
        }
        let motd = prose::page(&client.world.rules.motd);
        canvas.lines(after(below, 0, 1), prose::wrap(&motd, body.width));
    }
}
