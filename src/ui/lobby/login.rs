//! Logging in to an account, or making one.

use ratatui::layout::Rect;

use super::{Credentials, draw_error, frame, label};
use crate::client::{Client, check_name};
use crate::keymap::Mode;
use crate::keymap::action::{Action, Motion};
use crate::protocol::account::Failure;
use crate::text::Secret;
use crate::ui::widgets::field::Field;
use crate::ui::widgets::{Canvas, after, prose, row};
use crate::ui::{Context, Input, Intent, style};

const LABEL_WIDTH: u16 = 13;
const FIELD_WIDTH: u16 = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Row {
    Account,
    Password,
    Repeat,
    /// Changes between logging in and making an account.
    Switch,
}

pub struct Login {
    creating: bool,
    focus: Row,
    account: Field,
    password: Field,
    repeat: Field,
    error: Option<(Row, String)>,
    /// A refused login is followed by one try at making the account.
    may_create: bool,
    /// Why that login was refused, which matters more than why the try was.
    first_refusal: Option<Failure>,
}

impl Login {
    pub fn new(given: &mut Credentials, context: &mut Context) -> Self {
        let (account, password) =
            (given.account.clone().unwrap_or_default(), given.password.take());
        let complete = !account.is_empty() && password.is_some();
        let mut login = Self {
            creating: false,
            focus: if account.is_empty() { Row::Account } else { Row::Password },
            account: Field::new(&account),
            password: Field::new(password.unwrap_or_default().expose()).hidden(true),
            repeat: Field::default().hidden(true),
            error: None,
            may_create: complete && given.create_missing,
            first_refusal: None,
        };
        if complete {
            login.submit(context);
        }
        login
    }

    pub fn modes(&self) -> &'static [Mode] {
        &[Mode::Line, Mode::Form]
    }

    fn rows(&self) -> &'static [Row] {
        match self.creating {
            true => &[Row::Account, Row::Password, Row::Repeat, Row::Switch],
            false => &[Row::Account, Row::Password, Row::Switch],
        }
    }

    fn field(&mut self, row: Row) -> Option<&mut Field> {
        match row {
            Row::Account => Some(&mut self.account),
            Row::Password => Some(&mut self.password),
            Row::Repeat => Some(&mut self.repeat),
            Row::Switch => None,
        }
    }

    fn move_focus(&mut self, by: usize) {
        let rows = self.rows();
        let index = rows.iter().position(|&row| row == self.focus).unwrap_or(0);
        self.focus = rows[(index + by) % rows.len()];
    }

    pub fn handle(&mut self, input: Input, context: &mut Context) {
        if self.field(self.focus).is_some_and(|field| field.handle(input)) {
            return;
        }
        let Input::Action(action) = input else { return };
        match (action, self.focus) {
            (Action::Accept, Row::Switch) => self.switch(),
            (Action::Accept, Row::Repeat) => self.submit(context),
            (Action::Accept, Row::Password) if !self.creating => self.submit(context),
            (Action::Accept | Action::Select(Motion::Next), _) => self.move_focus(1),
            (Action::Select(Motion::Previous), _) => self.move_focus(self.rows().len() - 1),
            (Action::Cancel, _) if self.creating => self.switch(),
            (Action::Cancel, _) => context.intend(Intent::Exit),
            _ => {}
        }
    }

    fn switch(&mut self) {
        self.creating = !self.creating;
        self.error = None;
        self.focus = match (self.account.value(), self.password.value()) {
            ("", _) => Row::Account,
            (_, password) if self.creating && !password.is_empty() => Row::Repeat,
            _ => Row::Password,
        };
    }

    fn check(&self) -> Result<(), (Row, String)> {
        let (account, password) = (self.account.value().trim(), self.password.value());
        check_name(account).map_err(|error| (Row::Account, error))?;
        if password.is_empty() {
            return Err((Row::Password, "Type a password.".into()));
        }
        if self.creating {
            // The rule's own message would quote a character of the password.
            let rule = "Use ASCII without : ; / ' [ and begin with a letter or a digit.";
            check_name(password).map_err(|_| (Row::Password, rule.into()))?;
            if password != self.repeat.value() {
                return Err((Row::Repeat, "The two passwords differ.".into()));
            }
        }
        Ok(())
    }

    fn submit(&mut self, context: &mut Context) {
        self.error = self.check().err();
        if let Some((row, _)) = self.error {
            self.focus = row;
        } else if !context.client.is_busy() {
            self.send(self.creating, context);
        }
    }

    fn send(&self, create: bool, context: &mut Context) {
        let send = if create { Client::create_account } else { Client::log_in };
        let password = Secret::new(self.password.value());
        send(context.client, self.account.value().trim().into(), password, context.now);
    }

    pub fn handle_refusal(&mut self, failure: Failure, context: &mut Context) {
        if std::mem::take(&mut self.may_create) {
            self.first_refusal = Some(failure);
            return self.send(true, context);
        }
        let is_about_password =
            |failure: &Failure| failure.reason.to_lowercase().contains("password");
        let failure = self.first_refusal.take().filter(is_about_password).unwrap_or(failure);
        // The wording differs between servers, so it decides only where the reason is shown.
        self.focus = if is_about_password(&failure) { Row::Password } else { Row::Account };
        self.error = Some((self.focus, failure.reason.to_string()));
    }

    pub fn draw(&mut self, canvas: &mut Canvas, server: &str, client: &Client) {
        let (title, switch) = match self.creating {
            true => ("New account on", "I have an account already"),
            false => ("Log in to", "Create a new account"),
        };
        let hints = [
            (Action::Accept, "go on"),
            (Action::Select(Motion::Next), "next row"),
            (Action::News, "news and rules"),
            (Action::Cancel, if self.creating { "back" } else { "leave" }),
        ];
        let body = frame(canvas, &format!("{title} {server}"), self.modes(), &hints);
        for (y, &this) in (0..).step_by(2).zip(self.rows()) {
            let focused = this == self.focus;
            let name = match this {
                Row::Account => "Account",
                Row::Password => "Password",
                Row::Repeat => "Once more",
                Row::Switch => switch,
            };
            canvas.line(row(body, y), label(name, focused));
            if let Some(field) = self.field(this) {
                let area = after(row(body, y), LABEL_WIDTH, 0);
                let area = Rect { width: area.width.min(FIELD_WIDTH), ..area };
                canvas.buffer.set_style(area, ratatui::style::Style::new().underlined());
                field.draw(canvas, area, focused);
            }
            if let Some((_, error)) = self.error.as_ref().filter(|(row, _)| *row == this) {
                draw_error(canvas, after(body, LABEL_WIDTH + FIELD_WIDTH + 2, y), error);
            }
        }
        if client.is_busy() {
            canvas.line(
                row(body, 8),
                ratatui::text::Span::styled("Waiting for the server…", style::QUIET),
            );
        }
        canvas.lines(
            after(body, 0, 9),
            prose::wrap(&prose::page(&client.world.rules.motd), body.width),
        );
    }
}
