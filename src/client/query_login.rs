//! The login without accounts, in which the server asks one question after another.
//!
//! No packet says which question is which, or that play has begun, so both are inferred.

use std::time::{Duration, Instant};

use super::{Client, Event, Phase, Role};
use crate::protocol::{Player, Query};
use crate::text::{Secret, Text};

/// A server that has named the player, and then asks nothing for this long, has no more to ask.
const LAST_QUESTION_TIMEOUT: Duration = Duration::from_secs(2);

/// The latest question.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Step {
    Name,
    Password,
    /// Only a new character is asked twice.
    PasswordAgain,
    #[default]
    Other,
}

#[derive(Debug, Default)]
pub(super) struct QueryLogin {
    step: Step,
    prompt: Vec<Text>,
    /// Answers that were given beforehand. They serve one try, so a wrong one is not repeated.
    name: Option<Text>,
    password: Option<Secret>,
    has_asked_name: bool,
    pub ends_at: Option<Instant>,
}

/// Whether the question begins a login, as it does again after the end of a game.
fn asks_for_name(query: &Query, is_playing: bool) -> bool {
    let mentions_name = || query.prompt.iter().any(|line| line.to_lowercase().contains("name"));
    !query.hidden && !query.one_key && (!is_playing || mentions_name())
}

impl Client {
    /// Keeps a name and password ready, in case the server asks for them.
    pub fn prepare_answers(&mut self, name: Option<Text>, password: Option<Secret>) {
        (self.query_login.name, self.query_login.password) = (name, password);
    }

    /// Whether the questions have gone past the name and the password.
    pub fn is_making_character(&self) -> bool {
        self.phase == Phase::Answering && self.query_login.step == Step::Other
    }

    pub(super) fn uses_query_login(&self) -> bool {
        self.phase != Phase::Greeting && !self.negotiated.has_accounts()
    }

    pub(super) fn handle_question(&mut self, mut query: Query) {
        let query_login = &mut self.query_login;
        if query.prompt.is_empty() {
            query.prompt.clone_from(&query_login.prompt);
        }
        query_login.prompt.clone_from(&query.prompt);
        query_login.ends_at = None;
        query_login.step = match query_login.step {
            _ if asks_for_name(&query, self.phase == Phase::Playing) => Step::Name,
            Step::Name if query.hidden => Step::Password,
            Step::Password if query.hidden => Step::PasswordAgain,
            _ => Step::Other,
        };
        let step = query_login.step;
        if step == Step::Name && std::mem::replace(&mut query_login.has_asked_name, true) {
            query_login.password = None;
        }
        let answer = match step {
            Step::Name => query_login.name.take().map(|name| Secret::new(name.as_str())),
            Step::Password | Step::PasswordAgain => query_login.password.clone(),
            Step::Other => None,
        };
        if step == Step::Name {
            // The map and the stats stay, for the server goes on sending only what changes.
            (self.world.player, self.account) = (Player::default(), Text::default());
        }
        if self.phase != Phase::Answering && (step == Step::Name || self.phase != Phase::Playing) {
            self.enter(Phase::Answering);
        }
        self.query = Some(query);
        answer.inspect(|answer| self.reply(answer.expose()));
        if self.query.is_some() {
            self.events.push_back(Event::Asked);
        }
    }

    /// The password is kept, to log in with again after a lost connection.
    pub(super) fn note_answer(&mut self, answer: &str) {
        if self.query_login.step == Step::Password {
            self.password = Secret::new(answer);
        }
    }

    pub(super) fn handle_answer_sent(&mut self, now: Instant) {
        if self.phase == Phase::Answering && self.world.player != Player::default() {
            self.query_login.ends_at = Some(now + LAST_QUESTION_TIMEOUT);
        }
    }

    /// A new character may be announced before its stats are rolled, and again when it is made.
    pub(super) fn handle_player_named(&mut self, now: Instant) {
        let is_new = self.phase == Phase::Answering && self.query_login.step == Step::PasswordAgain;
        if is_new && self.role != Role::Relay {
            self.query_login.ends_at = Some(now + LAST_QUESTION_TIMEOUT);
        } else {
            self.begin_play();
        }
    }

    pub(super) fn begin_play(&mut self) {
        let query_login = &mut self.query_login;
        (query_login.step, query_login.password, query_login.ends_at) = (Step::Other, None, None);
        if self.phase == Phase::Answering {
            self.account = self.world.player.name.clone();
        }
        if self.phase != Phase::Playing {
            self.enter(Phase::Playing);
        }
    }
}
