//! Runs the [`Syncer`] on the worker thread, after a batch of storage work.

use super::syncer::{SyncStep, Syncer};
use crate::game::profile::{Owner, Profile};
use crate::relay::space::{Answer, Request};
use crate::storage::{Batch, KeyTask, Outcome};

/// A relay that keeps to the protocol sends one answer for a request, and one for a reconnection.
const MAX_WAITING_ANSWERS: usize = 16;

/// The event loop's side of sync, for one game.
#[derive(Default)]
pub struct SyncDriver {
    syncer: Syncer,
    /// While a job has the syncer: the answers that have come meanwhile.
    waiting: Option<Vec<Answer>>,
}

pub struct SyncJob {
    syncer: Syncer,
    owner: Owner,
    /// The profile as it was in memory when the batch began.
    profile: Profile,
    request: Option<Request>,
}

impl SyncDriver {
    pub fn handle_answer(&mut self, answer: Answer) {
        match &mut self.waiting {
            Some(waiting) => {
                waiting.push(answer);
                waiting.drain(..waiting.len().saturating_sub(MAX_WAITING_ANSWERS));
            }
            None => self.syncer.handle_answer(answer),
        }
    }

    pub fn start(&mut self, owner: Owner, profile: Profile) -> SyncJob {
        self.waiting = Some(Vec::new());
        SyncJob { syncer: std::mem::take(&mut self.syncer), owner, profile, request: None }
    }

    /// Gives the request for the relay, whose base is on disk by now. Ignores another game's job.
    pub fn finish(&mut self, job: SyncJob) -> Option<Request> {
        let answers = self.waiting.take()?;
        self.syncer = job.syncer;
        answers.into_iter().for_each(|answer| self.syncer.handle_answer(answer));
        job.request
    }
}

impl SyncJob {
    /// A write that fails is added to `batch.errors`, so the queue will retry the sync.
    pub fn run(&mut self, batch: &mut Batch) {
        batch.new_changes.iter().for_each(|change| self.profile.apply(change.clone()));
        // A base must never be on disk without the values that it describes.
        while batch.profile.is_empty() {
            let step = self.syncer.sync(&self.owner, &self.profile, &batch.files.keys);
            if step == SyncStep::default() {
                return;
            }
            batch.outcomes.extend(step.notices.into_iter().map(Outcome::Notice));
            if step.keys_changed {
                let loaded = batch.files.keys.perform(Some(&self.owner), KeyTask::Load);
                batch.outcomes.push(Outcome::Keys(Some(self.owner.clone()), loaded));
            }
            if step.write_error.is_some() || !batch.save_profile(&step.changes) {
                batch.errors.extend(step.write_error.map(anyhow::Error::msg));
                return self.syncer.discard_step();
            }
            step.changes.iter().for_each(|change| self.profile.apply(change.clone()));
            batch.new_changes.extend(step.changes);
            self.request = self.request.take().or(step.request);
        }
    }
}
