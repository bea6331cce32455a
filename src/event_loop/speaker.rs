//! The processes that play sounds. They are started on another thread, since a disk may be slow.

use std::io::{self, ErrorKind};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use mio::Waker;
use rustix::process::{Pid, Signal, kill_process_group};

use super::Loop;
use super::worker::Worker;
use crate::protocol::Sound;
use crate::sound::{Effect, Failure, Player, Sounds};
use crate::text::PASSWORD_VARIABLE;

/// A player that runs for longer is taken to hang. Debian's longest effect lasts under 7 seconds.
const MAX_PLAYING_TIME: Duration = Duration::from_secs(15);

/// How a shell ends if it cannot run or cannot find a program.
const CANNOT_RUN: [i32; 2] = [126, 127];

type Started = (PathBuf, Result<Process, Failure>);

pub struct Speaker {
    sounds: Sounds,
    player: Player,
    waiting: Vec<Effect>,
    launcher: Worker<Vec<Started>>,
    /// How many effects the launcher has.
    starting: usize,
    playing: Vec<(PathBuf, Process)>,
    /// Faults wait for the first sound, since the login's messages would push them out of sight.
    has_heard: bool,
}

/// A player, in a process group of its own. It ends when this is dropped.
struct Process {
    program: &'static str,
    child: Child,
    /// `None` once it has been killed for hanging.
    deadline: Option<Instant>,
}

impl Speaker {
    pub fn new((sounds, player): (Sounds, Player), waker: &Arc<Waker>) -> Self {
        let (waiting, playing) = Default::default();
        let launcher = Worker::new(waker);
        Self { sounds, player, waiting, launcher, starting: 0, playing, has_heard: false }
    }

    pub fn play(&mut self, sound: &Sound, now: Instant) {
        let playing = self.waiting.len() + self.starting + self.playing.len();
        self.waiting.extend(self.sounds.choose(sound, playing, now));
        self.has_heard = true;
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.playing.iter().filter_map(|(_, process)| process.deadline).min()
    }

    fn advance(&mut self, now: Instant) -> io::Result<()> {
        for (file, started) in self.launcher.poll().into_iter().flatten() {
            self.starting = 0;
            match started {
                Ok(process) => self.playing.push((file, process)),
                Err(failure) => self.sounds.handle_failure(&file, failure, now),
            }
        }
        self.playing.retain_mut(|(file, process)| {
            let Some(outcome) = process.poll(&self.player, now) else { return true };
            outcome.unwrap_or_else(|failure| self.sounds.handle_failure(file, failure, now));
            false
        });
        if self.waiting.is_empty() || self.launcher.is_busy() {
            return Ok(());
        }
        let (effects, player) = (std::mem::take(&mut self.waiting), self.player.clone());
        self.starting = effects.len();
        let start = move |effect: Effect| (effect.file.clone(), Process::start(&player, &effect));
        self.launcher.run(move || effects.into_iter().map(start).collect())
    }
}

impl Process {
    fn start(player: &Player, effect: &Effect) -> Result<Self, Failure> {
        if !effect.file.is_file() {
            return Err(Failure::NoFile);
        }
        for (program, arguments) in player.commands(effect) {
            let mut command = Command::new(program);
            command.args(arguments).env_remove(PASSWORD_VARIABLE).process_group(0);
            match command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
                Ok(child) => {
                    return Ok(Self {
                        program,
                        child,
                        deadline: Some(Instant::now() + MAX_PLAYING_TIME),
                    });
                }
                // A folder in PATH that cannot be searched gives the second.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::NotFound | ErrorKind::PermissionDenied
                    ) => {}
                Err(error) => {
                    return Err(Failure::Player(player.name(program).into(), error.to_string()));
                }
            }
        }
        Err(Failure::NoPlayer(player.absence()))
    }

    /// How it has ended, once it has.
    fn poll(&mut self, player: &Player, now: Instant) -> Option<Result<(), Failure>> {
        let how = match self.child.try_wait().transpose() {
            None => {
                if self.deadline.take_if(|deadline| *deadline <= now).is_some() {
                    self.kill();
                }
                return None;
            }
            Some(Ok(status)) if status.success() => return Some(Ok(())),
            Some(Ok(status)) if status.code().is_some_and(|code| CANNOT_RUN.contains(&code)) => {
                return Some(Err(Failure::NoPlayer(player.absence())));
            }
            Some(Ok(_)) if self.deadline.is_none() => {
                format!("it had not ended after {} s", MAX_PLAYING_TIME.as_secs())
            }
            Some(Ok(status)) => status.to_string(),
            Some(Err(error)) => error.to_string(),
        };
        Some(Err(Failure::Player(player.name(self.program).into(), how)))
    }

    /// Only a process that has not been reaped is killed, because until then its id cannot be reused.
    fn kill(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _already_gone = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Loop {
    pub(super) fn serve_speaker(&mut self, now: Instant) -> io::Result<()> {
        let Some(speaker) = self.speaker.as_mut().filter(|it| it.has_heard) else { return Ok(()) };
        speaker.advance(now)?;
        for complaint in speaker.sounds.take_complaints() {
            self.app.with_game(now, |game| {
                game.warn(&complaint);
                if speaker.sounds.is_off() {
                    game.stop_playing_sounds();
                }
            });
        }
        Ok(())
    }
}
