//! Hands batches of storage work to the worker thread, and their outcomes to the app.

use std::io;
use std::time::{Duration, Instant};

use super::Loop;
use crate::relay::sync::SyncJob;
use crate::storage::{Batch, Outcome};
use crate::text::stderr;
use crate::ui::Intent;

/// How long the end of the program waits for the disk.
pub const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

pub type StorageJob = (Batch, Option<SyncJob>);

impl Loop {
    /// Returns whether a batch has finished, which can lead to new intents. No intent may be waiting,
    /// because sync relies on every change to the profile being in the queue.
    pub(super) fn serve_storage(&mut self, now: Instant) -> io::Result<bool> {
        match self.storage_worker.poll() {
            Some(job) => self.finish_batch(job, now),
            None => return self.start_batch(now).map(|()| false),
        }
        Ok(true)
    }

    fn start_batch(&mut self, now: Instant) -> io::Result<()> {
        let Some(mut batch) = self.storage.poll_batch(now) else { return Ok(()) };
        let character = self.app.character_to_sync().filter(|_| batch.needs_sync);
        let mut sync = (self.server.relayed().zip(character))
            .map(|(relayed, (owner, profile))| relayed.sync.start(owner, profile.clone()));
        self.storage_worker.run(move || {
            batch.run();
            sync.iter_mut().for_each(|sync| sync.run(&mut batch));
            (batch, sync)
        })
    }

    fn finish_batch(&mut self, (batch, sync): StorageJob, now: Instant) {
        if let Some((relayed, job)) = self.server.relayed().zip(sync) {
            relayed.finish_sync(job, now);
        }
        for outcome in self.storage.handle_batch(batch, now) {
            match outcome {
                Outcome::Profile(change) => self.app.handle_synced(change),
                Outcome::Keys(_, outcome) => {
                    self.keymap_deadline = None;
                    self.app.handle_key_outcome(outcome, now);
                }
                Outcome::Notice(notice) => self.app.announce(&notice, now),
            }
        }
    }

    /// Finishes the running batch, tries once more to save what is left, and reports what is lost.
    pub(super) fn shut_down_storage(&mut self) {
        let deadline = Instant::now() + SHUTDOWN_TIMEOUT;
        self.wait_for_batch(deadline);
        self.storage.retry_now();
        if self.start_batch(Instant::now()).is_ok() {
            self.wait_for_batch(deadline);
        }
        let last_saves = self.app.take_intents().into_iter().filter_map(|intent| match intent {
            Intent::Maps(request) => Some(request),
            _ => None,
        });
        self.maps.requests.extend(last_saves);
        self.maps.shut_down(deadline);
        self.storage.losses().iter().for_each(|loss| stderr::print(loss));
    }

    fn wait_for_batch(&mut self, deadline: Instant) {
        if let Some(job) = self.storage_worker.wait(deadline) {
            self.finish_batch(job, Instant::now());
        }
    }
}
