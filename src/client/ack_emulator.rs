//! Acknowledges commands in place of a server that does not, at the pace of the character.
//!
//! The queue, held keys, travel and scripts then work as on any other server.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::TICK;
use crate::protocol::{Acknowledgement, Dialect, Request, Stat, StatChange};

const MAX_ACTION: Duration = Duration::from_secs(2);

/// The speed stat of a character that acts once a tick.
const FULL_SPEED: u32 = 100_000;

#[derive(Debug, Default)]
pub struct AckEmulator {
    /// Zero until the server has sent the character's speed.
    action_time: Duration,
    due: VecDeque<(Instant, u16)>,
}

impl AckEmulator {
    pub fn handle_stats(&mut self, changes: &[StatChange]) {
        for change in changes {
            if let StatChange::Number(Stat::SPEED, speed) = *change
                && let Ok(speed @ 1..) = u32::try_from(speed)
            {
                self.action_time = (TICK * FULL_SPEED / speed).min(MAX_ACTION);
            }
        }
    }

    /// Gives the request in the form that the server takes.
    pub fn translate(&mut self, request: Request, dialect: Dialect, now: Instant) -> Request {
        match request {
            Request::Command { serial, count, text } if !dialect.has_acknowledgements() => {
                self.expect(serial, now);
                Request::PlainCommand { count, text }
            }
            other => other,
        }
    }

    /// Acknowledges a command when the character has had the time for it.
    pub fn expect(&mut self, serial: u16, now: Instant) {
        let start = self.due.back().map_or(now, |&(last, _)| last.max(now));
        self.due.push_back((start + self.action_time.max(TICK), serial));
    }

    /// Drops the pending acknowledgements. Through a relay, the relay's emulator sends them.
    pub fn forget(&mut self) {
        self.due.clear();
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.due.front().map(|&(at, _)| at)
    }

    /// A `comc`, to be handled as if the server had sent it.
    pub fn poll_packet(&mut self, now: Instant) -> Option<Vec<u8>> {
        let (_, serial) = self.due.pop_front_if(|(at, _)| *at <= now)?;
        Some(Acknowledgement { serial, action_time: self.action_time.max(TICK) }.encode())
    }
}
