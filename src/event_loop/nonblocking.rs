//! Reading and writing without blocking the loop.

use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::time::{Duration, Instant};

use filedescriptor::{Error, pollfd};

/// Writes as much of `pending` as `to` has room for, and leaves the rest in `pending`.
pub fn write_pending(to: &mut impl Write, pending: &mut Vec<u8>) -> io::Result<()> {
    while !pending.is_empty() {
        match to.write(pending) {
            Ok(written @ 1..) => drop(pending.drain(..written)),
            Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
            _ => break,
        }
    }
    Ok(())
}

/// The time until the earliest of the deadlines, as a timeout for `Poll`.
pub fn time_until(deadlines: impl IntoIterator<Item = Option<Instant>>) -> Option<Duration> {
    Some(deadlines.into_iter().flatten().min()?.saturating_duration_since(Instant::now()))
}

/// Returns whether `file` becomes ready within the time, for `POLLIN` or `POLLOUT`.
///
/// macOS's `poll` does not work on terminals, so there this crate's calls `select`.
pub fn wait(file: impl AsFd, events: i16, timeout: Duration) -> bool {
    let mut files = [pollfd { fd: file.as_fd().as_raw_fd(), events, revents: 0 }];
    loop {
        match filedescriptor::poll(&mut files, Some(timeout)) {
            Err(Error::Poll(error) | Error::Io(error))
                if error.kind() == ErrorKind::Interrupted => {}
            ready => return ready.is_ok_and(|count| count > 0),
        }
    }
}
