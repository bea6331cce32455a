//! One connection of a client that the relay has accepted: when a frame goes out, and what is in it.

use std::time::{Duration, Instant};

use super::outbox::Outbox;
use super::window::Window;
use crate::relay::codec::{Encoder, FULL_FRAME, builtin_atlas_hash};
use crate::relay::wire::{Hello, ServerEvent, ServerMessage, TimedAck, Version};
use crate::world::map::Map;

/// The packets of one tick of the server come within this time, and should share a frame.
const COALESCING_DELAY: Duration = Duration::from_millis(10);

/// A step's map may come this long after its `comc`, from a server that waits for TCP's acknowledgement.
const MAX_SCREEN_DELAY: Duration = Duration::from_millis(50);

/// Unzipped bytes of static data after which a frame ends, so that the client can show progress.
const LOADING_FRAME: usize = 2 << 10;

/// Chat is counted on to zip this well at most, since the next lines may be less alike.
const MAX_ZIP_RATIO: usize = 4;

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(5);

/// Heartbeats and probes pass a full window, up to this many frames.
const MAX_IN_FLIGHT: usize = 64;

/// A client whose acknowledgement is this late may no longer see what its character does.
const ACK_TIMEOUT: Duration = Duration::from_secs(3);

/// The client keeps its requests until the relay confirms them.
const REQUESTS_PER_RECEIPT: u64 = 32;

/// Whether the client's moves can be taken as meant for the game as it is now.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    Full,
    /// The client has fallen silent.
    Lost,
    /// Bytes have come, but may be old. A probe frame is due, to get a fresh acknowledgement.
    ToProbe,
    /// The client is trusted again after this many more acknowledgements.
    Probing(usize),
}

pub struct Session {
    encoder: Encoder,
    /// The number of the next event to send.
    next: u64,
    window: Window,
    last_frame: Instant,
    coalescing_since: Option<Instant>,
    awaits_screen_until: Option<Instant>,
    /// Whether the next event is static data.
    is_loading: bool,
    /// The bytes of chat in the frame that is being filled, and how well the last such frame zipped.
    chat_bytes: usize,
    zip_ratio: usize,
    reported_chat: usize,
    shown_revision: Option<u64>,
    confirmed: u64,
    pub owes_pong: bool,
    trust: Trust,
}

impl Session {
    pub fn new(hello: &Hello, next: u64, received: u64, now: Instant) -> Self {
        let mut encoder = Encoder::new(hello.builtin_atlas == builtin_atlas_hash());
        if hello.version() > Version::One {
            encoder.push(&ServerMessage::Version(hello.version()));
        }
        encoder.push(&ServerMessage::Received(received));
        Self {
            encoder,
            next,
            window: Window::new(hello.version() > Version::One, now),
            last_frame: now,
            coalescing_since: None,
            awaits_screen_until: None,
            is_loading: false,
            chat_bytes: 0,
            zip_ratio: 1,
            reported_chat: 0,
            shown_revision: None,
            confirmed: received,
            owes_pong: false,
            trust: Trust::ToProbe,
        }
    }

    pub fn is_trusted(&self) -> bool {
        self.trust == Trust::Full
    }

    pub fn handle_activity(&mut self, bytes: usize) {
        self.window.bytes_heard = self.window.bytes_heard.saturating_add(bytes);
        if self.trust == Trust::Lost {
            self.trust = Trust::ToProbe;
        }
    }

    pub fn handle_timed_ack(&mut self, ack: &TimedAck, outbox: &mut Outbox, now: Instant) {
        self.window.learn(ack, now);
        self.handle_ack(ack.ages.len(), outbox);
    }

    pub fn handle_ack(&mut self, frames: usize, outbox: &mut Outbox) {
        let frames = self.window.len().min(frames);
        if let Some(number) = self.window.acknowledge(frames) {
            outbox.confirm(number);
        }
        if let Trust::Probing(left) = self.trust {
            self.trust = if frames >= left { Trust::Full } else { Trust::Probing(left - frames) };
        }
    }

    pub fn handle_claim(&mut self, claim: &crate::relay::wire::Claim) {
        if self.encoder.handle_claim(claim) {
            self.shown_revision = None;
        }
    }

    /// Returns whether the client has just been found to be overdue.
    pub fn handle_timeout(&mut self, last_heard: Instant, now: Instant) -> bool {
        let is_overdue = self.overdue_at(last_heard).is_some_and(|at| at <= now);
        if is_overdue {
            self.trust = Trust::Lost;
        }
        is_overdue
    }

    fn overdue_at(&self, last_heard: Instant) -> Option<Instant> {
        let sent = self.window.oldest_sent_at().filter(|_| self.is_trusted())?;
        Some(last_heard.max(sent) + ACK_TIMEOUT)
    }

    fn data_due_at(&self) -> Option<Instant> {
        let ready = self.coalescing_since? + COALESCING_DELAY;
        let ready = self.awaits_screen_until.map_or(ready, |until| until.max(ready));
        self.window.opens_at(ready, self.is_loading)
    }

    fn frame_due_at(&self) -> Option<Instant> {
        let heartbeat = self.last_frame + HEARTBEAT_INTERVAL;
        let due = match self.trust {
            Trust::ToProbe => self.last_frame,
            _ => self.data_due_at().unwrap_or(heartbeat),
        };
        (self.window.len() < MAX_IN_FLIGHT).then_some(due)
    }

    pub fn poll_timeout(&self, last_heard: Instant) -> Option<Instant> {
        self.frame_due_at().into_iter().chain(self.overdue_at(last_heard)).min()
    }

    pub fn poll_frame(
        &mut self,
        outbox: &mut Outbox,
        map: Option<&Map>,
        received: u64,
        now: Instant,
    ) -> Option<Vec<u8>> {
        let map = map.filter(|map| self.shown_revision != Some(map.revision()));
        let owes_receipt = received >= self.confirmed + REQUESTS_PER_RECEIPT;
        let has_chat = outbox.waiting_chat() > 0 && self.window.room_for_chat() > 0;
        if self.next < outbox.end() || has_chat || map.is_some() || self.owes_pong || owes_receipt {
            self.coalescing_since.get_or_insert(now);
        }
        self.is_loading = outbox.get(self.next).is_some_and(is_static);
        self.await_screen(outbox, map.is_some(), now);
        self.frame_due_at().filter(|&due| due <= now)?;
        let is_due = self.data_due_at().is_some_and(|due| due <= now);
        if is_due || self.window.opens_at(now, self.is_loading) == Some(now) {
            if owes_receipt {
                self.encoder.push(&ServerMessage::Received(received));
                self.confirmed = received;
            }
            self.fill(outbox, map);
        }
        let is_heartbeat =
            self.trust == Trust::ToProbe || self.last_frame + HEARTBEAT_INTERVAL <= now;
        if self.encoder.is_empty() && !is_heartbeat {
            return None;
        }
        if let Some(timing) = self.window.poll_timing() {
            self.encoder.push(&ServerMessage::Timing(timing));
        }
        let frame = self.encoder.frame();
        if let chat_bytes @ 1.. = std::mem::take(&mut self.chat_bytes) {
            self.zip_ratio = (chat_bytes / frame.len()).clamp(1, MAX_ZIP_RATIO);
        }
        self.window.push(frame.len(), self.next, now);
        self.last_frame = now;
        if self.trust == Trust::ToProbe {
            self.trust = Trust::Probing(self.window.len());
        }
        Some(frame)
    }

    /// On a narrow line, a screen that just misses the frame of its `comc` would come much later.
    fn await_screen(&mut self, outbox: &Outbox, has_screen: bool, now: Instant) {
        let last = outbox.end().checked_sub(1).filter(|&last| last >= self.next);
        let ends_with_answer = matches!(
            last.and_then(|last| outbox.get(last)),
            Some(ServerEvent::Packet(packet)) if packet.starts_with(b"comc ")
        );
        if !ends_with_answer && has_screen {
            self.awaits_screen_until = self.awaits_screen_until.map(|until| until.min(now));
        } else if ends_with_answer && self.data_due_at().is_some_and(|due| due <= now) {
            let delay = self.window.frame_overhead().min(MAX_SCREEN_DELAY);
            if delay > COALESCING_DELAY {
                self.awaits_screen_until.get_or_insert(now + delay);
            }
        }
    }

    /// A screen shows the newest state, so it follows all the events that led there, except chat.
    fn fill(&mut self, outbox: &mut Outbox, map: Option<&Map>) {
        if std::mem::take(&mut self.owes_pong) {
            self.encoder.push(&ServerMessage::Pong);
        }
        let chat_room = (self.window.room_for_chat() * self.zip_ratio).min(FULL_FRAME / 2);
        loop {
            let is_chat = self.chat_bytes < chat_room && outbox.number_chat(self.next);
            let Some(event) = outbox.get(self.next) else { break };
            let is_loading = self.window.is_timed && is_static(event);
            if self.encoder.len() >= if is_loading { LOADING_FRAME } else { FULL_FRAME } {
                return;
            }
            self.encoder.push(&ServerMessage::Event(event.clone()));
            self.next += 1;
            if is_chat && let ServerEvent::Packet(packet) = event {
                self.chat_bytes += packet.len();
            }
        }
        let waiting = outbox.waiting_chat();
        if std::mem::replace(&mut self.reported_chat, waiting) != waiting {
            self.encoder.push(&ServerMessage::ChatWaiting(waiting as u32));
        }
        if let Some(map) = map {
            self.encoder.push_screen(map, self.shown_revision.is_none());
            self.shown_revision = Some(map.revision());
        }
        (self.coalescing_since, self.awaits_screen_until) = (None, None);
    }
}

fn is_static(event: &ServerEvent) -> bool {
    matches!(event, ServerEvent::Info(_) | ServerEvent::Atlas(..))
}
