//! A game that goes through a relay: the link, and the transport process that carries it.

use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use mio::{Registry, Token};

use super::transport::Transport;
use crate::app::App;
use crate::game::LinkFailure;
use crate::protocol::{Address, Request, Secrets};
use crate::relay::client::RelayClient;
use crate::relay::config::RelayConfig;
use crate::relay::sync::{SyncDriver, SyncJob};
use crate::relay::transcript::{Transcript, sanitize};
use crate::relay::via::{NO_RELAY_YET, Via};
use crate::relay::wire::ClientRequest;

const CTRL_C: u8 = 3;

/// Nothing wakes the loop when ssh has logged in, so that is checked for.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// After so many checks that find a login and no relay, the player is told of the likely cause.
const CHECKS_BEFORE_REMARK: u32 = 5;

/// A login may be waiting for a second factor on another device.
const CHECKS_BEFORE_FAILURE: u32 = 60;

pub struct Relayed {
    pub link: RelayClient,
    pub transport: Option<Transport>,
    pub sync: SyncDriver,
    pub block_file: PathBuf,
    pub transcript: Transcript,
    /// What the transport has written to its terminal, and the player has yet to see.
    pub prompt: String,
    /// Whether the transport's latest text is for the terminal, and not for the game's messages.
    pub wants_terminal: bool,
    /// Whether the transport's last text on its terminal lacks a final newline.
    pub is_asking: bool,
    has_prompted: bool,
    /// What a login has printed in place of the relay's greeting.
    chatter: Transcript,
    /// When to check on a login, until the relay answers, and how many checks have found one.
    login_check: Option<(Instant, u32)>,
    via: Via,
}

impl Relayed {
    pub fn begin(relay: &RelayConfig, server: &Address, now: Instant) -> Self {
        Self {
            link: relay.new_game(server, now),
            transport: None,
            sync: SyncDriver::default(),
            block_file: relay.block_file(server),
            transcript: Transcript::default(),
            prompt: String::new(),
            wants_terminal: false,
            is_asking: false,
            has_prompted: false,
            chatter: Transcript::default(),
            login_check: None,
            via: relay.via.clone(),
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.link.poll_timeout().into_iter().chain(self.transport_timeout()).min()
    }

    fn transport_timeout(&self) -> Option<Instant> {
        let check = self.login_check.filter(|_| !self.is_asking).map(|(at, _)| at);
        self.transport.as_ref()?.poll_timeout().or(check)
    }

    /// Whether [`Self::read`] is due even if nothing has come.
    pub fn is_watching_transport(&self) -> bool {
        self.transport_timeout().is_some()
    }

    pub fn start_transport(&mut self, registry: &Registry, token: Token, now: Instant) {
        let (program, arguments) = self.via.command(!self.link.has_connected());
        self.transcript.restart();
        (self.is_asking, self.has_prompted, self.chatter) = Default::default();
        self.login_check = Some((now + CHECK_INTERVAL, 0));
        match Transport::start(program, &arguments, registry, token) {
            Ok(transport) => self.transport = Some(transport),
            Err(error) => {
                self.link.handle_connection_lost(&format!("cannot run `{program}`: {error}"), now)
            }
        }
    }

    /// Returns whether there may be more to read.
    pub fn read(&mut self, buffer: &mut [u8], now: Instant) -> bool {
        let may_prompt = self.may_prompt();
        let Some(transport) = &mut self.transport else { return false };
        let bytes = transport.read(buffer, now);
        let mut has_more = !bytes.is_empty();
        if has_more {
            self.link.handle_bytes(bytes, now);
            self.login_check.take_if(|_| !may_prompt || self.link.is_accepted());
            self.chatter.push(if may_prompt { bytes } else { &[] });
        }
        if let stderr @ [_, ..] = transport.read_stderr(buffer) {
            self.transcript.push(stderr);
            (self.link.last_failure, has_more) = (self.transcript.last_line(), true);
        }
        let prompt = transport.read_prompt(buffer);
        has_more |= !prompt.is_empty();
        let prompt = sanitize(prompt);
        match transport.poll_exit(now) {
            Some(code) if !has_more => self.handle_exit(code, now),
            _ if !prompt.is_empty() && self.may_prompt() => self.handle_prompt(&prompt, now),
            _ => self.check_login(now),
        }
        self.is_asking &= self.may_prompt();
        // While reconnecting, the game's screen stays up unless the transport asks a question.
        self.wants_terminal = may_prompt && (!self.link.has_connected() || self.has_prompted);
        has_more
    }

    fn handle_prompt(&mut self, text: &str, now: Instant) {
        (self.is_asking, self.has_prompted) = (!text.ends_with('\n'), true);
        self.prompt += text;
        self.login_check = Some((now + CHECK_INTERVAL, 0));
        self.link.handle_prompt(text, now);
    }

    fn handle_exit(&mut self, code: Option<i32>, now: Instant) {
        self.transcript.end_line();
        let (last_line, is_greeted) = (self.transcript.last_line(), self.link.is_greeted());
        if !is_greeted {
            self.chatter.lines().iter().for_each(|line| self.transcript.remark(line));
        }
        let explanation = self.via.explain(code, &last_line, is_greeted);
        // The top row may be too short for it.
        if let Some(explanation) = explanation.as_ref().filter(|_| self.link.has_connected()) {
            self.transcript.remark(&format!("{}: {explanation}.", self.via));
        }
        let cause = match last_line.trim().trim_end_matches('.').trim_start_matches("error: ") {
            "" => "the link to the relay was closed",
            words => words,
        };
        self.transport = None;
        self.link.handle_connection_lost(explanation.as_deref().unwrap_or(cause), now);
    }

    /// ssh reads its stdin only once it has logged in. Of another transport, only the greeting tells.
    fn check_login(&mut self, now: Instant) {
        let is_due = |&(at, _): &(Instant, u32)| at <= now && !self.is_asking;
        let Some((_, checks)) = self.login_check.filter(is_due) else { return };
        let is_logged_in = self.link.is_greeted()
            || matches!(self.via, Via::Ssh { .. })
                && self.transport.as_ref().is_some_and(Transport::has_read_input);
        let checks = if is_logged_in { checks + 1 } else { 0 };
        self.login_check = Some((now + CHECK_INTERVAL, checks));
        match checks {
            CHECKS_BEFORE_REMARK => {
                self.transcript.remark(&format!("{}: {NO_RELAY_YET}.", self.via))
            }
            CHECKS_BEFORE_FAILURE => self.link.handle_connection_lost(NO_RELAY_YET, now),
            _ => {}
        }
    }

    /// For a game that has ended: `None` if the game server is the cause.
    pub fn failure(&self) -> Option<LinkFailure> {
        let (host, words) = (self.via.to_string(), self.transcript.lines());
        (!self.link.was_closed_by_relay).then_some(LinkFailure { host, words })
    }

    pub fn may_prompt(&self) -> bool {
        self.transport.is_some() && !self.link.is_greeted()
    }

    /// Keys that have come while the transport has the terminal. Ctrl-C gives up connecting.
    pub fn handle_keys(&mut self, keys: &[u8], is_answer: bool, screen: &mut Vec<u8>) {
        match &mut self.transport {
            _ if keys.contains(&CTRL_C) => {
                screen.extend(b"^C\r\n");
                self.link.close("you gave up connecting to the relay");
            }
            Some(transport) if is_answer => transport.answer(keys),
            _ => {}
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
