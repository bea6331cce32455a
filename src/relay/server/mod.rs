//! The relay's end of the link, for one game. It outlasts any number of connections of its client.

mod chat;
mod commands;
mod game;
mod line;
mod outbox;
mod path;
mod session;
mod snapshot;
mod takeover;
mod window;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use chat::Chat;
use game::Game;
use outbox::Outbox;
use session::Session;
use takeover::Takeover;
pub use takeover::{Claim, Packets};

use super::codec::{Encoder, LinkError, Unzipper};
use super::space::{Answer, Reply, Request};
use super::throttle::Throttle;
use super::wire::{
    Block, ClientMessage, ClientRequest, Hello, MAX_SILENCE, ServerEvent, ServerMessage, Version,
    hash,
};
use crate::protocol::{Acknowledgement, Address, Packing};
use crate::text::Text;

pub const MAX_HOLD_SECONDS: u32 = 24 * 60 * 60;

/// Leaves time to send the `on_drop` commands.
const MIN_HOLD_SECONDS: u32 = 1;

const FIRST_HELLO_TIMEOUT: Duration = Duration::from_secs(30);
const ATLAS_PART_BYTES: usize = 32 << 10;
const MAX_SPACE_REQUESTS: usize = 8;

/// The files of the relay's machine.
pub trait Host {
    /// Called once, before any other method. Gives the server's atlas, if the host has one.
    fn choose(&mut self, server: &Address) -> Option<Vec<u8>>;
    /// Reads a save space at once, so that the client has it before the character's Lua starts.
    fn open_space(&mut self, character: &str) -> Answer;
}

/// One connection of a client.
struct Connection {
    unzipper: Unzipper,
    output: Throttle,
    last_heard: Instant,
    /// `Some` once the client's hello is accepted.
    session: Option<Session>,
}

pub struct RelayServer<H> {
    pub host: H,
    /// Save space changes for the daemon to write and then answer by [`Self::handle_space_answer`].
    pub space_requests: VecDeque<Request>,
    hello: Option<Hello>,
    /// The game server's address, until [`Self::poll_server`] gives it out.
    server: Option<Address>,
    game: Game,
    takeover: Takeover,
    outbox: Outbox,
    chat: Chat,
    requests_received: u64,
    connection: Option<Connection>,
    /// When the game ends unless a client connects. `None` while one is connected.
    ends_at: Option<Instant>,
    /// Whether the connection to the game server is no longer wanted.
    pub is_closed: bool,
}

impl<H: Host> RelayServer<H> {
    pub fn new(host: H, now: Instant) -> Self {
        Self {
            host,
            space_requests: VecDeque::new(),
            hello: None,
            server: None,
            game: Game::new(),
            takeover: Takeover::default(),
            outbox: Outbox::default(),
            chat: Chat::default(),
            requests_received: 0,
            connection: None,
            ends_at: Some(now + FIRST_HELLO_TIMEOUT),
            is_closed: false,
        }
    }

    pub fn is_over(&self, now: Instant) -> bool {
        self.ends_at.is_some_and(|end| end <= now)
    }

    /// Whether the connection to the client is still wanted.
    pub fn has_client(&self) -> bool {
        self.connection.is_some()
    }

    /// A client has connected. It takes the place of an earlier one.
    pub fn handle_client_connected(&mut self, now: Instant) {
        let (unzipper, output) = Default::default();
        let connection = Connection { unzipper, output, last_heard: now, session: None };
        if self.connection.replace(connection).is_some() {
            self.game.halt(&[]);
        }
    }

    pub fn handle_client_lost(&mut self, now: Instant) {
        self.connection = None;
        match &self.hello {
            None => self.ends_at = Some(now),
            Some(hello) if self.ends_at.is_none() => {
                self.game.halt(&hello.on_drop);
                let seconds = hello.hold_seconds.clamp(MIN_HOLD_SECONDS, MAX_HOLD_SECONDS);
                self.ends_at = Some(now + Duration::from_secs(seconds.into()));
            }
            Some(_) => {}
        }
    }

    pub fn handle_bytes(&mut self, bytes: &[u8], now: Instant) {
        let Some(connection) = &mut self.connection else { return };
        connection.last_heard = now;
        connection.session.iter_mut().for_each(|session| session.handle_activity(bytes.len()));
        connection.unzipper.handle_bytes(bytes);
        if let Err(error) = self.read_frames(now) {
            log::warn!("relay: {error}");
            self.handle_client_lost(now);
        }
    }

    fn read_frames(&mut self, now: Instant) -> Result<(), LinkError> {
        while let Some(connection) = &mut self.connection
            && let Some(frame) = connection.unzipper.poll_frame()?
        {
            let mut rest = &frame[..];
            while !rest.is_empty() {
                let message;
                (message, rest) = postcard::take_from_bytes(rest).or(Err(LinkError::Garbled))?;
                self.handle_message(message, now)?;
            }
        }
        Ok(())
    }

    fn handle_message(&mut self, message: ClientMessage, now: Instant) -> Result<(), LinkError> {
        use ClientMessage::{Ack, Begin, Bye, Ping, Request, Resume};
        let Some(connection) = &mut self.connection else { return Ok(()) };
        match (message, &mut connection.session) {
            (Begin(hello), None) if self.hello.is_none() => self.begin(hello, now),
            (Resume(number), None) if self.hello.is_some() && self.outbox.confirm(number) => {
                self.accept(number, now);
                self.open_space();
            }
            (Begin(_) | Resume(_), None) => self.refuse("the relay no longer holds the game"),
            (Ack(frames), Some(session)) => session.handle_ack(frames as usize, &mut self.outbox),
            (ClientMessage::TimedAck(ack), Some(session)) => {
                session.handle_timed_ack(&ack, &mut self.outbox, now)
            }
            (Ping, Some(session)) => session.owes_pong = true,
            (Bye, Some(_)) => self.ends_at = Some(now),
            (Request(request), Some(session)) => {
                let may_be_stale = !session.is_trusted();
                self.handle_request(request, may_be_stale);
            }
            (ClientMessage::Claim(claim), Some(session)) => session.handle_claim(&claim),
            _ => return Err(LinkError::Garbled),
        }
        Ok(())
    }

    fn begin(&mut self, hello: Hello, now: Instant) {
        let Ok(server) = hello.server.parse() else {
            return self.refuse("that is no server's address");
        };
        let atlas = self.host.choose(&server).filter(|_| hello.wants_atlas).unwrap_or_default();
        (self.hello, self.server) = (Some(hello), Some(server));
        let parts = atlas.chunks(ATLAS_PART_BYTES);
        for (left, part) in (0..parts.len() as u16).rev().zip(parts) {
            self.outbox.push(ServerEvent::Atlas(self.block(part), left));
        }
        self.accept(0, now);
    }

    fn accept(&mut self, next_event: u64, now: Instant) {
        if let (Some(connection), Some(hello)) = (&mut self.connection, &self.hello) {
            connection.session = Some(Session::new(hello, next_event, self.requests_received, now));
            self.ends_at = None;
        }
    }

    fn refuse(&mut self, reason: &str) {
        let mut encoder = Encoder::new(false);
        encoder.push(&ServerMessage::Refused(reason.into()));
        self.connection.iter_mut().for_each(|connection| connection.output.push(&encoder.frame()));
    }

    fn handle_request(&mut self, request: ClientRequest, may_be_stale: bool) {
        self.requests_received += 1;
        match request {
            _ if self.is_closed => {}
            ClientRequest::Packet(packet) => self.game.send(packet),
            ClientRequest::Queue(update) => {
                self.game.guard.apply(&mut self.game.client, update, may_be_stale)
            }
            ClientRequest::StackPacking(true) => self.game.client.use_packing(Packing::Stack),
            ClientRequest::StackPacking(false) => self.game.client.use_packing(Packing::Layer),
            ClientRequest::Space(request) if self.space_requests.len() >= MAX_SPACE_REQUESTS => {
                let reply = Reply::Failed("the relay's disk is not keeping up".into());
                self.handle_space_answer(Answer::new(&request.character, reply));
            }
            ClientRequest::Space(request) => self.space_requests.push_back(request),
        }
    }

    fn open_space(&mut self) {
        if let Some(character) = &self.game.character {
            let answer = self.host.open_space(character);
            self.send_event(ServerEvent::Space(answer));
        }
    }

    pub fn handle_space_answer(&mut self, answer: Answer) {
        self.send_event(ServerEvent::Space(answer));
    }

    fn block(&self, content: &[u8]) -> Block {
        let (wanted, mut cached) =
            (hash(content), self.hello.iter().flat_map(|hello| &hello.cached));
        let place = cached.position(|&hash| hash == wanted).and_then(|place| place.try_into().ok());
        place.map_or_else(|| Block::Whole(content.into()), Block::Cached)
    }

    fn send_event(&mut self, event: ServerEvent) {
        self.send_by(Outbox::push, event);
    }

    fn send_by(&mut self, push: fn(&mut Outbox, ServerEvent), event: ServerEvent) {
        if !self.is_closed {
            push(&mut self.outbox, event);
        }
        if self.outbox.is_full() {
            self.handle_disconnected(
                "the relay left the game, for the server said more than it can keep for you",
            );
        }
    }

    /// Gives the game server to connect to, once. The atlas is sent first, since a server would
    /// time out during a long download.
    pub fn poll_server(&mut self) -> Option<Address> {
        self.server.take_if(|_| self.outbox.is_empty())
    }

    pub fn handle_connected(&mut self) {
        self.send_event(ServerEvent::Connected);
    }

    /// Passes on a warning about the game server. `None` withdraws it.
    pub fn handle_trouble(&mut self, trouble: Option<&str>) {
        self.send_event(ServerEvent::Trouble(trouble.map(Text::clean)));
    }

    pub fn handle_disconnected(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.is_closed, true) {
            self.outbox.push_last(ServerEvent::Closed(reason.into()));
        }
    }

    pub fn handle_packet(&mut self, packet: &[u8], now: Instant) {
        if !self.follow_for_takeover(packet) {
            return;
        }
        // A sound is worth nothing later, and hours of steps would fill the outbox.
        let session = self.connection.as_ref().and_then(|it| it.session.as_ref());
        if packet.starts_with(b"sound2 ") && !session.is_some_and(Session::is_trusted) {
            return;
        }
        let is_paced = self.hello.as_ref().is_some_and(|it| it.version() > Version::One);
        self.game.client.follow_repeat_in(packet);
        if is_paced && self.chat.can_wait(packet, &self.game) {
            return self.send_by(Outbox::push_chat, ServerEvent::Packet(packet.into()));
        }
        let was_playing = self.game.character.is_some();
        let packets = self.game.handle_packet(packet, now);
        if !was_playing {
            self.open_space();
        }
        for packet in packets {
            self.send_event(match packet.starts_with(b"replyinfo ") {
                true => ServerEvent::Info(self.block(packet)),
                false => ServerEvent::Packet(packet.into()),
            });
        }
        self.answer_commands();
    }

    fn answer_commands(&mut self) {
        if let Some(warning) = self.game.poll_warning() {
            self.handle_trouble(warning.as_deref());
        }
        for (serial, action_time) in std::mem::take(&mut self.game.client.queue.receipts) {
            self.send_event(action_time.map_or(ServerEvent::Dropped(serial), |action_time| {
                ServerEvent::Packet(Acknowledgement { serial, action_time }.encode())
            }));
        }
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        while let Some(packet) = self.game.client.poll_own_packet(now) {
            self.handle_packet(&packet, now);
        }
        self.game.client.check_commands(now);
        let Some(connection) = &mut self.connection else { return };
        if connection.last_heard + MAX_SILENCE <= now {
            self.handle_client_lost(now);
        } else if let Some(session) = &mut connection.session
            && session.handle_timeout(connection.last_heard, now)
        {
            self.game.halt(&[]);
        }
    }

    /// Valid once [`Self::poll_bytes`] has given all that it has.
    pub fn poll_timeout(&self) -> Option<Instant> {
        let of_connection = self.connection.iter().flat_map(|connection| {
            let frame =
                connection.session.as_ref().and_then(|it| it.poll_timeout(connection.last_heard));
            [Some(connection.last_heard + MAX_SILENCE), connection.output.poll_timeout(), frame]
        });
        of_connection.chain([self.ends_at, self.game.client.poll_timeout()]).flatten().min()
    }

    /// The next packet to send to the game server.
    pub fn poll_request(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.game.guard.check_next_step(&mut self.game.client);
        Some(self.game.client.poll_request(now)?.encode_for(self.game.client.dialect()))
    }

    /// The next bytes to send to the client.
    pub fn poll_bytes(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.answer_commands();
        let Connection { session, output, .. } = self.connection.as_mut()?;
        let (map, received) = (self.game.map(), self.requests_received);
        while let Some(session) = session
            && let Some(frame) = session.poll_frame(&mut self.outbox, map, received, now)
        {
            output.push(&frame);
        }
        output.poll(now)
    }
}
