//! The client's event loop, which owns every descriptor, deadline and signal, and knows nothing of
//! what the bytes mean. It has no tick: it sleeps for as long as the server and the keys are quiet.

mod children;
mod connection;
mod console;
pub mod daemon;
mod maps;
mod nonblocking;
mod pipes;
mod prompt;
mod relayed;
mod saving;
mod server;
mod speaker;
mod stdio;
mod transport;
mod tty;
mod worker;

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::bail;
use children::Children;
use console::Console;
use maps::MapWorker;
use mio::{Events, Interest, Poll, Token, Waker};
use prompt::Prompt;
use saving::StorageJob;
use server::Server;
use signal_hook::consts::{SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook_mio::v1_0::Signals;
use speaker::Speaker;
use stdio::Stdio;
use tty::Tty;
pub use tty::require_terminal;
use worker::Worker;

use crate::app::App;
use crate::client::Pngs;
use crate::metaserver;
use crate::relay::config::RelayConfig;
use crate::sound::{self, Sounds};
use crate::storage::recording::{Player, Recorder, Recording, Sender};
use crate::storage::{self, Queue, Request};
use crate::ui::{Intent, Playback};

const CONSOLE: Token = Token(0);
const SIGNALS: Token = Token(1);
const SOCKET: Token = Token(2);
const WAKER: Token = Token(3);
const CHILDREN: Token = Token(4);

/// Limits the reads from one source, so that a flood from it cannot starve the others.
const MAX_READS_PER_TURN: usize = 16;

/// The longest that input waits for a keymap, which normally loads within milliseconds.
const KEYMAP_TIMEOUT: Duration = Duration::from_secs(1);

/// What the loop may read and write, besides the terminal and the server.
#[derive(Default)]
pub struct Resources {
    pub files: storage::Files,
    pub server_lists: Vec<String>,
    pub recorder: Option<Recorder>,
    /// Played in place of a server.
    pub recording: Option<Recording>,
    /// If set, every server is reached through this relay.
    pub relay: Option<RelayConfig>,
    pub sounds: Option<(Sounds, sound::Player)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exit,
    /// Starting the private world prints to the normal screen, so it is done after the loop ends.
    StartPrivateWorld,
}

struct Loop {
    app: App,
    poll: Poll,
    waker: Arc<Waker>,
    signals: Signals,
    console: Console,
    server: Server,
    relay: Option<RelayConfig>,
    /// Transports that are telling their relays that the game is over.
    closing_transports: Vec<JoinHandle<()>>,
    prompt: Option<Prompt>,
    children: Children,
    speaker: Option<Speaker>,
    recorder: Option<Recorder>,
    player: Option<Player>,
    storage: Queue,
    storage_worker: Worker<StorageJob>,
    maps: MapWorker,
    /// Set while input is left unread, so that keys typed ahead meet the keymap that is being loaded.
    keymap_deadline: Option<Instant>,
    server_lists: Vec<String>,
    fetch: Worker<metaserver::Pages>,
    png_cache: Option<PathBuf>,
    png_reader: Worker<Pngs>,
    buffer: Vec<u8>,
    /// mio reports only changes, so these stay set until their source has been drained.
    console_ready: bool,
    socket_ready: bool,
    ending: Option<Ending>,
    was_signalled: bool,
}

pub fn run(app: App, resources: Resources) -> anyhow::Result<Ending> {
    let poll = Poll::new()?;
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGCHLD])?;
    poll.registry().register(&mut signals, SIGNALS, Interest::READABLE)?;
    let console = if !app.is_headless() {
        [SIGWINCH, SIGTSTP, SIGCONT].into_iter().try_for_each(|it| signals.add_signal(it))?;
        Console::Terminal(Tty::open(poll.registry(), CONSOLE)?)
    } else {
        Console::Headless(Stdio::open(poll.registry(), CONSOLE))
    };
    let waker = Arc::new(Waker::new(poll.registry(), WAKER)?);
    let mut event_loop = Loop {
        app,
        poll,
        signals,
        console,
        server: Server::None,
        relay: resources.relay,
        closing_transports: Vec::new(),
        prompt: None,
        children: Children::new(CHILDREN),
        speaker: resources.sounds.map(|sounds| Speaker::new(sounds, &waker)),
        recorder: resources.recorder,
        player: resources.recording.map(|it| Player::new(it, Instant::now())).transpose()?,
        maps: MapWorker::new(resources.files.maps.clone(), &waker),
        png_cache: resources.files.png_cache.clone(),
        png_reader: Worker::new(&waker),
        storage: Queue::new(resources.files),
        storage_worker: Worker::new(&waker),
        fetch: Worker::new(&waker),
        keymap_deadline: None,
        waker,
        server_lists: resources.server_lists,
        buffer: vec![0; 16 * 1024],
        console_ready: false,
        socket_ready: false,
        ending: None,
        was_signalled: false,
    };
    event_loop.take_terminal()?;
    let outcome = event_loop.run();
    event_loop.release_console();
    event_loop.shut_down_storage();
    event_loop.close_connection();
    event_loop.closing_transports.drain(..).for_each(|thread| drop(thread.join()));
    outcome
}

impl Loop {
    fn run(&mut self) -> anyhow::Result<Ending> {
        let mut events = Events::with_capacity(16);
        loop {
            self.turn(Instant::now())?;
            if let Some(ending) = self.ending {
                return Ok(ending);
            }
            self.write_console()?;
            match self.poll.poll(&mut events, self.timeout()) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result?,
            }
            for event in &events {
                match event.token() {
                    CONSOLE => self.console_ready = true,
                    SOCKET => self.socket_ready = true,
                    CHILDREN => self.children.handle_readiness(),
                    SIGNALS => self.handle_signals()?,
                    _ => {}
                }
            }
        }
    }

    fn timeout(&self) -> Option<Duration> {
        if self.console_ready && self.keymap_deadline.is_none() || self.socket_ready {
            return Some(Duration::ZERO);
        }
        nonblocking::time_until([
            self.app.poll_timeout(self.can_draw()),
            self.server.poll_timeout(),
            self.storage.poll_timeout(),
            self.keymap_deadline,
            self.speaker.as_ref().and_then(Speaker::poll_timeout),
            self.prompt.as_ref().and_then(Prompt::poll_timeout),
            self.player.as_ref().and_then(Player::poll_timeout),
            self.children.poll_timeout(&self.app.game().scripts().programs),
        ])
    }

    fn turn(&mut self, now: Instant) -> anyhow::Result<()> {
        // The server is read first, so that its acknowledgements free the command queue for a held key.
        self.read_server(now)?;
        self.read_recording(now)?;
        if let Some(pages) = self.fetch.poll() {
            self.app.handle_server_lists(pages, now);
        }
        if let Some(pngs) = self.png_reader.poll() {
            self.app.handle_png_cache(pngs, now);
        }
        self.keymap_deadline.take_if(|deadline| *deadline <= now || !self.storage.is_running());
        if self.keymap_deadline.is_none() {
            self.read_console(now)?;
        }
        self.app.handle_timeout(now);
        self.serve_children(now);
        // Carrying out an intent can lead to requests, and to further intents.
        loop {
            self.serve_speaker(now)?;
            self.write_server(now);
            let mut intents = self.app.take_intents();
            // A failure ends the loop, so the changes that came with it are queued for saving first.
            intents.sort_by_key(|intent| matches!(intent, Intent::Fail(_)));
            if intents.is_empty() && !self.serve_maps(now)? && !self.serve_storage(now)? {
                return self.check_prompt(now);
            }
            intents.into_iter().try_for_each(|intent| self.carry_out(intent, now))?;
        }
    }

    fn carry_out(&mut self, intent: Intent, now: Instant) -> anyhow::Result<()> {
        match (intent, &mut self.player) {
            (Intent::Exit, _) => self.ending = Some(Ending::Exit),
            (Intent::StartPrivateWorld, _) => self.ending = Some(Ending::StartPrivateWorld),
            (Intent::Connect(address), _) => self.connect(&address, now)?,
            (Intent::Disconnect, _) => self.close_connection(),
            (Intent::FetchServerList, _) => {
                let urls = self.server_lists.clone();
                self.fetch.run(move || metaserver::fetch(&urls))?;
            }
            (Intent::Remember(change), _) => self.storage.push(Request::Profile(change)),
            (Intent::Keys(owner, task), _) => {
                self.keymap_deadline = Some(now + KEYMAP_TIMEOUT);
                self.storage.push(Request::Keys(owner, task));
            }
            (Intent::SaveSettings(settings), _) => self.storage.push(Request::Settings(settings)),
            (Intent::LogChat(line), _) => self.storage.push(Request::LogChat(line)),
            (Intent::CachePicture(line), _) => self.storage.push(Request::CachePicture(line)),
            (Intent::CachePng(line), _) => self.storage.push(Request::CachePng(line)),
            (Intent::ReadPngCache, _) => {
                let path = self.png_cache.clone();
                self.png_reader.run(move || {
                    path.as_deref().map(storage::read_png_cache).unwrap_or_default()
                })?;
            }
            (Intent::SendOnLeaving(bytes), _) => tty::send_on_leaving(&bytes),
            (Intent::Maps(request), _) => self.maps.requests.push(request),
            (Intent::Bell, _) => self.tty().into_iter().for_each(Tty::ring),
            (Intent::Play(sound), _) => self.speaker.iter_mut().for_each(|it| it.play(&sound, now)),
            (Intent::Notify(bytes), _) => {
                self.tty().into_iter().for_each(|tty| tty.output.extend(&bytes))
            }
            (Intent::Fail(reason), _) => bail!(reason),
            (Intent::Suspend, _) => self.suspend()?,
            (Intent::Repaint, _) => self.repaint(),
            (Intent::Playback(change), Some(player)) => {
                match change {
                    Playback::Pause => player.toggle_pause(now),
                    Playback::Faster => player.scale_speed(2.0),
                    Playback::Slower => player.scale_speed(0.5),
                }
                self.app.announce(&player.describe_pace(), now);
            }
            (Intent::Playback(_), None) => {}
        }
        Ok(())
    }

    fn handle_signals(&mut self) -> io::Result<()> {
        for signal in self.signals.pending() {
            match signal {
                SIGWINCH => self.repaint(),
                SIGCHLD => {
                    self.children.handle_readiness();
                    self.socket_ready = true;
                }
                SIGTSTP => self.suspend()?,
                // A hang-up also sends SIGCONT, and then there is no terminal to take.
                SIGCONT if self.ending.is_some() || self.take_terminal().is_ok() => {}
                _ => (self.ending, self.was_signalled) = (Some(Ending::Exit), true),
            }
        }
        Ok(())
    }

    fn serve_children(&mut self, now: Instant) {
        if self.children.is_idle() && self.app.game().scripts().programs.is_idle() {
            return;
        }
        // The player's commands go out first, so that scripts never delay them.
        self.write_server(now);
        self.app.with_game(now, |game| {
            self.children.serve(game, self.poll.registry(), &mut self.buffer, now)
        });
    }

    fn read_recording(&mut self, now: Instant) -> anyhow::Result<()> {
        let Some(player) = &mut self.player else { return Ok(()) };
        for _ in 0..MAX_READS_PER_TURN * 16 {
            let Some(entry) = player.poll_entry(now)? else { break };
            match entry.sender {
                Sender::Server => self.app.handle_packet(&entry.packet, now),
                Sender::Client => self.app.handle_recorded_request(&entry.packet, now),
            }
            if player.is_finished() {
                self.app.announce("The recording ends here.", now);
            }
        }
        Ok(())
    }
}

/// The processor time that this thread has used.
pub fn cpu_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.try_into().unwrap_or_default()
}
