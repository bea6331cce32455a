//! A script's stdin, stdout and stderr as buffers, each with a bound.

use std::process::ExitStatus;
use std::time::{Duration, Instant};

use bytes::{Buf, BytesMut};

use crate::text::Text;

pub const MAX_LINE_LEN: usize = 8192;
const MAX_UNSENT: usize = 1 << 20;
const MAX_LOGGED_LINES: usize = 1_000;
const MAX_LOGGED_LINE_LEN: usize = 1_000;

/// Limits the reading of stderr to a megabyte a second.
const ERROR_BYTE_COST: Duration = Duration::from_micros(1);

/// Spreads work over time. Each piece has a cost, and the script rests once it is too far ahead.
#[derive(Default)]
pub struct RateLimiter {
    paid_until: Option<Instant>,
}

impl RateLimiter {
    const BURST: Duration = Duration::from_millis(50);

    pub fn spend(&mut self, cost: Duration, now: Instant) {
        self.paid_until = Some(self.paid_until.map_or(now, |until| until.max(now)) + cost);
    }

    /// When work may go on, if the burst allowance is used up.
    pub fn refilled_at(&self, now: Instant) -> Option<Instant> {
        self.paid_until.filter(|&until| until >= now + Self::BURST)
    }
}

#[derive(Default)]
pub struct Streams {
    pub errors: ErrorLog,
    pub exit: Option<ExitStatus>,
    unsent: BytesMut,
    output: BytesMut,
    output_has_ended: bool,
}

impl Streams {
    pub(super) fn new(name: &Text) -> Self {
        let mut streams = Self::default();
        streams.errors.name = name.clone();
        streams
    }

    /// Whether to read stdout. Nothing is read while a line waits, so a full pipe holds the script back.
    pub fn wants_output(&self) -> bool {
        !self.output_has_ended && !self.output.contains(&b'\n')
    }

    pub fn handle_output(&mut self, bytes: &[u8]) {
        self.output.extend_from_slice(bytes);
    }

    pub fn handle_end_of_output(&mut self) {
        self.output_has_ended = true;
        if self.output.last().is_some_and(|&last| last != b'\n') {
            self.output.extend_from_slice(b"\n");
        }
    }

    /// The next line, which may be unfinished, and whether it is whole.
    pub(super) fn peek_line(&self) -> (&[u8], bool) {
        let line = self.output[..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        (line, line.len() < self.output.len())
    }

    pub(super) fn skip_line(&mut self) {
        self.output.advance(self.output.len().min(self.peek_line().0.len() + 1));
    }

    pub(super) fn is_drained(&self) -> bool {
        self.output_has_ended && self.output.is_empty()
    }

    pub fn unsent(&self) -> &[u8] {
        &self.unsent
    }

    pub fn handle_sent(&mut self, length: usize) {
        self.unsent.advance(length.min(self.unsent.len()));
    }

    pub(super) fn is_full(&self) -> bool {
        self.unsent.len() >= MAX_UNSENT
    }

    pub(super) fn send(&mut self, line: &str) {
        self.unsent.extend_from_slice(line.as_bytes());
        self.unsent.extend_from_slice(b"\n");
    }
}

/// Passes stderr on to the log.
#[derive(Default)]
pub struct ErrorLog {
    name: Text,
    line: Vec<u8>,
    logged: usize,
    wanted_at: Option<Instant>,
}

impl ErrorLog {
    /// When more may be read.
    pub fn wanted_at(&self) -> Option<Instant> {
        self.wanted_at
    }

    pub fn handle_bytes(&mut self, bytes: &[u8], now: Instant) {
        let length = u32::try_from(bytes.len()).unwrap_or(u32::MAX);
        self.wanted_at = Some(now + ERROR_BYTE_COST * length);
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.logged > MAX_LOGGED_LINES {
                break;
            }
            self.line.extend(piece.iter().take(MAX_LOGGED_LINE_LEN - self.line.len()));
            if piece.ends_with(b"\n") {
                self.log_line();
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.logged == 0 && self.line.is_empty()
    }

    fn log_line(&mut self) {
        self.logged += 1;
        let line = Text::from_bytes(&std::mem::take(&mut self.line));
        if self.logged > MAX_LOGGED_LINES {
            log::info!("script {}: the rest of its stderr is left out", self.name);
        } else {
            log::info!("script {}: {}", self.name, line.trim_end());
        }
    }
}

impl Drop for ErrorLog {
    fn drop(&mut self) {
        if !self.line.is_empty() {
            self.log_line();
        }
    }
}
