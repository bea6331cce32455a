//! Which of the screens before play is shown, and what leads from one to the next.

use super::characters::{Characters, Choice};
use super::create::Create;
use super::login::Login;
use super::start::Start;
use super::upkeep::Upkeep;
use super::{Credentials, answering, draw_loading};
use crate::action::Action;
use crate::client::{Client, LoginMethod, Phase};
use crate::keymap::Mode;
use crate::protocol::account::Failure;
use crate::protocol::address::Address;
use crate::protocol::metaserver::Listing;
use crate::ui::widgets::Canvas;
use crate::ui::{Context, Input, Intent, Session, Target};

enum Screen {
    Start,
    Loading,
    Login(Login),
    /// The server's questions cover its foot.
    Answering,
    Characters(Characters),
    Upkeep(Upkeep),
    Create(Create),
}

pub struct Lobby {
    screen: Screen,
    /// Only if no server was named. It keeps its state while others are shown.
    start: Option<Start>,
    credentials: Credentials,
    /// Whether the server has answered before, so that a failure is worth another try.
    is_known_good: bool,
}

impl Lobby {
    pub fn new(credentials: Credentials) -> Self {
        Self { screen: Screen::Loading, start: None, credentials, is_known_good: false }
    }

    pub fn begin(&mut self, context: &mut Context) {
        match context.session.target.clone() {
            Some(target) => self.connect(target, context),
            None => (self.screen, self.start) = (Screen::Start, Some(Start::default())),
        }
    }

    fn connect(&mut self, target: Target, context: &mut Context) {
        context.client.restart();
        let Credentials { character, password, .. } = self.credentials.clone();
        context.client.prepare_answers(character, password);
        context.intend(Intent::Connect(target.address.clone()));
        context.session.target = Some(target);
        self.screen = Screen::Loading;
    }

    /// Logs in as before, with no further key press.
    pub fn reconnect(&mut self, context: &mut Context) {
        let (client, given) = (&context.client, &mut self.credentials);
        let (account, password) = client.login();
        if !account.is_empty() {
            (given.account, given.password) = (Some(account.clone()), Some(password.clone()));
            given.character =
                Some(client.world.player.name.clone()).filter(|name| !name.is_empty());
            given.create_missing = false;
        }
        if let Some(target) = context.session.target.clone() {
            self.connect(target, context);
        }
    }

    /// The player can type while the server is greeted and its data loads.
    pub fn handle_connected(&mut self, context: &mut Context) {
        if !self.credentials.are_complete() && context.client.login_method == LoginMethod::Account {
            self.screen = Screen::Login(Login::new(&mut self.credentials, context));
        }
    }

    /// Gives the reason back if the player should be offered to reconnect.
    pub fn handle_failure(&mut self, reason: String, context: &mut Context) -> Option<String> {
        context.intend(Intent::Disconnect);
        match &mut self.start {
            _ if self.is_known_good => return Some(reason),
            // Were the program to end now, the rest of a password might be typed into the shell.
            None if matches!(&self.screen, Screen::Login(login) if login.is_begun) => {
                return Some(reason);
            }
            Some(start) => (start.error, self.screen) = (Some(reason), Screen::Start),
            None => context.intend(Intent::Fail(reason)),
        }
        None
    }

    fn leave_server(&mut self, context: &mut Context) {
        if self.start.is_none() {
            return context.intend(Intent::Exit);
        }
        self.return_to_start(context);
    }

    pub fn return_to_start(&mut self, context: &mut Context) {
        self.start.get_or_insert_default();
        context.intend(Intent::Disconnect);
        context.client.restart();
        (self.screen, self.is_known_good) = (Screen::Start, false);
        // What was kept for reconnecting must not go to another server.
        self.credentials = Credentials::default();
    }

    pub fn modes(&self) -> &'static [Mode] {
        match &self.screen {
            Screen::Loading | Screen::Characters(_) => &[Mode::Menu],
            // What is typed between two questions must not be taken for a menu's keys.
            Screen::Answering => &[Mode::Line, Mode::Form],
            Screen::Start | Screen::Login(_) | Screen::Upkeep(_) => &[Mode::Line, Mode::Form],
            Screen::Create(create) => create.modes(),
        }
    }

    pub fn handle(&mut self, input: Input, context: &mut Context) {
        let cancelled = input == Input::Action(&Action::Cancel);
        match &mut self.screen {
            Screen::Start => {
                let chosen: Option<Address> =
                    self.start.as_mut().and_then(|start| start.handle(input, context));
                if let Some(address) = chosen {
                    self.connect(Target { address, is_private: false }, context);
                }
            }
            Screen::Loading
            | Screen::Answering
            | Screen::Characters(_)
            | Screen::Login(Login { creating: false, .. })
                if cancelled =>
            {
                self.leave_server(context)
            }
            Screen::Create(_) | Screen::Upkeep(_) if cancelled => {
                self.screen = Screen::Characters(Characters::default())
            }
            Screen::Loading | Screen::Answering => {}
            Screen::Login(login) => login.handle(input, context),
            Screen::Upkeep(upkeep) => upkeep.handle(input, context),
            Screen::Create(create) => create.handle(input, context),
            Screen::Characters(characters) => match characters.handle(input, context) {
                Some(Choice::Create) => {
                    self.screen = Screen::Create(Create::new("", &context.client.world.rules))
                }
                Some(Choice::Do(chore)) => self.screen = Screen::Upkeep(Upkeep::new(chore)),
                None => {}
            },
        }
    }

    pub fn handle_listings(&mut self, listings: Result<Vec<Listing>, String>) {
        if let Some(start) = &mut self.start {
            start.handle_listings(listings);
        }
    }

    pub fn handle_refusal(&mut self, failure: Failure, context: &mut Context) {
        match &mut self.screen {
            Screen::Login(login) => login.handle_refusal(failure, context),
            Screen::Characters(characters) => characters.handle_refusal(&failure),
            Screen::Upkeep(upkeep) => upkeep.handle_refusal(&failure),
            Screen::Create(create) => create.handle_refusal(&failure),
            Screen::Start | Screen::Loading | Screen::Answering => {}
        }
    }

    pub fn enter(&mut self, phase: Phase, context: &mut Context) {
        self.screen = match (phase, &mut self.screen) {
            (Phase::LoggedOut, Screen::Login(login)) => {
                self.is_known_good = true;
                return login.handle_loaded(context);
            }
            (Phase::LoggedOut, _) => Screen::Login(Login::new(&mut self.credentials, context)),
            (Phase::ChoosingCharacter, Screen::Upkeep(upkeep)) => {
                Screen::Characters(Characters::with_notice(upkeep.chore.success()))
            }
            (Phase::ChoosingCharacter, _) => self.choose_character(context),
            (Phase::Answering, _) => {
                (self.credentials.character, self.credentials.password) = (None, None);
                Screen::Answering
            }
            _ => return,
        };
        self.is_known_good = true;
    }

    fn choose_character(&mut self, context: &mut Context) -> Screen {
        let (mut list, name) = (Characters::default(), self.credentials.character.take());
        let shows_list = match &name {
            Some(name) => list.play_named(name, context),
            None => !context.client.characters().is_empty(),
        };
        if shows_list {
            return Screen::Characters(list);
        }
        let mut create = Create::new(name.as_deref().unwrap_or(""), &context.client.world.rules);
        if name.is_some() && self.credentials.create_missing {
            create.submit(context);
        }
        Screen::Create(create)
    }

    pub fn draw(&mut self, canvas: &mut Canvas, client: &Client, session: &Session) {
        let server = session.target.as_ref().map(Target::label).unwrap_or_default();
        match &mut self.screen {
            Screen::Start => {
                self.start.iter_mut().for_each(|start| start.draw(canvas, &session.profile))
            }
            Screen::Loading => draw_loading(canvas, &server, client),
            Screen::Answering => {
                answering::draw(canvas, &server, &client.world, client.is_making_character())
            }
            Screen::Login(login) => login.draw(canvas, &server, client),
            Screen::Characters(characters) => characters.draw(canvas, client),
            Screen::Upkeep(upkeep) => upkeep.draw(canvas),
            Screen::Create(create) => create.draw(canvas, client),
        }
    }
}
