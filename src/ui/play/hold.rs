//! Keys that are held down: how they are told from taps, and when what they started must stop.
//!
//! Most terminals report only presses, and send a held key again and again after a first delay. So
//! a key counts as let go when its repeats cease. The kitty protocol reports releases outright.

use std::time::{Duration, Instant};

use crate::client::{Batch, Latch};
use crate::geometry::Direction;
use crate::key::{Key, Stroke};
use crate::ui::Context;

/// Keyboards repeat faster than this, and fingers do not.
const REPEAT_GAP: Duration = Duration::from_millis(110);

/// A little over the longest common delay before a first repeat, which is X11's 660 ms.
const FIRST_REPEAT: Duration = Duration::from_millis(700);

/// A key is let go when three repeats fail to come, but within these bounds.
const SILENCE: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(250)];

/// With releases reported, repeats that cease mean that the link has stalled.
const STALLED: Duration = Duration::from_secs(1);

struct Pressed {
    key: Key,
    at: Instant,
    /// The commands of its latest effect.
    batch: Batch,
    /// Whether those that are still unsent give way to the next key.
    expendable: bool,
}

#[derive(Default)]
pub struct Hold {
    reports_releases: bool,
    pressed: Option<Pressed>,
    deadline: Option<Instant>,
    /// Whether the key being handled has started a run or a stream of shots.
    engaged: bool,
}

impl Hold {
    pub fn expect_releases(&mut self) {
        self.reports_releases = true;
    }

    /// Notes whether the key is a repeat, and says whether it should act in play.
    pub fn handle_key(&mut self, key: Key, stroke: Stroke, context: &mut Context) -> bool {
        let now = context.now;
        if stroke == Stroke::Release {
            if self.pressed.as_ref().is_some_and(|pressed| pressed.key.is_same_button(key)) {
                self.let_go(context);
            }
            return false;
        }
        let queue = &mut context.client.queue;
        if let Some(pressed) = self.pressed.as_mut().filter(|pressed| pressed.key == key) {
            let gap = now.saturating_duration_since(std::mem::replace(&mut pressed.at, now));
            context.is_repeat =
                stroke == Stroke::Repeat || (!self.reports_releases && gap < REPEAT_GAP);
            pressed.expendable |= context.is_repeat;
            if queue.latch().is_some() {
                let silence = if self.reports_releases {
                    STALLED
                } else {
                    (gap * 3).clamp(SILENCE[0], SILENCE[1])
                };
                self.deadline = Some(now + silence);
                return false;
            }
            // A digit of a count, or the start of a sequence, has queued nothing and is never dropped.
            if context.is_repeat && queue.is_busy_with(pressed.batch) && !queue.wants_repeat() {
                return false;
            }
            pressed.batch = queue.begin_batch();
            return true;
        }
        if let Some(earlier) = self.pressed.take().filter(|earlier| earlier.expendable) {
            queue.cancel(earlier.batch);
        }
        self.pressed =
            Some(Pressed { key, at: now, batch: queue.begin_batch(), expendable: false });
        true
    }

    /// Lets the next key drop whatever this one has queued.
    pub fn make_expendable(&mut self) {
        self.pressed.iter_mut().for_each(|pressed| pressed.expendable = true);
    }

    pub fn engage(&mut self, latch: Latch, direction: Direction, context: &mut Context) {
        if let Err(refusal) = context.client.queue.engage(latch, direction) {
            return context.complain(&refusal.to_string());
        }
        self.deadline = match latch {
            _ if self.reports_releases => None,
            _ if context.is_repeat => Some(context.now + SILENCE[1]),
            Latch::Run => Some(context.now + FIRST_REPEAT),
            // Waiting for a repeat would spend several shots on a tap, so it ends with this key.
            Latch::Fire => return,
        };
        self.engaged = true;
    }

    /// Any key ends a run, unless it has just started or turned one.
    pub fn finish_key(&mut self, context: &mut Context) {
        if !std::mem::take(&mut self.engaged) {
            self.let_go(context);
        }
    }

    pub fn let_go(&mut self, context: &mut Context) {
        self.deadline = None;
        context.client.queue.release();
    }

    pub fn handle_timeout(&mut self, context: &mut Context) {
        if self.deadline.is_some_and(|deadline| deadline <= context.now) {
            self.let_go(context);
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.deadline
    }
}
