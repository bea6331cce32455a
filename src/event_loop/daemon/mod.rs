//! The event loop of the relay daemon: a detached process that keeps one game open while its client
//! disconnects and reconnects.

mod handover;
mod proxy;

use std::io::{self, ErrorKind, Read};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use handover::Offer;
use mio::net::{UnixListener, UnixStream};
use mio::{Events, Interest, Poll, Token, Waker};
pub use proxy::attach;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook_mio::v1_0::Signals;

use super::connection::{Connection, Disconnected, Warning};
use super::nonblocking::{time_until, write_pending};
use super::saving::SHUTDOWN_TIMEOUT;
use super::worker::Worker;
use crate::relay::host::HostFiles;
use crate::relay::server::RelayServer;
use crate::relay::space::Answer;

/// There are few sources, and trying one costs little, so all share a token.
const ANY: Token = Token(0);

struct Daemon {
    relay: RelayServer<HostFiles>,
    /// Writes the save spaces, one request at a time.
    worker: Worker<Answer>,
    poll: Poll,
    waker: Arc<Waker>,
    listener: UnixListener,
    client: Option<UnixStream>,
    /// Bytes for the client. The relay limits its unacknowledged frames, so this stays small.
    unsent: Vec<u8>,
    server: Option<Connection>,
    offer: Option<Offer>,
    buffer: Vec<u8>,
}

/// Runs the daemon. Its stdin must be the listener that is bound to `socket`.
pub fn run(socket: &Path, data: PathBuf) -> anyhow::Result<()> {
    // Detaches from the SSH login. This fails only if a shell has started the daemon as a job.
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
        let waker = Arc::new(Waker::new(poll.registry(), ANY)?);
        Ok(Self {
            relay: RelayServer::new(HostFiles::new(data), Instant::now()),
            worker: Worker::new(&waker),
            waker,
            poll,
            listener,
            client: None,
            unsent: Vec::new(),
            server: None,
            offer: None,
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
                self.offer = None;
                return self.finish_saving();
            }
            let server = self.server.as_ref().and_then(Connection::poll_timeout);
            let timeout = time_until([self.relay.poll_timeout(), server, has_more.then_some(now)]);
            match self.poll.poll(&mut events, timeout) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => result?,
            }
        }
    }

    /// Reads each side once, so that neither can starve the other. Returns whether there may be more.
    fn turn(&mut self, now: Instant) -> io::Result<bool> {
        while let Ok((client, _)) = self.listener.accept() {
            let interest = Interest::READABLE | Interest::WRITABLE;
            self.poll.registry().register(self.client.insert(client), ANY, interest)?;
            self.unsent.clear();
            self.relay.handle_client_connected(now);
        }
        let mut has_more = self.read_client(now);
        if !has_more {
            self.relay.handle_timeout(now);
        }
        self.worker.poll().into_iter().for_each(|answer| self.relay.handle_space_answer(answer));
        self.start_saving()?;
        if let Some(address) = self.relay.poll_server() {
            self.server = Some(Connection::begin(&address, ANY, &self.waker, now)?);
        }
        match self.serve_server(now) {
            Ok(more) => has_more |= more,
            Err(Disconnected(reason)) => self.relay.handle_disconnected(&reason),
        }
        self.server.take_if(|_| self.relay.is_closed);
        self.serve_claims();
        self.client.take_if(|_| !self.relay.has_client());
        self.write_client(now);
        Ok(has_more)
    }

    /// Starts writing the next change to a save space, unless one is being written.
    fn start_saving(&mut self) -> io::Result<()> {
        if !self.worker.is_busy()
            && let Some(request) = self.relay.space_requests.pop_front()
        {
            let spaces = self.relay.host.spaces.clone();
            self.worker.run(move || spaces.change(request))?;
        }
        Ok(())
    }

    fn finish_saving(&mut self) -> io::Result<()> {
        let deadline = Instant::now() + SHUTDOWN_TIMEOUT;
        while self.worker.wait(deadline).is_some() {
            self.start_saving()?;
        }
        Ok(())
    }

    fn read_client(&mut self, now: Instant) -> bool {
        match self.client.as_mut().map(|client| client.read(&mut self.buffer)) {
            None => return false,
            Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => return false,
            Some(Ok(length @ 1..)) => self.relay.handle_bytes(&self.buffer[..length], now),
            Some(_) => self.relay.handle_client_lost(now),
        }
        true
    }

    fn write_client(&mut self, now: Instant) {
        self.unsent.extend(self.relay.poll_bytes(now).unwrap_or_default());
        if let Some(client) = &mut self.client {
            let _noticed_by_reading = write_pending(client, &mut self.unsent);
        }
    }

    fn serve_server(&mut self, now: Instant) -> Result<bool, Disconnected> {
        let Some(server) = &mut self.server else { return Ok(false) };
        if server.advance(self.poll.registry(), now)? {
            self.relay.handle_connected();
        }
        let has_more = server.receive(&mut self.buffer, now)?;
        while let Some(packet) = server.poll_packet() {
            self.relay.handle_packet(&packet, now);
        }
        if let Some(warning) = server.poll_warning(now) {
            self.relay.handle_trouble(warning.map(Warning::describe));
        }
        while let Some(request) = self.relay.poll_request(now) {
            let ask = |claim: &_| handover::ask(claim, server, self.poll.registry());
            self.relay.route(request, ask, now).iter().for_each(|request| server.send(request));
        }
        server.flush()?;
        Ok(has_more)
    }
}
