//! Captions of sounds, which matter least of all that is said. Each waits for silence, and not for long.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::game::Caption;

/// After this long, a sound is no longer where its caption says.
const MAX_AGE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Captions {
    /// Each with the time when it goes stale. The game's own limit on captions keeps this short.
    waiting: VecDeque<(String, Instant)>,
}

impl Captions {
    pub fn push(&mut self, caption: &Caption, now: Instant) {
        self.drop_stale(now);
        let line = format!("Sound: {}, {}.", caption.words, caption.offset.in_words());
        self.waiting.push_back((line, now + MAX_AGE));
    }

    /// The oldest caption that is still fresh.
    pub fn pop(&mut self, now: Instant) -> Option<String> {
        self.drop_stale(now);
        self.waiting.pop_front().map(|(line, _)| line)
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn clear(&mut self) {
        self.waiting.clear();
    }

    fn drop_stale(&mut self, now: Instant) {
        self.waiting.retain(|&(_, stale_at)| now < stale_at);
    }
}
