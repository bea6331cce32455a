//! Notices that a command has gone unanswered for too long, and that nothing else has come either.

use std::time::{Duration, Instant};

use super::{Client, Phase};

/// A server may stall for this long while it loads a map, and slow ground delays an answer too.
const PATIENCE: Duration = Duration::from_millis(1_500);

/// A relay has this much longer, so that its own report of a silent server comes first.
const RELAY_MARGIN: Duration = Duration::from_millis(500);

const SECOND: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Silence {
    last_heard: Option<Instant>,
    /// The whole seconds so far, once the silence is too long.
    seconds: Option<u64>,
}

impl Client {
    /// For how many seconds there has been no answer, if that is too long. Moves are held back meanwhile.
    pub fn silence(&self) -> Option<u64> {
        self.silence.seconds
    }

    /// Something has come from the other end.
    pub fn handle_sign_of_life(&mut self, now: Instant) {
        self.silence.last_heard = Some(now);
        self.check_silence(now);
    }

    fn silent_since(&self) -> Option<Instant> {
        let sent = self.queue.oldest_unanswered().filter(|_| self.phase == Phase::Playing)?;
        Some(self.silence.last_heard.map_or(sent, |heard| heard.max(sent)))
    }

    fn patience(&self) -> Duration {
        let margin = if self.queue.forwards.is_some() { RELAY_MARGIN } else { Duration::ZERO };
        PATIENCE + margin + self.queue.pace.step_time() + 2 * self.queue.pace.round_trip()
    }

    pub(super) fn silence_deadline(&self) -> Option<Instant> {
        let next_second = self.silence.seconds.map(|seconds| SECOND * (seconds as u32 + 1));
        Some(self.silent_since()? + next_second.unwrap_or(self.patience()))
    }

    /// Unsent moves are dropped when a silence begins and when it ends: they were made on a stale map.
    pub(super) fn check_silence(&mut self, now: Instant) {
        let length = self.silent_since().map(|since| now.saturating_duration_since(since));
        let seconds = length.filter(|&length| length >= self.patience()).map(|it| it.as_secs());
        if std::mem::replace(&mut self.silence.seconds, seconds).is_some() != seconds.is_some() {
            self.queue.discard_moves();
        }
        self.queue.is_silent = seconds.is_some();
    }
}
