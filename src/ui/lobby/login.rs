//! Logging in to an account, or making one.

use ratatui::text::Span;

use super::form::{Form, Pressed, password_field};
use super::{Credentials, draw_progress, frame, is_about_password};
use crate::action::{Action, Motion, Panel};
use crate::client::{Client, Phase};
use crate::keymap::Mode;
use crate::protocol::account::Failure;
use crate::ui::widgets::field::Field;
use crate::ui::widgets::{Canvas, after, prose, row};
use crate::ui::{Context, Input, style};

const ACCOUNT: usize = 0;
const PASSWORD: usize = 1;

pub struct Login {
    pub creating: bool,
    /// Whether any key has reached it.
    pub is_begun: bool,
    form: Form,
    /// It was sent off before the server's data had loaded.
    is_waiting: bool,
    /// A refused login is followed by one try at making the account.
    may_create: bool,
    /// Why that login was refused, which may matter more than why the try was.
    first_refusal: Option<Failure>,
}

fn form(creating: bool, account: &str, password: &str) -> Form {
    let mut fields = vec![("Account", Field::new(account)), ("Password", password_field(password))];
    fields.extend(creating.then(|| ("Once more", password_field(""))));
    Form::new(
        fields,
        Some(if creating { "I have an account already" } else { "Create a new account" }),
    )
}

impl Login {
    pub fn new(given: &mut Credentials, context: &mut Context) -> Self {
        let complete = given.are_complete();
        let (account, password) =
            (given.account.clone().unwrap_or_default(), given.password.take());
        let mut login = Self {
            creating: false,
            is_begun: false,
            is_waiting: false,
            form: form(false, &account, password.unwrap_or_default().expose()),
            may_create: complete && given.create_missing,
            first_refusal: None,
        };
        if complete {
            login.submit(context);
        }
        login
    }

    pub fn handle(&mut self, input: Input, context: &mut Context) {
        (self.is_begun, self.is_waiting) = (true, false);
        let pressed = self.form.handle(input);
        if pressed == Some(Pressed::Submit) {
            self.submit(context);
        } else if pressed == Some(Pressed::Button) || input == Input::Action(&Action::Cancel) {
            self.creating = !self.creating;
            self.form = form(self.creating, self.form.value(ACCOUNT), self.form.value(PASSWORD));
        }
    }

    fn submit(&mut self, context: &mut Context) {
        let check_password =
            if self.creating { Form::check_new_password } else { Form::check_password };
        let verdict = self.form.check_name(ACCOUNT).and(check_password(&self.form, PASSWORD));
        let is_sound = self.form.judge(verdict);
        self.is_waiting = is_sound && context.client.phase() != Phase::LoggedOut;
        if is_sound && !self.is_waiting && !context.client.is_busy() {
            self.send(self.creating, context);
        }
    }

    pub fn handle_loaded(&mut self, context: &mut Context) {
        if self.is_waiting {
            self.submit(context);
        }
    }

    fn send(&self, create: bool, context: &mut Context) {
        let send = if create { Client::create_account } else { Client::log_in };
        send(
            context.client,
            self.form.value(ACCOUNT).trim().into(),
            self.form.secret(PASSWORD),
            context.now,
        );
    }

    pub fn handle_refusal(&mut self, failure: Failure, context: &mut Context) {
        if std::mem::take(&mut self.may_create) {
            self.first_refusal = Some(failure);
            return self.send(true, context);
        }
        let failure = self.first_refusal.take().filter(is_about_password).unwrap_or(failure);
        let field = if is_about_password(&failure) { PASSWORD } else { ACCOUNT };
        self.form.judge(Err((field, failure.reason.to_string())));
    }

    pub fn draw(&self, canvas: &mut Canvas, server: &str, client: &Client) {
        let title = if self.creating { "New account on" } else { "Log in to" };
        let hints = [
            (Action::Accept, "go on"),
            (Action::Select(Motion::Next), "next row"),
            (Action::Open(Panel::News), "news and rules"),
            (Action::Cancel, "back"),
        ];
        let body = frame(canvas, &format!("{title} {server}"), &[Mode::Form], &hints);
        self.form.draw(canvas, body);
        let is_loaded = client.phase() == Phase::LoggedOut;
        if self.is_waiting || is_loaded && client.is_busy() {
            canvas.line(row(body, 7), Span::styled("Waiting for the server…", style::QUIET));
        }
        if !is_loaded && client.phase() != Phase::Closed {
            return draw_progress(canvas, after(body, 0, 8), server, client);
        }
        canvas.lines(
            after(body, 0, 8),
            prose::wrap(&prose::page(&client.world.rules.motd), body.width),
        );
    }
}
