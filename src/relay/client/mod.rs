//! The client's end of the link, for one game. It dials again for as long as the game may be held.

pub mod commands;
mod connection;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use connection::Connection;

use super::blocks::Blocks;
use super::codec::{LinkError, Piece, Screen, builtin_atlas_hash};
use super::greeting::GameId;
use super::space::Answer;
use super::wire::QueueUpdate;
use super::wire::{
    ClientMessage, ClientRequest, Hello, MAX_ATLAS_BYTES, MAX_SILENCE, ServerEvent, ServerMessage,
};
use crate::client::{CommandQueue, DEFAULT_WINDOW};
use crate::protocol::Address;
use crate::text::Text;

/// A heartbeat and then some.
const NOTICEABLE_SILENCE: Duration = Duration::from_secs(7);

const MAX_PAUSE_SECONDS: u32 = 5;

/// For dialling again, on top of twice what the first time took.
const DIALLING_PATIENCE: Duration = Duration::from_secs(10);

/// Of events that wait to be taken. One read can bring many frames, and a few bytes can name a large block.
const MAX_WAITING_BYTES: usize = 32 << 20;

/// A second factor may have to be confirmed on another device.
const PATIENCE_AFTER_ANSWER: Duration = Duration::from_secs(60);

/// What the player has set.
#[derive(Clone, Debug)]
pub struct Options {
    pub hold_seconds: u32,
    pub on_drop: Vec<Text>,
    pub wants_atlas: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    /// Start the transport, in place of any that runs.
    Dial,
    HangUp,
    Packet(Vec<u8>),
    Screen(Screen),
    Space(Answer),
    /// The game is over, for this reason.
    Closed(String),
    Notice(Notice),
}

/// What the client is told, besides packets.
#[derive(Debug, PartialEq, Eq)]
pub enum Notice {
    Connected,
    Dropped(u16),
    AtlasProgress {
        done: usize,
        total: usize,
    },
    Atlas(Vec<u8>),
    RoundTrip(Duration),
    /// The link is busy or down, so the server is not to blame for what has not come.
    Delayed,
    OutOfTouch {
        seconds: u64,
        cause: Text,
    },
    InTouch,
    Trouble(Option<Text>),
}

pub struct RelayClient {
    game: GameId,
    hold: Duration,
    pub blocks: Blocks,
    line: Option<Connection>,
    /// With a line, when to give up dialling; without one, when to dial.
    deadline: Option<Instant>,
    /// How long the first connection took. Until there has been one, a failure is final.
    first_dialling: Option<Duration>,
    failures: u32,
    last_failure: Text,
    last_heard: Instant,
    /// The seconds that the player was last told of.
    absence: Option<u64>,
    /// The server's, which an absence hides for a while.
    trouble: Option<Text>,
    news: u64,
    /// Those that the relay is not known to have, and how many came before them.
    orders: VecDeque<ClientRequest>,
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
}

impl RelayClient {
    pub fn new(
        game: GameId,
        server: &Address,
        options: Options,
        blocks: Blocks,
        now: Instant,
    ) -> Self {
        let Options { hold_seconds, on_drop, wants_atlas } = options;
        let hello = Hello {
            server: server.to_string(),
            hold_seconds,
            on_drop,
            cached: blocks.hashes(),
            builtin_atlas: builtin_atlas_hash(),
            wants_atlas,
        };
        Self {
            game,
            hold: Duration::from_secs(hold_seconds.into()),
            blocks,
            line: Some(Connection::new(game, &ClientMessage::Begin(hello), now)),
            deadline: None,
            first_dialling: None,
            failures: 0,
            last_failure: Text::default(),
            last_heard: now,
            absence: None,
            trouble: None,
            news: 0,
            orders: VecDeque::new(),
            confirmed: 0,
            window: DEFAULT_WINDOW,
            awaits_atlas: wants_atlas,
            atlas: Vec::new(),
            atlas_parts: 0,
            events: [Event::Dial].into(),
            waiting_bytes: 0,
            is_over: false,
        }
    }

    pub fn has_connected(&self) -> bool {
        self.first_dialling.is_some()
    }

    /// Whether the transport has reached a relay.
    pub fn is_greeted(&self) -> bool {
        self.line.as_ref().is_some_and(|line| line.search.is_none())
    }

    pub fn send(&mut self, order: ClientRequest, now: Instant) {
        if let Some(line) = self.line.as_mut().filter(|line| line.is_answered) {
            line.send(&order, now);
        }
        self.orders.push_back(order);
    }

    /// Sends what the queue has forwarded. From the first call on, the queue forwards its commands.
    pub fn forward(&mut self, queue: &mut CommandQueue, now: Instant) {
        let updates = commands::updates(queue.forwards.replace(Vec::new()).unwrap_or_default());
        if !updates.is_empty() && std::mem::replace(&mut self.window, queue.window) != queue.window
        {
            self.send(ClientRequest::Queue(QueueUpdate::Window(queue.window)), now);
        }
        updates.into_iter().for_each(|update| self.send(ClientRequest::Queue(update), now));
    }

    /// The transport has written to its terminal. An unfinished line is a question, and the player
    /// may take any time over it.
    pub fn handle_prompt(&mut self, text: &str, now: Instant) {
        if self.line.is_some() && self.has_connected() {
            self.deadline = text.ends_with('\n').then(|| now + PATIENCE_AFTER_ANSWER);
        }
    }

    /// A line that the transport has written about itself.
    pub fn handle_remark(&mut self, remark: &Text) {
        self.last_failure = remark.clone();
    }

    /// The transport has ended, or is no more use.
    pub fn handle_line_lost(&mut self, cause: &str, now: Instant) {
        if self.line.take().is_none() {
            return;
        }
        if !self.has_connected() {
            return self.close(cause);
        }
        if self.last_heard + MAX_SILENCE + self.hold <= now {
            return self.close(&format!(
                "out of touch for longer than the relay holds the game ({cause})"
            ));
        }
        self.events.push_back(Event::HangUp);
        self.deadline =
            Some(now + Duration::from_secs(self.failures.min(MAX_PAUSE_SECONDS).into()));
        (self.failures, self.last_failure) = (self.failures + 1, cause.into());
        self.report_absence(now);
    }

    pub fn close(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.is_over, true) {
            self.deadline = None;
            self.events.push_back(Event::Closed(Text::clean(reason).to_string()));
        }
    }

    pub fn handle_bytes(&mut self, mut bytes: &[u8], now: Instant) {
        let Some(line) = self.line.as_mut().filter(|_| !self.is_over) else { return };
        if let Some(search) = &mut line.search {
            match search.handle_bytes(bytes) {
                Ok(Some(rest)) => (bytes, line.search) = (rest, None),
                Ok(None) => return,
                Err(reason) => return self.close(&reason),
            }
        }
        line.decoder.handle_bytes(bytes);
        self.deadline = Some(now + MAX_SILENCE);
        match self.read_frames(now) {
            // Another connection would bring the same again.
            Err(error) => self.close(&error.to_string()),
            Ok(()) if self.line.as_ref().is_some_and(|line| line.is_answered) => {
                self.last_heard = now
            }
            Ok(()) => {}
        }
    }

    fn read_frames(&mut self, now: Instant) -> Result<(), LinkError> {
        let mut frames = 0;
        while let Some(line) = self.line.as_mut().filter(|_| !self.is_over) {
            let Some(pieces) = line.decoder.poll_frame()? else {
                if frames == 0 {
                    line.handle_part_of_frame(now);
                    self.notify(Notice::Delayed);
                }
                break;
            };
            line.handle_frame(now);
            frames += 1;
            if self.absence.take().is_some() {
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
        self.make_room(piece.weight())?;
        match piece {
            Piece::Screen(screen) => self.events.push_back(Event::Screen(screen)),
            Piece::Message(ServerMessage::Event(news)) => {
                self.handle_news(news)?;
                self.news += 1;
            }
            Piece::Message(ServerMessage::Received(count)) => self.handle_receipt(count, now)?,
            Piece::Message(ServerMessage::Refused(reason)) => {
                self.line = None;
                self.close(&reason);
            }
            Piece::Message(ServerMessage::Pong) => {
                let round_trip = self.line.as_mut().and_then(|line| line.handle_pong(now));
                round_trip.into_iter().for_each(|time| self.notify(Notice::RoundTrip(time)));
            }
        }
        Ok(())
    }

    fn make_room(&mut self, bytes: usize) -> Result<(), LinkError> {
        self.waiting_bytes += bytes;
        if self.waiting_bytes > MAX_WAITING_BYTES { Err(LinkError::TooLarge) } else { Ok(()) }
    }

    fn handle_receipt(&mut self, count: u64, now: Instant) -> Result<(), LinkError> {
        let more =
            count.checked_sub(self.confirmed).filter(|&more| more <= self.orders.len() as u64);
        self.orders.drain(..more.ok_or(LinkError::Garbled)? as usize);
        self.confirmed = count;
        if let Some(line) = self.line.as_mut().filter(|line| !line.is_answered) {
            line.is_answered = true;
            self.orders.iter().for_each(|order| line.send(order, now));
            self.first_dialling.get_or_insert(now.saturating_duration_since(line.dialled));
            (self.failures, self.last_failure) = (0, Text::default());
        }
        Ok(())
    }

    fn handle_news(&mut self, news: ServerEvent) -> Result<(), LinkError> {
        match news {
            ServerEvent::Packet(packet) => self.events.push_back(Event::Packet(packet)),
            ServerEvent::Info(block) => {
                let packet = self.blocks.resolve(block).ok_or(LinkError::Garbled)?;
                self.make_room(packet.len())?;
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
            ServerEvent::Closed(reason) => self.close(&reason),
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

    fn report_absence(&mut self, now: Instant) {
        let seconds = now.saturating_duration_since(self.last_heard).as_secs();
        self.absence = Some(seconds);
        self.notify(Notice::OutOfTouch { seconds, cause: self.last_failure.clone() });
    }

    fn next_report(&self) -> Option<Instant> {
        let silence =
            self.absence.map_or(NOTICEABLE_SILENCE, |seconds| Duration::from_secs(seconds + 1));
        (self.has_connected() && !self.is_over).then(|| self.last_heard + silence)
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        if self.deadline.take_if(|deadline| *deadline <= now).is_some() {
            if self.line.is_some() {
                self.handle_line_lost("the link fell silent", now);
            } else {
                self.line =
                    Some(Connection::new(self.game, &ClientMessage::Resume(self.news), now));
                // The first may have been spent at a prompt.
                let usual = self.first_dialling.unwrap_or_default().min(MAX_SILENCE);
                self.deadline = Some(now + DIALLING_PATIENCE + 2 * usual);
                self.events.push_back(Event::Dial);
            }
        }
        if self.next_report().is_some_and(|at| at <= now) {
            self.report_absence(now);
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        [self.deadline, self.next_report(), self.line.as_ref().and_then(Connection::poll_timeout)]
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

    /// For the transport.
    pub fn poll_bytes(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.line.as_mut()?.poll_bytes(now)
    }

    /// What tells the relay that the game is over, if it can be told.
    pub fn farewell(self) -> Option<Vec<u8>> {
        self.line.filter(|line| line.search.is_none()).map(Connection::farewell)
    }
}
