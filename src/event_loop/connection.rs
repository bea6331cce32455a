//! The socket to a server, from the look-up of its name on. Nothing here blocks.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token, Waker};

use super::errand::Errand;
use crate::address::Address;
use crate::protocol::frame::{Deframer, write_packet};

/// For the look-up, and for each of the name's addresses.
const PATIENCE: Duration = Duration::from_secs(10);

/// Far more than a server that reads at all ever leaves waiting.
const MOST_UNSENT: usize = 1 << 20;

type Addresses = std::vec::IntoIter<SocketAddr>;

enum State {
    Resolving(Errand<io::Result<Addresses>>),
    /// With the addresses that are still untried.
    Connecting(Addresses),
    Open,
}

pub struct Connection {
    state: State,
    stream: Option<TcpStream>,
    token: Token,
    deadline: Option<Instant>,
    received: Deframer,
    unsent: Vec<u8>,
}

/// The connection is over. The text says why, in a player's words.
pub struct Broken(pub String);

impl From<&str> for Broken {
    fn from(cause: &str) -> Self {
        Self(cause.into())
    }
}

impl From<io::Error> for Broken {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::ConnectionRefused => {
                "the connection was refused; check the port, and that the server is running".into()
            }
            ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => {
                "the server dropped the connection".into()
            }
            _ => Self(format!("the connection failed: {error}")),
        }
    }
}

impl Connection {
    pub fn begin(
        address: &Address,
        token: Token,
        waker: &Arc<Waker>,
        now: Instant,
    ) -> io::Result<Self> {
        let target = (address.host.clone(), address.port);
        Ok(Self {
            state: State::Resolving(Errand::start(waker, move || target.to_socket_addrs())?),
            stream: None,
            token,
            deadline: Some(now + PATIENCE),
            received: Deframer::default(),
            unsent: Vec::new(),
        })
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.deadline
    }

    /// Moves on towards being connected, and says whether that has just happened.
    pub fn advance(&mut self, registry: &Registry, now: Instant) -> Result<bool, Broken> {
        let expired = self.deadline.is_some_and(|deadline| deadline <= now);
        let (mut untried, mut cause): (Addresses, Broken) = match (&mut self.state, &self.stream) {
            (State::Resolving(lookup), _) => match lookup.poll() {
                Some(Ok(addresses)) => (addresses, "the name has no address".into()),
                Some(Err(_)) => {
                    return Err(
                        "no such host was found; check its spelling and your network".into()
                    );
                }
                None if expired => return Err("timed out while looking up the name".into()),
                None => return Ok(false),
            },
            (State::Connecting(untried), Some(stream)) => match stream.take_error()? {
                Some(error) => (std::mem::take(untried), error.into()),
                None if stream.peer_addr().is_ok() => {
                    stream.set_nodelay(true)?;
                    (self.state, self.deadline) = (State::Open, None);
                    return Ok(true);
                }
                None if expired => {
                    (std::mem::take(untried), "timed out: nothing answers at that address".into())
                }
                None => return Ok(false),
            },
            _ => return Ok(false),
        };
        while let Some(address) = untried.next() {
            match TcpStream::connect(address) {
                Ok(stream) => {
                    registry.register(
                        self.stream.insert(stream),
                        self.token,
                        Interest::READABLE | Interest::WRITABLE,
                    )?;
                    (self.state, self.deadline) =
                        (State::Connecting(untried), Some(now + PATIENCE));
                    return Ok(false);
                }
                Err(error) => cause = error.into(),
            }
        }
        Err(cause)
    }

    /// One read. Says whether there may be more.
    pub fn receive(&mut self, buffer: &mut [u8]) -> Result<bool, Broken> {
        let (State::Open, Some(stream)) = (&self.state, &mut self.stream) else { return Ok(false) };
        match stream.read(buffer) {
            Ok(0) => Err("the server closed the connection".into()),
            Ok(length) => {
                self.received.handle_bytes(&buffer[..length]);
                Ok(true)
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    pub fn poll_packet(&mut self) -> Option<Bytes> {
        self.received.poll_packet()
    }

    pub fn send(&mut self, packet: &[u8]) {
        write_packet(&mut self.unsent, packet);
    }

    pub fn flush(&mut self) -> Result<(), Broken> {
        while !self.unsent.is_empty()
            && let (State::Open, Some(stream)) = (&self.state, &mut self.stream)
        {
            match stream.write(&self.unsent) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error.into()),
                Err(_) if self.unsent.len() > MOST_UNSENT => {
                    return Err("the server has stopped reading".into());
                }
                Err(_) => break,
            }
        }
        Ok(())
    }
}
