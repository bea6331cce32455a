//! Logging in, choosing a character, and answering the server's questions.

use std::time::Instant;

use super::Client;
use super::creation::Draft;
use crate::protocol::{Character, Query, Request};
use crate::text::{Secret, Text};

const MAX_NAME_LEN: usize = 48;

pub enum AccountRequest {
    LogIn(Text, Secret),
    CreateAccount(Text, Secret),
    ChangePassword { old: Secret, new: Secret },
    AddCharacter { name: Text, password: Secret, force: bool },
    Play(Character),
    CreateCharacter(Text, Draft),
}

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
    pub fn request(&mut self, request: AccountRequest, now: Instant) {
        let request = match request {
            AccountRequest::LogIn(account, password) => {
                (self.account, self.password) = (account.clone(), password.clone());
                Request::LogIn(account, password)
            }
            AccountRequest::CreateAccount(account, password) => {
                (self.account, self.password) = (account.clone(), password.clone());
                Request::CreateAccount(account, password)
            }
            AccountRequest::ChangePassword { old, new } => {
                self.new_password = Some(new.clone());
                Request::ChangePassword { old, new }
            }
            AccountRequest::AddCharacter { name, password, force } => {
                Request::AddCharacter { name, password, force }
            }
            AccountRequest::Play(character) => {
                self.world.leave_character();
                self.character = character;
                Request::Play(self.character.name.clone())
            }
            AccountRequest::CreateCharacter(name, draft) => {
                self.world.leave_character();
                self.character = draft.describe(&name, &self.world.rules);
                // The server wants a password for the character too, though it never asks for it.
                let password = self.password.clone();
                Request::CreateCharacter(draft.request(&name, &self.world.rules), password)
            }
        };
        self.ask(request, now);
    }

    /// The account and password last tried, to log in with again after a lost connection.
    pub fn login(&self) -> (&Text, &Secret) {
        (&self.account, &self.password)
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
