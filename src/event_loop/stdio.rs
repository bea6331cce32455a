//! Stdin and stdout, for headless play.
//!
//! Other processes may share them, so they stay blocking, and each is asked whether it is ready first.

use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd};
use std::time::Duration;

use filedescriptor::{POLLIN, POLLOUT};
use mio::unix::SourceFd;
use mio::{Interest, Registry, Token};
use rustix::pipe::PIPE_BUF;

use super::nonblocking::wait;

pub struct Stdio {
    /// Bytes that stdout has not taken yet.
    pub output: Vec<u8>,
}

impl Stdio {
    pub fn open(registry: &Registry, token: Token) -> Self {
        let (input, output) = (io::stdin().as_raw_fd(), io::stdout().as_raw_fd());
        for (descriptor, interest) in [(input, Interest::READABLE), (output, Interest::WRITABLE)] {
            // A plain file cannot be registered, and is always ready.
            let _is_a_file = registry.register(&mut SourceFd(&descriptor), token, interest);
        }
        Self { output: Vec::new() }
    }

    pub fn is_readable(&self) -> bool {
        wait(io::stdin(), POLLIN, Duration::ZERO)
    }

    /// Call only if stdin is readable. The slice is empty at its end.
    pub fn read<'b>(&self, buffer: &'b mut [u8]) -> io::Result<&'b [u8]> {
        let length = rustix::io::read(io::stdin(), &mut *buffer)?;
        Ok(&buffer[..length])
    }

    /// Writes for as long as stdout has room within `timeout`. Returns whether it still has a reader.
    pub fn flush(&mut self, timeout: Duration) -> io::Result<bool> {
        while !self.output.is_empty() && wait(io::stdout(), POLLOUT, timeout) {
            let portion = &self.output[..self.output.len().min(PIPE_BUF)];
            match rustix::io::write(io::stdout().as_fd(), portion) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(false),
                written => drop(self.output.drain(..written?)),
            }
        }
        Ok(true)
    }
}
