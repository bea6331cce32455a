//! The relay's half of the conversation with the server: it follows just enough of it to keep the
//! map and run the command queue. All else is passed on unread.

use std::collections::VecDeque;
use std::time::Instant;

use crate::client::{AckEmulator, CommandQueue, Directive, Negotiated, asks_for_name};
use crate::protocol::account::{Failure, Query};
use crate::protocol::acknowledgement::Acknowledgement;
use crate::protocol::classic_map::{Packing, decode_scroll};
use crate::protocol::dialect::Dialect;
use crate::protocol::handshake::{MapCommand, Setup};
use crate::protocol::item::{Player, Tag};
use crate::protocol::stats::decode_stats;
use crate::protocol::{DecodeError, Reader, split_command};
use crate::text::Text;
use crate::world::faces::Faces;
use crate::world::map::Map;

/// Unanswered choices of a character. A client has one at a time.
const MAX_ATTEMPTS: usize = 16;

/// What becomes of a packet of the server's.
pub enum Fate {
    Passed,
    Withheld,
    Replaced(Vec<u8>),
    /// It is passed on after this one.
    Preceded(Vec<u8>),
    /// It is passed on, and says that a character's login is accepted.
    Entered,
}

#[derive(Default)]
pub struct Game {
    negotiated: Negotiated,
    ack_emulator: AckEmulator,
    map: Map,
    /// Whether the server has said what is in view, since it last wiped the map.
    has_view: bool,
    queue: CommandQueue,
    requests: VecDeque<Vec<u8>>,
    /// The names in choices that the server has yet to answer.
    attempts: VecDeque<Text>,
    character: Option<Text>,
    is_asked: bool,
}

impl Game {
    pub fn character(&self) -> Option<&Text> {
        self.character.as_ref()
    }

    pub fn map(&self) -> Option<&Map> {
        (self.has_view && !self.map.is_mid_step()).then_some(&self.map)
    }

    pub fn use_packing(&mut self, packing: Packing) {
        self.negotiated.packing = packing;
    }

    /// A malformed packet is left for the client to complain of.
    pub fn handle_packet(&mut self, packet: &[u8], now: Instant) -> Fate {
        self.follow(packet, now).unwrap_or(Fate::Passed)
    }

    fn follow(&mut self, packet: &[u8], now: Instant) -> Result<Fate, DecodeError> {
        let (command, mut body) = split_command(packet);
        match command {
            b"version" => self.negotiated.dialect = Dialect::decode(&mut body)?,
            b"map" => return self.follow_map(MapCommand::Map, &mut body),
            b"map1" | b"map1a" => return self.follow_map(MapCommand::Map1, &mut body),
            b"map2" => return self.follow_map(MapCommand::Map2, &mut body),
            b"map_scroll" => {
                self.map.begin_step(decode_scroll(&mut body)?);
                return Ok(Fate::Withheld);
            }
            b"stats" if !self.negotiated.dialect.has_acknowledgements() => {
                self.ack_emulator.handle_stats(&decode_stats(&mut body)?)
            }
            b"newmap" => {
                self.map.enter_new_map();
                self.has_view = false;
            }
            b"setup" => {
                let setup = Setup::decode(&mut body)?;
                self.negotiated.handle_setup(&setup, &mut self.map);
                // Straight after a `newmap` that the client has, it would take this refusal for consent.
                if setup.view.is_some() && self.has_view {
                    return Ok(Fate::Preceded(b"map2 ".into()));
                }
            }
            b"comc" => {
                let done = Acknowledgement::decode(&mut body)?;
                let ticket = self.queue.acknowledge(done, now);
                return Ok(ticket.map_or(Fate::Withheld, |serial| {
                    Fate::Replaced(Acknowledgement { serial, ..done }.encode())
                }));
            }
            b"query" => {
                let query = Query::decode(&mut body, self.negotiated.dialect.encoding())?;
                self.is_asked = true;
                if !self.negotiated.has_accounts()
                    && asks_for_name(&query, self.character.is_some())
                {
                    self.character = None;
                }
                self.queue.handle_interruption();
            }
            b"accountplayers" => {
                (self.character, self.is_asked) = (None, false);
                self.queue.handle_interruption();
            }
            b"failure" if is_choice(Failure::decode(&mut body).command.as_bytes()) => {
                drop(self.attempts.pop_front())
            }
            b"player" => {
                let player = Player::decode(&mut body)?;
                self.queue.handle_interruption();
                if player.tag != Tag::GROUND && self.character.is_none() {
                    // For a new character, 1.75 sends the name of the first race.
                    self.character = Some(self.attempts.pop_front().unwrap_or(player.name));
                    self.attempts.clear();
                    return Ok(Fate::Entered);
                }
            }
            _ => {}
        }
        Ok(Fate::Passed)
    }

    fn follow_map(&mut self, command: MapCommand, body: &mut Reader) -> Result<Fate, DecodeError> {
        self.negotiated.handle_map(command, body, &mut self.map, &Faces::default())?;
        self.has_view = true;
        Ok(Fate::Withheld)
    }

    pub fn send(&mut self, packet: Vec<u8>) {
        match split_command(&packet) {
            (b"reply", _) => self.is_asked = false,
            (command, mut body) if is_choice(command) && self.attempts.len() < MAX_ATTEMPTS => {
                let name = if command == b"accountplay" { Ok(body.rest()) } else { body.bytes8() };
                self.attempts.push_back(Text::from_bytes(name.unwrap_or_default()));
            }
            _ => {}
        }
        self.requests.push_back(packet);
    }

    pub fn obey(&mut self, directive: Directive, may_be_stale: bool) {
        self.queue.obey(directive, may_be_stale);
    }

    pub fn halt(&mut self, commands: &[Text]) {
        if self.character.is_some() {
            self.queue.halt(commands);
        }
    }

    pub fn poll_request(&mut self, now: Instant) -> Option<Vec<u8>> {
        let dialect = self.negotiated.dialect;
        let takes_commands = self.character.is_some() && !self.is_asked;
        let mut packets = std::iter::from_fn(|| {
            self.requests.pop_front().or_else(|| {
                let request = takes_commands.then(|| self.queue.poll_request(now))??;
                Some(self.ack_emulator.translate(request, dialect, now).encode_for(dialect))
            })
        });
        // The client has told its player of any that the server would hang up on.
        let packet = packets.find(|packet| dialect.knows(packet))?;
        self.negotiated.handle_sent(&packet);
        Some(packet)
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.ack_emulator.poll_timeout()
    }

    /// An acknowledgement that is due from a server which sends none.
    pub fn poll_own_packet(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.ack_emulator.poll_packet(now)
    }

    pub fn take_dropped(&mut self) -> Vec<u16> {
        self.queue.take_dropped()
    }
}

fn is_choice(command: &[u8]) -> bool {
    matches!(command, b"accountplay" | b"createplayer")
}
