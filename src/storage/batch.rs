//! The file operations that the worker thread carries out in one go.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;

use super::atomic::{self, WriteError};
use super::key_files::synced::CharacterFile;
use super::{Files, KeyOutcome, KeyTask, Setting, private, profile_file};
use crate::game::profile::{Change, Owner};
use crate::text::toml_file::TomlFile;

pub enum Outcome {
    /// A change that began on the worker thread, for the profile in memory.
    Profile(Change),
    Keys(Option<Owner>, KeyOutcome),
    Notice(String),
}

/// After [`Batch::run`], a batch holds only the work that failed and is to be retried.
#[derive(Default)]
pub struct Batch {
    pub files: Arc<Files>,
    pub profile: Vec<Change>,
    pub(super) settings: Vec<(&'static str, Setting)>,
    pub(super) key_tasks: Vec<(Option<Owner>, KeyTask)>,
    pub(super) chat: Vec<u8>,
    pub(super) pictures: Vec<u8>,
    pub(super) pngs: Vec<u8>,
    pub(super) cache: Option<(PathBuf, Vec<u8>)>,
    /// Whether to sync with the relay's save space afterwards.
    pub needs_sync: bool,
    /// The changes to the profile that began on the worker thread.
    pub new_changes: Vec<Change>,
    pub outcomes: Vec<Outcome>,
    /// Why work is left.
    pub errors: Vec<anyhow::Error>,
}

impl Batch {
    pub fn run(&mut self) {
        let files = Arc::clone(&self.files);
        self.note_lost_keymap();
        let changes = std::mem::take(&mut self.profile);
        if !self.save_profile(&changes) {
            self.profile = changes;
        }
        self.run_key_tasks();
        self.save_settings();
        if let Some(path) = &files.chat_log {
            let appended = private::append(path, &mut self.chat);
            self.errors.extend(appended.context(WriteError(path.clone())).err());
        }
        // What a cache lacks is fetched again, so these writes are not retried.
        if let Err(error) = self.save_caches() {
            log::info!("cannot write a cache: {error}");
        }
    }

    /// Returns whether the changes are on disk.
    pub fn save_profile(&mut self, changes: &[Change]) -> bool {
        let path = self.files.profile.as_ref().filter(|_| !changes.is_empty());
        let saved = path.map_or(Ok(None), |path| profile_file::save(path, changes));
        let saved = saved.map(|notice| self.outcomes.extend(notice.map(Outcome::Notice)));
        saved.map_err(|error| self.errors.push(error)).is_ok()
    }

    /// An edit recreates a lost keymap file, and sync must not treat its missing bindings as deleted.
    fn note_lost_keymap(&mut self) {
        for task in &self.key_tasks {
            if let (Some(owner), KeyTask::Edit(_) | KeyTask::Import) = task
                && self.files.keys.character_file(owner) == CharacterFile::Lost
                && let change = (Change::KeymapLost { owner: owner.profile_key() })
                && !self.profile.contains(&change)
            {
                self.profile.push(change.clone());
                self.new_changes.push(change);
            }
        }
    }

    fn run_key_tasks(&mut self) {
        let (keys, mut failed_scopes) = (&self.files.keys, Vec::new());
        self.key_tasks.retain(|(owner, task)| {
            let outcome = match (owner, task) {
                // Edits of one file must stay in order.
                (_, KeyTask::Edit(edit)) if failed_scopes.contains(&edit.scope) => return true,
                (Some(owner), KeyTask::Edit(edit)) => match keys.edit(owner, edit) {
                    Err(error) if error.is::<WriteError>() => {
                        failed_scopes.push(edit.scope);
                        self.errors.push(error);
                        return true;
                    }
                    report => keys.outcome(Some(owner), task.clone(), report.map(|it| vec![it])),
                },
                _ => keys.perform(owner.as_ref(), task.clone()),
            };
            self.outcomes.push(Outcome::Keys(owner.clone(), outcome));
            false
        });
    }

    fn save_settings(&mut self) {
        let config = self.files.config.as_ref().filter(|_| !self.settings.is_empty());
        let Some((path, edit_config)) = config else { return self.settings.clear() };
        let saved = atomic::edit(path, |old| {
            let file = TomlFile { name: &path.to_string_lossy(), source: old.unwrap_or_default() };
            Ok(Some(edit_config(file, &self.settings)?))
        });
        self.outcomes.push(Outcome::Notice(match saved {
            Ok(()) => "Saved in config.toml.".into(),
            Err(error) if error.is::<WriteError>() => return self.errors.push(error),
            Err(error) => format!("Not saved: {error:#}."),
        }));
        self.settings.clear();
    }

    fn save_caches(&mut self) -> io::Result<()> {
        let [mut pictures, mut pngs] = [&mut self.pictures, &mut self.pngs].map(std::mem::take);
        if let Some((path, content)) = self.cache.take() {
            let _lock = atomic::lock_folder(&path)?;
            atomic::replace(&path, &content)?;
        }
        let append = |path: &Option<PathBuf>, lines: &mut Vec<u8>| {
            path.as_ref().map_or(Ok(()), |path| private::append(path, lines))
        };
        append(&self.files.picture_cache, &mut pictures)
            .and(append(&self.files.png_cache, &mut pngs))
    }

    /// The files, other than caches, for which the batch holds changes.
    pub(super) fn unsaved_files(&self) -> impl Iterator<Item = PathBuf> {
        let Files { keys, config, profile, chat_log, .. } = &*self.files;
        let edited = self.key_tasks.iter().map(|task| match task {
            (Some(owner), KeyTask::Edit(edit)) => keys.path_for(owner, edit),
            _ => None,
        });
        let others = [
            profile.clone().filter(|_| !self.profile.is_empty()),
            config.clone().filter(|_| !self.settings.is_empty()).map(|(path, _)| path),
            chat_log.clone().filter(|_| !self.chat.is_empty()),
        ];
        others.into_iter().chain(edited).flatten()
    }
}
