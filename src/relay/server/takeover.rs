//! Lets a new client take over a game that another relay on this host holds.
//!
//! The client knows nothing of this, and logs in as ever. Its relay shows the login to the other
//! relays before the server, which might end the held game on seeing it. If one of them plays the
//! chosen character under that login, it gives up its connection to the server, along with packets
//! that stand for the server's answer.

use std::time::Instant;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::snapshot::{self, FacePackets};
use super::{Host, RelayServer};
use crate::protocol::account::decode_characters;
use crate::protocol::{Character, Extent, Query, Request, Secrets, Stat, sound, split_command};
use crate::relay::wire::{Hash, ServerEvent, Version, hash};
use crate::text::Text;
use crate::world::items::MAX_ITEMS;

/// Relays whose claims or answers differ in form must differ in this, so that they never meet.
const FORMAT: &str = "glyphfire takeover 1";

/// Together these leave room in the new relay's outbox.
const MAX_STATE_BYTES: usize = 3 << 20;
const MAX_MISSED_BYTES: usize = 4 << 20;

const IN_PLAY: &str = "in play: choose to resume";
const RESUMED: &[u8] = b"drawextinfo 5 20 0 You have resumed the game that the relay held.";

pub type Packets = Vec<Vec<u8>>;

/// It is kept only in memory, and the password cannot be read back from it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Login {
    /// Of the server, and of the account or, in a login by questions, the character.
    name: Hash,
    proof: [u8; 32],
}

impl Login {
    fn new(name: Hash, password: &[u8]) -> Self {
        Self { name, proof: Sha256::digest([&name, password].concat()).into() }
    }
}

#[derive(Serialize, Deserialize)]
enum Wish {
    Characters,
    /// A login by questions has only the one character.
    Game(Option<Text>),
}

/// What one relay asks of the others.
#[derive(Serialize, Deserialize)]
pub struct Claim {
    login: Login,
    wish: Wish,
}

impl Claim {
    /// Only the relays with this [`RelayServer::offer`] need be asked.
    pub fn offer(&self) -> Hash {
        self.login.name
    }

    /// Whether the connection to the game server goes with the answer.
    pub fn takes_game(&self) -> bool {
        matches!(self.wish, Wish::Game(_))
    }
}

#[derive(Default)]
pub struct Takeover {
    /// The latest that was tried, and so in play the one that the server accepted.
    login: Option<Login>,
    /// Takes the place of `login` if the server accepts the change of password.
    new_login: Option<Login>,
    /// An `accountlogin` that other relays have answered. The server gets it only if none of their games is chosen.
    unsent_login: Option<Vec<u8>>,
    /// Whether the server's answer to that is still to come. The client has had one.
    hides_answer: bool,
    is_question_hidden: bool,
    /// The last answer, if its question was not hidden.
    typed_name: Option<Hash>,
    wants_ticks: bool,
    faces: FacePackets,
    has_lost_items: bool,
}

impl<H: Host> RelayServer<H> {
    /// Call with each packet of the server's. Returns whether it is to be handled.
    pub(super) fn follow_for_takeover(&mut self, packet: &[u8]) -> bool {
        let (takeover, client) = (&mut self.takeover, &mut self.game.client);
        if client.world.items.len() > MAX_ITEMS {
            (client.world.items, takeover.has_lost_items) = (Default::default(), true);
        }
        takeover.faces.handle_packet(packet);
        match split_command(packet) {
            (b"accountplayers", _) if std::mem::take(&mut takeover.hides_answer) => return false,
            (b"accountplayers", _) => takeover.login = takeover.new_login.take().or(takeover.login),
            (b"failure", _) => (takeover.new_login, takeover.hides_answer) = (None, false),
            (b"query", mut body) => {
                let query = Query::decode(&mut body, client.dialect().encoding());
                takeover.is_question_hidden = query.is_ok_and(|query| query.hidden);
            }
            _ => {}
        }
        true
    }

    /// Gives what to send to the game server in place of `request`, which [`Self::poll_request`] gave.
    ///
    /// `ask` gives the answers of the other relays. With an answer to a claim that
    /// [takes the game](Claim::takes_game), it must have changed the connection to the server.
    pub fn route(
        &mut self,
        request: Vec<u8>,
        ask: impl FnOnce(&Claim) -> Vec<Packets>,
        now: Instant,
    ) -> Packets {
        if let Some(wanted) = request.strip_prefix(b"setup tick ") {
            self.takeover.wants_ticks = wanted == b"1";
        }
        let claim = self.claim_for(&request);
        let answers = claim.as_ref().map(ask).unwrap_or_default();
        if answers.is_empty() {
            let command = split_command(&request).0;
            let needs_login = command.starts_with(b"account") || command == b"createplayer";
            let login = self.takeover.unsent_login.take_if(|_| needs_login);
            self.takeover.hides_answer |= login.is_some();
            return login.into_iter().chain([request]).collect();
        }
        if claim.is_some_and(|claim| claim.takes_game()) {
            self.adopt(answers.concat(), now);
        } else {
            self.takeover.unsent_login = Some(request);
            self.handle_packet(&merge_lists(answers.concat()), now);
        }
        Vec::new()
    }

    fn claim_for(&mut self, request: &[u8]) -> Option<Claim> {
        let is_logging_in = self.game.character.is_none();
        let hello =
            self.hello.as_ref().filter(|it| it.version() > Version::One && is_logging_in)?;
        let name_of = |kind: &str, name: &[u8]| {
            hash(&[format!("{FORMAT}\0{}\0{kind}\0", hello.server).as_bytes(), name].concat())
        };
        let (takeover, (command, mut body)) = (&mut self.takeover, split_command(request));
        let wish = match command {
            b"accountlogin" | b"accountnew" => {
                (takeover.login, takeover.unsent_login) = (None, None);
                let name = name_of("account", &body.bytes8().ok()?.to_ascii_lowercase());
                takeover.login = Some(Login::new(name, body.bytes8().ok()?));
                (command == b"accountlogin").then_some(Wish::Characters)?
            }
            b"accountpw" => {
                let (_old, new) = (body.bytes8().ok()?, body.bytes8().ok()?);
                takeover.new_login = takeover.login.map(|login| Login::new(login.name, new));
                return None;
            }
            b"accountplay" => Wish::Game(Some(Text::from_bytes(body.rest()))),
            b"reply" if takeover.is_question_hidden => {
                takeover.login = Some(Login::new(takeover.typed_name.take()?, body.rest()));
                Wish::Game(None)
            }
            b"reply" => {
                takeover.typed_name = Some(name_of("character", body.rest()));
                return None;
            }
            _ => return None,
        };
        Some(Claim { login: takeover.login?, wish })
    }

    fn adopt(&mut self, packets: Packets, now: Instant) {
        (self.takeover.unsent_login, self.takeover.hides_answer) = (None, false);
        let Extent { width, height } = self.game.client.world.map.view();
        packets.iter().for_each(|packet| self.handle_packet(packet, now));
        // A classic server cannot change these in play.
        if !self.game.client.dialect().is_classic() {
            let ticks = u8::from(self.takeover.wants_ticks);
            // The client asks for sounds once it is in play, if it wants them.
            let sounds = sound::option(false);
            let options =
                Request::Setup(format!("mapsize {width}x{height} tick {ticks} sound2 {sounds}"));
            self.game.send(options.encode(Secrets::Send));
        }
        self.game.halt(&[]);
    }

    /// What other relays find this one by, while it has a game that can be taken over.
    pub fn offer(&self) -> Option<Hash> {
        let Takeover { login, faces, has_lost_items, .. } = &self.takeover;
        let is_in_play = self.game.character.is_some() && !self.is_closed;
        login.filter(|_| is_in_play && faces.is_whole() && !has_lost_items).map(|login| login.name)
    }

    /// The answer to another relay's claim, if it is granted. Nothing changes yet.
    pub fn answer(&self, Claim { login, wish }: &Claim) -> Option<Packets> {
        let is_proved = self.offer().is_some() && self.takeover.login == Some(*login);
        let character = self.game.character.as_ref().filter(|_| is_proved)?;
        match wish {
            Wish::Characters => Some(vec![self.list_characters(character)]),
            Wish::Game(Some(wanted)) if wanted != character => None,
            Wish::Game(_) => self.describe_game(),
        }
    }

    /// The connection to the game server has gone to another relay.
    pub fn handle_taken_over(&mut self) {
        self.handle_disconnected("the game was taken over from elsewhere");
    }

    /// The character in play comes first. If it is new, the server has never listed it.
    fn list_characters(&self, name: &Text) -> Vec<u8> {
        let client = &self.game.client;
        let mut list = client.characters().to_vec();
        list.iter_mut().filter(|it| *it.map == *IN_PLAY).for_each(|it| it.map = Text::default());
        let listed = list.extract_if(.., |it| it.name == *name).next().unwrap_or_default();
        let level = client.world.stats.get(Stat::LEVEL).try_into().unwrap_or(0);
        list.insert(0, Character { name: name.clone(), level, map: IN_PLAY.into(), ..listed });
        snapshot::characters(&list)
    }

    /// `None` if the state is too large.
    pub fn describe_game(&self) -> Option<Packets> {
        let client = &self.game.client;
        let weight = |packet: &Vec<u8>| size_of::<ServerEvent>() + packet.len();
        let mut packets = snapshot::state(&self.takeover.faces, client);
        if packets.iter().map(weight).sum::<usize>() > MAX_STATE_BYTES {
            return None;
        }
        let mut missed: Packets = self.outbox.unconfirmed().filter_map(message).cloned().collect();
        let mut bytes: usize = missed.iter().map(weight).sum();
        missed.retain(|packet| {
            bytes -= weight(packet);
            bytes + weight(packet) <= MAX_MISSED_BYTES
        });
        packets.extend(missed);
        packets.push(RESUMED.into());
        packets
            .extend(client.query().map(|it| snapshot::question(it, client.dialect().encoding())));
        Some(packets)
    }
}

fn message(event: &ServerEvent) -> Option<&Vec<u8>> {
    let ServerEvent::Packet(packet) = event else { return None };
    matches!(split_command(packet).0, b"drawextinfo" | b"drawinfo" | b"magicmap").then_some(packet)
}

/// Some servers let an account play several characters at once, and each of them has a relay.
fn merge_lists(lists: Packets) -> Vec<u8> {
    let all = lists.iter().flat_map(|list| decode_characters(&mut split_command(list).1)).flatten();
    let all = all.sorted_by_key(|character| *character.map != *IN_PLAY);
    snapshot::characters(&all.unique_by(|character| character.name.clone()).collect_vec())
}
