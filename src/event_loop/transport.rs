//! The process that carries the link, such as ssh.
//!
//! The process gets a pseudo-terminal of its own, so it cannot write on the game's screen or read
//! the game's keys. Whatever it writes to that terminal is shown to the player as a prompt.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::process::Child;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use mio::unix::SourceFd;
use mio::unix::pipe::{Receiver, Sender};
use mio::{Interest, Registry, Token};
use pty_process::blocking::{Command, Pts};
use rustix::process::{Pid, Signal, kill_process_group};

use super::nonblocking::write_pending;
use super::pipes;
use crate::text::PASSWORD_VARIABLE;

/// How long to wait for the process's exit code after its output has ended.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Transport {
    child: Child,
    input: Option<Sender>,
    /// A copy of the process's end of `input`, which shows how much it has left unread.
    stdin: PipeReader,
    unsent: Vec<u8>,
    output: Receiver,
    output_ended: Option<Instant>,
    terminal: Terminal,
    /// Stderr must be a terminal too, or ssh would not ask for a security key to be touched.
    errors: Terminal,
}

struct Terminal {
    master: File,
    /// Kept open, because reading the master fails while no slave is open.
    _slave: OwnedFd,
}

impl Terminal {
    fn open(registry: &Registry, token: Token) -> io::Result<(Self, Pts)> {
        let (master, slave) = pty_process::blocking::open().map_err(io::Error::other)?;
        rustix::io::ioctl_fionbio(&master, true)?;
        registry.register(&mut SourceFd(&master.as_raw_fd()), token, Interest::READABLE)?;
        let _slave = slave.as_fd().try_clone_to_owned()?;
        Ok((Self { master: OwnedFd::from(master).into(), _slave }, slave))
    }

    fn read<'b>(&mut self, buffer: &'b mut [u8]) -> &'b [u8] {
        let length = self.master.read(buffer).unwrap_or(0);
        &buffer[..length]
    }
}

impl Transport {
    pub fn start(
        program: &str,
        args: &[String],
        registry: &Registry,
        token: Token,
    ) -> io::Result<Self> {
        let (input, stdin) = pipes::to_child(registry, token)?;
        let (output, stdout) = pipes::from_child(registry, token)?;
        let ((terminal, controlling), (errors, stderr)) =
            (Terminal::open(registry, token)?, Terminal::open(registry, token)?);
        let command = Command::new(program).args(args).env_remove(PASSWORD_VARIABLE);
        let command = command
            .stdin(stdin.try_clone()?)
            .stdout(stdout)
            .stderr(stderr.as_fd().try_clone_to_owned()?);
        let child = command.spawn(controlling).map_err(io::Error::other)?;
        Ok(Self {
            child,
            input: Some(input),
            stdin,
            unsent: Vec::new(),
            output,
            output_ended: None,
            terminal,
            errors,
        })
    }

    /// Reads the link once. The result is empty if nothing has come.
    pub fn read<'b>(&mut self, buffer: &'b mut [u8], now: Instant) -> &'b [u8] {
        match self.output.read(buffer) {
            Ok(length @ 1..) => return &buffer[..length],
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            _ => drop(self.output_ended.get_or_insert(now)),
        }
        &[]
    }

    pub fn read_prompt<'b>(&mut self, buffer: &'b mut [u8]) -> &'b [u8] {
        self.terminal.read(buffer)
    }

    pub fn read_stderr<'b>(&mut self, buffer: &'b mut [u8]) -> &'b [u8] {
        self.errors.read(buffer)
    }

    pub fn has_read_input(&self) -> bool {
        rustix::io::ioctl_fionread(&self.stdin) == Ok(0)
    }

    /// Types at the prompt. Keys that the pseudo-terminal has no room for are lost.
    pub fn answer(&mut self, keys: &[u8]) {
        let _lost = self.terminal.master.write(keys);
    }

    /// Errors are ignored: a dead transport is noticed when its output ends or falls silent.
    pub fn write(&mut self, bytes: &[u8]) {
        self.unsent.extend(bytes);
        if let Some(input) = &mut self.input {
            let _noticed_by_reading = write_pending(input, &mut self.unsent);
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.output_ended.map(|ended| ended + EXIT_TIMEOUT)
    }

    /// `Some` once the process has ended, with its exit code if that is known.
    pub fn poll_exit(&mut self, now: Instant) -> Option<Option<i32>> {
        let deadline = self.poll_timeout()?;
        let status = self.child.try_wait().ok().flatten();
        status.map(|status| status.code()).or((deadline <= now).then_some(None))
    }

    /// Gives the process time to deliver `last_bytes`, on a thread, so that the loop does not wait.
    pub fn shut_down(mut self, last_bytes: &[u8]) -> io::Result<JoinHandle<()>> {
        self.write(last_bytes);
        let deadline = Instant::now() + SHUTDOWN_TIMEOUT;
        std::thread::Builder::new().spawn(move || {
            while self.output_ended.is_none() && Instant::now() < deadline {
                self.write(&[]);
                self.input.take_if(|_| self.unsent.is_empty());
                if self.read(&mut [0; 4096], Instant::now()).is_empty() {
                    std::thread::sleep(Duration::from_millis(5));
                }
            }
        })
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        // A child that has exited is not signalled, because its id may have been reused.
        if matches!(self.child.try_wait(), Ok(None)) {
            let _already_gone = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _reaped = self.child.wait();
        }
    }
}
