//! The relay's end of the link, for one game. It outlasts any number of connections of its client.

mod commands;
mod game;
mod outbox;
mod session;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use game::Game;
use outbox::Outbox;
use session::Session;

use super::codec::{Encoder, LinkError, Unzipper, builtin_atlas_hash};
use super::space::{Answer, Reply, Request};
use super::throttle::Throttle;
use super::wire::{
    Block, ClientMessage, ClientRequest, Hello, MAX_SILENCE, ServerEvent, ServerMessage, hash,
};
use crate::protocol::{Acknowledgement, Address, Packing};
use crate::text::Text;

pub const MAX_HOLD_SECONDS: u32 = 24 * 60 * 60;

/// Time for the commands of a drop to get out.
const MIN_HOLD_SECONDS: u32 = 1;

const WAIT_FOR_FIRST_HELLO: Duration = Duration::from_secs(30);
const ATLAS_PART: usize = 32 << 10;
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
    /// Once its hello is accepted.
    session: Option<Session>,
}

pub struct RelayServer<H> {
    pub host: H,
    /// Changes to a save space that the daemon has yet to write.
    space_requests: VecDeque<Request>,
    hello: Option<Hello>,
    /// Until the connection to it is asked for.
    server: Option<Address>,
    game: Game,
    outbox: Outbox,
    /// How many have arrived since the game began.
    orders: u64,
    line: Option<Connection>,
    /// Set while the game is held for a client to come.
    ends_at: Option<Instant>,
    is_closed: bool,
}

impl<H: Host> RelayServer<H> {
    pub fn new(host: H, now: Instant) -> Self {
        Self {
            host,
            space_requests: VecDeque::new(),
            hello: None,
            server: None,
            game: Game::new(),
            outbox: Outbox::default(),
            orders: 0,
            line: None,
            ends_at: Some(now + WAIT_FOR_FIRST_HELLO),
            is_closed: false,
        }
    }

    pub fn is_over(&self, now: Instant) -> bool {
        self.ends_at.is_some_and(|end| end <= now)
    }

    /// Whether the connection to the client is still wanted.
    pub fn has_line(&self) -> bool {
        self.line.is_some()
    }

    /// Whether the connection to the server is no longer wanted.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// A client has connected. It takes the place of an earlier one.
    pub fn handle_line(&mut self, now: Instant) {
        let line = Connection {
            unzipper: Unzipper::default(),
            output: Throttle::default(),
            last_heard: now,
            session: None,
        };
        if self.line.replace(line).is_some() {
            self.game.halt(&[]);
        }
    }

    pub fn handle_line_lost(&mut self, now: Instant) {
        self.line = None;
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
        let Some(line) = &mut self.line else { return };
        line.last_heard = now;
        line.session.iter_mut().for_each(Session::handle_sign_of_life);
        line.unzipper.handle_bytes(bytes);
        if let Err(error) = self.read_frames(now) {
            log::warn!("relay: {error}");
            self.handle_line_lost(now);
        }
    }

    fn read_frames(&mut self, now: Instant) -> Result<(), LinkError> {
        while let Some(line) = &mut self.line
            && let Some(frame) = line.unzipper.poll_frame()?
        {
            let mut rest = &frame[..];
            while !rest.is_empty() {
                let up;
                (up, rest) = postcard::take_from_bytes(rest).or(Err(LinkError::Garbled))?;
                self.handle_up(up, now)?;
            }
        }
        Ok(())
    }

    fn handle_up(&mut self, up: ClientMessage, now: Instant) -> Result<(), LinkError> {
        let Some(line) = &mut self.line else { return Ok(()) };
        match (up, &mut line.session) {
            (ClientMessage::Begin(hello), None) if self.hello.is_none() => self.begin(hello, now),
            (ClientMessage::Resume(number), None)
                if self.hello.is_some() && self.outbox.confirm(number) =>
            {
                self.accept(number, now);
                self.open_space();
            }
            (ClientMessage::Begin(_) | ClientMessage::Resume(_), None) => {
                self.refuse("the relay no longer holds the game")
            }
            (ClientMessage::Ack(frames), Some(session)) => {
                session.handle_ack(frames, &mut self.outbox)
            }
            (ClientMessage::Ping, Some(session)) => session.handle_ping(),
            (ClientMessage::Bye, Some(_)) => self.ends_at = Some(now),
            (ClientMessage::Request(order), Some(session)) => {
                let may_be_stale = !session.is_trusted();
                self.obey(order, may_be_stale);
            }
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
        let parts = atlas.chunks(ATLAS_PART);
        for (left, part) in (0..parts.len() as u16).rev().zip(parts) {
            self.outbox.push(ServerEvent::Atlas(self.block(part), left));
        }
        self.accept(0, now);
    }

    fn accept(&mut self, next_news: u64, now: Instant) {
        let shares_atlas =
            self.hello.as_ref().is_some_and(|hello| hello.builtin_atlas == builtin_atlas_hash());
        if let Some(line) = &mut self.line {
            line.session = Some(Session::new(shares_atlas, next_news, self.orders, now));
            self.ends_at = None;
        }
    }

    fn refuse(&mut self, reason: &str) {
        let mut encoder = Encoder::new(false);
        encoder.push(&ServerMessage::Refused(reason.into()));
        self.line.iter_mut().for_each(|line| line.output.push(&encoder.frame()));
    }

    fn obey(&mut self, order: ClientRequest, may_be_stale: bool) {
        self.orders += 1;
        match order {
            _ if self.is_closed => {}
            ClientRequest::Packet(packet) => self.game.send(packet),
            ClientRequest::Queue(update) => {
                commands::apply(&mut self.game.client.queue, update, may_be_stale)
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
        if let Some(character) = self.game.character() {
            let answer = self.host.open_space(character);
            self.tell(ServerEvent::Space(answer));
        }
    }

    /// The next change to write. Its answer is to be passed to [`Self::handle_space_answer`].
    pub fn poll_space_request(&mut self) -> Option<Request> {
        self.space_requests.pop_front()
    }

    pub fn handle_space_answer(&mut self, answer: Answer) {
        self.tell(ServerEvent::Space(answer));
    }

    fn block(&self, content: &[u8]) -> Block {
        let (wanted, mut cached) =
            (hash(content), self.hello.iter().flat_map(|hello| &hello.cached));
        let place = cached.position(|&hash| hash == wanted).and_then(|place| place.try_into().ok());
        place.map_or_else(|| Block::Whole(content.into()), Block::Cached)
    }

    fn tell(&mut self, news: ServerEvent) {
        if !self.is_closed {
            self.outbox.push(news);
        }
        if self.outbox.is_full() {
            self.handle_disconnected(
                "the relay left the game, for the server said more than it can keep for you",
            );
        }
    }

    /// The server to connect to, once. It would not wait for a long download, so that comes first.
    pub fn poll_server(&mut self) -> Option<Address> {
        self.server.take_if(|_| self.outbox.is_empty())
    }

    pub fn handle_connected(&mut self) {
        self.tell(ServerEvent::Connected);
    }

    /// What is wrong with the server, until it is `None` again.
    pub fn handle_trouble(&mut self, trouble: Option<&str>) {
        self.tell(ServerEvent::Trouble(trouble.map(Text::clean)));
    }

    pub fn handle_disconnected(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.is_closed, true) {
            self.outbox.push(ServerEvent::Closed(reason.into()));
        }
    }

    pub fn handle_packet(&mut self, packet: &[u8], now: Instant) {
        let was_playing = self.game.character().is_some();
        let packets = self.game.handle_packet(packet, now);
        if !was_playing {
            self.open_space();
        }
        for packet in packets {
            self.tell(match packet.starts_with(b"replyinfo ") {
                true => ServerEvent::Info(self.block(packet)),
                false => ServerEvent::Packet(packet.into()),
            });
        }
        self.answer_commands();
    }

    fn answer_commands(&mut self) {
        for (serial, action_time) in std::mem::take(&mut self.game.client.queue.receipts) {
            self.tell(action_time.map_or(ServerEvent::Dropped(serial), |action_time| {
                ServerEvent::Packet(Acknowledgement { serial, action_time }.encode())
            }));
        }
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        while let Some(packet) = self.game.client.poll_own_packet(now) {
            self.handle_packet(&packet, now);
        }
        let Some(line) = &mut self.line else { return };
        if line.last_heard + MAX_SILENCE <= now {
            self.handle_line_lost(now);
        } else if line.session.as_mut().is_some_and(|it| it.handle_timeout(line.last_heard, now)) {
            self.game.halt(&[]);
        }
    }

    /// Valid once [`Self::poll_bytes`] has given all that it has.
    pub fn poll_timeout(&self) -> Option<Instant> {
        let of_line = self.line.iter().flat_map(|line| {
            let frame = line.session.as_ref().and_then(|it| it.poll_timeout(line.last_heard));
            [Some(line.last_heard + MAX_SILENCE), line.output.poll_timeout(), frame]
        });
        of_line.chain([self.ends_at, self.game.client.poll_timeout()]).flatten().min()
    }

    /// A packet for the server.
    pub fn poll_request(&mut self, now: Instant) -> Option<Vec<u8>> {
        Some(self.game.client.poll_request(now)?.encode_for(self.game.client.dialect()))
    }

    /// For the client.
    pub fn poll_bytes(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.answer_commands();
        let Connection { session, output, .. } = self.line.as_mut()?;
        while let Some(frame) = session
            .as_mut()
            .and_then(|it| it.poll_frame(&self.outbox, self.game.map(), self.orders, now))
        {
            output.push(&frame);
        }
        output.poll(now)
    }
}
