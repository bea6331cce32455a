//! Logging in, choosing a character, and answering the server's questions.

use std::time::Instant;

use super::Client;
use super::creation::Draft;
use crate::protocol::account::{Character, Query};
use crate::protocol::request::Request;
use crate::text::{Secret, Text};

const MAX_NAME_LEN: usize = 48;

/// The server's own rule for names and passwords. Its refusals do not say what was wrong.
pub fn check_name(name: &str) -> Result<(), String> {
    let forbidden =
        |character: &char| !matches!(character, ' '..='~') || ":;/'[".contains(*character);
    if let Some(character) = name.chars().find(forbidden) {
        Err(format!("The server does not allow {character:?} here."))
    } else if !name.starts_with(|first: char| first.is_ascii_alphanumeric()) {
        Err("Begin with a letter or a digit.".into())
    } else if name.ends_with(' ') {
        Err("The server does not allow a space at the end.".into())
    } else if name.len() > MAX_NAME_LEN {
        Err(format!("Use at most {MAX_NAME_LEN} characters."))
    } else {
        Ok(())
    }
}

impl Client {
    pub fn log_in(&mut self, account: Text, password: Secret, now: Instant) {
        (self.account, self.password) = (account.clone(), password.clone());
        self.ask(Request::LogIn(account, password), now);
    }

    pub fn create_account(&mut self, account: Text, password: Secret, now: Instant) {
        (self.account, self.password) = (account.clone(), password.clone());
        self.ask(Request::CreateAccount(account, password), now);
    }

    /// The account and password last tried, to log in with again after a lost connection.
    pub fn login(&self) -> (&Text, &Secret) {
        (&self.account, &self.password)
    }

    pub fn change_password(&mut self, old: Secret, new: Secret, now: Instant) {
        self.new_password = Some(new.clone());
        self.ask(Request::ChangePassword { old, new }, now);
    }

    pub fn add_character(&mut self, name: Text, password: Secret, force: bool, now: Instant) {
        self.ask(Request::AddCharacter { name, password, force }, now);
    }

    /// Whether a login, a choice of character or the like is still unanswered.
    pub fn is_busy(&self) -> bool {
        self.deadline.is_some()
    }

    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    pub fn character(&self) -> &Character {
        &self.character
    }

    pub fn play(&mut self, character: Character, now: Instant) {
        self.world.leave_character();
        self.ask(Request::Play(character.name.clone()), now);
        self.character = character;
    }

    pub fn create_character(&mut self, name: &Text, draft: &Draft, now: Instant) {
        self.world.leave_character();
        self.character = draft.describe(name, &self.world.rules);
        // The server wants a password for the character too, though only the account's is ever used.
        let request = draft.request(name, &self.world.rules);
        self.ask(Request::CreateCharacter(request, self.password.clone()), now);
    }

    /// The question that the server is waiting on.
    pub fn query(&self) -> Option<&Query> {
        self.query.as_ref()
    }

    /// The server ignores an empty answer, so the question then stays open.
    pub fn reply(&mut self, answer: &str) {
        if let Some(query) = self.query.take_if(|_| !answer.is_empty()) {
            self.note_answer(answer);
            self.requests.push_back(match query.hidden {
                true => Request::HiddenReply(Secret::new(answer)),
                false => Request::Reply(answer.into()),
            });
        }
    }
}
