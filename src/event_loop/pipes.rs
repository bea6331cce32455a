//! Pipes to and from a child. Our end does not block and wakes the loop; the child's is a plain one.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;

use mio::unix::pipe::{Receiver, Sender};
use mio::{Interest, Registry, Token};

pub fn to_child(registry: &Registry, token: Token) -> io::Result<(Sender, PipeReader)> {
    let (theirs, ours) = io::pipe()?;
    let mut ours = Sender::from(OwnedFd::from(ours));
    ours.set_nonblocking(true)?;
    registry.register(&mut ours, token, Interest::WRITABLE)?;
    Ok((ours, theirs))
}

pub fn from_child(registry: &Registry, token: Token) -> io::Result<(Receiver, PipeWriter)> {
    let (ours, theirs) = io::pipe()?;
    let mut ours = Receiver::from(OwnedFd::from(ours));
    ours.set_nonblocking(true)?;
    registry.register(&mut ours, token, Interest::READABLE)?;
    Ok((ours, theirs))
}
