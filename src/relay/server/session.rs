//! One connection of a client that the relay has accepted: when a frame goes out, and what is in it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::outbox::Outbox;
use crate::relay::codec::{Encoder, FULL_FRAME, builtin_atlas_hash};
use crate::relay::wire::{Hello, ServerMessage, Version};
use crate::world::map::Map;

/// How many frames may be unacknowledged. With one, the link would stand idle for each round trip.
const WINDOW: usize = 2;

/// The packets of one tick of the server come within this time, and should share a frame.
const COALESCING_DELAY: Duration = Duration::from_millis(10);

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
    /// When each unacknowledged frame was sent, and the value of `next` after it.
    in_flight: VecDeque<(Instant, u64)>,
    last_frame: Instant,
    coalescing_since: Option<Instant>,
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
            in_flight: VecDeque::new(),
            last_frame: now,
            coalescing_since: None,
            shown_revision: None,
            confirmed: received,
            owes_pong: false,
            trust: Trust::ToProbe,
        }
    }

    pub fn is_trusted(&self) -> bool {
        self.trust == Trust::Full
    }

    pub fn handle_activity(&mut self) {
        if self.trust == Trust::Lost {
            self.trust = Trust::ToProbe;
        }
    }

    pub fn handle_ack(&mut self, frames: u32, outbox: &mut Outbox) {
        let frames = self.in_flight.len().min(frames as usize);
        if let Some((_, number)) = self.in_flight.drain(..frames).next_back() {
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
        let (sent, _) = self.in_flight.front().filter(|_| self.is_trusted())?;
        Some(last_heard.max(*sent) + ACK_TIMEOUT)
    }

    fn frame_due_at(&self) -> Option<Instant> {
        let data = self.coalescing_since.filter(|_| self.in_flight.len() < WINDOW);
        let due = match self.trust {
            Trust::ToProbe => self.last_frame,
            _ => {
                data.map_or(self.last_frame + HEARTBEAT_INTERVAL, |since| since + COALESCING_DELAY)
            }
        };
        (self.in_flight.len() < MAX_IN_FLIGHT).then_some(due)
    }

    pub fn poll_timeout(&self, last_heard: Instant) -> Option<Instant> {
        self.frame_due_at().into_iter().chain(self.overdue_at(last_heard)).min()
    }

    pub fn poll_frame(
        &mut self,
        outbox: &Outbox,
        map: Option<&Map>,
        received: u64,
        now: Instant,
    ) -> Option<Vec<u8>> {
        let map = map.filter(|map| self.shown_revision != Some(map.revision()));
        let owes_receipt = received >= self.confirmed + REQUESTS_PER_RECEIPT;
        if self.next < outbox.end() || map.is_some() || self.owes_pong || owes_receipt {
            self.coalescing_since.get_or_insert(now);
        }
        self.frame_due_at().filter(|&due| due <= now)?;
        if self.in_flight.len() < WINDOW {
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
        self.in_flight.push_back((now, self.next));
        self.last_frame = now;
        if self.trust == Trust::ToProbe {
            self.trust = Trust::Probing(self.in_flight.len());
        }
        Some(self.encoder.frame())
    }

    /// A screen shows the newest state, so it follows all the events that led there.
    fn fill(&mut self, outbox: &Outbox, map: Option<&Map>) {
        if std::mem::take(&mut self.owes_pong) {
            self.encoder.push(&ServerMessage::Pong);
        }
        while let Some(event) = outbox.get(self.next) {
            if self.encoder.len() >= FULL_FRAME {
                return;
            }
            self.encoder.push(&ServerMessage::Event(event.clone()));
            self.next += 1;
        }
        if let Some(map) = map {
            self.encoder.push_screen(map, self.shown_revision.is_none());
            self.shown_revision = Some(map.revision());
        }
        self.coalescing_since = None;
    }
}
