//! The loop's part in a game that goes through a relay: the transport, its prompts, and the files.

use std::io;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::Instant;

use mio::Registry;

use super::server::Server;
use super::transport::Transport;
use super::{Loop, MAX_READS_PER_TURN, SOCKET};
use crate::app::App;
use crate::protocol::address::Address;
use crate::protocol::classic_map::Packing;
use crate::protocol::request::{Request, Secrets};
use crate::relay::blocks::Blocks;
use crate::relay::client::{Event, Options, RelayClient};
use crate::relay::greeting::GameId;
use crate::relay::sync::{Synced, Syncer};
use crate::relay::via::Via;
use crate::relay::wire::{ClientRequest, hash};
use crate::storage::KeyTask;
use crate::storage::private;

const CTRL_C: u8 = 3;

pub struct Relay {
    pub via: Via,
    pub options: Options,
    pub packing: Packing,
    /// For the static data of each server.
    pub cache: PathBuf,
}

pub struct Relayed {
    link: RelayClient,
    via: Via,
    transport: Option<Transport>,
    block_file: PathBuf,
    syncer: Syncer,
    is_sync_due: bool,
}

impl Relayed {
    pub fn begin(relay: &Relay, server: &Address, now: Instant) -> Self {
        // Named by a hash, so that no name leads elsewhere.
        let block_file =
            relay.cache.join(hex::encode(hash(format!("{} {server}", relay.via).as_bytes())));
        let blocks = Blocks::parse(&std::fs::read(&block_file).unwrap_or_default());
        let mut link =
            RelayClient::new(GameId(fastrand::u64(..)), server, relay.options.clone(), blocks, now);
        if relay.packing != Packing::default() {
            link.send(ClientRequest::Packing(relay.packing), now);
        }
        Self {
            link,
            via: relay.via.clone(),
            transport: None,
            block_file,
            syncer: Syncer::default(),
            is_sync_due: false,
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.link
            .poll_timeout()
            .into_iter()
            .chain(self.transport.as_ref().and_then(Transport::poll_timeout))
            .min()
    }

    fn dial(&mut self, registry: &Registry, now: Instant) {
        let (program, arguments) = self.via.command(!self.link.has_connected());
        match Transport::start(program, &arguments, registry, SOCKET) {
            Ok(transport) => self.transport = Some(transport),
            Err(error) => {
                self.link.handle_line_lost(&format!("cannot run `{program}`: {error}"), now)
            }
        }
    }

    /// Gives what the transport has for the player to see, and whether there may be more to read.
    fn read(&mut self, buffer: &mut [u8], now: Instant) -> (String, bool) {
        let Some(transport) = &mut self.transport else { return Default::default() };
        let bytes = transport.read(buffer, now);
        let has_more = !bytes.is_empty();
        if has_more {
            self.link.handle_bytes(bytes, now);
        }
        let (remarks, prompt) = (transport.read_remarks(buffer), transport.read_prompt(buffer));
        let has_more = has_more || !remarks.is_empty() || !prompt.is_empty();
        if !remarks.is_empty() {
            self.link.handle_remark(&transport.last_remark());
        }
        if !has_more && let Some(code) = transport.poll_end(now) {
            let cause = self.via.explain(code, &transport.last_remark());
            self.transport = None;
            self.link.handle_line_lost(&cause, now);
        }
        if !prompt.is_empty() && !self.link.is_greeted() {
            self.link.handle_prompt(&prompt, now);
        }
        (remarks + &prompt, has_more)
    }

    fn may_prompt(&self) -> bool {
        self.transport.is_some() && !self.link.is_greeted()
    }

    /// A failed try at reconnecting is no reason to leave the game's screen, but a question is.
    fn wants_terminal(&self) -> bool {
        self.may_prompt()
            && (!self.link.has_connected()
                || self.transport.as_ref().is_some_and(Transport::has_prompted))
    }

    /// Keys that are typed at the transport's prompt.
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
        // The queue has made a directive of any that came through it.
        if !request.is_queued() {
            self.send_directives(app, now);
            self.link.send(ClientRequest::Packet(request.encode(Secrets::Send)), now);
        }
    }

    fn send_directives(&mut self, app: &mut App, now: Instant) {
        while let Some(directive) = app.poll_directive() {
            self.link.send(ClientRequest::Directive(directive), now);
        }
    }

    pub fn flush(&mut self, app: &mut App, now: Instant) {
        self.send_directives(app, now);
        if let Some(transport) = &mut self.transport {
            transport.write(&self.link.poll_bytes(now).unwrap_or_default());
        }
    }

    /// Without a cache, blocks are simply sent again.
    fn save_blocks(&mut self) {
        if let Some(Err(error)) =
            self.link.blocks.finish().map(|file| private::replace(&self.block_file, &file))
        {
            log::info!("cannot write {}: {error}", self.block_file.display());
        }
    }

    pub fn leave(self) -> Option<JoinHandle<()>> {
        self.transport?.leave(&self.link.farewell()?).ok()
    }
}

impl Loop {
    fn relayed(&mut self) -> Option<&mut Relayed> {
        match &mut self.server {
            Some(Server::Relayed(relayed)) => Some(relayed),
            _ => None,
        }
    }

    pub(super) fn read_relay(&mut self, mut readable: bool, now: Instant) -> io::Result<()> {
        for _ in 0..MAX_READS_PER_TURN {
            let Some(Server::Relayed(relayed)) = &mut self.server else { return Ok(()) };
            let is_ending = relayed.transport.as_ref().and_then(Transport::poll_timeout).is_some();
            if !readable && !is_ending {
                break;
            }
            let text;
            (text, readable) = relayed.read(&mut self.buffer, now);
            if !text.is_empty() && relayed.wants_terminal() {
                self.show_prompt(&text)?;
            }
            self.serve_link(now);
            if !readable {
                break;
            }
        }
        self.ready.socket |= readable;
        self.relayed().into_iter().for_each(|relayed| relayed.link.handle_timeout(now));
        self.serve_link(now);
        Ok(())
    }

    fn serve_link(&mut self, now: Instant) {
        while let Some(Server::Relayed(relayed)) = &mut self.server {
            match relayed.link.poll_event() {
                None if self.app.has_loaded() => return relayed.save_blocks(),
                None => return,
                Some(Event::Dial) => relayed.dial(self.poll.registry(), now),
                Some(Event::HangUp) => relayed.transport = None,
                Some(Event::Packet(packet)) => self.deliver(&packet, now),
                Some(Event::Screen(screen)) => self
                    .app
                    .packets_for(&screen)
                    .iter()
                    .for_each(|packet| self.deliver(packet, now)),
                Some(Event::Space(answer)) => {
                    relayed.syncer.handle_answer(answer);
                    relayed.is_sync_due = true;
                }
                Some(Event::Closed(reason)) => self.disconnect(&reason, now),
                Some(Event::Notice(notice)) => self.app.handle_notice(notice, now),
            }
        }
    }

    fn show_prompt(&mut self, text: &str) -> io::Result<()> {
        if !self.is_prompting {
            self.give_terminal_back();
            self.is_prompting = true;
            self.take_terminal()?;
            if self.relayed().is_some_and(|relayed| relayed.link.has_connected()) {
                self.tty
                    .output
                    .extend(b"\r\nglyphfire is reconnecting to your game. Ctrl-C gives up.\r\n");
            }
        }
        self.tty.output.extend(text.as_bytes());
        Ok(())
    }

    /// Takes the terminal back from a transport that is done with it.
    pub(super) fn check_prompt(&mut self) -> anyhow::Result<()> {
        if self.is_prompting {
            self.serve_link(Instant::now());
            if !self.relayed().is_some_and(|relayed| relayed.may_prompt()) {
                self.tty.flush();
                // The next turn carries out what a failure has led to.
                (self.is_prompting, self.ready.socket) = (false, true);
                self.take_terminal()?;
            }
        }
        Ok(())
    }

    pub(super) fn want_sync(&mut self) {
        self.relayed().into_iter().for_each(|relayed| relayed.is_sync_due = true);
    }

    pub(super) fn sync_if_due(&mut self, now: Instant) -> bool {
        let is_due = self.relayed().is_some_and(|relayed| std::mem::take(&mut relayed.is_sync_due));
        if is_due {
            self.sync(now);
        }
        is_due
    }

    /// Merges what this machine and the relay's save space have of the character.
    pub(super) fn sync(&mut self, now: Instant) {
        while let (Some(Server::Relayed(relayed)), Some((owner, profile))) =
            (&mut self.server, self.app.character_to_sync())
        {
            let synced = relayed.syncer.sync(&owner, profile, &self.key_files);
            if synced == Synced::default() {
                return;
            }
            let Synced { changes, keys_changed, request, notices } = synced;
            let is_saved = self.store(now, |storage| {
                changes.iter().try_for_each(|it| storage.change_profile(it.clone()))
            });
            let Some(relayed) = self.relayed() else { return };
            if !is_saved {
                return relayed.syncer = Syncer::default();
            }
            request
                .into_iter()
                .for_each(|request| relayed.link.send(ClientRequest::Space(request), now));
            changes.into_iter().for_each(|change| self.app.handle_synced(change, now));
            notices.iter().for_each(|notice| self.app.announce(notice, now));
            if keys_changed {
                self.app
                    .handle_key_outcome(self.key_files.perform(Some(&owner), KeyTask::Load), now);
            }
        }
    }
}
