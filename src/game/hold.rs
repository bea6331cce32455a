//! Held keys: how fast one may act, and when the run or stream of shots that it began must stop.

use std::time::{Duration, Instant};

use super::perform::Result;
use super::{Game, Response, Source};
use crate::client::{Batch, Cancel, Command, Latch};
use crate::protocol::Direction;

/// A little over the longest common delay before a key's first repeat, which is X11's 660 ms.
pub const FIRST_REPEAT: Duration = Duration::from_millis(700);

#[derive(Default)]
pub(super) struct Hold {
    /// The batches of the latest key's first press and of its last repeat.
    first_batch: Batch,
    last_batch: Batch,
    /// Whether the next key drops this key's unsent commands.
    pub is_cancelled_by_next_key: bool,
    pub release_at: Option<Instant>,
}

impl Hold {
    /// The batch of the key or line that is being handled.
    pub fn batch(&self) -> Batch {
        self.last_batch
    }
}

impl Game {
    /// Call before the actions of a newly pressed key, or of a new line.
    pub fn begin_press(&mut self) {
        if std::mem::take(&mut self.hold.is_cancelled_by_next_key) {
            self.client.queue.cancel(Cancel::Since(self.hold.first_batch));
        }
        let batch = self.client.queue.begin_batch();
        (self.hold.first_batch, self.hold.last_batch) = (batch, batch);
    }

    /// Call when the same key comes again. Returns whether it may act: a held key waits for its
    /// commands, and during a run it only prolongs the run until `release_at`.
    pub fn begin_repeat(&mut self, is_held: bool, release_at: Instant, now: Instant) -> bool {
        let (queue, hold) = (&mut self.client.queue, &mut self.hold);
        hold.is_cancelled_by_next_key |= is_held;
        if queue.latch().is_some() {
            hold.release_at = Some(release_at);
            return false;
        }
        // A digit of a count, or the start of a sequence, has queued nothing and is never dropped.
        if is_held && queue.is_busy_with(hold.last_batch) && !queue.wants_repeat(now) {
            return false;
        }
        hold.last_batch = if is_held { queue.begin_repeat(now) } else { queue.begin_batch() };
        true
    }

    pub(super) fn start_hold(
        &mut self,
        source: Source,
        latch: Latch,
        direction: Direction,
        now: Instant,
    ) -> Result<Response> {
        self.begin_action(source);
        if source != Source::HeldKey {
            self.record(source, &format!("{} {}", latch.name(), direction.name()), 0);
        }
        self.enqueue(source, Command::Start(latch, direction))?;
        if source.script().is_some() {
            if latch == Latch::Fire {
                self.enqueue(source, "fire_stop".into())?;
            }
            return Ok(Response::Accepted);
        }
        // Waiting for a repeat would spend several shots on one tap.
        self.hold_until(if latch == Latch::Run { now + FIRST_REPEAT } else { now });
        Ok(Response::Holding(latch, direction))
    }

    pub fn hold_until(&mut self, release_at: Instant) {
        self.hold.release_at = Some(release_at);
    }

    /// Ends running and firing.
    pub fn release(&mut self) {
        self.hold.release_at = None;
        self.client.queue.release();
    }

    /// Ends running, firing and travel.
    pub fn interrupt(&mut self) {
        self.release();
        self.stop_travel("Travel was interrupted.");
    }

    /// Stops the character and drops all commands, those of scripts too, before a suspend or an exit.
    pub fn stop_all(&mut self) {
        self.interrupt();
        self.save_maps();
        self.scripts.lua.cancel(&mut self.client);
        self.client.queue.cancel_all();
        self.client.queue.cancel(Cancel::AllScripts);
    }
}
