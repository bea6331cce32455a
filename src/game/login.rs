//! Connecting and leaving, and logging in with answers that were given beforehand.

use std::time::Instant;

use super::profile::{Change, Owner, Profile, Slots};
use super::{Event, Game};
use crate::client::creation::Draft;
use crate::client::{AccountRequest, Phase, check_name};
use crate::protocol::{Address, Failure};
use crate::text::{Secret, Text};

/// The server to play on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub address: Address,
    pub is_private: bool,
}

/// The way to a relay has failed, through no fault of the game server's.
pub struct LinkFailure {
    pub host: String,
    /// All that the transport, such as ssh, has said.
    pub words: Vec<Text>,
}

#[derive(Clone, Debug, Default)]
pub struct Credentials {
    pub account: Option<Text>,
    pub password: Option<Secret>,
    pub character: Option<Text>,
    /// In a private world, an account or character that does not exist yet is simply made.
    pub create_missing: bool,
}

impl Credentials {
    /// The account and its password, if both are given and the server could accept them.
    pub fn login(&self) -> Option<(Text, Secret)> {
        let account = self.account.as_ref().map(|account| account.trim());
        Some((account.filter(|name| check_name(name).is_ok())?.into(), self.password.clone()?))
    }
}

impl Game {
    pub fn target(&self) -> Option<&Target> {
        self.target.as_ref()
    }

    pub fn credentials(&self) -> &Credentials {
        &self.credentials
    }

    pub fn server_name(&self) -> String {
        match &self.target {
            Some(Target { is_private: true, .. }) => "your private world".into(),
            target => target.as_ref().map(|it| it.address.to_string()).unwrap_or_default(),
        }
    }

    pub fn handle_link_failure(&mut self, failure: LinkFailure, reason: &str, now: Instant) {
        self.link_failure = Some(failure);
        self.with_client(now, |client| client.fail(format!("{reason}.")));
    }

    pub fn link_failure(&self) -> Option<&LinkFailure> {
        self.link_failure.as_ref()
    }

    /// The host to name in the report of a failure.
    pub fn failed_host(&self) -> String {
        self.link_failure().map_or_else(|| self.server_name(), |failure| failure.host.clone())
    }

    /// The character in play. The private world has another port each time, so its server is called `solo`.
    pub fn owner(&self) -> Owner {
        let remote = self.target.as_ref().filter(|target| !target.is_private);
        Owner {
            server: remote.map_or("solo".into(), |target| target.address.to_string()),
            character: self.world().player.name.to_string(),
        }
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn slots(&self) -> Slots {
        self.profile.slots.get(&self.owner().profile_key()).cloned().unwrap_or_default()
    }

    pub fn remember(&mut self, change: Change) {
        self.handle_saved(change.clone());
        self.events.push_back(Event::Save(change));
    }

    /// Applies a change that is on disk already.
    pub fn handle_saved(&mut self, change: Change) {
        self.profile.apply(change);
    }

    pub fn connect(&mut self, target: Target) {
        let Credentials { character, password, .. } = self.credentials.clone();
        self.link_failure = None;
        self.client.restart();
        self.client.prepare_answers(character, password);
        self.events.push_back(Event::Connect(target.address.clone()));
        self.target = Some(target);
    }

    /// Connects again, and logs in as before.
    pub fn reconnect(&mut self) {
        let ((account, password), name) = (self.client.login(), &self.client.world.player.name);
        if !account.is_empty() {
            self.credentials = Credentials {
                account: Some(account.clone()),
                password: Some(password.clone()),
                character: Some(name.clone()).filter(|name| !name.is_empty()),
                create_missing: false,
            };
        }
        self.target.take().into_iter().for_each(|target| self.connect(target));
    }

    pub fn disconnect(&mut self) {
        self.end_connection();
        self.leave_character();
        self.client.restart();
        // What was kept for reconnecting must not go to another server.
        self.credentials = Credentials::default();
    }

    pub(super) fn end_connection(&mut self) {
        self.interrupt();
        self.end_visit();
        self.scripts.programs.handle_disconnected(&mut self.client);
        self.scripts.lua.unload(&mut self.client);
        self.events.push_back(Event::Disconnect);
    }

    /// A character's Lua and macro must not pass to the next one.
    pub(super) fn leave_character(&mut self) {
        self.scripts.lua.unload(&mut self.client);
        self.macro_lines = None;
        self.appraisal.cancel();
    }

    /// Sends an account request, unless an earlier one is unanswered.
    pub fn request(&mut self, request: AccountRequest, now: Instant) {
        if !self.client.is_busy() {
            self.client.request(request, now);
        }
    }

    pub(super) fn continue_login(&mut self, phase: Phase, now: Instant) {
        let remote = self.target.as_ref().filter(|target| !target.is_private);
        if let (Phase::LoggedOut | Phase::Answering, Some(target)) = (phase, remote) {
            self.remember(Change::Visited(target.address.to_string()));
        }
        match phase {
            Phase::LoggedOut if let Some((account, password)) = self.credentials.login() => {
                self.auto_login = AutoLogin::LoggingIn;
                self.client.request(AccountRequest::LogIn(account, password), now);
            }
            Phase::ChoosingCharacter => {
                self.auto_login = AutoLogin::Off;
                if let Some(name) = self.credentials.character.take() {
                    self.play_named(name, now);
                }
            }
            // The client has the answers by now, and uses them for one try.
            Phase::Answering => {
                (self.credentials.character, self.credentials.password) = (None, None)
            }
            _ => {}
        }
    }

    fn play_named(&mut self, name: Text, now: Instant) {
        let characters = || self.client.characters().iter();
        let exact = characters().find(|character| character.name == name);
        let found = exact.or_else(|| characters().find(|it| it.name.eq_ignore_ascii_case(&name)));
        if let Some(character) = found.cloned() {
            return self.client.request(AccountRequest::Play(character), now);
        }
        if self.credentials.create_missing && check_name(name.trim()).is_ok() {
            let draft = Draft::new(&self.world().rules);
            self.client.request(AccountRequest::CreateCharacter(name.trim().into(), draft), now);
        }
        self.events.push_back(Event::NoCharacter(name));
    }

    /// Returns the refusal to report, or `None` if the account is to be created first.
    pub(super) fn filter_refusal(&mut self, failure: Failure, now: Instant) -> Option<Failure> {
        let new_account = self.credentials.login().filter(|_| self.credentials.create_missing);
        match (std::mem::take(&mut self.auto_login), new_account) {
            (AutoLogin::LoggingIn, Some((account, password))) => {
                self.client.request(AccountRequest::CreateAccount(account, password), now);
                self.auto_login = AutoLogin::Creating(failure);
                None
            }
            // The account exists, so the wrong password is what matters.
            (AutoLogin::Creating(first), _) if first.is_about_password() => Some(first),
            _ => Some(failure),
        }
    }
}

#[derive(Default)]
pub(super) enum AutoLogin {
    #[default]
    Off,
    LoggingIn,
    /// The login was refused for this reason, and the account is being created.
    Creating(Failure),
}
