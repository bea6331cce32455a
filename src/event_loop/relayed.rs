//! A game that goes through a relay: the link, and the transport process that carries it.

use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::Instant;

use mio::{Registry, Token};

use super::transport::Transport;
use crate::app::App;
use crate::protocol::{Address, Request, Secrets};
use crate::relay::client::RelayClient;
use crate::relay::config::RelayConfig;
use crate::relay::sync::{SyncDriver, SyncJob};
use crate::relay::via::Via;
use crate::relay::wire::ClientRequest;

const CTRL_C: u8 = 3;

pub struct Relayed {
    pub link: RelayClient,
    pub transport: Option<Transport>,
    pub sync: SyncDriver,
    pub block_file: PathBuf,
    via: Via,
}

impl Relayed {
    pub fn begin(relay: &RelayConfig, server: &Address, now: Instant) -> Self {
        Self {
            link: relay.new_game(server, now),
            transport: None,
            sync: SyncDriver::default(),
            block_file: relay.block_file(server),
            via: relay.via.clone(),
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let exit = self.transport.as_ref().and_then(Transport::poll_timeout);
        self.link.poll_timeout().into_iter().chain(exit).min()
    }

    pub fn start_transport(&mut self, registry: &Registry, token: Token, now: Instant) {
        let (program, arguments) = self.via.command(!self.link.has_connected());
        match Transport::start(program, &arguments, registry, token) {
            Ok(transport) => self.transport = Some(transport),
            Err(error) => {
                self.link.handle_connection_lost(&format!("cannot run `{program}`: {error}"), now)
            }
        }
    }

    /// Returns the transport's prompts and stderr text, and whether there may be more to read.
    pub fn read(&mut self, buffer: &mut [u8], now: Instant) -> (String, bool) {
        let Some(transport) = &mut self.transport else { return Default::default() };
        let bytes = transport.read(buffer, now);
        let has_more = !bytes.is_empty();
        if has_more {
            self.link.handle_bytes(bytes, now);
        }
        let (stderr, prompt) = (transport.read_stderr(buffer), transport.read_prompt(buffer));
        let has_more = has_more || !stderr.is_empty() || !prompt.is_empty();
        if !stderr.is_empty() {
            self.link.last_failure = transport.last_stderr_line();
        }
        if !has_more && let Some(code) = transport.poll_exit(now) {
            let cause = self.via.explain(code, &transport.last_stderr_line());
            self.transport = None;
            self.link.handle_connection_lost(&cause, now);
        }
        if !prompt.is_empty() && !self.link.is_greeted() {
            self.link.handle_prompt(&prompt, now);
        }
        (stderr + &prompt, has_more)
    }

    pub fn may_prompt(&self) -> bool {
        self.transport.is_some() && !self.link.is_greeted()
    }

    /// While reconnecting, the game's screen stays up unless the transport asks a question.
    pub fn wants_terminal(&self) -> bool {
        self.may_prompt() && (!self.link.has_connected() || self.has_prompted())
    }

    pub fn has_prompted(&self) -> bool {
        self.transport.as_ref().is_some_and(|transport| transport.has_prompted)
    }

    /// Passes the player's keys to the transport's prompt. Ctrl-C gives up connecting.
    pub fn answer(&mut self, keys: &[u8], screen: &mut Vec<u8>) {
        match &mut self.transport {
            _ if keys.contains(&CTRL_C) => {
                screen.extend(b"^C\r\n");
                self.link.close("you gave up connecting to the relay");
            }
            Some(transport) => transport.answer(keys),
            None => {}
        }
    }

    pub fn send(&mut self, request: &Request, app: &mut App, now: Instant) {
        // A request from the command queue is forwarded by the queue, not sent as a packet.
        if !request.is_queued() {
            self.link.forward(app.queue_mut(), now);
            self.link.send(ClientRequest::Packet(request.encode(Secrets::Send)), now);
        }
    }

    pub fn flush(&mut self, app: &mut App, now: Instant) {
        self.link.forward(app.queue_mut(), now);
        self.write(now);
    }

    fn write(&mut self, now: Instant) {
        if let Some(transport) = &mut self.transport {
            transport.write(&self.link.poll_bytes(now).unwrap_or_default());
        }
    }

    pub fn finish_sync(&mut self, job: SyncJob, now: Instant) {
        if let Some(request) = self.sync.finish(job) {
            self.link.send(ClientRequest::Space(request), now);
            self.write(now);
        }
    }

    pub fn shut_down(self) -> Option<JoinHandle<()>> {
        self.transport?.shut_down(&self.link.into_last_bytes()?).ok()
    }
}
