//! The TCP connection to a server, including the look-up of its name. Nothing here blocks.

use std::io::{self, ErrorKind, Read};
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token, Waker};
use rustix::net::sockopt;

use super::nonblocking::write_pending;
use super::worker::Worker;
use crate::client::SERVER_CLOSED;
use crate::protocol::Address;
use crate::protocol::frame::{Deframer, write_packet};
use crate::solo::acknowledge_now;
use crate::text::Text;

/// Applies to the name's look-up, and again to each of its addresses.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A server that leaves this many bytes unread has stopped reading.
const MAX_UNSENT_BYTES: usize = 1 << 20;

/// The kernel probes an idle connection, so a dead one ends within 90 s and an idle client never wakes.
const KEEPALIVE_IDLE: Duration = Duration::from_secs(30);
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(10);
const KEEPALIVE_PROBES: u32 = 6;

const FLOOD_AFTER: Duration = Duration::from_secs(2);
const STALL_AFTER: Duration = Duration::from_secs(5);

const NO_SUCH_HOST: &str = "no such host was found; check its spelling and your network";
const NO_ANSWER: &str = "timed out: nothing answers at that address";

type Addresses = std::vec::IntoIter<SocketAddr>;

enum State {
    Resolving(Worker<io::Result<Addresses>>),
    /// Holds the addresses that are still untried.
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
    /// Since when the socket has always had more to read.
    behind_since: Option<Instant>,
    warning: Option<Warning>,
}

/// The bytes that go with a socket to another process: part of a packet received, and those unsent.
pub type Leftovers = (Vec<u8>, Vec<u8>);

/// What is wrong with a server that is still connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warning {
    Flood,
    Stall,
}

impl Warning {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Flood => "The server is flooding the connection. Your keys still work.",
            Self::Stall => "The server has stalled in the middle of a packet. Waiting…",
        }
    }
}

/// The connection is over. The text says why, in a player's words.
pub struct Disconnected(pub String);

impl From<&str> for Disconnected {
    fn from(cause: &str) -> Self {
        Self(cause.into())
    }
}

impl From<io::Error> for Disconnected {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::ConnectionRefused => {
                "the connection was refused; check the port, and that the server is running".into()
            }
            ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => {
                "the server dropped the connection".into()
            }
            ErrorKind::TimedOut => "timed out: the server can no longer be reached".into(),
            _ => Self(format!("the connection failed: {error}")),
        }
    }
}

impl Connection {
    pub fn begin(to: &Address, token: Token, waker: &Arc<Waker>, now: Instant) -> io::Result<Self> {
        let target = (to.host.clone(), to.port);
        let mut lookup = Worker::new(waker);
        lookup.run(move || target.to_socket_addrs())?;
        Ok(Self {
            state: State::Resolving(lookup),
            stream: None,
            token,
            deadline: Some(now + CONNECT_TIMEOUT),
            received: Deframer::default(),
            unsent: Vec::new(),
            last_heard: None,
            behind_since: None,
            warning: None,
        })
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.deadline.or(self.stalls_at().filter(|_| self.warning.is_none()))
    }

    fn stalls_at(&self) -> Option<Instant> {
        Some(self.last_heard.filter(|_| self.received.is_mid_packet())? + STALL_AFTER)
    }

    /// Returns `Some` when a warning begins or ends. Call it after reading, and at the timeout.
    pub fn poll_warning(&mut self, now: Instant) -> Option<Option<Warning>> {
        let flood =
            self.behind_since.filter(|&since| since + FLOOD_AFTER <= now).map(|_| Warning::Flood);
        let warning = flood.or(self.stalls_at().filter(|&at| at <= now).map(|_| Warning::Stall));
        (std::mem::replace(&mut self.warning, warning) != warning).then_some(warning)
    }

    /// Takes the next step of connecting. Returns true once, when the connection has just opened.
    pub fn advance(&mut self, registry: &Registry, now: Instant) -> Result<bool, Disconnected> {
        let expired = self.deadline.is_some_and(|deadline| deadline <= now);
        let (mut untried, mut cause): (_, Disconnected) = match (&mut self.state, &self.stream) {
            (State::Resolving(lookup), _) => match lookup.poll() {
                Some(Ok(addresses)) => (addresses, "the name has no address".into()),
                Some(Err(_)) => return Err(NO_SUCH_HOST.into()),
                None if expired => return Err("timed out while looking up the name".into()),
                None => return Ok(false),
            },
            (State::Connecting(untried), Some(stream)) => match stream.take_error()? {
                Some(error) => (std::mem::take(untried), error.into()),
                None if stream.peer_addr().is_ok() => {
                    configure(stream)?;
                    (self.state, self.deadline) = (State::Open, None);
                    return Ok(true);
                }
                None if expired => (std::mem::take(untried), NO_ANSWER.into()),
                None => return Ok(false),
            },
            _ => return Ok(false),
        };
        while let Some(address) = untried.next() {
            match TcpStream::connect(address) {
                Ok(stream) => {
                    let interest = Interest::READABLE | Interest::WRITABLE;
                    registry.register(self.stream.insert(stream), self.token, interest)?;
                    self.state = State::Connecting(untried);
                    self.deadline = Some(now + CONNECT_TIMEOUT);
                    return Ok(false);
                }
                Err(error) => cause = error.into(),
            }
        }
        Err(cause)
    }

    /// Reads once, and returns whether there may be more.
    pub fn receive(&mut self, buffer: &mut [u8], now: Instant) -> Result<bool, Disconnected> {
        let (State::Open, Some(stream)) = (&self.state, &mut self.stream) else { return Ok(false) };
        match stream.read(buffer) {
            Ok(0) => Err(SERVER_CLOSED.into()),
            Ok(length) => {
                if self.last_heard.replace(now).is_none() {
                    check_opening(&buffer[..length])?;
                }
                acknowledge_now(stream);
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

    /// All that another process needs to carry on with this connection.
    pub fn parts(&mut self) -> Option<(&mut TcpStream, Leftovers)> {
        Some((self.stream.as_mut()?, (self.received.buffered().into(), self.unsent.clone())))
    }

    /// Closes this open connection, and carries on with another process's.
    pub fn replace(
        &mut self,
        mut stream: TcpStream,
        (received, unsent): Leftovers,
        registry: &Registry,
    ) -> io::Result<()> {
        registry.register(&mut stream, self.token, Interest::READABLE | Interest::WRITABLE)?;
        (self.stream, self.received, self.unsent) = (Some(stream), Deframer::default(), unsent);
        self.received.handle_bytes(&received);
        Ok(())
    }

    pub fn poll_packet(&mut self) -> Option<Bytes> {
        self.received.poll_packet()
    }

    pub fn send(&mut self, packet: &[u8]) {
        write_packet(&mut self.unsent, packet);
    }

    pub fn flush(&mut self) -> Result<(), Disconnected> {
        if let (State::Open, Some(stream)) = (&self.state, &mut self.stream) {
            write_pending(stream, &mut self.unsent)?;
            if self.unsent.len() > MAX_UNSENT_BYTES {
                return Err("the server has stopped reading".into());
            }
        }
        Ok(())
    }
}

fn configure(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    sockopt::set_socket_keepalive(stream, true)?;
    sockopt::set_tcp_keepidle(stream, KEEPALIVE_IDLE)?;
    sockopt::set_tcp_keepintvl(stream, KEEPALIVE_INTERVAL)?;
    Ok(sockopt::set_tcp_keepcnt(stream, KEEPALIVE_PROBES)?)
}

/// Crossfire begins with the length of a short packet, and most other protocols with words.
fn check_opening(bytes: &[u8]) -> Result<(), Disconnected> {
    if bytes.first().is_none_or(|&high_byte| high_byte < b' ') {
        return Ok(());
    }
    let start = Text::lines(&bytes[..bytes.len().min(40)]).into_iter().next().unwrap_or_default();
    Err(Disconnected(format!("another protocol was spoken (`{start}`)")))
}
