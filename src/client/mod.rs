//! One conversation with a server: handshake, loading, login and play.
//!
//! It takes packets and the time, and gives requests and events. It has no socket, clock or screen,
//! so live play, replay and tests share it.

mod ack_emulator;
#[cfg(test)]
mod classic_tests;
pub mod creation;
mod handlers;
mod handshake;
mod limits;
mod login;
mod negotiated;
mod preload;
mod query_login;
mod queue;
#[cfg(test)]
pub mod tests;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

pub use ack_emulator::AckEmulator;
pub use handlers::Redraw;
pub use handshake::LoginMethod;
pub use login::check_name;
pub use negotiated::Negotiated;
use preload::Loader;
pub use preload::{PictureCache, Progress};
use query_login::QueryLogin;
pub use query_login::asks_for_name;
pub use queue::{
    Batch, CommandQueue, DEFAULT_WINDOW, Directive, Latch, MAX_WINDOW, ScriptId, TooLong,
};

use crate::faces::Atlas;
use crate::protocol::account::{Character, Failure, Query};
use crate::protocol::classic_map::Packing;
use crate::protocol::dialect::Dialect;
use crate::protocol::geometry::Extent;
use crate::protocol::message::Message;
use crate::protocol::request::{Request, Secrets};
use crate::protocol::split_command;
use crate::text::{Secret, Text};
use crate::world::World;

/// How long the server may take over its greeting, or over a request before play.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Greeting,
    Negotiating,
    Loading,
    LoggedOut,
    ChoosingCharacter,
    /// The server's questions, in a login without accounts.
    Answering,
    Playing,
    Closed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Connected,
    Entered(Phase),
    Refused(Failure),
    Asked,
    Said(Message),
    MagicMap,
    /// A line to add to the [`PictureCache`] on disk.
    Pictured(String),
    /// The conversation cannot go on, for this reason.
    Failed(String),
}

pub struct Client {
    pub world: World,
    pub queue: CommandQueue,
    pub login_method: LoginMethod,
    phase: Phase,
    negotiated: Negotiated,
    ack_emulator: AckEmulator,
    query_login: QueryLogin,
    /// Whether `addme` has been sent.
    has_joined: bool,
    loader: Loader,
    atlas_progress: Option<Progress>,
    requests: VecDeque<Request>,
    events: VecDeque<Event>,
    deadline: Option<Instant>,
    query: Option<Query>,
    characters: Vec<Character>,
    /// The one that is being played, as far as the list or its creation described it.
    character: Character,
    account: Text,
    password: Secret,
    /// Takes the place of the password once the server has accepted it.
    new_password: Option<Secret>,
    largest_view: Option<Extent>,
    wanted_view: Option<Extent>,
    asked_view: Option<Extent>,
    gets_ticks: bool,
    told_limits: Vec<&'static str>,
    /// Follows a recording: nobody hears its requests, so it never gives up on an answer.
    spectating: bool,
}

impl Client {
    pub fn new(atlas: Atlas, pictures: PictureCache) -> Self {
        Self::with_loader(Loader::new(atlas, pictures))
    }

    fn with_loader(loader: Loader) -> Self {
        Self {
            world: World::default(),
            queue: CommandQueue::default(),
            login_method: LoginMethod::default(),
            phase: Phase::Greeting,
            negotiated: Negotiated::default(),
            ack_emulator: AckEmulator::default(),
            query_login: QueryLogin::default(),
            has_joined: false,
            loader,
            atlas_progress: None,
            requests: VecDeque::new(),
            events: VecDeque::new(),
            deadline: None,
            query: None,
            characters: Vec::new(),
            character: Character::default(),
            account: Text::default(),
            password: Secret::default(),
            new_password: None,
            largest_view: None,
            wanted_view: None,
            asked_view: None,
            gets_ticks: false,
            told_limits: Vec::new(),
            spectating: false,
        }
    }

    pub fn spectator(atlas: Atlas, pictures: PictureCache) -> Self {
        Self { spectating: true, ..Self::new(atlas, pictures) }
    }

    /// Begins again, for a new connection. The messages stay.
    pub fn restart(&mut self) {
        let ended = std::mem::replace(self, Self::with_loader(self.loader.fresh()));
        self.world.messages = ended.world.messages;
        self.wanted_view = ended.wanted_view;
        self.queue = ended.queue.fresh();
        self.login_method = ended.login_method;
        self.negotiated.packing = ended.negotiated.packing;
    }

    pub fn use_packing(&mut self, packing: Packing) {
        self.negotiated.packing = packing;
    }

    pub fn dialect(&self) -> Dialect {
        self.negotiated.dialect
    }

    /// An unknown face then keeps its guess, and counts as one tile.
    pub fn do_without_pictures(&mut self) {
        self.loader.fetches_pictures = false;
    }

    pub fn phase(&self) -> Phase {
        self.phase
    }

    pub fn progress(&self) -> Progress {
        let loading = self.loader.progress();
        let next = loading.next.filter(|_| self.phase == Phase::Loading);
        self.atlas_progress.unwrap_or(Progress { next, ..loading })
    }

    pub fn atlas(&self) -> &Atlas {
        self.loader.atlas()
    }

    pub fn handle_atlas_progress(&mut self, done: usize, total: usize) {
        self.atlas_progress = Some(Progress { done, total, next: Some("the atlas") });
    }

    /// One that a relay has for this server. It is optional, like a face.
    pub fn handle_atlas(&mut self, file: &[u8]) {
        self.atlas_progress = None;
        match Atlas::parse(String::from_utf8_lossy(file).into()) {
            Ok(atlas) => self.loader.borrow_atlas(atlas),
            Err(error) => {
                self.print(Message::RED, &format!("The relay's atlas is not used: {error:#}."))
            }
        }
    }

    /// The server's time to answer begins anew, for the way to it has been blocked.
    pub fn handle_delay(&mut self, now: Instant) {
        self.deadline = self.deadline.map(|_| now + PATIENCE);
        self.loader.handle_delay(now);
    }

    pub fn handle_connected(&mut self, now: Instant) {
        self.events.push_back(Event::Connected);
        self.deadline = Some(now + PATIENCE);
    }

    pub fn handle_disconnected(&mut self, cause: &str) {
        match self.phase {
            Phase::Closed => {}
            Phase::Greeting if self.deadline.is_some() => self.fail(format!(
                "{cause} before any Crossfire greeting. Check the address and the port."
            )),
            _ => self.fail(format!("{cause}.")),
        }
    }

    pub fn handle_packet(&mut self, packet: &[u8], now: Instant) -> Redraw {
        if self.phase == Phase::Closed {
            return Redraw::No;
        }
        let (command, mut body) = split_command(packet);
        let name = || Text::from_bytes(command.get(..32).unwrap_or(command));
        let Some(handler) = handlers::find(command) else {
            log::info!("skipped the unknown command `{}`", name());
            return Redraw::No;
        };
        match (handler.run)(self, &mut body, now) {
            Ok(()) => {
                self.check_limits();
                handler.redraw
            }
            Err(error) => {
                log::warn!("skipped `{}`: {error}", name());
                self.handle_skipped_packet(&error);
                Redraw::No
            }
        }
    }

    /// A packet that the client of a recording sent.
    pub fn handle_recorded_request(&mut self, packet: &[u8]) {
        self.negotiated.handle_sent(packet);
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        let has_ended = self.query_login.ends_at.take_if(|end| *end <= now).is_some();
        if has_ended && self.phase == Phase::Answering {
            self.begin_play();
        }
        if self.deadline.is_some_and(|deadline| deadline <= now) {
            let seconds = PATIENCE.as_secs();
            self.fail(match self.phase {
                Phase::Greeting => format!(
                    "timed out: the connection was accepted, but no Crossfire greeting came in \
                     {seconds} seconds. Check the address and the port."
                ),
                _ => format!("timed out: the server did not answer in {seconds} seconds."),
            });
        }
        self.loader.handle_timeout(&mut self.world, now);
        self.check_loading();
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let waiting = self.phase != Phase::Closed && !self.spectating;
        let (loader, ack_emulator) = (self.loader.poll_timeout(), self.ack_emulator.poll_timeout());
        let deadlines = [self.deadline, self.query_login.ends_at, loader, ack_emulator];
        deadlines.into_iter().flatten().min().filter(|_| waiting)
    }

    /// An acknowledgement that is due from a server which sends none.
    pub fn poll_own_packet(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.ack_emulator.poll_packet(now)
    }

    /// Everything for the server passes here, so nothing that it does not know can reach it.
    pub fn poll_request(&mut self, now: Instant) -> Option<Request> {
        loop {
            let request = self.next_request(now)?;
            let request = self.ack_emulator.translate(request, self.dialect(), now);
            if self.queue.is_delegated() {
                self.ack_emulator.forget();
            }
            let packet = request.encode(Secrets::Mask);
            if self.spectating {
                return Some(request);
            } else if self.dialect().knows(&packet) {
                self.negotiated.handle_sent(&packet);
                return Some(request);
            }
            let name = Text::from_bytes(split_command(&packet).0);
            self.print(Message::RED, &format!("Not sent: this server does not know `{name}`."));
        }
    }

    fn can_send(&self, request: &Request) -> bool {
        self.dialect().knows(&request.encode(Secrets::Mask))
    }

    fn next_request(&mut self, now: Instant) -> Option<Request> {
        if let Some(request) = self.requests.pop_front() {
            if matches!(request, Request::Reply(_) | Request::HiddenReply(_)) {
                self.handle_answer_sent(now);
            }
            return Some(request);
        }
        // The server silently discards commands at any other time.
        let takes_commands = self.phase == Phase::Playing && self.query.is_none();
        if takes_commands && let Some(command) = self.queue.poll_request(now) {
            return Some(command);
        }
        // It also reads strictly in order, so a picture must never get ahead of a move.
        self.queue.is_idle().then(|| self.loader.poll_request(now))?
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Adds a message of the client's own to the log.
    pub fn print(&mut self, colour: u8, text: &str) {
        self.world.messages.push(Message::local(colour, text));
    }

    /// Sends a request whose answer moves the conversation on.
    fn ask(&mut self, request: Request, now: Instant) {
        self.requests.push_back(request);
        self.deadline = Some(now + PATIENCE);
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.deadline = None;
        self.events.push_back(Event::Entered(phase));
    }

    fn fail(&mut self, reason: String) {
        if self.spectating {
            return log::info!("{reason}");
        }
        if std::mem::replace(&mut self.phase, Phase::Closed) != Phase::Closed {
            self.deadline = None;
            self.events.push_back(Event::Failed(reason));
        }
    }

    fn check_loading(&mut self) {
        if let Some(reason) = self.loader.poll_failure() {
            self.fail(reason);
        }
        if self.phase == Phase::Loading && self.loader.is_ready() {
            self.enter(Phase::LoggedOut);
        }
    }
}
