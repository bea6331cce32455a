//! When tiles that have left the player's sight are greyed.
//!
//! In a town, sight changes at some sixty tiles a step, and many are back in sight a step later.
//! So while the player moves they fade in batches. Whatever stood on them still vanishes at once.

use std::time::{Duration, Instant};

use crate::protocol::Point;

/// After standing still for this long, the player sees everything as it is.
const IDLE_DELAY: Duration = Duration::from_secs(1);
const STEPS_PER_BATCH: u32 = 6;

#[derive(Default)]
pub struct Fading {
    place: Point,
    rests_at: Option<Instant>,
    deferred_steps: u32,
}

impl Fading {
    /// Returns whether the player has just come to rest, which calls for a frame.
    pub fn advance(&mut self, player: Point, now: Instant) -> bool {
        if std::mem::replace(&mut self.place, player) != player {
            self.rests_at = Some(now + IDLE_DELAY);
            self.deferred_steps = self.deferred_steps.saturating_add(1);
        }
        self.rests_at.take_if(|at| *at <= now).is_some()
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.rests_at
    }

    /// Whether this frame may put off greying tiles. With `low_bandwidth`, it may until the player rests.
    pub fn can_wait(&mut self, low_bandwidth: bool) -> bool {
        let waits =
            self.rests_at.is_some() && (low_bandwidth || self.deferred_steps < STEPS_PER_BATCH);
        if !waits {
            self.deferred_steps = 0;
        }
        waits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_fade_every_few_steps_and_at_rest() {
        let (mut fading, now) = (Fading::default(), Instant::now());
        let fades_at: Vec<_> = (1..15)
            .filter(|&x| !fading.advance(Point::new(x, 0), now) && !fading.can_wait(false))
            .collect();
        assert_eq!(fades_at, [6, 12]);

        assert!(fading.advance(Point::new(14, 0), now + IDLE_DELAY) && !fading.can_wait(true));
        assert_eq!(fading.poll_timeout(), None);
    }
}
