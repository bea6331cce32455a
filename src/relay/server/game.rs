//! The relay's connection to the game server. A [`Client`] follows just enough of it to keep the
//! map and run the command queue, and all other packets are passed on unread.

use std::collections::VecDeque;
use std::time::Instant;

use super::path::PathGuard;
use crate::client::{Client, Command, Event, Relaying};
use crate::protocol::handshake::Setup;
use crate::protocol::split_command;
use crate::text::Text;
use crate::world::map::Map;

/// Limits the unanswered requests to play a character. A client sends one at a time.
const MAX_CHOICES: usize = 16;

pub struct Game {
    pub client: Client,
    pub guard: PathGuard,
    /// The seconds without an answer that the client was last told of.
    told_silence: Option<u64>,
    /// Whether the server has said what is in view, since it last wiped the map.
    has_view: bool,
    /// The characters that the client has asked to play, until the server answers.
    choices: VecDeque<Text>,
    /// The character whose login the server has accepted.
    pub character: Option<Text>,
}

impl Game {
    pub fn new() -> Self {
        let client = Client::relay();
        let (guard, choices) = (PathGuard::new(&client), VecDeque::new());
        Self { client, guard, told_silence: None, has_view: false, choices, character: None }
    }

    /// `Some` when the server's silence has begun, grown or ended, with the warning that now holds.
    pub fn poll_warning(&mut self) -> Option<Option<String>> {
        let silence = self.client.silence();
        let warning =
            |seconds| format!("No answer for {seconds} s from the server. The relay answers.");
        self.client.queue.stale_moves.clear();
        (std::mem::replace(&mut self.told_silence, silence) != silence)
            .then(|| silence.map(warning))
    }

    pub fn map(&self) -> Option<&Map> {
        Some(&self.client.world.map).filter(|map| self.has_view && !map.is_incomplete())
    }

    /// Gives the packets to pass on. A malformed one is left for the client to complain of.
    pub fn handle_packet<'p>(&mut self, packet: &'p [u8], now: Instant) -> Vec<&'p [u8]> {
        let visit = self.client.world.map.visit();
        let relaying = self.client.follow_packet(packet, now);
        let is_same_map = self.client.world.map.visit() == visit;
        self.has_view = relaying == Relaying::View || self.has_view && is_same_map;
        self.follow_login();
        self.guard.check(&mut self.client);
        let (command, mut body) = split_command(packet);
        let names_view =
            command == b"setup" && Setup::decode(&mut body).is_ok_and(|it| it.view.is_some());
        match relaying {
            Relaying::View | Relaying::Replace => Vec::new(),
            // Straight after a `newmap`, the client would take a refused view size for consent.
            _ if names_view && self.has_view => vec![b"map2 ", packet],
            Relaying::Pass | Relaying::Follow => vec![packet],
        }
    }

    fn follow_login(&mut self) {
        while let Some(event) = self.client.poll_event() {
            if matches!(event, Event::Refused(failure) if is_choice(failure.command.as_bytes())) {
                self.choices.pop_front();
            }
        }
        if !self.client.has_player() {
            self.character = None;
        } else if self.character.is_none() {
            // For a new character, 1.75 sends the name of the first race.
            let chosen = self.choices.drain(..).next();
            self.character = chosen.or(Some(self.client.world.player.name.clone()));
        }
    }

    /// Sends a packet of the client's ahead of the command queue.
    pub fn send(&mut self, packet: Vec<u8>) {
        let (command, mut body) = split_command(&packet);
        if is_choice(command) && self.choices.len() < MAX_CHOICES {
            let name = if command == b"accountplay" { Ok(body.rest()) } else { body.bytes8() };
            self.choices.push_back(Text::from_bytes(name.unwrap_or_default()));
        }
        self.client.forward(packet);
    }

    pub fn halt(&mut self, commands: &[Text]) {
        if self.character.is_some() {
            let commands = commands.iter().filter(|text| !text.trim().is_empty());
            self.client.queue.halt(commands.map(|text| Command::parse(text.clone(), 0)));
        }
    }
}

fn is_choice(command: &[u8]) -> bool {
    matches!(command, b"accountplay" | b"createplayer")
}
