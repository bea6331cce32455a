//! Notices that a command has gone unanswered for too long, and that nothing else has come either.

use std::time::{Duration, Instant};

use super::{Client, Phase, TICK};
use crate::protocol::{Extent, Point};

/// A server may stall for this long while it loads a map.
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
        // A relay holds commands back while a question is open.
        let takes_commands = self.phase == Phase::Playing && self.query.is_none();
        let sent = self.queue.oldest_unanswered().filter(|_| takes_commands)?;
        Some(self.silence.last_heard.map_or(sent, |heard| heard.max(sent)))
    }

    fn patience(&self) -> Duration {
        let margin = if self.queue.forwards.is_some() { RELAY_MARGIN } else { Duration::ZERO };
        let pace = &self.queue.pace;
        PATIENCE + margin + pace.step_time() + self.ground_delay() + 2 * pace.round_trip()
    }

    /// How much longer the character rests after a step onto this ground. A mountain may cover four tiles.
    fn ground_delay(&self) -> Duration {
        let (map, faces) = (&self.world.map, &self.world.faces);
        let delay_from = |offset: Point| {
            let sprites = map.cell(map.player() + offset)?.layers.into_iter().flatten();
            let covering =
                sprites.filter_map(|it| faces.of_sprite(it)).filter(|it| it.size.contains(offset));
            covering.map(|face| self.atlas().delay(&face.name)).max()
        };
        TICK * Extent::new(2, 2).points().filter_map(delay_from).max().unwrap_or(0).into()
    }

    pub(super) fn silence_deadline(&self) -> Option<Instant> {
        let next_second = self.silence.seconds.map(|seconds| SECOND * (seconds as u32 + 1));
        Some(self.silent_since()? + next_second.unwrap_or(self.patience()))
    }

    /// Unsent moves are dropped when a silence begins and when it ends: they were made on a stale map.
    pub(super) fn check_silence(&mut self, now: Instant) {
        let length = self.silent_since().map(|since| now.saturating_duration_since(since));
        let is_long = |&length: &Duration| length >= PATIENCE && length >= self.patience();
        let seconds = length.filter(is_long).map(|it| it.as_secs());
        if std::mem::replace(&mut self.silence.seconds, seconds).is_some() != seconds.is_some() {
            self.queue.discard_moves();
            seconds.inspect(|_| self.queue.recall_moves());
        }
        self.queue.is_silent = seconds.is_some();
    }
}
