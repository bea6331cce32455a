//! The loop's traffic with the server, directly or through a relay.

use std::io;
use std::time::Instant;

use super::connection::{Connection, Disconnected, Warning};
use super::relayed::Relayed;
use super::{Loop, MAX_READS_PER_TURN, SOCKET};
use crate::protocol::Address;
use crate::relay::client::Event;
use crate::storage::Request;
use crate::storage::recording::Recorder;

#[derive(Default)]
pub enum Server {
    #[default]
    None,
    Direct(Connection),
    Relayed(Box<Relayed>),
}

impl Server {
    pub fn poll_timeout(&self) -> Option<Instant> {
        match self {
            Self::None => None,
            Self::Direct(connection) => connection.poll_timeout(),
            Self::Relayed(relayed) => relayed.poll_timeout(),
        }
    }

    fn direct(&mut self) -> Option<&mut Connection> {
        if let Self::Direct(connection) = self { Some(connection) } else { None }
    }

    pub fn relayed(&mut self) -> Option<&mut Relayed> {
        if let Self::Relayed(relayed) = self { Some(relayed) } else { None }
    }
}

impl Loop {
    pub(super) fn connect(&mut self, address: &Address, now: Instant) -> io::Result<()> {
        self.close_connection();
        self.server = match &self.relay {
            None => Server::Direct(Connection::begin(address, SOCKET, &self.waker, now)?),
            Some(relay) => Server::Relayed(Box::new(Relayed::begin(relay, address, now))),
        };
        Ok(())
    }

    pub(super) fn close_connection(&mut self) {
        self.app.handle_trouble(None, Instant::now());
        if let Server::Relayed(relayed) = std::mem::take(&mut self.server) {
            self.closing_transports.retain(|thread| !thread.is_finished());
            self.closing_transports.extend(relayed.shut_down());
        }
    }

    pub(super) fn disconnect(&mut self, reason: &str, now: Instant) {
        self.close_connection();
        self.app.handle_disconnected(reason, now);
    }

    pub(super) fn read_server(&mut self, now: Instant) -> io::Result<()> {
        let readable = std::mem::take(&mut self.socket_ready);
        if let Err(Disconnected(reason)) = self.read_connection(readable, now) {
            self.disconnect(&reason, now);
        }
        if let Some(warning) = self.server.direct().and_then(|it| it.poll_warning(now)) {
            self.app.handle_trouble(warning.map(Warning::describe), now);
        }
        self.read_relay(readable, now)
    }

    fn read_connection(&mut self, readable: bool, now: Instant) -> Result<(), Disconnected> {
        let Server::Direct(connection) = &mut self.server else { return Ok(()) };
        if connection.advance(self.poll.registry(), now)? {
            self.app.handle_connected(now);
        } else if !readable {
            return Ok(());
        }
        for _ in 0..MAX_READS_PER_TURN {
            let Server::Direct(connection) = &mut self.server else { return Ok(()) };
            if !connection.receive(&mut self.buffer, now)? {
                return Ok(());
            }
            while let Some(packet) = self.server.direct().and_then(Connection::poll_packet) {
                self.deliver(&packet, now);
            }
        }
        self.socket_ready = true;
        Ok(())
    }

    fn read_relay(&mut self, mut readable: bool, now: Instant) -> io::Result<()> {
        for _ in 0..MAX_READS_PER_TURN {
            let Server::Relayed(relayed) = &mut self.server else { return Ok(()) };
            if !readable && !relayed.is_watching_transport() {
                break;
            }
            readable = relayed.read(&mut self.buffer, now);
            self.show_transport_words(now)?;
            self.serve_link(now);
            if !readable {
                break;
            }
        }
        self.socket_ready |= readable;
        self.server.relayed().into_iter().for_each(|relayed| relayed.link.handle_timeout(now));
        self.serve_link(now);
        Ok(())
    }

    pub(super) fn serve_link(&mut self, now: Instant) {
        while let Server::Relayed(relayed) = &mut self.server {
            let Some(event) = relayed.link.poll_event() else {
                let blocks = self.app.has_loaded().then(|| relayed.link.blocks.finish()).flatten();
                let save = |blocks| Request::ReplaceCache(relayed.block_file.clone(), blocks);
                return blocks.into_iter().for_each(|blocks| self.storage.push(save(blocks)));
            };
            match event {
                Event::Connect => relayed.start_transport(self.poll.registry(), SOCKET, now),
                Event::Disconnect => relayed.transport = None,
                Event::Packet(packet) => self.deliver(&packet, now),
                Event::Screen(screen) => {
                    let screen = relayed.link.complete(screen, self.app.game().world(), now);
                    self.app.packets_for(&screen).iter().for_each(|it| self.deliver(it, now))
                }
                Event::Space(answer) => {
                    relayed.sync.handle_answer(answer);
                    self.storage.push(Request::Sync);
                }
                Event::Closed(reason) if let Some(failure) = relayed.failure() => {
                    self.close_connection();
                    self.app.with_game(now, |game| game.handle_link_failure(failure, &reason, now));
                }
                Event::Closed(reason) => self.disconnect(&reason, now),
                Event::Notice(notice) => self.app.handle_notice(notice, now),
            }
        }
    }

    fn deliver(&mut self, packet: &[u8], now: Instant) {
        if self.recorder.is_some() && !self.app.game().client().is_hidden_answer(packet) {
            self.record(|recorder| recorder.write_packet(packet, now));
        }
        self.app.handle_packet(packet, now);
    }

    pub(super) fn write_server(&mut self, now: Instant) {
        let dialect = self.app.game().client().dialect();
        while let Some(request) = self.app.poll_request(now) {
            match &mut self.server {
                Server::None => continue,
                Server::Direct(connection) => connection.send(&request.encode_for(dialect)),
                Server::Relayed(relayed) => relayed.send(&request, &mut self.app, now),
            }
            if !self.app.game().client().is_hidden_request(&request) {
                self.record(|recorder| recorder.write_request(&request, now));
            }
        }
        if let Server::Relayed(relayed) = &mut self.server {
            relayed.flush(&mut self.app, now);
        }
        if let Some(Err(Disconnected(reason))) = self.server.direct().map(Connection::flush) {
            self.disconnect(&reason, now);
        }
        self.record(Recorder::flush);
    }

    /// A recording that fails, as on a full disk, is stopped, and play goes on.
    fn record(&mut self, write: impl FnOnce(&mut Recorder) -> io::Result<()>) {
        if let Some(Err(error)) = self.recorder.as_mut().map(write) {
            self.recorder = None;
            self.app.announce(&format!("The recording has stopped: {error}."), Instant::now());
        }
    }
}
