//! Keys that are held down: how they are told from taps, and when what they started must stop.
//!
//! Most terminals report only presses, and send a held key again and again after a first delay. So
//! a key counts as let go when its repeats cease. The kitty protocol reports releases outright.

use std::time::{Duration, Instant};

use crate::client::{Batch, Latch};
use crate::protocol::geometry::Direction;
use crate::terminal::key::{Code, Key, Stroke};
use crate::ui::{Cause, Context};

/// Keyboards repeat faster than this, and fingers do not.
const REPEAT_GAP: Duration = Duration::from_millis(110);

/// A little over the longest common delay before a first repeat, which is X11's 660 ms.
const FIRST_REPEAT: Duration = Duration::from_millis(700);

/// A key is let go when three repeats fail to come, but within these bounds.
const SILENCE: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(250)];

/// With releases reported, a key that neither repeats nor is released was lost on the way. The
/// first is the wait for a first repeat, and the second that for each later one.
const LOST: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(1)];

struct Pressed {
    key: Key,
    at: Instant,
    /// The commands of its first effect, and of its latest.
    first_batch: Batch,
    batch: Batch,
    /// Whether those that are still unsent give way to the next key.
    expendable: bool,
    /// What it has started, which it starts again for as long as it may be held.
    engaged: Option<(Latch, Direction)>,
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

    pub fn gets_releases(&self) -> bool {
        self.reports_releases
    }

    /// Sets the context's cause, and says whether the key is left for the keymap.
    pub fn handle_key(
        &mut self,
        key: Key,
        stroke: Stroke,
        on_map: bool,
        context: &mut Context,
    ) -> bool {
        let now = context.now;
        if stroke == Stroke::Release {
            if self.pressed.as_ref().is_some_and(|pressed| pressed.key.may_be_same_button(key)) {
                self.let_go(context);
            }
            return false;
        }
        let queue = &mut context.client.queue;
        let is_held = |pressed: &&mut Pressed| {
            let may_be_a_repeat = !self.reports_releases && now < pressed.at + FIRST_REPEAT;
            pressed.key == key && (stroke == Stroke::Repeat || may_be_a_repeat)
        };
        let Some(pressed) = self.pressed.as_mut().filter(is_held) else {
            if let Some(earlier) = self.pressed.take().filter(|earlier| earlier.expendable) {
                queue.cancel_since(earlier.first_batch);
            }
            let batch = queue.begin_batch();
            self.pressed = Some(Pressed {
                key,
                at: now,
                first_batch: batch,
                batch,
                expendable: false,
                engaged: None,
            });
            context.cause = Cause::FreshKey;
            return true;
        };

        let gap = now.saturating_duration_since(std::mem::replace(&mut pressed.at, now));
        let is_repeat = stroke == Stroke::Repeat || gap < REPEAT_GAP;
        context.cause = if is_repeat { Cause::HeldKey } else { Cause::SameKey };
        if !on_map {
            return true;
        }
        pressed.expendable |= is_repeat;
        if queue.latch().is_some() {
            let silence = (gap * 3).clamp(SILENCE[0], SILENCE[1]);
            self.deadline = Some(now + if self.reports_releases { LOST[1] } else { silence });
            return false;
        }
        // A digit of a count, or the start of a sequence, has queued nothing and is never dropped.
        if is_repeat && queue.is_busy_with(pressed.batch) && !queue.wants_repeat(now) {
            return false;
        }
        pressed.batch = if is_repeat { queue.begin_repeat(now) } else { queue.begin_batch() };
        let Some((latch, direction)) = pressed.engaged else { return true };
        self.engage(latch, direction, context);
        self.finish_key(context);
        false
    }

    /// Lets the next key drop whatever this one has queued.
    pub fn make_expendable(&mut self) {
        self.pressed.iter_mut().for_each(|pressed| pressed.expendable = true);
    }

    pub fn engage(&mut self, latch: Latch, direction: Direction, context: &mut Context) {
        if let Err(refusal) = context.client.queue.engage(latch, direction) {
            return context.report(Err(refusal));
        }
        // A command that was typed has no key to hold, and its Enter reports no release.
        let held = self.pressed.as_mut().filter(|pressed| pressed.key.code != Code::Enter);
        let awaits_release = self.reports_releases && held.is_some();
        held.into_iter().for_each(|pressed| pressed.engaged = Some((latch, direction)));
        let patience = match latch {
            _ if awaits_release => LOST[0],
            _ if context.cause == Cause::HeldKey => SILENCE[1],
            Latch::Run => FIRST_REPEAT,
            // Waiting for a repeat would spend several shots on a tap, so it ends with this key.
            Latch::Fire => return,
        };
        self.deadline = Some(context.now + patience);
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
