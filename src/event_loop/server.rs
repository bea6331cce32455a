//! The loop's traffic with the server, whichever way that is reached.

use std::io;
use std::time::Instant;

use super::connection::{Broken, Connection, Trouble};
use super::relayed::Relayed;
use super::{Loop, MAX_READS_PER_TURN, SOCKET};
use crate::protocol::address::Address;
use crate::storage::recording::Recorder;

pub enum Server {
    Direct(Connection),
    Relayed(Box<Relayed>),
}

impl Server {
    pub fn poll_timeout(&self) -> Option<Instant> {
        match self {
            Self::Direct(connection) => connection.poll_timeout(),
            Self::Relayed(relayed) => relayed.poll_timeout(),
        }
    }
}

impl Loop {
    pub(super) fn connect(&mut self, address: &Address, now: Instant) -> io::Result<()> {
        self.hang_up();
        self.server = Some(match &self.relay {
            None => Server::Direct(Connection::begin(address, SOCKET, &self.waker, now)?),
            Some(relay) => {
                self.app.delegate_commands();
                Server::Relayed(Box::new(Relayed::begin(relay, address, now)))
            }
        });
        Ok(())
    }

    pub(super) fn hang_up(&mut self) {
        self.app.handle_trouble(None, Instant::now());
        if let Some(Server::Relayed(relayed)) = self.server.take() {
            self.farewells.retain(|farewell| !farewell.is_finished());
            self.farewells.extend(relayed.leave());
        }
    }

    pub(super) fn disconnect(&mut self, reason: &str, now: Instant) {
        self.hang_up();
        self.app.handle_disconnected(reason, now);
    }

    pub(super) fn read_server(&mut self, now: Instant) -> io::Result<()> {
        let readable = std::mem::take(&mut self.ready.socket);
        if let Err(Broken(reason)) = self.read_connection(readable, now) {
            self.disconnect(&reason, now);
        }
        if let Some(trouble) = self.connection().and_then(|connection| connection.poll_trouble(now))
        {
            self.app.handle_trouble(trouble.map(Trouble::describe), now);
        }
        self.read_relay(readable, now)
    }

    fn connection(&mut self) -> Option<&mut Connection> {
        match &mut self.server {
            Some(Server::Direct(connection)) => Some(connection),
            _ => None,
        }
    }

    fn read_connection(&mut self, readable: bool, now: Instant) -> Result<(), Broken> {
        let Some(Server::Direct(connection)) = &mut self.server else { return Ok(()) };
        if connection.advance(self.poll.registry(), now)? {
            self.app.handle_connected(now);
        } else if !readable {
            return Ok(());
        }
        for _ in 0..MAX_READS_PER_TURN {
            let Some(Server::Direct(connection)) = &mut self.server else { return Ok(()) };
            if !connection.receive(&mut self.buffer, now)? {
                return Ok(());
            }
            while let Some(packet) = self.connection().and_then(Connection::poll_packet) {
                self.deliver(&packet, now);
            }
        }
        self.ready.socket = true;
        Ok(())
    }

    pub(super) fn deliver(&mut self, packet: &[u8], now: Instant) {
        self.record(|recorder| recorder.write_packet(packet, now));
        self.app.handle_packet(packet, now);
    }

    pub(super) fn write_server(&mut self, now: Instant) {
        while let Some(request) = self.app.poll_request(now) {
            match &mut self.server {
                None => continue,
                Some(Server::Direct(connection)) => {
                    connection.send(&request.encode_for(self.app.dialect()))
                }
                Some(Server::Relayed(relayed)) => relayed.send(&request, &mut self.app, now),
            }
            self.record(|recorder| recorder.write_request(&request, now));
        }
        if let Some(Server::Relayed(relayed)) = &mut self.server {
            relayed.flush(&mut self.app, now);
        }
        if let Some(Err(Broken(reason))) = self.connection().map(Connection::flush) {
            self.disconnect(&reason, now);
        }
        self.record(Recorder::flush);
    }

    /// A recording that fails, as on a full disk, is given up; play goes on.
    fn record(&mut self, write: impl FnOnce(&mut Recorder) -> io::Result<()>) {
        if let Some(Err(error)) = self.recorder.as_mut().map(write) {
            self.recorder = None;
            self.app.announce(&format!("The recording has stopped: {error}."), Instant::now());
        }
    }
}
