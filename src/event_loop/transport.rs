//! The process that carries the link, such as ssh.
//!
//! It gets a terminal of its own. Whatever it writes there is a question for the player, and
//! it can neither scribble on the game's screen nor steal its keys.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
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
use crate::text::{PASSWORD_VARIABLE, Text, clean_except};

/// After its output has ended, for the exit code that says why.
const WAIT_FOR_EXIT: Duration = Duration::from_secs(1);

const MAX_FAREWELL: Duration = Duration::from_secs(3);
const MAX_REMEMBERED: usize = 1 << 10;

pub struct Transport {
    child: Child,
    input: Option<Sender>,
    unsent: Vec<u8>,
    output: Receiver,
    output_ended: Option<Instant>,
    terminal: Terminal,
    has_prompted: bool,
    /// A terminal too, or ssh would not ask for a security key's touch.
    errors: Terminal,
    remarks: Vec<u8>,
}

struct Terminal {
    master: File,
    /// With nobody at the other side, the master would report errors.
    _slave: OwnedFd,
}

impl Terminal {
    fn open(registry: &Registry, token: Token) -> io::Result<(Self, Pts)> {
        let (master, slave) = pty_process::blocking::open().map_err(io::Error::other)?;
        rustix::io::ioctl_fionbio(&master, true)?;
        registry.register(&mut SourceFd(&master.as_raw_fd()), token, Interest::READABLE)?;
        let terminal = Self {
            master: OwnedFd::from(master).into(),
            _slave: slave.as_fd().try_clone_to_owned()?,
        };
        Ok((terminal, slave))
    }

    fn read<'b>(&mut self, buffer: &'b mut [u8]) -> &'b [u8] {
        let length = self.master.read(buffer).unwrap_or(0);
        &buffer[..length]
    }
}

/// A prompt may quote the other host, so of all control characters only those of a plain line pass.
fn harmless(bytes: &[u8]) -> String {
    clean_except(&String::from_utf8_lossy(bytes), &['\r', '\n', '\x08'])
}

impl Transport {
    pub fn start(
        program: &str,
        arguments: &[String],
        registry: &Registry,
        token: Token,
    ) -> io::Result<Self> {
        let (input, stdin) = pipes::to_child(registry, token)?;
        let (output, stdout) = pipes::from_child(registry, token)?;
        let ((terminal, controlling), (errors, stderr)) =
            (Terminal::open(registry, token)?, Terminal::open(registry, token)?);
        let child = Command::new(program)
            .args(arguments)
            .env_remove(PASSWORD_VARIABLE)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr.as_fd().try_clone_to_owned()?)
            .spawn(controlling)
            .map_err(io::Error::other)?;
        Ok(Self {
            child,
            input: Some(input),
            unsent: Vec::new(),
            output,
            output_ended: None,
            terminal,
            has_prompted: false,
            errors,
            remarks: Vec::new(),
        })
    }

    /// One read of the link. It is empty if nothing has come.
    pub fn read<'b>(&mut self, buffer: &'b mut [u8], now: Instant) -> &'b [u8] {
        match self.output.read(buffer) {
            Ok(length @ 1..) => return &buffer[..length],
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            _ => drop(self.output_ended.get_or_insert(now)),
        }
        &[]
    }

    pub fn read_prompt(&mut self, buffer: &mut [u8]) -> String {
        let bytes = self.terminal.read(buffer);
        self.has_prompted |= !bytes.is_empty();
        harmless(bytes)
    }

    pub fn read_remarks(&mut self, buffer: &mut [u8]) -> String {
        let bytes = self.errors.read(buffer);
        self.remarks.extend(bytes);
        self.remarks.drain(..self.remarks.len().saturating_sub(MAX_REMEMBERED));
        harmless(bytes)
    }

    pub fn has_prompted(&self) -> bool {
        self.has_prompted
    }

    pub fn last_remark(&self) -> Text {
        Text::lines(&self.remarks).pop().unwrap_or_default()
    }

    /// Keys that a full terminal has no room for are lost, as on a real one.
    pub fn answer(&mut self, keys: &[u8]) {
        let _lost = self.terminal.master.write(keys);
    }

    /// A transport that has stopped reading is found out by its output's end, or by the silence.
    pub fn write(&mut self, bytes: &[u8]) {
        self.unsent.extend(bytes);
        if let Some(input) = &mut self.input {
            let _noticed_by_reading = write_pending(input, &mut self.unsent);
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.output_ended.map(|ended| ended + WAIT_FOR_EXIT)
    }

    /// Once it has ended, its exit code if it has one.
    pub fn poll_end(&mut self, now: Instant) -> Option<Option<i32>> {
        let deadline = self.poll_timeout()?;
        let status = self.child.try_wait().ok().flatten();
        status.map(|status| status.code()).or((deadline <= now).then_some(None))
    }

    /// Gives it a little time to deliver `last_bytes`, on a thread, so that the keys go on working.
    pub fn leave(mut self, last_bytes: &[u8]) -> io::Result<JoinHandle<()>> {
        self.write(last_bytes);
        let deadline = Instant::now() + MAX_FAREWELL;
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
        // Once it is reaped its id may be a stranger's, and the kernel has hung up on its group.
        if matches!(self.child.try_wait(), Ok(None)) {
            let _already_gone = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _reaped = self.child.wait();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompt_keeps_its_lines_and_loses_its_escape_codes() {
        assert_eq!(harmless(b"a\x1b]0;t\x07\r\nyes\x08 \x08: "), "a]0;t\r\nyes\x08 \x08: ");
    }
}
