//! Reading and writing without blocking the loop.

use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};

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

/// Returns whether `file` becomes ready within the time.
pub fn wait(file: impl AsFd, flags: PollFlags, timeout: Duration) -> bool {
    let timeout = Timespec::try_from(timeout).unwrap_or_default();
    let poll = || rustix::event::poll(&mut [PollFd::new(&file, flags)], Some(&timeout));
    rustix::io::retry_on_intr(poll).is_ok_and(|ready| ready > 0)
}
