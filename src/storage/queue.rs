//! Holds changes until they are on disk, and decides when to retry. Nothing here does I/O.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Batch, Files, KeyOutcome, KeyTask, Outcome, Setting};
use crate::game::profile::{Change, Owner};

const MIN_RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(30);

const MAX_PROFILE_CHANGES: usize = 5000;
const MAX_KEY_TASKS: usize = 100;
const MAX_CHAT_BYTES: usize = 1 << 20;

pub enum Request {
    Profile(Change),
    Settings(Vec<(&'static str, Setting)>),
    Keys(Option<Owner>, KeyTask),
    LogChat(String),
    CachePicture(String),
    CachePng(String),
    ReplaceCache(PathBuf, Vec<u8>),
    Sync,
}

#[derive(Default)]
pub struct Queue {
    pending: Batch,
    has_new_work: bool,
    /// The files of the batch that is running, if one is.
    running: Option<Vec<PathBuf>>,
    retry_at: Option<Instant>,
    retry_delay: Duration,
    /// The character whose keymap is in use.
    owner: Option<Owner>,
    /// Why the last batch left work undone.
    errors: BTreeSet<String>,
    /// The files for which changes were dropped, because too many were waiting.
    overflowed: BTreeSet<PathBuf>,
}

impl Queue {
    pub fn new(files: Files) -> Self {
        Self { pending: Batch { files: Arc::new(files), ..Batch::default() }, ..Self::default() }
    }

    pub fn push(&mut self, request: Request) {
        let batch = &mut self.pending;
        batch.needs_sync |=
            matches!(request, Request::Profile(_) | Request::Keys(..) | Request::Sync);
        match request {
            Request::Profile(change) => push_change(&mut batch.profile, change),
            Request::Settings(settings) => batch.settings = settings,
            Request::Keys(owner, task) => {
                if task != KeyTask::Survey {
                    self.owner.clone_from(&owner);
                }
                batch.key_tasks.push((owner, task));
            }
            Request::LogChat(_) if batch.files.chat_log.is_none() => return,
            Request::LogChat(line) => {
                batch.chat.extend(format!("{:.0} {line}\n", jiff::Timestamp::now()).bytes())
            }
            Request::CachePicture(line) => batch.pictures.extend((line + "\n").bytes()),
            Request::CachePng(line) => batch.pngs.extend((line + "\n").bytes()),
            Request::ReplaceCache(path, content) => batch.cache = Some((path, content)),
            Request::Sync => {}
        }
        self.has_new_work = true;
        self.drop_excess();
    }

    /// Drops the oldest of whatever is over its limit.
    fn drop_excess(&mut self) {
        let Batch { files, profile, key_tasks, chat, .. } = &mut self.pending;
        let excess = Batch {
            files: Arc::clone(files),
            profile: profile.drain(..profile.len().saturating_sub(MAX_PROFILE_CHANGES)).collect(),
            key_tasks: key_tasks.drain(..key_tasks.len().saturating_sub(MAX_KEY_TASKS)).collect(),
            chat: chat.drain(..chat.len().saturating_sub(MAX_CHAT_BYTES)).collect(),
            ..Batch::default()
        };
        self.overflowed.extend(excess.unsaved_files());
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.retry_at
    }

    /// Makes the retry of unsaved changes due at once.
    pub fn retry_now(&mut self) {
        self.has_new_work |= self.retry_at.is_some();
    }

    /// The next batch to run. No other is given until it has come back to [`Self::handle_batch`].
    pub fn poll_batch(&mut self, now: Instant) -> Option<Batch> {
        if self.is_running() || !self.has_new_work && self.retry_at.is_none_or(|at| now < at) {
            return None;
        }
        (self.has_new_work, self.retry_at) = (false, None);
        self.running = Some(self.pending.unsaved_files().collect());
        let empty = Batch { files: Arc::clone(&self.pending.files), ..Batch::default() };
        Some(std::mem::replace(&mut self.pending, empty))
    }

    /// Takes back a batch that has run. The outcomes must be applied in their order.
    pub fn handle_batch(&mut self, mut batch: Batch, now: Instant) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        if !batch.new_changes.is_empty() {
            // What the player changed while the batch ran comes later on disk, so it wins here too.
            batch.new_changes.extend(self.pending.profile.iter().cloned());
            outcomes.push(Outcome::Profile(Change::Together(batch.new_changes)));
        }
        for outcome in batch.outcomes {
            match outcome {
                // The keymap of a character that has left play must not be put to use.
                Outcome::Keys(owner, KeyOutcome::Loaded { report, .. }) if owner != self.owner => {
                    outcomes.extend(report.into_iter().map(Outcome::Notice));
                    self.push(Request::Keys(self.owner.clone(), KeyTask::Load));
                }
                outcome => outcomes.push(outcome),
            }
        }

        let errors: BTreeSet<_> = batch.errors.iter().map(|error| format!("{error:#}")).collect();
        let notice = |error| Outcome::Notice(format!("Not saved yet: {error}. Retrying."));
        outcomes.extend(errors.difference(&self.errors).map(notice));
        if errors.is_empty() && !self.errors.is_empty() {
            outcomes.push(Outcome::Notice("Saving works again.".into()));
        }
        let delay = if self.errors.is_empty() { MIN_RETRY_DELAY } else { self.retry_delay * 2 };
        self.retry_delay = delay.min(MAX_RETRY_DELAY);
        self.retry_at = (!errors.is_empty()).then_some(now + self.retry_delay);
        (self.errors, self.running) = (errors, None);

        // What failed goes ahead of what has been pushed since.
        let pending = &mut self.pending;
        for change in std::mem::replace(&mut pending.profile, batch.profile) {
            push_change(&mut pending.profile, change);
        }
        pending.key_tasks.splice(..0, batch.key_tasks);
        pending.chat.splice(..0, batch.chat);
        if pending.settings.is_empty() {
            pending.settings = batch.settings;
        }
        pending.needs_sync |= self.retry_at.is_some();
        self.drop_excess();
        outcomes
    }

    /// What to report at exit: a line for each file whose changes are lost, with the cause.
    pub fn losses(&self) -> BTreeSet<String> {
        let write_errors = self.errors.iter().filter(|_| !self.is_running()).cloned();
        let stalled = self.running.iter().flat_map(|files| {
            let files = files.iter().cloned().chain(self.pending.unsaved_files());
            files.map(|path| format!("timed out while writing {}", path.display()))
        });
        let overflowed = self.overflowed.iter();
        let dropped = overflowed.map(|path| format!("too many waited for {}", path.display()));
        let causes = write_errors.chain(stalled).chain(dropped);
        causes.map(|cause| format!("warning: some changes were not saved: {cause}")).collect()
    }
}

/// Forgets the stored values that `new` replaces, so that a busy script cannot fill the queue.
fn push_change(changes: &mut Vec<Change>, new: Change) {
    if let Change::Stored { owner: new_owner, values } = &new {
        let replaced: HashSet<_> = values.iter().map(|(key, _)| key).collect();
        changes.retain_mut(|old| match old {
            Change::Stored { owner, values } if owner == new_owner => {
                values.retain(|(key, _)| !replaced.contains(key));
                !values.is_empty()
            }
            _ => true,
        });
    }
    changes.push(new);
}
