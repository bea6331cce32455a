//! Splits output into small writes, with pauses between them.
//!
//! ssh delivers a packet only when all of it has arrived, and makes one of all that it finds
//! waiting. On a thin link, one large write would thus look like a long silence.

use std::time::{Duration, Instant};

const PORTION: usize = 512;
const PAUSE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Throttle {
    unsent: Vec<u8>,
    /// The earliest time for the next write, if the last was a full portion.
    next: Option<Instant>,
}

impl Throttle {
    pub fn push(&mut self, bytes: &[u8]) {
        self.unsent.extend(bytes);
    }

    pub fn poll(&mut self, now: Instant) -> Option<Vec<u8>> {
        if self.unsent.is_empty() || self.next.is_some_and(|next| now < next) {
            return None;
        }
        let length = self.unsent.len().min(PORTION);
        self.next = (length == PORTION).then(|| now + PAUSE);
        Some(self.unsent.drain(..length).collect())
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.next.filter(|_| !self.unsent.is_empty())
    }

    pub fn into_rest(self) -> Vec<u8> {
        self.unsent
    }
}
