//! The processes and pipes of external scripts.
//!
//! Each script runs in the process group of a guard: a shell that waits for the end of its stdin,
//! and then ends the group. The kernel closes that pipe however the client ends, and the group is
//! not the terminal's, so no key's signal reaches it.

use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use mio::unix::pipe::{Receiver, Sender};
use mio::{Registry, Token};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process_group};

use super::pipes;
use crate::client::ScriptId;
use crate::game::Game;
use crate::script::external::{Launch, ProcessRequest, Programs, Streams};
use crate::text::{PASSWORD_VARIABLE, user_file};

const GUARD: &str = "trap '' HUP INT QUIT TERM USR1 USR2 TSTP TTIN TTOU; read -r line; \
                     kill -s HUP 0; kill -s CONT 0; sleep 1; kill -s KILL 0";

/// How long the client's exit waits for scripts to act on their SIGHUP.
const EXIT_GRACE_PERIOD: Duration = Duration::from_millis(500);

/// How many reads empty the stderr pipe of a script that has exited.
const LAST_READS: usize = 4;

pub struct Children {
    /// All pipes share this token: there are few, and trying one costs little.
    token: Token,
    running: Vec<Process>,
    /// Scripts that their guards are ending.
    dismissed: Vec<Process>,
    may_have_exits: bool,
}

struct Process {
    id: ScriptId,
    script: Child,
    guard: Guard,
    input: Pipe<Sender>,
    output: Pipe<Receiver>,
    errors: Pipe<Receiver>,
}

/// The guard shell. Until it is reaped its group id cannot be reused, so no signal goes astray.
struct Guard(Child);

struct Pipe<End> {
    /// `None` once the other end has closed.
    end: Option<End>,
    /// mio reports only changes, so this stays set until the pipe would block.
    is_ready: bool,
}

impl Children {
    pub fn new(token: Token) -> Self {
        Self { token, running: Vec::new(), dismissed: Vec::new(), may_have_exits: false }
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty() && self.dismissed.is_empty()
    }

    /// Call for an event on any of the pipes, and for SIGCHLD.
    pub fn handle_readiness(&mut self) {
        self.may_have_exits = true;
        for Process { input, output, errors, .. } in &mut self.running {
            input.is_ready = input.end.is_some();
            output.is_ready = output.end.is_some();
            errors.is_ready = errors.end.is_some();
        }
    }

    pub fn poll_timeout(&self, programs: &Programs) -> Option<Instant> {
        let pipes = self.running.iter().filter_map(|it| it.poll_timeout(programs.streams(it.id)?));
        pipes.chain(programs.has_work().then(Instant::now)).chain(programs.poll_timeout()).min()
    }

    /// Reads each pipe at most once, so that a flood cannot hold up the loop.
    pub fn serve(&mut self, game: &mut Game, registry: &Registry, buffer: &mut [u8], now: Instant) {
        let may_have_exits = std::mem::take(&mut self.may_have_exits);
        for process in &mut self.running {
            if let Some(streams) = game.programs_mut().streams_mut(process.id) {
                if may_have_exits {
                    process.check_exit(streams, buffer, now);
                }
                process.read(streams, buffer, now);
                process.write(streams);
            }
        }
        game.run_programs(now);
        while let Some(request) = game.programs_mut().poll_process_request() {
            match request {
                ProcessRequest::Start(launch) => {
                    match Process::start(&launch, registry, self.token) {
                        Ok(process) => self.running.push(process),
                        Err(error) => game.handle_failed_start(launch.id, &error, now),
                    }
                }
                ProcessRequest::End(id) => {
                    for mut process in self.running.extract_if(.., |process| process.id == id) {
                        process.guard.dismiss();
                        self.dismissed.push(process);
                    }
                }
            }
        }
        for process in &mut self.running {
            let streams = game.programs_mut().streams_mut(process.id);
            streams.into_iter().for_each(|streams| process.write(streams));
        }
        self.dismissed.retain_mut(|process| !process.has_ended());
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        let deadline = Instant::now() + EXIT_GRACE_PERIOD;
        self.running.iter_mut().for_each(|process| process.guard.dismiss());
        for process in self.running.iter_mut().chain(&mut self.dismissed) {
            while is_running(&mut process.script) && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(2));
            }
            // The script may have left the group.
            let _already_gone = process.script.kill();
        }
    }
}

impl Process {
    fn start(launch: &Launch, registry: &Registry, token: Token) -> io::Result<Self> {
        // Else a script could read the password from our environment or memory, through /proc.
        #[cfg(target_os = "linux")]
        rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
        #[cfg(target_os = "freebsd")]
        rustix::process::set_dumpable_behavior(
            None,
            rustix::process::DumpableBehavior::NotDumpable,
        )?;

        let (input, stdin) = pipes::to_child(registry, token)?;
        let (output, stdout) = pipes::from_child(registry, token)?;
        let (errors, stderr) = pipes::from_child(registry, token)?;
        let (input, output, errors) = (Pipe::new(input), Pipe::new(output), Pipe::new(errors));

        let guard = Guard::start()?;
        let spawn = |command: &mut Command| {
            command.args(&launch.arguments).envs(launch.variables.clone());
            command.env_remove(PASSWORD_VARIABLE).process_group(guard.group().as_raw_pid());
            command.stdin(stdin.try_clone()?).stdout(stdout.try_clone()?);
            command.stderr(stderr.try_clone()?).spawn()
        };
        let program = user_file::resolve(Path::new(""), &launch.program);
        let script = match spawn(&mut Command::new(&program)) {
            // The shell's `exec` searches PATH again, and reads a file with no #! line as a script.
            Err(error) if Errno::from_io_error(&error) == Some(Errno::NOEXEC) => {
                spawn(Command::new("/bin/sh").args(["-c", r#"exec "$0" "$@""#]).arg(program))
            }
            started => started,
        }?;

        Ok(Self { id: launch.id, script, guard, input, output, errors })
    }

    fn poll_timeout(&self, streams: &Streams) -> Option<Instant> {
        let can_read = self.output.is_ready && streams.wants_output();
        let can_write = self.input.is_ready && !streams.unsent().is_empty();
        if can_read || can_write {
            return Some(Instant::now());
        }
        self.errors.is_ready.then(|| streams.errors.wanted_at().unwrap_or_else(Instant::now))
    }

    fn has_ended(&mut self) -> bool {
        if is_running(&mut self.guard.0) {
            return false;
        }
        // The script may have left the group.
        let _already_gone = self.script.kill();
        !is_running(&mut self.script)
    }

    /// Asks about this one process only: the private world's supervisor is a child too.
    fn check_exit(&mut self, streams: &mut Streams, buffer: &mut [u8], now: Instant) {
        if streams.exit.is_none()
            && let Ok(Some(status)) = self.script.try_wait()
        {
            streams.exit = Some(status);
            self.guard.dismiss();
            for _ in 0..LAST_READS {
                streams.errors.handle_bytes(self.errors.read(buffer), now);
            }
        }
    }

    fn read(&mut self, streams: &mut Streams, buffer: &mut [u8], now: Instant) {
        if streams.wants_output() {
            streams.handle_output(self.output.read(buffer));
            // A process that the script has left behind may hold the pipe open for ever.
            if !self.output.is_ready && (self.output.end.is_none() || streams.exit.is_some()) {
                self.output.end = None;
                streams.handle_end_of_output();
            }
        }
        if streams.errors.wanted_at().is_none_or(|at| at <= now) {
            streams.errors.handle_bytes(self.errors.read(buffer), now);
        }
    }

    fn write(&mut self, streams: &mut Streams) {
        while self.input.is_ready && !streams.unsent().is_empty() {
            streams.handle_sent(self.input.transfer(|end| end.write(streams.unsent())));
        }
        if self.input.end.is_none() {
            streams.handle_sent(streams.unsent().len());
        }
    }
}

impl<End> Pipe<End> {
    fn new(end: End) -> Self {
        Self { end: Some(end), is_ready: true }
    }

    /// Gives the number of bytes that were moved.
    fn transfer(&mut self, transfer: impl FnOnce(&mut End) -> io::Result<usize>) -> usize {
        let Some(end) = self.end.as_mut().filter(|_| self.is_ready) else { return 0 };
        match transfer(end).map_err(|error| error.kind()) {
            Ok(length @ 1..) => return length,
            Err(ErrorKind::Interrupted) => {}
            Err(ErrorKind::WouldBlock) => self.is_ready = false,
            Ok(0) | Err(_) => (self.end, self.is_ready) = (None, false),
        }
        0
    }
}

impl Pipe<Receiver> {
    fn read<'b>(&mut self, buffer: &'b mut [u8]) -> &'b [u8] {
        let length = self.transfer(|end| end.read(buffer));
        &buffer[..length]
    }
}

impl Guard {
    fn start() -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        // Not named after us, so that a kill by name spares it.
        shell.args(["-c", GUARD, "script-guard"]).env_remove(PASSWORD_VARIABLE);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let guard = shell.process_group(0).spawn();
        guard.map(Self).map_err(|error| io::Error::other(format!("/bin/sh: {error}")))
    }

    fn group(&self) -> Pid {
        Pid::from_child(&self.0)
    }

    fn dismiss(&mut self) {
        if self.0.stdin.take().is_some() {
            // A script may have stopped its whole group.
            let _already_gone = kill_process_group(self.group(), Signal::CONT);
        }
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if is_running(&mut self.0) && kill_process_group(self.group(), Signal::KILL).is_ok() {
            let _killed = self.0.wait();
        }
    }
}

fn is_running(child: &mut Child) -> bool {
    matches!(child.try_wait(), Ok(None))
}
