//! One conversation with a server: handshake, loading, login and play.
//!
//! [`Client`] takes packets and the time, and gives requests and events. It has no socket, clock or
//! screen, so live play, replay and tests share it.

mod ack_emulator;
#[cfg(test)]
mod classic_tests;
pub mod creation;
mod handlers;
mod handshake;
mod hidden;
mod limits;
mod login;
mod looks;
mod map_info;
mod negotiated;
mod pngs;
mod preload;
mod query_login;
mod queue;
mod repeat;
mod reports;
mod silence;
#[cfg(test)]
pub mod tests;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ack_emulator::AckEmulator;
pub use handlers::{Redraw, Relaying};
pub use handshake::LoginMethod;
pub use login::{AccountRequest, check_name};
use looks::Looks;
use map_info::MapInfo;
use negotiated::Negotiated;
pub use pngs::{MAX_PNG_CACHE_LEN, PngId, Pngs};
use preload::Loader;
pub use preload::{PictureCache, Progress};
use query_login::QueryLogin;
pub use queue::{
    Batch, Cancel, Command, CommandQueue, DEFAULT_WINDOW, Entry, Forward, Latch, MAX_WINDOW,
    Report, SCROLL_TIMEOUT, ScriptId, TICK, TooLong,
};
use silence::Silence;

use crate::faces::Atlas;
use crate::protocol::{
    Character, DecodeError, Dialect, Extent, Failure, Message, Packing, Point, Query, Request,
    Secrets, Sound, Tag, split_command,
};
use crate::text::{Secret, Text};
use crate::world::World;
use crate::world::faces::FaceId;

pub const SERVER_CLOSED: &str = "the server closed the connection";

type Handled = Result<(), DecodeError>;

/// How long the server may take over its greeting, or over a request before play.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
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
    Heard(Sound),
    MagicMap,
    /// The answer to [`Client::ask_map_name`] is in the world's `map_name`.
    MapNamed,
    /// An answer to [`Client::ask_for`] is in the world's `company`.
    Reported(Report),
    /// An answer to [`Client::look_at`]: the names of what is on a tile, topmost first.
    Looked(Point, Vec<Text>),
    /// An answer to [`Client::examine`] is in the world's facts.
    Examined,
    /// The server has carried out this command.
    Acknowledged(Command),
    /// A line to add to the [`PictureCache`] on disk.
    Pictured(String),
    /// A line to add to the cache of [`Pngs`] on disk.
    GotPng(String),
    /// Something that the player asked for has failed, after it was accepted.
    ActionFailed(String),
    /// The conversation cannot go on, for this reason.
    Failed(String),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    Player,
    /// Follows a recording. Nobody hears its requests, so it never gives up on an answer.
    Spectator,
    /// Follows another client's conversation, and sends only that client's packets and commands.
    Relay,
}

#[derive(Default)]
pub struct Client {
    pub world: World,
    pub queue: CommandQueue,
    pub pngs: Pngs,
    pub login_method: LoginMethod,
    /// How many messages a relay is holding back, because the link is narrow.
    pub messages_to_come: u32,
    /// For how many seconds the transport has been on its way to a relay.
    pub reaching_relay: Option<u64>,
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
    /// The character in play, as the account's list or the creation screen described it.
    character: Character,
    account: Text,
    password: Secret,
    /// Takes the place of the password once the server has accepted it.
    new_password: Option<Secret>,
    largest_view: Option<Extent>,
    wanted_view: Option<Extent>,
    asked_view: Option<Extent>,
    gets_ticks: bool,
    gets_sounds: bool,
    /// When the last command went out.
    last_command: Option<Instant>,
    told_limits: Vec<&'static str>,
    map_info: MapInfo,
    /// The lines so far of the answer to a [`Report`].
    report: Vec<Text>,
    looks: Looks,
    repeated_skill: Option<String>,
    silence: Silence,
    role: Role,
}

impl Client {
    pub fn new(atlas: Atlas, pictures: PictureCache) -> Self {
        Self::with_loader(Loader::new(atlas, pictures))
    }

    fn with_loader(loader: Loader) -> Self {
        Self { loader, queue: CommandQueue::new(DEFAULT_WINDOW), ..Self::default() }
    }

    pub fn spectator(atlas: Atlas, pictures: PictureCache) -> Self {
        Self { role: Role::Spectator, ..Self::new(atlas, pictures) }
    }

    pub fn relay() -> Self {
        Self { role: Role::Relay, ..Self::new(Atlas::builtin(), PictureCache::default()) }
    }

    /// Begins again, for a new connection. The messages stay.
    pub fn restart(&mut self) {
        let ended = std::mem::replace(self, Self::with_loader(self.loader.fresh()));
        self.world.messages = ended.world.messages;
        self.wanted_view = ended.wanted_view;
        self.queue = ended.queue.fresh();
        self.pngs = ended.pngs.fresh();
        self.login_method = ended.login_method;
        self.negotiated.packing = ended.negotiated.packing;
    }

    pub fn use_packing(&mut self, packing: Packing) {
        self.negotiated.packing = packing;
    }

    pub fn dialect(&self) -> Dialect {
        self.negotiated.dialect
    }

    /// Fetches no pictures. An unknown face is then guessed by its name, and counts as one tile.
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
        &self.loader.resources.atlas
    }

    pub fn handle_atlas_progress(&mut self, done: usize, total: usize) {
        self.atlas_progress = Some(Progress { done, total, next: Some("the atlas") });
    }

    /// Uses the relay's atlas for this server. A faulty one is reported and ignored.
    pub fn handle_atlas(&mut self, file: &[u8]) {
        self.atlas_progress = None;
        match Atlas::parse(String::from_utf8_lossy(file).into()) {
            Ok(atlas) => self.loader.resources.atlas = atlas,
            Err(why) => {
                self.print(Message::RED, &format!("The relay's atlas is not used: {why:#}."))
            }
        }
    }

    /// Restarts the timeouts, because the link to the relay has held the server's answers back.
    pub fn handle_delay(&mut self, now: Instant) {
        self.deadline = self.deadline.map(|_| now + ANSWER_TIMEOUT);
        self.loader.fetcher.handle_delay(now);
    }

    pub fn handle_connected(&mut self, now: Instant) {
        self.events.push_back(Event::Connected);
        self.deadline = Some(now + ANSWER_TIMEOUT);
    }

    pub fn handle_disconnected(&mut self, cause: &str) {
        match self.phase {
            Phase::Closed => {}
            Phase::Greeting if self.deadline.is_some() => self.fail(format!(
                "{cause} before any Crossfire greeting. Check the address and the port."
            )),
            // That is all that 1.75 does when the account logs in again.
            Phase::Playing if cause == SERVER_CLOSED => {
                self.fail(format!("{cause}. Another login can cause that."))
            }
            _ => self.fail(format!("{cause}.")),
        }
    }

    pub fn handle_packet(&mut self, packet: &[u8], now: Instant) -> Redraw {
        if self.phase == Phase::Closed {
            return Redraw::No;
        }
        self.handle_sign_of_life(now);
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

    /// On a relay: runs the packet's handler, if the relay needs the state that it updates.
    pub fn follow_packet(&mut self, packet: &[u8], now: Instant) -> Relaying {
        self.handle_sign_of_life(now);
        let (command, mut body) = split_command(packet);
        let handler = handlers::find(command).filter(|it| it.relaying != Relaying::Pass);
        let forwarded = self.requests.len();
        let handler = handler.filter(|handler| (handler.run)(self, &mut body, now).is_ok());
        self.requests.truncate(forwarded);
        self.deadline = None;
        handler.map_or(Relaying::Pass, |handler| handler.relaying)
    }

    /// On a relay: sends a packet of the relay's client.
    pub fn forward(&mut self, packet: Vec<u8>) {
        self.query.take_if(|_| split_command(&packet).0 == b"reply");
        self.requests.push_back(Request::Raw(packet));
    }

    pub fn is_spectator(&self) -> bool {
        self.role == Role::Spectator
    }

    pub fn has_player(&self) -> bool {
        self.world.player.tag != Tag::GROUND
    }

    /// In a replay: takes note of a packet that the recorded client sent.
    pub fn handle_recorded_request(&mut self, packet: &[u8]) {
        self.negotiated.handle_sent(packet);
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        let has_ended = self.query_login.ends_at.take_if(|end| *end <= now).is_some();
        if has_ended && self.phase == Phase::Answering {
            self.begin_play();
        }
        if self.deadline.is_some_and(|deadline| deadline <= now) {
            let seconds = ANSWER_TIMEOUT.as_secs();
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
        self.check_commands(now);
    }

    /// The part of [`Self::handle_timeout`] that a relay needs too.
    pub fn check_commands(&mut self, now: Instant) {
        if self.queue.poll_timeout().is_some_and(|deadline| deadline <= now) {
            self.queue.settle_steps();
        }
        self.check_silence(now);
    }

    /// Whether the server's packets come as it sends them: each step's scroll before the next
    /// acknowledgement or tick, and an echo only when the character has rested.
    fn is_in_step_with_server(&self) -> bool {
        self.queue.forwards.is_none() && !self.dialect().is_classic()
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let waiting = self.phase != Phase::Closed && !self.is_spectator();
        let (fetch, ack) = (self.loader.fetcher.deadline, self.ack_emulator.poll_timeout());
        let (steps, silence) = (self.queue.poll_timeout(), self.silence_deadline());
        let deadlines = [self.deadline, self.query_login.ends_at, fetch, ack, steps, silence];
        deadlines.into_iter().flatten().min().filter(|_| waiting)
    }

    /// The next emulated acknowledgement that is due, for a server which sends none.
    pub fn poll_own_packet(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.ack_emulator.poll_packet(now)
    }

    /// The next request to send. One that the server's dialect lacks is dropped.
    pub fn poll_request(&mut self, now: Instant) -> Option<Request> {
        loop {
            let request = self.next_request(now)?;
            if let Request::Command { serial, .. } = request
                && self.is_repeating_commands()
            {
                self.ack_emulator.expect(serial, now);
                continue;
            }
            let request = self.ack_emulator.translate(request, self.dialect(), now);
            if self.queue.forwards.is_some() {
                self.ack_emulator.forget();
            }
            let packet = request.encode(Secrets::Mask);
            if self.is_spectator() {
                return Some(request);
            } else if self.dialect().knows(&packet) {
                self.negotiated.handle_sent(&packet);
                return Some(request);
            } else if self.role == Role::Player {
                let name = Text::from_bytes(split_command(&packet).0);
                self.fail_action(format!("Not sent: this server does not know `{name}`."));
            }
        }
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
            self.handle_command_sent(&command, now);
            return Some(command);
        }
        // The server reads in order, so a picture request must never get ahead of a move.
        let is_idle = self.queue.is_idle();
        // On a short link one picture at a time holds nothing up, and the map fills in during a walk.
        let has_room = is_idle
            || self.pngs.are_kept
                && !self.queue.pace.is_slow()
                && !self.loader.fetcher.is_waiting();
        if self.role == Role::Relay || !has_room {
            return None;
        }
        self.loader.fetcher.poll_request(now, || self.pngs.poll_wanted())
    }

    /// Whether the server can be asked for the face's picture, and has not been yet.
    pub fn can_fetch_png(&self, face: FaceId) -> bool {
        self.role == Role::Player
            && self.dialect().has_png()
            && self.loader.can_fetch_pictures
            && self.world.faces.is_announced(face)
            && !self.pngs.has_asked_for(face)
    }

    fn handle_command_sent(&mut self, request: &Request, now: Instant) {
        let Request::Command { serial, .. } = request else { return };
        let command = self.queue.sent(*serial);
        if !command.is_some_and(Command::is_hidden) {
            self.last_command = Some(now);
        }
        // A relay's client would take the echo for its own.
        let may_echo = self.role == Role::Player && self.is_in_step_with_server();
        if may_echo && command.and_then(Command::step).is_some() && self.queue.pace.needs_echo() {
            self.look_at(&[]);
        }
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Adds a message of the client's own to the log.
    pub fn print(&mut self, colour: u8, text: &str) {
        self.world.messages.push(Message::local(colour, text));
    }

    pub fn fail_action(&mut self, reason: String) {
        self.print(Message::RED, &reason);
        self.events.push_back(Event::ActionFailed(reason));
    }

    /// Sends a request whose answer moves the conversation on.
    fn ask(&mut self, request: Request, now: Instant) {
        self.requests.push_back(request);
        self.deadline = Some(now + ANSWER_TIMEOUT);
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.repeated_skill = None;
        self.deadline = None;
        self.events.push_back(Event::Entered(phase));
    }

    pub fn fail(&mut self, reason: String) {
        if self.role != Role::Player {
            return log::info!("{reason}");
        }
        if std::mem::replace(&mut self.phase, Phase::Closed) != Phase::Closed {
            self.deadline = None;
            self.events.push_back(Event::Failed(reason));
        }
    }

    fn check_loading(&mut self) {
        if let Some(reason) = self.loader.failure.take() {
            self.fail(reason);
        }
        if self.phase == Phase::Loading && self.loader.is_ready() {
            self.enter(Phase::LoggedOut);
        }
    }
}
