//! The one loop. It owns every descriptor, deadline and signal, and knows nothing of what the bytes
//! mean. It has no tick: with a quiet server and no keys, it sleeps for good.

mod background;
mod children;
pub mod connection;
mod pipes;
mod relayed;
mod server;
mod server_list;
mod transport;
mod tty;

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::bail;
use background::BackgroundTask;
use children::Children;
use mio::{Events, Interest, Poll, Token, Waker};
pub use relayed::Relay;
use server::Server;
use signal_hook::consts::{SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook_mio::v1_0::Signals;
use tty::Tty;
pub use tty::require_terminal;

use crate::app::App;
use crate::storage::recording::{Player, Recorder, Recording, Sender};
use crate::storage::{KeyFiles, Storage};
use crate::terminal::modes;
use crate::ui::{Intent, Playback};

const TERMINAL: Token = Token(0);
const SIGNALS: Token = Token(1);
const SOCKET: Token = Token(2);
const WAKER: Token = Token(3);
const CHILDREN: Token = Token(4);

/// Reads in one turn, so that a flood from one side cannot starve the other.
const MAX_READS_PER_TURN: usize = 16;

/// How long a terminal that has stopped reading is waited for, so that it is not left in our modes.
const MAX_FAREWELL: Duration = Duration::from_secs(90);

/// What the loop may read and write, besides the terminal and the server.
pub struct Surroundings {
    pub key_files: KeyFiles,
    pub storage: Option<Storage>,
    pub server_lists: Vec<String>,
    pub recorder: Option<Recorder>,
    /// Played in place of a server.
    pub recording: Option<Recording>,
    /// Every server is reached through it.
    pub relay: Option<Relay>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exit,
    /// The private world's start writes to the plain terminal, so it happens outside the loop.
    StartPrivateWorld,
}

struct Loop {
    app: App,
    poll: Poll,
    waker: Arc<Waker>,
    signals: Signals,
    tty: Tty,
    server: Option<Server>,
    relay: Option<Relay>,
    /// Transports that are telling their relays that the game is over.
    farewells: Vec<JoinHandle<()>>,
    /// The terminal is the transport's, which has something to ask.
    is_prompting: bool,
    children: Children,
    recorder: Option<Recorder>,
    player: Option<Player>,
    key_files: KeyFiles,
    storage: Option<Storage>,
    complaints: HashSet<String>,
    server_lists: Vec<String>,
    fetch: Option<BackgroundTask<server_list::Pages>>,
    buffer: Vec<u8>,
    /// mio reports only changes, so a source stays listed here until it has been drained.
    ready: Ready,
    watching_for_room: bool,
    ending: Option<Ending>,
    was_signalled: bool,
}

#[derive(Default)]
struct Ready {
    terminal: bool,
    socket: bool,
}

pub fn run(app: App, surroundings: Surroundings) -> anyhow::Result<Ending> {
    let poll = Poll::new()?;
    let mut signals =
        Signals::new([SIGWINCH, SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGTSTP, SIGCONT, SIGCHLD])?;
    poll.registry().register(&mut signals, SIGNALS, Interest::READABLE)?;
    let tty = Tty::open()?;
    tty.register(poll.registry(), TERMINAL)?;
    let mut event_loop = Loop {
        app,
        waker: Arc::new(Waker::new(poll.registry(), WAKER)?),
        poll,
        signals,
        tty,
        server: None,
        relay: surroundings.relay,
        farewells: Vec::new(),
        is_prompting: false,
        children: Children::new(CHILDREN),
        recorder: surroundings.recorder,
        player: surroundings
            .recording
            .map(|recording| Player::new(recording, Instant::now()))
            .transpose()?,
        key_files: surroundings.key_files,
        storage: surroundings.storage,
        server_lists: surroundings.server_lists,
        complaints: HashSet::new(),
        fetch: None,
        buffer: vec![0; 16 * 1024],
        ready: Ready::default(),
        watching_for_room: false,
        ending: None,
        was_signalled: false,
    };
    event_loop.app.begin(Instant::now());
    event_loop.take_terminal()?;
    let outcome = event_loop.run();
    event_loop.step_away();
    event_loop.hang_up();
    event_loop.farewells.drain(..).for_each(|farewell| drop(farewell.join()));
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
            self.write_terminal()?;
            match self.poll.poll(&mut events, self.timeout()) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result?,
            }
            for event in &events {
                match event.token() {
                    TERMINAL => self.ready.terminal = true,
                    SOCKET => self.ready.socket = true,
                    CHILDREN => self.children.handle_readiness(),
                    SIGNALS => self.handle_signals()?,
                    _ => {}
                }
            }
        }
    }

    fn timeout(&self) -> Option<Duration> {
        if self.ready.terminal || self.ready.socket {
            return Some(Duration::ZERO);
        }
        let deadlines = [
            self.app.poll_timeout(self.tty.output.is_empty() && !self.is_prompting),
            self.server.as_ref().and_then(Server::poll_timeout),
            self.player.as_ref().and_then(Player::poll_timeout),
            self.children.poll_timeout(self.app.programs()),
        ];
        Some(deadlines.into_iter().flatten().min()?.saturating_duration_since(Instant::now()))
    }

    fn turn(&mut self, now: Instant) -> anyhow::Result<()> {
        // Acknowledgements come first, so that a held key finds the queue as empty as it really is.
        self.read_server(now)?;
        self.read_recording(now)?;
        if let Some(pages) = self.fetch.as_ref().and_then(BackgroundTask::poll) {
            self.fetch = None;
            self.app.handle_server_lists(pages, now);
        }
        self.read_terminal(now);
        self.app.handle_timeout(now);
        self.serve_children(now);
        // Carrying out an intent can lead to requests, and to further intents.
        loop {
            self.write_server(now);
            let intents = self.app.take_intents();
            if intents.is_empty() && !self.sync_if_due(now) {
                return self.check_prompt();
            }
            intents.into_iter().try_for_each(|intent| self.carry_out(intent, now))?;
        }
    }

    fn carry_out(&mut self, intent: Intent, now: Instant) -> anyhow::Result<()> {
        match (intent, &mut self.player) {
            (Intent::Exit, _) => self.ending = Some(Ending::Exit),
            (Intent::StartPrivateWorld, _) => self.ending = Some(Ending::StartPrivateWorld),
            (Intent::Connect(address), _) => self.connect(&address, now)?,
            (Intent::Disconnect, _) => self.hang_up(),
            (Intent::FetchServerList, _) => {
                let urls = self.server_lists.clone();
                self.fetch =
                    Some(BackgroundTask::start(&self.waker, move || server_list::fetch(&urls))?);
            }
            (Intent::Remember(change), _) => {
                self.store(now, |storage| storage.change_profile(change));
                self.want_sync();
            }
            (Intent::Keys(owner, task), _) => {
                self.sync(now);
                self.app.handle_key_outcome(self.key_files.perform(owner.as_ref(), task), now);
                self.want_sync();
            }
            (Intent::SaveSettings(settings), _) => {
                let saved = self.storage.as_ref().map(|storage| storage.save_settings(&settings));
                match saved {
                    Some(Ok(())) => self.app.announce("Saved in config.toml.", now),
                    Some(Err(error)) => self.app.announce(&format!("Not saved: {error:#}."), now),
                    None => {}
                }
            }
            (Intent::LogChat(line), _) => drop(self.store(now, |storage| storage.log_chat(&line))),
            (Intent::CachePicture(line), _) => {
                self.storage.iter().for_each(|storage| storage.cache_picture(&line))
            }
            // One is enough for a terminal that is not keeping up.
            (Intent::Bell, _) if self.tty.output.ends_with(modes::BELL) => {}
            (Intent::Bell, _) => self.tty.output.extend(modes::BELL),
            (Intent::Fail(reason), _) => bail!(reason),
            (Intent::Suspend, _) => self.suspend()?,
            (Intent::Repaint, _) => self.app.handle_resize(self.tty.size(), now),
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
                SIGWINCH => self.app.handle_resize(self.tty.size(), Instant::now()),
                SIGCHLD => {
                    self.children.handle_readiness();
                    self.ready.socket = true;
                }
                SIGTSTP => self.suspend()?,
                // After a hang-up, which also sends this, there is no terminal to take.
                SIGCONT if self.ending.is_some() || self.take_terminal().is_ok() => {}
                _ => (self.ending, self.was_signalled) = (Some(Ending::Exit), true),
            }
        }
        Ok(())
    }

    /// A failure is told once, and play goes on. Says whether all went well.
    fn store(&mut self, now: Instant, write: impl FnOnce(&Storage) -> anyhow::Result<()>) -> bool {
        let Some(Err(error)) = self.storage.as_ref().map(write) else { return true };
        let complaint = format!("Not saved: {error:#}.");
        if self.complaints.insert(complaint.clone()) {
            self.app.announce(&complaint, now);
        }
        false
    }

    fn serve_children(&mut self, now: Instant) {
        if self.children.is_idle() && self.app.programs().is_idle() {
            return;
        }
        // The player's keys do not wait for this.
        self.write_server(now);
        self.app.with_programs(now, |programs, client| {
            self.children.serve(programs, client, self.poll.registry(), &mut self.buffer, now)
        });
    }

    fn read_recording(&mut self, now: Instant) -> anyhow::Result<()> {
        let Some(player) = &mut self.player else { return Ok(()) };
        for _ in 0..MAX_READS_PER_TURN * 16 {
            let Some(entry) = player.poll_entry(now)? else { break };
            match entry.sender {
                Sender::Server => self.app.handle_packet(&entry.packet, now),
                Sender::Client => self.app.handle_recorded_request(&entry.packet),
            }
            if player.is_finished() {
                self.app.announce("The recording ends here.", now);
            }
        }
        Ok(())
    }

    fn read_terminal(&mut self, now: Instant) {
        if std::mem::take(&mut self.ready.terminal) {
            for _ in 0..MAX_READS_PER_TURN {
                match self.tty.read(&mut self.buffer) {
                    None => return,
                    Some([]) => return self.ending = Some(Ending::Exit),
                    Some(bytes) => match &mut self.server {
                        Some(Server::Relayed(relayed)) if self.is_prompting => {
                            relayed.answer(bytes, &mut self.tty.output)
                        }
                        _ => self.app.handle_terminal_bytes(bytes, now),
                    },
                }
            }
            self.ready.terminal = true;
        }
    }

    /// While the terminal is still taking one frame no other is drawn, so it never gets a stale one.
    fn write_terminal(&mut self) -> io::Result<()> {
        self.tty.flush();
        if self.tty.output.is_empty() && !self.is_prompting {
            self.app.draw(Instant::now(), &mut self.tty.output);
            self.tty.flush();
        }
        let is_behind = !self.tty.output.is_empty();
        if std::mem::replace(&mut self.watching_for_room, is_behind) != is_behind {
            self.tty.watch_for_room(self.poll.registry(), TERMINAL, is_behind)?;
        }
        Ok(())
    }

    fn take_terminal(&mut self) -> io::Result<()> {
        if self.is_prompting {
            return self.tty.take_keys();
        }
        self.tty.take_over()?;
        self.app.handle_takeover(Instant::now(), &mut self.tty.output);
        self.app.handle_resize(self.tty.size(), Instant::now());
        Ok(())
    }

    /// Stops the character, and gives the terminal back.
    fn step_away(&mut self) {
        self.app.let_go(Instant::now());
        self.write_server(Instant::now());
        self.give_terminal_back();
    }

    fn give_terminal_back(&mut self) {
        if !tty::is_taken() {
            return tty::give_back();
        }

        // Answers that are still on their way would land in the shell.
        let (mut ping, start) = (Vec::new(), Instant::now());
        self.app.ping(start, &mut ping);
        self.tty.leave_screen(&ping, if self.was_signalled { tty::HASTE } else { MAX_FAREWELL });
        let mut patience = self.app.collect_answers(&[], start);
        while let Some(time) = patience
            && start.elapsed() < MAX_FAREWELL
            && self.tty.wait_for_input(time)
            && let Some(bytes @ [_, ..]) = self.tty.read(&mut self.buffer)
        {
            patience = self.app.collect_answers(bytes, Instant::now());
        }
        tty::give_back();
    }

    /// Stops the whole job, as a plain Ctrl-Z would. SIGTSTP is caught here, and SIGSTOP would also
    /// stop a job that no shell can wake, as under `ssh -t`; the kernel drops SIGTTIN for such a job.
    fn suspend(&mut self) -> io::Result<()> {
        self.step_away();
        rustix::process::kill_current_process_group(rustix::process::Signal::TTIN)?;
        self.handle_signals()?;
        if self.ending.is_some() || tty::is_taken() { Ok(()) } else { self.take_terminal() }
    }
}

/// The processor time that this thread has used.
pub fn cpu_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.try_into().unwrap_or_default()
}
