//! Which of the screens before play is shown, and what leads from one to the next.

use std::time::Instant;

use super::account::AccountForm;
use super::characters::{Characters, Choice};
use super::create::Create;
use super::login::Login;
use super::start::Start;
use super::{answering, draw_loading};
use crate::action::Action;
use crate::client::{AccountRequest, LoginMethod, Phase};
use crate::game::{Game, Target};
use crate::keymap::{Keymap, Mode};
use crate::metaserver::Listing;
use crate::protocol::Failure;
use crate::ui::page::Page;
use crate::ui::widgets::Canvas;
use crate::ui::{Input, Intent};
use crate::world::World;

#[derive(Default)]
enum Screen {
    Start,
    #[default]
    Loading,
    Login(Login),
    /// The backdrop to the server's questions, in a login without accounts.
    Answering,
    Characters(Characters),
    Account(AccountForm),
    Create(Create),
}

/// What follows a lost or failed connection.
pub enum Recovery {
    Reconnect,
    ChooseServer,
    Exit,
}

#[derive(Default)]
pub struct Lobby {
    screen: Screen,
    /// The server chooser, if no server was named. Its state is kept while other screens are shown.
    start: Option<Start>,
    /// Whether the server has answered before, so that a failure is worth another try.
    is_known_good: bool,
}

impl Lobby {
    pub fn handle_connecting(&mut self) {
        self.screen = Screen::Loading;
    }

    /// The player can type while the server is greeted and its data loads.
    pub fn handle_connected(&mut self, game: &Game) {
        if game.credentials().login().is_none()
            && game.client().login_method == LoginMethod::Account
        {
            self.screen = Screen::Login(Login::new(game.credentials()));
        }
    }

    pub fn handle_failure(&mut self, reason: &str) -> Recovery {
        match &mut self.start {
            _ if self.is_known_good => Recovery::Reconnect,
            // Were the program to end now, the rest of a password might be typed into the shell.
            None if matches!(&self.screen, Screen::Login(login) if login.has_input) => {
                Recovery::Reconnect
            }
            None => Recovery::Exit,
            Some(start) => {
                (start.error, self.screen) = (Some(reason.into()), Screen::Start);
                Recovery::ChooseServer
            }
        }
    }

    pub fn return_to_start(&mut self) {
        self.start.get_or_insert_default();
        (self.screen, self.is_known_good) = (Screen::Start, false);
    }

    pub fn create_character(&mut self, name: &str, world: &World) {
        self.screen = Screen::Create(Create::new(name, &world.rules));
    }

    pub fn modes(&self) -> &'static [Mode] {
        match &self.screen {
            Screen::Loading | Screen::Characters(_) => &[Mode::Menu],
            Screen::Create(create) => create.modes(),
            // What is typed between two of the server's questions must not be taken for a menu's keys.
            _ => &[Mode::Line, Mode::Form],
        }
    }

    pub fn handle(&mut self, input: Input, game: &mut Game, now: Instant) -> Option<Intent> {
        let (client, cancelled) = (game.client(), input == Input::Action(&Action::Cancel));
        let mut request = None;
        match &mut self.screen {
            Screen::Start => match self.start.as_mut()?.handle(input, game.profile())? {
                Intent::Connect(address) => game.connect(Target { address, is_private: false }),
                other => return Some(other),
            },
            Screen::Create(_) | Screen::Account(_) if cancelled => {
                self.screen = Screen::Characters(Characters::default())
            }
            Screen::Login(login) if login.creating || !cancelled => {
                request = login.handle(input, client)
            }
            _ if cancelled && self.start.is_none() => return Some(Intent::Exit),
            _ if cancelled => {
                game.disconnect();
                self.return_to_start();
            }
            Screen::Account(form) => request = form.handle(input),
            Screen::Create(create) => request = create.handle(input, &client.world.rules),
            Screen::Characters(characters) => match characters.handle(input, client)? {
                Choice::Play(character) => request = Some(AccountRequest::Play(character)),
                Choice::Create => self.create_character("", &client.world),
                Choice::Do(task) => self.screen = Screen::Account(AccountForm::new(task)),
            },
            _ => {}
        }
        game.request(request?, now);
        None
    }

    pub fn handle_listings(&mut self, listings: Result<Vec<Listing>, String>) {
        if let Some(start) = &mut self.start {
            start.handle_listings(listings);
        }
    }

    pub fn handle_refusal(&mut self, failure: &Failure) {
        match &mut self.screen {
            Screen::Login(login) => login.handle_refusal(failure),
            Screen::Characters(characters) => characters.handle_refusal(failure),
            Screen::Account(form) => form.handle_refusal(failure),
            Screen::Create(create) => create.handle_refusal(failure),
            Screen::Start | Screen::Loading | Screen::Answering => {}
        }
    }

    pub fn enter(&mut self, phase: Phase, game: &mut Game, now: Instant) {
        let client = game.client();
        let list = |notice| Screen::Characters(Characters::new(notice, client));
        match (phase, &mut self.screen) {
            (Phase::LoggedOut, Screen::Login(login)) => {
                login.poll_request(client).into_iter().for_each(|it| game.request(it, now))
            }
            (Phase::LoggedOut, _) => self.screen = Screen::Login(Login::new(game.credentials())),
            (Phase::ChoosingCharacter, Screen::Account(form)) => {
                self.screen = list(form.task.success())
            }
            (Phase::ChoosingCharacter, _) if client.characters().is_empty() => {
                self.create_character("", &client.world)
            }
            (Phase::ChoosingCharacter, _) => self.screen = list(""),
            (Phase::Answering, _) => self.screen = Screen::Answering,
            _ => return,
        }
        self.is_known_good = true;
    }

    pub fn page(&self, keymap: &Keymap, game: &Game) -> Page {
        let (server, client) = (game.server_name(), game.client());
        match &self.screen {
            Screen::Start => {
                self.start.as_ref().map(|it| it.page(game.profile(), keymap)).unwrap_or_default()
            }
            Screen::Loading => Page { title: format!("Connecting to {server}"), ..Page::default() },
            Screen::Answering => Page::default(),
            Screen::Login(login) => login.page(&server, keymap),
            Screen::Characters(characters) => characters.page(client, keymap),
            Screen::Account(form) => form.page(keymap),
            Screen::Create(create) => create.page(&client.world.rules, keymap),
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, game: &Game) {
        let (server, client) = (game.server_name(), game.client());
        match &mut self.screen {
            Screen::Start => self.start.iter_mut().for_each(|it| it.draw(canvas, game.profile())),
            Screen::Loading => draw_loading(canvas, &server, client),
            Screen::Answering => answering::draw(canvas, &server, client),
            Screen::Login(login) => login.draw(canvas, &server, client),
            Screen::Characters(characters) => characters.draw(canvas, client),
            Screen::Account(form) => form.draw(canvas),
            Screen::Create(create) => create.draw(canvas, client),
        }
    }
}
