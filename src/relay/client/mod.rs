//! The client's end of the link, for one game. It reconnects while the relay may hold the game.

pub mod commands;
mod connection;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use connection::Connection;

use super::blocks::Blocks;
use super::codec::{LinkError, Piece, Recall, Screen, builtin_atlas_hash};
use super::greeting::GameId;
use super::space::Answer;
use super::via::NO_RELAY_YET;
use super::wire::{
    ClientMessage, ClientRequest, Hello, MAX_ATLAS_BYTES, MAX_SILENCE, QueueUpdate, ServerEvent,
    ServerMessage, Version,
};
use crate::client::{CommandQueue, DEFAULT_WINDOW};
use crate::protocol::Address;
use crate::text::Text;
use crate::world::World;

/// Silence is reported after this long, which is a little over the relay's heartbeat interval.
const NOTICEABLE_SECONDS: u64 = 7;

const MAX_BACKOFF_SECONDS: u32 = 5;

/// The time allowed for reconnecting, on top of twice what the first connection took.
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Limits the size of unhandled events, since a few bytes on the link can name a large block.
const MAX_WAITING_BYTES: usize = 32 << 20;

/// The time allowed after a prompt is answered. A second factor may need another device.
const TIMEOUT_AFTER_PROMPT: Duration = Duration::from_secs(60);

/// The player's settings for the relay.
#[derive(Clone, Debug)]
pub struct Options {
    pub hold_seconds: u32,
    pub on_drop: Vec<Text>,
    pub wants_atlas: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    /// Start the transport, in place of any that runs.
    Connect,
    Disconnect,
    Packet(Vec<u8>),
    /// It must pass through [`RelayClient::complete`].
    Screen(Screen),
    Space(Answer),
    /// The game is over, for this reason.
    Closed(String),
    Notice(Notice),
}

/// What the client is told, besides packets.
#[derive(Debug, PartialEq, Eq)]
pub enum Notice {
    /// The transport has been on its way to the relay for this many seconds. `None` once it is there.
    Reaching(Option<u64>),
    Connected,
    Dropped(u16),
    AtlasProgress {
        done: usize,
        total: usize,
    },
    Atlas(Vec<u8>),
    RoundTrip(Duration),
    /// This many messages of chat are still to come.
    ChatWaiting(u32),
    /// The link is busy or down, so the server is not to blame for what has not come.
    Delayed,
    OutOfTouch {
        seconds: u64,
        cause: Text,
    },
    InTouch,
    Trouble(Option<Text>),
}

#[derive(Default)]
pub struct RelayClient {
    game: GameId,
    /// One, until the relay has accepted more.
    version: Version,
    hold: Duration,
    pub blocks: Blocks,
    recall: Recall,
    connection: Option<Connection>,
    /// When the connection times out, or if there is none, when to reconnect.
    deadline: Option<Instant>,
    /// How long the first connection took. Until there has been one, a failure is final.
    first_connect_time: Option<Duration>,
    failures: u32,
    /// Why the last connection ended, or what the transport last wrote to stderr.
    pub last_failure: Text,
    /// When the relay was last heard from, or at first, when the game began.
    last_heard: Option<Instant>,
    /// The seconds of silence that the player was last told of.
    reported_silence: Option<u64>,
    /// The seconds of waiting for the first connection that the player was last told of.
    reported_wait: u64,
    /// The warning about the game server, to show again after a silence.
    trouble: Option<Text>,
    events_received: u64,
    /// The requests that the relay has not confirmed, and the number that it has.
    unconfirmed: VecDeque<ClientRequest>,
    confirmed: u64,
    /// The command window that the relay knows of.
    window: u8,
    /// An atlas is never freed, so only one is taken, and only if it was asked for.
    awaits_atlas: bool,
    atlas: Vec<u8>,
    atlas_parts: usize,
    events: VecDeque<Event>,
    waiting_bytes: usize,
    is_over: bool,
    /// Whether the game ended with the relay's word that it has no game server, and not with the link.
    pub was_closed_by_relay: bool,
}

impl RelayClient {
    pub fn new(game: GameId, to: &Address, options: Options, blocks: Blocks, now: Instant) -> Self {
        let Options { hold_seconds, on_drop, wants_atlas } = options;
        let hello = Hello {
            server: to.to_string(),
            hold_seconds,
            on_drop,
            cached: [blocks.hashes(), vec![Version::offer()]].concat(),
            builtin_atlas: builtin_atlas_hash(),
            wants_atlas,
        };
        Self {
            game,
            hold: Duration::from_secs(hold_seconds.into()),
            blocks,
            connection: Some(Connection::new(game, &ClientMessage::Begin(hello), now)),
            last_heard: Some(now),
            window: DEFAULT_WINDOW,
            awaits_atlas: wants_atlas,
            events: [Event::Connect].into(),
            ..Self::default()
        }
    }

    pub fn has_connected(&self) -> bool {
        self.first_connect_time.is_some()
    }

    /// Whether the transport has reached a relay.
    pub fn is_greeted(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| connection.search.is_none())
    }

    pub fn is_accepted(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| connection.is_accepted)
    }

    pub fn send(&mut self, request: ClientRequest, now: Instant) {
        if let Some(connection) =
            self.connection.as_mut().filter(|connection| connection.is_accepted)
        {
            connection.send(&request, now);
        }
        self.unconfirmed.push_back(request);
    }

    /// Sends what the queue has forwarded. From the first call on, the queue forwards its commands.
    pub fn forward(&mut self, queue: &mut CommandQueue, now: Instant) {
        queue.has_newer_relay = self.version >= Version::Two;
        let updates = commands::updates(queue.forwards.replace(Vec::new()).unwrap_or_default());
        if !updates.is_empty() && std::mem::replace(&mut self.window, queue.window) != queue.window
        {
            self.send(ClientRequest::Queue(QueueUpdate::Window(queue.window)), now);
        }
        updates.into_iter().for_each(|update| self.send(ClientRequest::Queue(update), now));
    }

    /// Fills in the ground that the relay has left out. `world` must have had all earlier events.
    pub fn complete(&mut self, mut screen: Screen, world: &World, now: Instant) -> Screen {
        let claims = self.recall.complete(&mut screen, world);
        if let Some(connection) = self.connection.as_mut().filter(|it| it.is_accepted) {
            claims.into_iter().for_each(|claim| connection.claim(claim, now));
        }
        screen
    }

    /// The transport has written to its terminal. Text with no final newline is a question, and the
    /// player may take any time over it.
    pub fn handle_prompt(&mut self, text: &str, now: Instant) {
        if self.connection.is_some() && self.has_connected() {
            self.deadline = text.ends_with('\n').then(|| now + TIMEOUT_AFTER_PROMPT);
        }
    }

    /// The transport has ended, or is no more use.
    pub fn handle_connection_lost(&mut self, cause: &str, now: Instant) {
        if self.connection.take().is_none() {
            return;
        }
        if !self.has_connected() {
            return self.close(cause);
        }
        if self.silence(now) >= MAX_SILENCE + self.hold {
            let reason = "out of touch for longer than the relay holds the game";
            return self.close(&format!("{reason} ({cause})"));
        }
        self.events.push_back(Event::Disconnect);
        self.deadline =
            Some(now + Duration::from_secs(self.failures.min(MAX_BACKOFF_SECONDS).into()));
        (self.failures, self.last_failure) = (self.failures + 1, cause.into());
        self.report_silence(now);
    }

    pub fn close(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.is_over, true) {
            self.deadline = None;
            self.events.push_back(Event::Closed(Text::clean(reason).to_string()));
        }
    }

    pub fn handle_bytes(&mut self, mut bytes: &[u8], now: Instant) {
        let Some(connection) = self.connection.as_mut().filter(|_| !self.is_over) else { return };
        if let Some(search) = &mut connection.search {
            match search.handle_bytes(bytes) {
                Ok(Some(rest)) => (bytes, connection.search) = (rest, None),
                Ok(None) => return,
                Err(reason) => return self.close(&reason),
            }
        }
        connection.decoder.handle_bytes(bytes);
        self.deadline = Some(now + MAX_SILENCE);
        match self.read_frames(now) {
            // Reconnecting would only bring the same bad data again.
            Err(error) => self.close(&error.to_string()),
            Ok(()) if self.is_accepted() => self.last_heard = Some(now),
            Ok(()) => {}
        }
    }

    fn read_frames(&mut self, now: Instant) -> Result<(), LinkError> {
        let mut frames = 0;
        while let Some(connection) = self.connection.as_mut().filter(|_| !self.is_over) {
            let Some(pieces) = connection.decoder.poll_frame()? else {
                if frames == 0 {
                    connection.handle_part_of_frame(now);
                    self.notify(Notice::Delayed);
                }
                break;
            };
            connection.handle_frame(now);
            frames += 1;
            if self.reported_silence.take().is_some() {
                self.notify(Notice::InTouch);
                if self.trouble.is_some() {
                    self.notify(Notice::Trouble(self.trouble.clone()));
                }
            }
            pieces.into_iter().try_for_each(|piece| self.handle_piece(piece, now))?;
        }
        Ok(())
    }

    fn handle_piece(&mut self, piece: Piece, now: Instant) -> Result<(), LinkError> {
        self.count_waiting(piece.weight())?;
        match piece {
            Piece::Screen(screen) => self.events.push_back(Event::Screen(screen)),
            Piece::Message(ServerMessage::Event(event)) => {
                self.handle_event(event)?;
                self.events_received += 1;
            }
            Piece::Message(ServerMessage::Received(count)) => self.handle_receipt(count, now)?,
            Piece::Message(ServerMessage::Refused(reason)) => {
                self.connection = None;
                self.close(&reason);
            }
            Piece::Message(ServerMessage::Version(version)) => self.version = version,
            Piece::Message(ServerMessage::Timing(timing)) => {
                let round_trip = self.connection.as_mut().map(|it| it.handle_timing(timing));
                round_trip.into_iter().for_each(|time| self.notify(Notice::RoundTrip(time)));
            }
            Piece::Message(ServerMessage::ChatWaiting(count)) => {
                self.notify(Notice::ChatWaiting(count))
            }
            Piece::Message(ServerMessage::Pong) => {
                let round_trip =
                    self.connection.as_mut().and_then(|connection| connection.handle_pong(now));
                round_trip.into_iter().for_each(|time| self.notify(Notice::RoundTrip(time)));
            }
        }
        Ok(())
    }

    fn count_waiting(&mut self, bytes: usize) -> Result<(), LinkError> {
        self.waiting_bytes += bytes;
        if self.waiting_bytes > MAX_WAITING_BYTES { Err(LinkError::TooLarge) } else { Ok(()) }
    }

    fn handle_receipt(&mut self, count: u64, now: Instant) -> Result<(), LinkError> {
        let more =
            count.checked_sub(self.confirmed).filter(|&more| more <= self.unconfirmed.len() as u64);
        self.unconfirmed.drain(..more.ok_or(LinkError::Garbled)? as usize);
        self.confirmed = count;
        if let Some(connection) =
            self.connection.as_mut().filter(|connection| !connection.is_accepted)
        {
            connection.is_accepted = true;
            connection.is_timed = self.version > Version::One;
            self.unconfirmed.iter().for_each(|request| connection.send(request, now));
            self.first_connect_time = self.first_connect_time.or(Some(self.silence(now)));
            (self.failures, self.last_failure) = (0, Text::default());
            self.notify(Notice::ChatWaiting(0));
            if std::mem::take(&mut self.reported_wait) > 0 {
                self.notify(Notice::Reaching(None));
            }
        }
        Ok(())
    }

    fn handle_event(&mut self, event: ServerEvent) -> Result<(), LinkError> {
        match event {
            ServerEvent::Packet(packet) => self.events.push_back(Event::Packet(packet)),
            ServerEvent::Info(block) => {
                let packet = self.blocks.resolve(block).ok_or(LinkError::Garbled)?;
                self.count_waiting(packet.len())?;
                self.events.push_back(Event::Packet(packet));
            }
            ServerEvent::Atlas(block, left) => {
                let part = self.blocks.resolve(block).ok_or(LinkError::Garbled)?;
                self.handle_atlas_part(&part, left.into())?;
            }
            ServerEvent::Connected => self.notify(Notice::Connected),
            ServerEvent::Trouble(trouble) => {
                self.trouble.clone_from(&trouble);
                self.notify(Notice::Trouble(trouble));
            }
            ServerEvent::Closed(reason) => {
                self.was_closed_by_relay = true;
                self.close(&reason);
            }
            ServerEvent::Dropped(serial) => self.notify(Notice::Dropped(serial)),
            ServerEvent::Space(answer) => self.events.push_back(Event::Space(answer)),
        }
        Ok(())
    }

    fn handle_atlas_part(&mut self, part: &[u8], left: usize) -> Result<(), LinkError> {
        if !self.awaits_atlas {
            return Err(LinkError::Garbled);
        }
        if self.atlas.len() + part.len() > MAX_ATLAS_BYTES {
            return Err(LinkError::TooLarge);
        }
        self.atlas.extend(part);
        self.atlas_parts += 1;
        self.awaits_atlas = left > 0;
        let notice = match left {
            0 => Notice::Atlas(std::mem::take(&mut self.atlas)),
            _ => Notice::AtlasProgress { done: self.atlas_parts, total: self.atlas_parts + left },
        };
        self.notify(notice);
        Ok(())
    }

    fn notify(&mut self, notice: Notice) {
        self.events.push_back(Event::Notice(notice));
    }

    fn silence(&self, now: Instant) -> Duration {
        self.last_heard.map_or(Duration::ZERO, |heard| now - heard)
    }

    fn report_silence(&mut self, now: Instant) {
        let seconds = self.silence(now).as_secs();
        self.reported_silence = Some(seconds);
        self.notify(Notice::OutOfTouch { seconds, cause: self.last_failure.clone() });
    }

    fn next_report(&self) -> Option<Instant> {
        let seconds = self.reported_silence.map_or(NOTICEABLE_SECONDS, |seconds| seconds + 1);
        Some(
            self.last_heard.filter(|_| self.has_connected() && !self.is_over)?
                + Duration::from_secs(seconds),
        )
    }

    /// On a narrow line ssh's handshake is long, and nothing but the time can be told of it.
    fn next_wait_report(&self) -> Option<Instant> {
        let began = self.last_heard.filter(|_| !self.has_connected() && !self.is_over)?;
        Some(began + Duration::from_secs(self.reported_wait + 1))
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        if self.next_wait_report().is_some_and(|at| at <= now) {
            self.reported_wait = self.silence(now).as_secs();
            self.notify(Notice::Reaching(Some(self.reported_wait)));
        }
        if self.deadline.take_if(|deadline| *deadline <= now).is_some() {
            if self.connection.is_some() {
                let is_unanswered = self.is_greeted() && !self.is_accepted();
                let cause = if is_unanswered { NO_RELAY_YET } else { "the link fell silent" };
                self.handle_connection_lost(cause, now);
            } else {
                let resume = ClientMessage::Resume(self.events_received);
                self.connection = Some(Connection::new(self.game, &resume, now));
                // Most of the first connection's time may have been spent at a prompt.
                let usual = self.first_connect_time.unwrap_or_default().min(MAX_SILENCE);
                self.deadline = Some(now + RECONNECT_TIMEOUT + 2 * usual);
                self.events.push_back(Event::Connect);
            }
        }
        if self.next_report().is_some_and(|at| at <= now) {
            self.report_silence(now);
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let write = self.connection.as_ref().and_then(Connection::poll_timeout);
        [self.deadline, self.next_report(), self.next_wait_report(), write]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        if self.events.is_empty() {
            self.waiting_bytes = 0;
        }
        self.events.pop_front()
    }

    /// The next bytes to write to the transport.
    pub fn poll_bytes(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.connection.as_mut()?.poll_bytes(now)
    }

    /// The last bytes to write, which end the game on the relay. `None` if no relay is reached.
    pub fn into_last_bytes(self) -> Option<Vec<u8>> {
        self.connection.filter(|it| it.search.is_none()).map(Connection::into_last_bytes)
    }
}
