//! The socket to a server, from the look-up of its name on. Nothing here blocks.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token, Waker};

use super::background::BackgroundTask;
use crate::protocol::address::Address;
use crate::protocol::frame::{Deframer, write_packet};
use crate::text::Text;

/// For the look-up, and for each of the name's addresses.
const PATIENCE: Duration = Duration::from_secs(10);

/// RelayServer more than a server that reads at all ever leaves waiting.
const MAX_UNSENT: usize = 1 << 20;

const FLOOD: Duration = Duration::from_secs(2);
const STALL: Duration = Duration::from_secs(5);

type Addresses = std::vec::IntoIter<SocketAddr>;

enum State {
    Resolving(BackgroundTask<io::Result<Addresses>>),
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
    /// When bytes last came. `None` before the first.
    last_heard: Option<Instant>,
    /// Since when the socket has not been read to its end.
    behind_since: Option<Instant>,
    trouble: Option<Trouble>,
}

/// What is wrong with a server that is still connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Flood,
    Stall,
}

impl Trouble {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Flood => "The server is flooding the connection. Your keys still work.",
            Self::Stall => "The server has stalled in the middle of a packet. Waiting…",
        }
    }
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
            state: State::Resolving(BackgroundTask::start(waker, move || {
                target.to_socket_addrs()
            })?),
            stream: None,
            token,
            deadline: Some(now + PATIENCE),
            received: Deframer::default(),
            unsent: Vec::new(),
            last_heard: None,
            behind_since: None,
            trouble: None,
        })
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.deadline.or(self.stalls_at().filter(|_| self.trouble.is_none()))
    }

    fn stalls_at(&self) -> Option<Instant> {
        Some(self.last_heard.filter(|_| self.received.is_mid_packet())? + STALL)
    }

    /// Gives something when a trouble has begun or ended. It is due after reading, and at the timeout.
    pub fn poll_trouble(&mut self, now: Instant) -> Option<Option<Trouble>> {
        let flood = self.behind_since.filter(|&since| since + FLOOD <= now).map(|_| Trouble::Flood);
        let trouble = flood.or(self.stalls_at().filter(|&at| at <= now).map(|_| Trouble::Stall));
        (std::mem::replace(&mut self.trouble, trouble) != trouble).then_some(trouble)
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
    pub fn receive(&mut self, buffer: &mut [u8], now: Instant) -> Result<bool, Broken> {
        let (State::Open, Some(stream)) = (&self.state, &mut self.stream) else { return Ok(false) };
        match stream.read(buffer) {
            Ok(0) => Err("the server closed the connection".into()),
            Ok(length) => {
                if self.last_heard.replace(now).is_none() {
                    check_opening(&buffer[..length])?;
                }
                self.behind_since.get_or_insert(now);
                self.received.handle_bytes(&buffer[..length]);
                Ok(true)
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                self.behind_since = None;
                Ok(false)
            }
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
                Err(_) if self.unsent.len() > MAX_UNSENT => {
                    return Err("the server has stopped reading".into());
                }
                Err(_) => break,
            }
        }
        Ok(())
    }
}

/// Crossfire begins with the length of a short packet, and most other protocols with words.
fn check_opening(bytes: &[u8]) -> Result<(), Broken> {
    if bytes.first().is_none_or(|&high_byte| high_byte < b' ') {
        return Ok(());
    }
    let start = Text::lines(&bytes[..bytes.len().min(40)]).into_iter().next().unwrap_or_default();
    Err(Broken(format!("another protocol was spoken (`{start}`)")))
}
