//! The relay's own loop, in a detached process that holds one game from one connection of its
//! client to the next.

mod proxy;

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use mio::net::{UnixListener, UnixStream};
use mio::{Events, Interest, Poll, Token, Waker};
pub use proxy::attach;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook_mio::v1_0::Signals;

use crate::event_loop::connection::{Broken, Connection, Trouble};
use crate::protocol::address::Address;
use crate::relay::server::{Host, RelayServer};
use crate::relay::space::{Answer, Request};
use crate::relay::wire::MAX_ATLAS_BYTES;
use crate::storage::spaces::Spaces;

/// There are few sources, and trying one costs little, so all share a token.
const ANY: Token = Token(0);

struct Files {
    data: PathBuf,
    spaces: Spaces,
}

impl Host for Files {
    fn choose(&mut self, server: &Address) -> Option<Vec<u8>> {
        self.spaces = Spaces::new(self.data.join("spaces"), &server.to_string());
        // An address holds no slash.
        let path = self.data.join("atlases").join(format!("{server}.tsv"));
        let mut atlas = Vec::new();
        File::open(&path).ok()?.take(MAX_ATLAS_BYTES as u64 + 1).read_to_end(&mut atlas).ok()?;
        if atlas.len() > MAX_ATLAS_BYTES {
            log::warn!("{} is not sent: it has more than {MAX_ATLAS_BYTES} bytes", path.display());
            return None;
        }
        Some(atlas)
    }

    fn open_space(&mut self, character: &str) -> Answer {
        self.spaces.open(character)
    }

    fn change_space(&mut self, request: Request) -> Answer {
        self.spaces.change(request)
    }
}

struct Daemon {
    relay: RelayServer<Files>,
    poll: Poll,
    waker: Arc<Waker>,
    listener: UnixListener,
    client: Option<UnixStream>,
    /// The frames that may be on their way bound it.
    unsent: Vec<u8>,
    server: Option<Connection>,
    buffer: Vec<u8>,
}

/// Its stdin is the listening `socket`.
pub fn run(socket: &Path, data: PathBuf) -> anyhow::Result<()> {
    // Out of reach of whatever ends the login. It fails only when a shell has made us a job.
    let _ = rustix::process::setsid();
    let outcome = Daemon::new(data).and_then(Daemon::run);
    let _already_gone = std::fs::remove_file(socket);
    Ok(outcome.inspect_err(|error| log::warn!("relay: {error}"))?)
}

impl Daemon {
    fn new(data: PathBuf) -> io::Result<Self> {
        let listener =
            std::os::unix::net::UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
        listener.set_nonblocking(true)?;
        let (mut listener, poll) = (UnixListener::from_std(listener), Poll::new()?);
        poll.registry().register(&mut listener, ANY, Interest::READABLE)?;
        Ok(Self {
            relay: RelayServer::new(
                Files { spaces: Spaces::new(data.clone(), ""), data },
                Instant::now(),
            ),
            waker: Arc::new(Waker::new(poll.registry(), ANY)?),
            poll,
            listener,
            client: None,
            unsent: Vec::new(),
            server: None,
            buffer: vec![0; 16 * 1024],
        })
    }

    fn run(mut self) -> io::Result<()> {
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM])?;
        self.poll.registry().register(&mut signals, ANY, Interest::READABLE)?;
        let mut events = Events::with_capacity(8);
        loop {
            let now = Instant::now();
            let has_more = self.turn(now)?;
            if self.relay.is_over(now) || signals.pending().any(|signal| signal != SIGHUP) {
                return Ok(());
            }
            let deadlines = [
                self.relay.poll_timeout(),
                self.server.as_ref().and_then(Connection::poll_timeout),
                has_more.then_some(now),
            ];
            let timeout = deadlines
                .into_iter()
                .flatten()
                .min()
                .map(|at| at.saturating_duration_since(Instant::now()));
            match self.poll.poll(&mut events, timeout) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => result?,
            }
        }
    }

    /// Reads each side once, so that neither can starve the other. Says whether there may be more.
    fn turn(&mut self, now: Instant) -> io::Result<bool> {
        while let Ok((client, _)) = self.listener.accept() {
            let interest = Interest::READABLE | Interest::WRITABLE;
            self.poll.registry().register(self.client.insert(client), ANY, interest)?;
            self.unsent.clear();
            self.relay.handle_line(now);
        }
        let mut has_more = self.read_client(now);
        if !has_more {
            self.relay.handle_timeout(now);
        }
        if let Some(address) = self.relay.poll_server() {
            self.server = Some(Connection::begin(&address, ANY, &self.waker, now)?);
        }
        match self.serve_server(now) {
            Ok(more) => has_more |= more,
            Err(Broken(reason)) => self.relay.handle_disconnected(&reason),
        }
        self.server.take_if(|_| self.relay.is_closed());
        self.client.take_if(|_| !self.relay.has_line());
        self.write_client(now);
        Ok(has_more)
    }

    fn read_client(&mut self, now: Instant) -> bool {
        match self.client.as_mut().map(|client| client.read(&mut self.buffer)) {
            None => return false,
            Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => return false,
            Some(Ok(length @ 1..)) => self.relay.handle_bytes(&self.buffer[..length], now),
            Some(_) => self.relay.handle_line_lost(now),
        }
        true
    }

    /// If it fails, reading will find that out.
    fn write_client(&mut self, now: Instant) {
        self.unsent.extend(self.relay.poll_bytes(now).unwrap_or_default());
        if !self.unsent.is_empty()
            && let Some(Ok(written)) = self.client.as_mut().map(|client| client.write(&self.unsent))
        {
            self.unsent.drain(..written);
        }
    }

    fn serve_server(&mut self, now: Instant) -> Result<bool, Broken> {
        let Some(server) = &mut self.server else { return Ok(false) };
        if server.advance(self.poll.registry(), now)? {
            self.relay.handle_connected();
        }
        let has_more = server.receive(&mut self.buffer, now)?;
        while let Some(packet) = server.poll_packet() {
            self.relay.handle_packet(&packet, now);
        }
        if let Some(trouble) = server.poll_trouble(now) {
            self.relay.handle_trouble(trouble.map(Trouble::describe));
        }
        while let Some(request) = self.relay.poll_request(now) {
            server.send(&request);
        }
        server.flush()?;
        Ok(has_more)
    }
}
